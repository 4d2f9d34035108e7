use repairkit_codec::conformance::Kit;
use repairkit_codec::{Decoded, Patch, Registry};
use repairkit_core::{Edit, Site};
use repairkit_java::Java;
use repairkit_js::JavaScript;

use super::{in_method, java, js, texts};
use crate::{codecs, decode, file_text, fix, source, there_and_back};

/// The buggy line of the file once it is patched to hold `predicted`.
fn patched(site: &Site, predicted: &str) -> String {
    let text = crate::patched(site, &decode("LINE", site, predicted).unwrap());
    let line = site.position().unwrap().line as usize;
    text.split('\n').nth(line - 1).unwrap().to_owned()
}

#[track_caller]
fn assert_patches(buggy: &str, predicted: &str, expected: &str) {
    let line = patched(&in_method(buggy), predicted);
    assert_eq!(line, format!("\t{expected}"));
}

#[test]
fn what_is_unchanged_keeps_its_spacing_and_comments() {
    for (buggy, predicted, expected) in [
        (
            "f( a,b ) ; // why\r",
            "f ( a , c ) ;",
            "f( a,c ) ; // why\r",
        ),
        ("f( a.b() );", "f ( a , c ) ;", "f( a, c );"),
        ("x=a<b; y();", "x = a <= b ; y ( ) ;", "x=a<=b; y();"),
        (
            "/* a */ f(x/*b*/, y);",
            "f ( z , y ) ;",
            "/* a */ f(z/*b*/, y);",
        ),
        ("f(x, /*b*/ y);", "f ( x ) ;", "f(x /*b*/ );"),
        ("a /*b*/ . f();", "f ( ) ;", "/*b*/ f();"),
        ("f(); /*b*/ g();", "f ( ) ;", "f(); /*b*/"),
        (
            "if (a) { } else if (x) {}",
            "if ( a ) { } else if ( ! x ) { }",
            "if (a) { } else if (!x) {}",
        ),
    ] {
        assert_patches(buggy, predicted, expected);
    }
}

#[test]
fn new_tokens_are_spaced_as_a_programmer_would() {
    let check = |site: Site, line: &str| {
        let predicted = texts(&site).join(" ");
        assert_eq!(patched(&js("»old"), &predicted), line);
    };
    for line in [
        "Map<String, List<? extends T>> m = new HashMap<>();",
        "for (int i = -1; i < n && !done; i++) x[i] += (int) y.z;",
        "for (String s : all) run(() -> f(s), A::g);",
        "if (a == null) { return b ? c : d; } else { throw new E(); }",
        "switch (k) { case 1: break; }",
    ] {
        check(in_method(line), line);
    }
    for line in [
        "const { a, b: c } = f(...rest, x?.y ?? [1]);",
        "s = `${a + 1}-${b}`;",
    ] {
        check(js(&format!("»{line}")), line);
    }
}

#[test]
fn tokens_never_fuse() {
    for (buggy, predicted, expected) in [
        ("x=a-b;", "x = a - - b ;", "x=a- -b;"),
        ("x=a*+b;", "x = a + + b ;", "x=a+ +b;"),
        ("return(a);", "return a ;", "return a;"),
        ("x=a.f();", "x = 1 . f ( ) ;", "x=1 .f();"),
        ("x=a*/*c*/b;", "x = a / b ;", "x=a/ /*c*/ b;"),
        ("x=a*// c\nb;", "x = a /", "x=a/ // c"),
    ] {
        assert_patches(buggy, predicted, expected);
    }
}

#[test]
fn a_line_is_repaired_token_for_token() {
    let (buggy, fixed) = (in_method("f();"), in_method("return a - -b;"));
    let turns = |text| {
        let patch = Patch::new(Edit::new(buggy.span().unwrap(), text));
        Decoded::Patch(patch).turns(&buggy, &fixed)
    };
    assert!(turns("return a- - b /* c */ ;"));
    for other in [
        "returna - -b;",
        "return a--b;",
        "return a - -bb;",
        "return a - -b;;",
        "return a",
    ] {
        assert!(!turns(other), "{other}");
    }
}

#[test]
fn real_lines_keep_the_laws() {
    let in_java = |buggy, fixed| fix(&Java, buggy, fixed);
    let in_script = |buggy, fixed| fix(&JavaScript, js(buggy), fixed);
    let kit = Kit::default().cases(1).samples([
        in_java(
            in_method(r#"f("<START_BUG>", 'a');"#),
            r#"f("<unk> é", "\\");"#,
        ),
        in_java(
            in_method("List<T> a = b >> 1;"),
            "List<List<T> > a = b > 1;",
        ),
        in_java(
            java("class A { String s = \"\"\"\n  »a b\n\"\"\"; }"),
            "\\n c",
        ),
        in_script("»x = /a b/g.test(`${y} z`);", "x = a / b / `${y}`;"),
        in_script("»<a b='c'>d e</a>", "<a {...b}>{d}</a>"),
    ]);
    for name in ["LINE", "ABC", "EDIT"] {
        kit.check(&Registry::builtin(), name).unwrap();
    }
}

#[test]
fn a_line_outside_an_ordinary_method_is_shown_and_patched() {
    for text in [
        "class A { A() {\n  »g(n - 1); // why\n} }",
        "class A {\n  »int m = n - 1;\n}",
        "class A { static {\n  »g(n - 1);\n} }",
        "class A { {\n  »g(n - 1); h();\n} }",
        "class A { Runnable r = () -> {\n  »g(n - 1);\n}; }",
        "enum E {\n  »X(n - 1),\n  Y(0) }",
        "record R(int n) { R {\n  // Above.\n  »g(n - 1);\n} }",
        "class A { B b = new B() { void f() { if (a) {\n  »} else if (n - 1 > 0) {\n} } }; }",
    ] {
        let buggy = java(text);
        let line = buggy.text().unwrap().replace("n - 1", "n + 1");
        let fixed = fix(&Java, buggy.clone(), &line).fixed;
        for codecs in ["ABC", "EDIT"].map(codecs) {
            let mut source = source(&codecs, &buggy);
            // EDIT numbers the gaps of the line.
            source.retain(|token| !token.starts_with('@'));
            assert!(source.join(" ").contains("n - 1"), "{source:?}");
            let text = crate::patched(&buggy, &there_and_back(&codecs, &buggy, &fixed));
            assert_eq!(text, file_text(&buggy).replace("n - 1", "n + 1"));
        }
    }
}
