//! What a file learns from the other files of its project.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use repairkit_core::{
    Edit, Files, FrontEnd, MemoryFiles, Outline, ParsedFile, Project, Site, SourceFile, Span,
    Symbol,
};
use repairkit_js::JavaScript;

type Tree<'a> = &'a [(&'a str, &'a str)];

fn project(files: Tree) -> Project {
    Project::new(MemoryFiles::from_iter(files.iter().copied()), &JavaScript)
}

fn file_in(project: &Project, path: &str, text: &str) -> ParsedFile {
    let source = SourceFile::new(path, text).unwrap().with_project(project);
    JavaScript.parse(source).unwrap()
}

/// The parameters of each way to call `name`, such as `(a, b)`.
fn calls(file: &ParsedFile, name: &str) -> String {
    let signatures = file
        .project()
        .lookup(name)
        .into_iter()
        .flat_map(|it| it.signatures());
    let write = |it: Symbol| {
        let names: Vec<_> = it
            .declaration()
            .parameters
            .iter()
            .map(|it| &*it.name)
            .collect();
        format!("({})", names.join(", "))
    };
    signatures.map(write).collect()
}

fn names(symbols: &[Symbol]) -> Vec<&str> {
    symbols.iter().map(Symbol::name).collect()
}

fn outline(path: &str, text: &str) -> Outline {
    let system = JavaScript.module_system().unwrap();
    system
        .outline(&SourceFile::new(path, text).unwrap())
        .unwrap()
}

#[test]
fn every_form_of_import_finds_every_form_of_export() {
    let named = [
        "export function f(a, b) {}",
        "export const f = async (a, b = 1) => {};",
        "function g(a, ...b) {} export { g as f };",
        "function f(a, b) {} export { f };",
        "export * from './other'; export * from './last';",
        "export { last as f } from './last';",
        "import { last } from './last'; export const f = last;",
        "export class f { constructor(a, b) {} }",
        "class Base { constructor(a, b) {} } export class f extends Base {}",
        "exports.f = void 0; exports.f = function (a, b) {};",
        "function f(a, b) {} module.exports = { f };",
        "module.exports = { f(a, b) {} };",
        "module.exports = { ...require('./last') };",
        "module.exports = require('./last');",
        "module.exports = function () {}; module.exports.f = require('./last').f;",
        "var app = exports = module.exports = {}; app.f = function (a, b) {};",
    ];
    let whole = [
        "module.exports = function (a, b) {};",
        "function g(a, b) {} module.exports = g;",
    ];
    let default = [
        "export default function g(a, b) {}",
        "export default (a, b) => {};",
        whole[0],
    ];
    let cases: [(_, _, &[&str]); 8] = [
        ("import { f } from './lib';", "f", &named),
        ("import { f as h } from './lib';", "h", &named),
        ("import * as lib from './lib';", "lib.f", &named),
        ("const lib = require('./lib');", "lib.f", &named),
        ("const { f: h } = require('./lib');", "h", &named),
        ("const h = require('./lib').f;", "h", &named),
        ("const h = require('./lib');", "h", &whole),
        ("import h from './lib';", "h", &default),
    ];
    let last = "export function f(a, b) {} export function last(a, b) {}";
    for (import, name, exports) in cases {
        for export in exports {
            let project = project(&[("lib.js", export), ("other.js", ""), ("last.js", last)]);
            let found = calls(&file_in(&project, "app.js", import), name);
            assert_eq!(found, "(a, b)", "{import} {export}");
        }
    }
}

#[test]
fn only_exports_are_seen_and_under_the_importers_names() {
    let project = project(&[
        (
            "lib.js",
            "const hidden = 1; export const a = 1; export * from './more';",
        ),
        ("more.js", "export const a = 2, b = 2; export default 3;"),
    ]);
    let text = "import * as lib from './lib'; import { b as c, hidden } from './lib';";
    let view = file_in(&project, "app.js", text).project();
    assert_eq!(names(&view.imported()), ["lib", "c"]);
    assert_eq!(names(&view.lookup("lib")[0].members()), ["a", "b"]);
    assert_eq!(view.lookup("lib.a")[0].path(), "lib.js");
}

