//! What a file learns from the other files of its project.

use std::panic::{RefUnwindSafe, UnwindSafe};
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
    let found = file.project().lookup(name);
    let write = |signature: Symbol| {
        let parameters = signature.declaration().parameters.iter();
        let names = Vec::from_iter(parameters.map(|it| &*it.name));
        format!("({})", names.join(", "))
    };
    let signatures = found.iter().flat_map(Symbol::signatures);
    signatures.map(write).collect()
}

fn names(symbols: &[Symbol]) -> Vec<&str> {
    symbols.iter().map(Symbol::name).collect()
}

fn outline(path: &str, text: &str) -> Outline {
    let (system, source) = (JavaScript.module_system(), SourceFile::new(path, text));
    system.unwrap().outline(&source.unwrap()).unwrap()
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
    files.extend(cases.map(|(_, path)| (path, "")));
    files.extend(rivals.map(|path| (path, "")));
    let view = file_in(&project(&files), "./src/app.ts", "").project();
    for (module, path) in cases {
        let found = view.module(module);
        let found = found.first().map(Symbol::path);
        assert_eq!(found, Some(Path::new(path)), "{module}");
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
    let imports = "import _ from 'dash'; import fs = require('fs');";
    let file = file_in(&project, "app.ts", imports);
    for (name, expected) in [
        ("_", "(value)"),
        ("_.pad", "(text, width)(text)"),
        ("_.cut", "(from, to)"),
        ("fs.rename", "(from, to)"),
        ("fs.no", ""),
    ] {
        assert_eq!(calls(&file, name), expected);
    }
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
    let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(found, outline("a.ts", &saved));
    let json = serde_json::to_string(&found).unwrap();
    assert_eq!(found, serde_json::from_str(&json).unwrap());

    let class = &found.declarations[0];
    assert_eq!(class.supertypes, ["Shape", "Sized"]);
    let members = class.members.iter().map(|member| {
        let written = member.type_name.as_deref();
        (&*member.name, written, member.is_exported, member.is_static)
    });
    let expected = [
        ("count", Some("Map<string, number>"), false, true),
        ("constructor", None, true, false),
        ("area", Some("number"), true, false),
        ("width", Some("number"), true, false),
        ("height", None, true, false),
    ];
    assert_eq!(members.collect::<Vec<_>>(), expected);
    let parameters = class.members[2].parameters.iter();
    let found =
        parameters.map(|param| (param.type_name.as_deref(), param.is_optional, param.is_rest));
    assert!(found.eq([(Some("Unit"), true, false), (Some("T[]"), true, true)]));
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
    for name in ["f", "all.f", "own.f"] {
        assert_eq!(calls(&file, name), "(buggy)");
    }
    let siblings = file.project().siblings();
    assert!(siblings.iter().map(Symbol::path).eq(["src/index.js"]));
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
    let edited = |span, text| JavaScript.edited(&line, &Edit::new(span, text)).unwrap();
    let overlaid = edited(Span::new(at, at + 4), "b, a");
    let afresh = edited(line.span().unwrap(), "function f(b, a) {}");
    for site in [overlaid.detached(), overlaid, afresh] {
        assert_eq!(calls(site.file().unwrap(), "pad"), "(text)");
        assert_eq!(calls(site.file().unwrap(), "f"), "(b, a)");
    }
}

#[test]
fn cycles_deep_nesting_and_broken_files_end_quietly() {
    let stars = "export * from './a'; export * from './b'; export { loop } from './a'; export { loop } from './b';";
    let (open, close) = ("{ a: ".repeat(300), "}".repeat(300));
    let deep = format!("export const deep = {open}1{close};");
    let a = format!("{stars} export class A extends A {{ m() {{}} }}");
    let b = format!("{stars} export * from './broken'; export * from './large'; {deep}");
    let large = "export const large = 1;".to_owned() + &" ".repeat(repairkit_core::MAX_FILE_BYTES);
    let project = project(&[
        ("a.js", &a),
        ("b.js", &b),
        ("broken.js", "export function ("),
        ("large.js", &large),
    ]);
    let file = file_in(&project, "app.js", "import * as a from './a';");
    let view = file.project();
    let found = |name: &str| !view.lookup(name).is_empty();
    assert!(found("a.A.m") && found("a.deep.a.a"));
    assert!(!found("a.A.x") && !found("a.large"));
    assert!(!found(&format!("a.deep{}", ".a".repeat(100))));
    assert_eq!(calls(&file, "a.loop"), "");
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
    let files = Watched(files.into_iter().collect(), reads.clone());
    let project = Project::new(files, &JavaScript);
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
    fn survives(value: impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe) -> bool {
        std::panic::catch_unwind(move || drop(value)).is_ok()
    }
    let file = file_in(&project(&[]), "a.js", "f();");
    let site = Site::line(&file, 1).unwrap();
    assert!(survives((file.source().clone(), site, file)));
}
