use std::path::Path;

use repairkit_core::{FrontEnd, ParseError, SourceFile};
use repairkit_js::{JavaScript, MAX_DEPTH};

use crate::{parse, parse_as, site};

fn error(text: &str) -> ParseError {
    let source = SourceFile::new("a.js", text).unwrap();
    JavaScript.parse(source).unwrap_err()
}

#[test]
fn every_dialect_is_parsed() {
    for (path, text) in [
        ("a.js", "with (o) { f(a, 010) }"),
        ("a.js", "const e = <b c={f(a, b)} />;"),
        ("a.cjs", "#!/usr/bin/env node\nif (x) return f(a, b);"),
        ("a.cjs", "\u{feff}#!/usr/bin/env node\nf(a, b);"),
        (
            "a.mjs",
            "import x from 'x' with { type: 'json' }; await f(a, b);",
        ),
        ("a.jsx", "@sealed export class A { @log m() { f(a, b) } }"),
        ("a.js", "export @sealed class A { accessor n = f(a, b) }"),
        ("my file.TS", "enum E { A = f(<any>a, b as T) }"),
        ("a.ts", "if (x) return f(a, b);"),
        (
            "a.ts",
            "@C() export class A { constructor(@I() private p: P) { f<T>(a, b!) } }",
        ),
        ("a.tsx", "const C = <T,>(p: T) => <b>{f(a, b)}</b>;"),
    ] {
        assert!(JavaScript.accepts(Path::new(path)));
        assert_eq!(JavaScript.sites(&parse_as(path, text)).len(), 1, "{text}");
    }
    assert!(!JavaScript.accepts(Path::new("a.json")));
    assert_eq!(parse("").root().tokens().len(), 0);
}

#[test]
fn how_a_file_was_saved_does_not_move_a_site() {
    for text in [
        "x;\n\t'é', f(a, b);\n",
        "\u{feff}x;\r\n\t'é', f(a, b);\r\n",
        "x;\n\t'é', f(a, b);",
    ] {
        let site = site(text, "f(a, b)");
        assert_eq!(site.position().unwrap().to_string(), "2:7");
        let swapped = site.swap(0, 1).unwrap().edit.apply(text);
        assert_eq!(swapped.unwrap(), text.replace("a, b", "b, a"));
    }
}

#[test]
fn a_syntax_error_has_a_line_and_a_column() {
    let message = error("\u{feff}ok();\nlet é = );").to_string();
    assert!(message.starts_with("syntax error at line 2, column 9: "));
    // swc recovers from this one, and returns a tree all the same.
    assert!(matches!(error("1 = 2;"), ParseError::Syntax { .. }));
    let count = |text| JavaScript.syntax_errors(&SourceFile::new("a.js", text).unwrap());
    assert_eq!([count("f(a);"), count("f(a;")], [0, 1]);
}

#[test]
fn depth_is_refused_with_the_limit() {
    for (head, tail) in [
        ("(", ")"),
        ("[", "]"),
        ("{", "}"),
        ("!", ""),
        ("a+", ""),
        ("a.", ""),
        ("f(a,b)+", ""),
        ("a=", ""),
        ("a=>", ""),
        ("if(a);else ", ""),
        ("<a>", "</a>"),
        ("`${", "}`"),
    ] {
        for levels in [MAX_DEPTH + 1, 120_000] {
            let text = format!("{}a{}", head.repeat(levels), tail.repeat(levels));
            let message = error(&text).to_string();
            assert!(
                message.ends_with("passes the limit of 4000"),
                "{head}: {message}"
            );
        }
    }
}

#[test]
fn depth_under_the_limit_is_parsed() {
    let levels = MAX_DEPTH - 10;
    let chain = parse(&format!("{}a", "a+".repeat(levels)));
    assert_eq!(JavaScript.sites(&chain).len(), levels);
    let nested = format!("{}a{}", "[".repeat(levels), "]".repeat(levels));
    assert_eq!(parse(&nested).root().subtree().len(), levels + 3);
}
