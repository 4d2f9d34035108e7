//! `rk-PROJECT`: what it adds to `CONTEXT`.

use repairkit_core::{FrontEnd, MemoryFiles, Project, Site, SourceFile};
use repairkit_js::JavaScript;

use crate::context::{CODE, assert_has};
use crate::{codecs, hash};

const SHAPES: &str = "export function resize(width: number, label: string): void;
    export function pick(one: string): void; export function pick(from: number, to: number): void;
    export class Box { constructor(left, top); move(dx, dy); }";

fn sites(code: &str, others: &[(&str, &str)]) -> Vec<Site> {
    let project = Project::new(MemoryFiles::from_iter(others.iter().copied()), &JavaScript);
    let source = SourceFile::new("src/app.ts", code).unwrap();
    JavaScript.sites(&JavaScript.parse(source.with_project(&project)).unwrap())
}

fn source(site: &Site) -> Vec<String> {
    crate::source(&codecs("rk-PROJECT"), site)
}

/// The tokens of a file's last site.
fn last(code: &str, others: &[(&str, &str)]) -> Vec<String> {
    source(sites(code, others).last().unwrap())
}

#[test]
fn a_callee_is_followed_through_imports_classes_and_written_types() {
    let others = [("lib/shapes.d.ts", SHAPES)];
    let imports =
        "import { resize, pick, Box } from '../lib/shapes'; import * as all from '../lib/shapes';";
    let encoded = |code| last(&format!("{imports} {code}"), &others);
    let resolves =
        |code, expected| assert_has(&encoded(code), &[expected, "<resolved:true:false>"]);
    resolves("resize(a, b)", "<parameter:1> label <type:string>");
    resolves("all.resize.call(null, a, b)", "<parameter:2> label");
    resolves("pick(a, b)", "<parameter:0> from");
    resolves("new Box(a, b)", "<parameter:0> left");
    let derived = "class A extends Box { constructor() { super(a, b); } }";
    resolves(derived, "<parameter:1> top");
    for method in [
        "function f(box?: Box) { box.move(a, b); }",
        "function f() { const box = new Box(); box.move(a, b); }",
        "class A extends Box { f() { this.move(a, b); } }",
        "function move(x, y) {} function f(box: Box) { box.move(a, b); }",
    ] {
        resolves(method, "<parameter:1> dy");
    }
    let shadowed = encoded("function f(resize) { resize(a, b); }");
    assert!(!shadowed.concat().contains("<parameter:"), "{shadowed:#?}");
}

#[test]
fn nearby_files_vote_and_the_saved_copy_of_the_file_does_not() {
    let others = [
        ("src/app.ts", "log.info('saved', {}); end - start;"),
        (
            "src/a.ts",
            "log.info({}, 'a'); console.info('a', {}); start - end;",
        ),
        ("lib/imported.js", "const state = {}; log.info(state, 'b');"),
        ("lib/far.js", "log.info('c', {}); end - start;"),
    ];
    let call = last("import '../lib/imported'; log.info('x', {});", &others);
    assert_has(
        &call,
        &["<nearby:0> <same-receiver:true> <nearby:type:0:2>"],
    );
    let binary = last("end - start", &others);
    assert_has(&binary, &["<nearby:crossed> <nearby:crossed:1:0>"]);
    assert!(!binary.concat().contains("<nearby:straight>"));
}

#[test]
fn a_callee_is_joined_with_each_argument() {
    let found = last("retry(maxDelay, () => {});", &[]);
    assert_has(
        &found,
        &["<convention> 0:unknown:retry 0=delay:retry 1:function:retry"],
    );
    assert_has(&last("a.indexOf(b) > -1", &[]), &["Greater:of:minus1"]);
}

#[test]
fn a_mutant_encodes_as_its_text_parsed_afresh() {
    let others = [("src/app.ts", CODE), ("src/b.js", "area(h, w); h - w;")];
    for (number, original) in sites(CODE, &others).iter().enumerate() {
        let edit = original.swap(0, 1).unwrap().edit;
        let mutant = JavaScript.edited(original, &edit).unwrap();
        let afresh = sites(&edit.apply(CODE).unwrap(), &others);
        let afresh = afresh
            .iter()
            .find(|site| site.span() == mutant.span())
            .unwrap();
        assert_eq!(source(&mutant), source(afresh), "site {number}");
    }
}

#[test]
fn the_tokens_that_trained_models_read_are_pinned() {
    let code = format!("import {{ resize }} from './shapes'; resize(w, h); {CODE}");
    let others = [
        ("src/shapes.d.ts", SHAPES),
        ("src/b.js", "area(h, w); h - w;"),
    ];
    let all: Vec<_> = sites(&code, &others).iter().flat_map(source).collect();
    assert_eq!(hash(&all), 9480717941590361730);
}