#[test]
fn an_import_resolves_as_node_and_typescript_resolve_it() {
    let exports =
        r#"{"exports": {".": {"import": "./m.mjs", "types": "./t.d.ts"}, "./sub": "./deep/s.js"}}"#;
    let mut files = vec![
        ("src/folder/package.json", "\u{feff}{\"main\": \"start\"}"),
        ("node_modules/main/package.json", r#"{"main": "lib"}"#),
        (
            "node_modules/typed/package.json",
            r#"{"main": "a.js", "types": "b.d.ts"}"#,
        ),
        ("node_modules/modern/package.json", exports),
        ("node_modules/broken/package.json", "{"),
    ];
    let cases = [
        ("./a", "src/a.js"),
        ("./a.js", "src/a.js"),
        ("./b.js", "src/b.ts"),
        ("./c.mjs", "src/c.mts"),
        ("./d.model", "src/d.model.tsx"),
        ("./e", "src/e/index.js"),
        ("./a/", "src/a/index.js"),
        ("..", "index.js"),
        ("./folder", "src/folder/start.js"),
        ("main", "node_modules/main/lib/index.js"),
        ("main/extra", "node_modules/main/extra.js"),
        ("typed", "node_modules/typed/b.d.ts"),
        ("modern", "node_modules/modern/t.d.ts"),
        ("modern/sub", "node_modules/modern/deep/s.js"),
        ("broken", "node_modules/broken/index.js"),
        ("@a/b", "node_modules/@types/a__b/index.d.ts"),
        ("node:fs", "node_modules/@types/node/fs.d.ts"),
        ("fs", "node_modules/@types/node/fs.d.ts"),
    ];
    let rivals = [
        "node_modules/typed/a.js",
        "node_modules/modern/m.mjs",
        "node_modules/@a/b/index.js",
        "src/data.json",
    ];
    files.extend(
        cases
            .iter()
            .map(|it| it.1)
            .chain(rivals)
            .map(|path| (path, "")),
    );
    let view = file_in(&project(&files), "./src/app.ts", "").project();
    for (module, path) in cases {
        let found = view.module(module);
        assert_eq!(
            found.first().map(Symbol::path),
            Some(Path::new(path)),
            "{module}"
        );
    }
    for module in [
        "",
        "./missing",
        "./data.json",
        "/index.js",
        "../../index.js",
        "@a",
    ] {
        assert!(view.module(module).is_empty(), "{module}");
    }
}

#[test]
fn type_declarations_give_overloads_and_inherited_members() {
    let types = "declare const _: _.Static; export = _;
        declare namespace _ {
            interface Base { size: number; pad(text: string): string }
            interface Static extends Base { (value: any): Base; pad(text: string, width?: number): string; cut: Cut }
            type Cut = (this: void, from: number, to: number) => Base;
        }";
    let fs = "declare module 'fs' { function rename(from: string, to: string): void; }
        declare module 'other' { function no(): void; }";
    let project = project(&[
        ("node_modules/@types/dash/index.d.ts", types),
        ("node_modules/@types/node/fs.d.ts", fs),
    ]);
    let file = file_in(
        &project,
        "app.ts",
        "import _ from 'dash'; import fs = require('fs');",
    );
    let found = ["_", "_.pad", "_.cut", "fs.rename", "fs.no"].map(|name| calls(&file, name));
    assert_eq!(
        found,
        [
            "(value)",
            "(text, width)(text)",
            "(from, to)",
            "(from, to)",
            ""
        ]
    );
    let cut = &file.project().lookup("_.cut")[0].signatures()[0];
    let result = cut.lookup(cut.declaration().type_name.as_ref().unwrap());
    assert_eq!(names(&result[0].members()), ["size", "pad"]);
}

#[test]
fn an_outline_is_plain_data_however_the_file_was_saved() {
    let text = "export class Box<T> extends Shape<T> implements Sized {
        private static count: Map<string,\n number>;
        constructor(readonly width: number) { this.height = width; }
        area(unit?: Unit, ...rest: T[]): number {}\n}\n";
    let found = outline("a.ts", text);
    assert_eq!(
        found,
        outline("a.ts", &format!("\u{feff}{}", text.replace('\n', "\r\n")))
    );
    let json = serde_json::to_string(&found).unwrap();
    assert_eq!(found, serde_json::from_str(&json).unwrap());

    let class = &found.declarations[0];
    assert_eq!(class.supertypes, ["Shape", "Sized"]);
    let members = class.members.iter().map(|it| {
        (
            &*it.name,
            it.type_name.as_deref(),
            it.is_exported,
            it.is_static,
        )
    });
    let expected = [
        ("count", Some("Map<string, number>"), false, true),
        ("constructor", None, true, false),
        ("area", Some("number"), true, false),
        ("width", Some("number"), true, false),
        ("height", None, true, false),
    ];
    assert_eq!(members.collect::<Vec<_>>(), expected);
    let parameters = class.members[2]
        .parameters
        .iter()
        .map(|it| (it.type_name.as_deref(), it.is_optional, it.is_rest));
    assert_eq!(
        parameters.collect::<Vec<_>>(),
        [(Some("Unit"), true, false), (Some("T[]"), true, true)]
    );
}

