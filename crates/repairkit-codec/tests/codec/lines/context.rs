use repairkit_codec::{BuggyContext, Registry};

use super::{in_method, java, js, source};
use crate::{codecs, custom};

const CLASS: &str = "import a.B;
class A {
  int n = 1;
  static { go(); }
  A() { n = 2; }
  int f() {
    run(() -> stop());
    »return n; // why
  }
  class C { void g() { h(); } }
}";

#[test]
fn the_context_is_the_method_in_its_class_without_other_bodies() {
    let method = "int f ( ) { run ( ( ) -> stop ( ) ) ; <START_BUG> return n ; <END_BUG> }";
    let class = format!(
        "class A {{ int n = 1 ; static {{ go ( ) ; }} A ( ) {{ }} {method} class C {{ void g ( ) {{ }} }} }}"
    );
    let unmarked = class.replace("<START_BUG> ", "").replace("<END_BUG> ", "");
    for saved in [
        CLASS.to_owned(),
        format!("\u{feff}{}", CLASS.replace('\n', "\r\n")),
    ] {
        let names = ["ABC", "ABC-METHOD", "ABC-UNMARKED", "LINE"];
        let sources = names.map(|name| source(&codecs(name), &java(&saved)));
        assert_eq!(sources, [&class, method, &unmarked, "return n ;"]);
    }
}

#[test]
fn a_line_anywhere_has_a_context() {
    let cases = [
        (
            java("»import a.B;\nclass A { void f() { g(); } }"),
            "[ import a . B ; ] class A { void f ( ) { } }",
        ),
        (
            java("class A {\n»int n = 1;\nA() { g(); } }"),
            "class A { [ int n = 1 ; ] A ( ) { } }",
        ),
        (java("enum E {\n»X, Y;\n}"), "enum E { [ X , Y ; ] }"),
        (
            java("record R(int a) { R {\n»g();\n} }"),
            "record R ( int a ) { R { [ g ( ) ; ] } }",
        ),
        (
            java("class A {\n»void f() {\ng(); } }"),
            "class A { [ void f ( ) { ] g ( ) ; } }",
        ),
        (
            java("class A { B b = new B() { void e() { x(); } void f() {\n»g();\n} }; }"),
            "class A { B b = new B ( ) { void e ( ) { } void f ( ) { [ g ( ) ; ] } } ; }",
        ),
        (
            java("class A { int x = ; void f() {\n»g();\n} }"),
            "class A { int x = ; void f ( ) { [ g ( ) ; ] } }",
        ),
        (
            js("function e() { x(); }\nfunction f() { on(() => a);\non(() => {\n»g();\n}); }"),
            "function e ( ) { } function f ( ) { on ( ( ) => a ) ; on ( ( ) => { [ g ( ) ; ] } ) ; }",
        ),
    ];
    for (site, expected) in cases {
        let expected = expected
            .replace('[', "<START_BUG>")
            .replace(']', "<END_BUG>");
        assert_eq!(source(&codecs("ABC"), &site), expected);
    }
}

#[test]
fn truncation_keeps_twice_as_much_before_the_line_as_after() {
    let calls = |count| "g();".repeat(count);
    let around = |name, before, after| {
        let line = format!("x = {}0;", "-1 + ".repeat(31) + "-");
        let (before, after) = (calls(before), calls(after));
        let code = format!("class A {{ void f() {{ {before}\n»{line}\n{after} }} }}");
        let tokens = crate::source(&codecs(name), &java(&code));
        let at = |marker| tokens.iter().position(|token| token == marker).unwrap();
        let (start, end) = (at("<START_BUG>"), at("<END_BUG>") + 1);
        [start, end - start, tokens.len() - end]
    };
    // The paper's example.
    assert_eq!(around("ABC", 600, 600), [600, 100, 300]);
    assert_eq!(around("ABC", 0, 600), [8, 100, 892]);
    assert_eq!(around("ABC", 600, 0), [898, 100, 2]);
    assert_eq!(around("ABC-500", 600, 600), [267, 100, 133]);
    assert_eq!(around("ABC-4000", 900, 900), [2600, 100, 1300]);
    assert_eq!(around("ABC-UNLIMITED", 900, 900), [3608, 100, 3602]);
}

#[test]
fn a_model_keeps_the_settings_it_was_saved_with() {
    let saved = custom(BuggyContext::default().limit(Some(3)).named("ABC")).save();
    let restored = Registry::builtin().restore(&saved).unwrap();
    let site = in_method("return a + b;");
    assert_eq!(source(&restored, &site), "<START_BUG> return a");
}
