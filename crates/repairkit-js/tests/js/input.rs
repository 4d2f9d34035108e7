use std::path::Path;

use repairkit_core::{Edit, FrontEnd, ParseError, SourceFile, Span};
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

#[test]
fn a_lone_method_or_a_function_without_a_name_is_read() {
    for head in ["function", "\u{feff}async function*", "run", "static #run"] {
        let text = format!("{head}(a) {{\n  f(a, b);\n}} // the end");
        let file = parse(&text);
        let tokens = String::from_iter(file.root().tokens().texts());
        assert_eq!(tokens, head.replace([' ', '\u{feff}'], "") + "(a){f(a,b);}");
        let call = &JavaScript.sites(&file)[0];
        assert_eq!(call.text(), Some("f(a, b)"));
        assert!(call.function().is_some());

        let (allows, span) = (JavaScript.edit_check(file.source()), call.span().unwrap());
        assert!(allows(&Edit::new(span, "if (a) f()")));
        assert!(!allows(&Edit::new(span, "f(")));
    }
    for text in ["function() {}) (", "a() {} b() {}", "a() {} } class B {"] {
        assert!(matches!(error(text), ParseError::Syntax { .. }), "{text}");
    }
}

#[test]
fn a_program_cannot_be_patched_into_a_lone_method() {
    let file = parse("function f() { g(); }");
    let allows = JavaScript.edit_check(file.source());
    assert!(!allows(&Edit::new(Span::new(0, 9), "")));
}