#[test]
fn the_projects_copy_of_a_file_is_never_seen_from_that_file() {
    let fixed = "export function f(fixed) {} export const onlyFixed = 1;";
    let project = project(&[
        ("src/app.js", fixed),
        ("src/app.d.ts", "export function f(fixed: number): void;"),
        ("src/index.js", "export * from './app';"),
    ]);
    // Another file has the copy parsed first.
    let other = file_in(&project, "src/other.js", "import { f } from '.';");
    assert_eq!(calls(&other, "f"), "(fixed)");

    let buggy =
        "import * as all from '.'; import * as own from './app.js'; export function f(buggy) {}";
    let file = file_in(&project, "lib/../src/app.js", buggy);
    assert_eq!(
        ["f", "all.f", "own.f"].map(|name| calls(&file, name)),
        ["(buggy)"; 3]
    );
    let siblings = file.project().siblings();
    assert_eq!(
        siblings.iter().map(Symbol::path).collect::<Vec<_>>(),
        ["src/index.js"]
    );
    assert_eq!(names(&siblings[0].members()), ["f"]);
}

#[test]
fn an_edited_file_keeps_its_project_and_declares_what_its_own_text_does() {
    let text = "import { pad } from './lib';\nconst f = (a, b) => pad(a, b);\n";
    let file =
        crate::parse(text).with_project(&project(&[("lib.js", "export function pad(text) {}")]));
    calls(&file, "f");
    let at = text.find("a, b").unwrap() as u32;
    let line = Site::line(&file, 2).unwrap();
    let overlaid = JavaScript
        .edited(&line, &Edit::new(Span::new(at, at + 4), "b, a"))
        .unwrap();
    let whole = Edit::new(line.span().unwrap(), "function f(b, a) {}");
    for site in [
        overlaid.detached(),
        overlaid,
        JavaScript.edited(&line, &whole).unwrap(),
    ] {
        assert_eq!(
            ["pad", "f"].map(|name| calls(site.file().unwrap(), name)),
            ["(text)", "(b, a)"]
        );
    }
}

#[test]
fn cycles_deep_nesting_and_broken_files_end_quietly() {
    let stars = "export * from './a'; export * from './b'; export { loop } from './a'; export { loop } from './b';";
    let deep = format!(
        "export const deep = {}1{};",
        "{ a: ".repeat(300),
        "}".repeat(300)
    );
    let large = format!(
        "export const large = 1;{}",
        " ".repeat(repairkit_core::MAX_FILE_BYTES)
    );
    let project = project(&[
        (
            "a.js",
            &format!("{stars} export class A extends A {{ m() {{}} }}"),
        ),
        (
            "b.js",
            &format!("{stars} export * from './broken'; export * from './large'; {deep}"),
        ),
        ("broken.js", "export function ("),
        ("large.js", &large),
    ]);
    let view = file_in(&project, "app.js", "import * as a from './a';").project();
    let found = |name: &str| !view.lookup(name).is_empty();
    assert_eq!(
        ["a.A.m", "a.A.x", "a.large", "a.deep.a.a"].map(found),
        [true, false, false, true]
    );
    assert!(!found(&format!("a.deep{}", ".a".repeat(100))));
    assert!(
        view.lookup("a.loop")
            .iter()
            .all(|it| it.signatures().is_empty())
    );
    assert_eq!(view.siblings().len(), 2);
}

/// Records each source file that is read.
struct Watched(MemoryFiles, Arc<Mutex<Vec<PathBuf>>>);

impl Files for Watched {
    fn is_file(&self, path: &Path) -> bool {
        self.0.is_file(path)
    }

    fn read(&self, path: &Path) -> Option<SourceFile> {
        self.1.lock().unwrap().push(path.into());
        self.0.read(path)
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        self.0.list(folder)
    }
}

#[test]
fn a_file_is_read_only_when_asked_for_and_once_for_all_threads() {
    let reads = Arc::new(Mutex::new(Vec::new()));
    let files = [("lib.js", "export function f(a) {}"), ("unused.js", "")];
    let project = Project::new(
        Watched(files.into_iter().collect(), reads.clone()),
        &JavaScript,
    );
    let text = "import { g } from './unused'; import { f } from './lib';";
    let files = ["a.js", "b.js", "c.js"].map(|path| file_in(&project, path, text));
    assert!(reads.lock().unwrap().is_empty());
    std::thread::scope(|scope| {
        for file in &files {
            scope.spawn(move || assert_eq!(calls(file, "f"), "(a)"));
        }
    });
    assert_eq!(*reads.lock().unwrap(), [Path::new("lib.js")]);
}

#[test]
fn files_and_sites_keep_their_auto_traits() {
    fn survives<T: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe>(
        value: T,
    ) -> bool {
        std::panic::catch_unwind(move || drop(value)).is_ok()
    }
    let file = file_in(&project(&[]), "a.js", "f();");
    assert!(survives((
        file.source().clone(),
        Site::line(&file, 1).unwrap(),
        file
    )));
}
