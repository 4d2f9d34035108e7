use repairkit_codec::conformance::Kit;
use repairkit_codec::{Decoded, Input, Patch, Registry};
use repairkit_core::{Edit, FrontEnd, Sample, Site};
use repairkit_java::Java;
use repairkit_js::JavaScript;

use super::{codecs, in_method, java, js, texts};
use crate::tokens;

/// The buggy line of the file once it is patched to hold `predicted`.
fn patched(site: &Site, predicted: &str) -> String {
    let decoded = codecs("LINE")
        .decode(Input::new(site), &tokens(predicted))
        .unwrap();
    let text = decoded
        .edit()
        .unwrap()
        .apply(site.file().unwrap().source().text())
        .unwrap();
    let line = site.position().unwrap().line as usize;
    text.split('\n').nth(line - 1).unwrap().to_owned()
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
        assert_eq!(
            patched(&in_method(buggy), predicted),
            format!("\t{expected}")
        );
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
        assert_eq!(
            patched(&in_method(buggy), predicted),
            format!("\t{expected}")
        );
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
    let sample = |front_end: &dyn FrontEnd, buggy: Site, fixed: &str| {
        let edit = Edit::new(buggy.span().unwrap(), fixed);
        Sample::new(
            "",
            "",
            buggy.clone(),
            front_end.edited(&buggy, &edit).unwrap(),
        )
    };
    let kit = Kit::default().cases(1).samples([
        sample(
            &Java,
            in_method(r#"f("<START_BUG>", 'a');"#),
            r#"f("<unk> é", "\\");"#,
        ),
        sample(
            &Java,
            in_method("List<T> a = b >> 1;"),
            "List<List<T> > a = b > 1;",
        ),
        sample(
            &Java,
            java("class A { String s = \"\"\"\n  »a b\n\"\"\"; }"),
            "\\n c",
        ),
        sample(
            &JavaScript,
            js("»x = /a b/g.test(`${y} z`);"),
            "x = a / b / `${y}`;",
        ),
        sample(&JavaScript, js("»<a b='c'>d e</a>"), "<a {...b}>{d}</a>"),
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
        let fixed = Java.edited(&buggy, &Edit::new(buggy.span().unwrap(), line));
        let (input, fixed) = (Input::new(&buggy), fixed.unwrap());
        for codecs in ["ABC", "EDIT"].map(codecs) {
            let mut source = codecs.encode_source(input).unwrap();
            // EDIT numbers the gaps of the line.
            source.retain(|token| !token.starts_with('@'));
            assert!(source.join(" ").contains("n - 1"), "{source:?}");
            let target = codecs.encode_target(input, &fixed).unwrap();
            let decoded = codecs.decode(input, &target).unwrap();
            let file = buggy.file().unwrap().source();
            assert_eq!(
                decoded.edit().unwrap().apply(file.text()).unwrap(),
                file.text().replace("n - 1", "n + 1")
            );
        }
    }
}
