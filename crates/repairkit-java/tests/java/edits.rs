use repairkit_core::{Edit, FrontEnd, Site, Span};
use repairkit_java::Java;

use crate::{SHOP, assert_same, line_of, parse, source};

/// Every line replaced by each of some texts, which suit some places and break others.
fn edits() -> Vec<Edit> {
    let file = parse(SHOP);
    let lines = (1..=file.source().line_count()).filter_map(|line| Site::line(&file, line).ok());
    let texts = [
        "é(\"b\");",
        "int a = 1;",
        "int a; int b; // c",
        "void f(int a) {",
        "} void g() {",
        "} else {\n",
        "/*",
        "",
    ];
    let edits = lines.flat_map(|site| texts.map(|text| Edit::new(site.span().unwrap(), text)));
    edits.collect()
}

#[test]
fn reparsing_equals_parsing_afresh() {
    let file = parse(SHOP);
    for edit in edits() {
        let fresh = parse(&edit.apply(SHOP).unwrap());
        assert_same(&Java.reparse(&file, &edit).unwrap(), &fresh);
    }
}

#[test]
fn the_check_agrees_with_parsing_afresh() {
    let allows = Java.edit_check(&source(SHOP));
    let mut verdicts = [0, 0];
    for edit in edits() {
        let is_clean = Java.syntax_errors(&source(&edit.apply(SHOP).unwrap())) == 0;
        assert_eq!(allows(&edit), is_clean, "{edit:?}");
        verdicts[usize::from(is_clean)] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 50), "{verdicts:?}");
}

#[test]
fn a_broken_file_allows_edits_that_make_it_no_worse() {
    let broken = format!("\u{feff}{}", SHOP.replace("FEE = 11;", "FEE = 11"));
    let (file, allows) = (parse(&broken), Java.edit_check(&source(&broken)));
    let edit = |needle, text| Edit::new(line_of(&file, needle).span().unwrap(), text);
    assert_eq!(Java.syntax_errors(&source(&broken)), 1);
    assert!(allows(&edit(">> 7", "return 0;")));
    assert!(!allows(&edit(">> 7", "return (0;")));
    assert!(allows(&edit("FEE", "int FEE = 1;")));
}

#[test]
fn an_edit_that_does_not_fit_is_refused() {
    let edit = Edit::new(Span::new(200, 1 << 20), "");
    assert!(!Java.edit_check(&source(SHOP))(&edit));
    assert!(Java.reparse(&parse(SHOP), &edit).is_err());
}

const MODERN: &str = "import module java.base;
class Shop extends Base {
    Shop(String @Nullable ... names) {
        check(names);
        super(names);
    }
    int f(Object o) {
        if (o instanceof Shape.Dot(int v) && v > high) {
            return v;
        }
        return switch (o) {
            case final String s -> 1;
            case A _, B _ -> 2;
            case null, default -> a + b;
        };
    }
}
@interface Tag { int value(); }
";

#[test]
fn java_25_parses() {
    assert_eq!(Java.syntax_errors(&source(MODERN)), 0);
    assert!(crate::texts(MODERN).contains(&"@interface".into()));
}

#[test]
fn what_only_javac_refuses_is_refused_within_a_member() {
    // An error elsewhere must not loosen the check.
    for text in [MODERN.into(), MODERN.replace("int value();", "int value(;")] {
        let file = parse(&text);
        let line = line_of(&file, "return v;").span().unwrap();
        let check = |text| Java.check_locally(&file, &Edit::new(line, text));
        for good in [
            "final List<A> q = new B<>(n);",
            "for (i = 0; ; i++) f(void.class);",
            "a[0]++;",
        ] {
            assert_eq!(check(good), Some(true), "{good}");
        }
        for bad in [
            "List< q = new ArrayList<String>(n);",
            "return (v;",
            "a + b;",
            "else f;",
            "a.class.new = 1;",
            "if (a) int b;",
            "void a = f();",
            "static int a;",
            "final final int a;",
            "a = new int();",
            "for (a; ; ) f();",
        ] {
            assert_eq!(check(bad), Some(false), "{bad}");
        }
    }
}

#[test]
fn on_a_line_that_the_grammar_refuses_brackets_must_still_match() {
    let text = MODERN.replace("v > high", "v ## high");
    let (file, allows) = (parse(&text), Java.edit_check(&source(&text)));
    let line = line_of(&file, "##");
    let edit = |old, new| Edit::new(line.span().unwrap(), line.text().unwrap().replace(old, new));
    assert!(allows(&edit("high", "low(\")\")")) && allows(&edit("##", ">")));
    for unbalanced in ["##(", "## )", "(## [", "## }"] {
        assert!(!allows(&edit("##", unbalanced)), "{unbalanced}");
    }
}

#[test]
fn a_whole_line_is_checked_within_its_member_whatever_that_is() {
    let file = parse(SHOP);
    for (needle, text, is_valid) in [
        ("return 10", "        int weight() { 10; }", false),
        ("Shop(int", "    sell(int start, String... names) {", false),
        ("stock = 1", "    void stock = 1, sold;", false),
        ("LIMIT", "    static { LIMIT < 2; }", false),
        ("stock = 3", "        stock + 3;", false),
        ("check(price)", "            price;", false),
        ("FEE", "        int FEE = else;", false),
        ("check(price)", "            check(Shop.super::f);", true),
    ] {
        let edit = (file.source()).replace_lines(line_of(&file, needle).lines().unwrap(), text);
        let verdict = Java.check_locally(&file, &edit.unwrap());
        assert_eq!(verdict, Some(is_valid), "{text}");
    }
}
