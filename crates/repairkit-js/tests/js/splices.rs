use repairkit_core::{Operator, Splice, SpliceError};

use crate::site;

/// `change` is an operator, or `swap`.
fn splice(text: &str, wanted: &str, change: &str) -> Result<Splice, SpliceError> {
    let site = site(text, wanted);
    if change == "swap" {
        site.swap(0, 1)
    } else {
        site.with_operator(change.parse().unwrap())
    }
}

#[test]
fn parentheses_and_spaces_come_only_where_needed() {
    for (before, wanted, change, after) in [
        (
            "f(a /* 1 */, /* 2 */ (b))",
            "f(a /* 1 */, /* 2 */ (b))",
            "swap",
            "f((b) /* 1 */, /* 2 */ a)",
        ),
        ("f(...a, b, c)", "f(...a, b, c)", "swap", "f(b, ...a, c)"),
        (
            "a /* < */ <\n b",
            "a /* < */ <\n b",
            ">=",
            "a /* < */ >=\n b",
        ),
        ("a - b - c", "a - b - c", "swap", "c - (a - b)"),
        ("a - b - c", "a - b", "+", "a + b - c"),
        ("a * b * c", "a * b", "+", "(a + b) * c"),
        ("a + b + c", "a + b + c", "*", "(a + b) * c"),
        ("a || b || c", "a || b", "??", "(a ?? b) || c"),
        ("a ** b ** c", "a ** b ** c", "swap", "(b ** c) ** a"),
        ("-a * b", "-a * b", "**", "(-a) ** b"),
        ("b ** -a", "b ** -a", "swap", "(-a) ** b"),
        (
            "for (var i = a < b; ; );",
            "a < b",
            "in",
            "for (var i = (a in b); ; );",
        ),
        ("for (; a < b; );", "a < b", "in", "for (; a in b; );"),
        (
            "a || function () {};",
            "a || function () {}",
            "swap",
            "(function () {}) || a;",
        ),
        ("() => a || {}", "a || {}", "swap", "() => ({}) || a"),
        ("a+b", "a+b", "in", "a in b"),
        ("/a/+1.", "/a/+1.", "in", "/a/ in 1."),
        ("a*i", "a*i", "/", "a/i"),
        ("a+-b", "a+-b", "-", "a- -b"),
        ("a*/b/", "a*/b/", "/", "a/ /b/"),
        ("return'a'+b", "'a'+b", "swap", "return b+'a'"),
        (
            "if (x) {}\na && (b)",
            "a && (b)",
            "swap",
            "if (x) {}\n(b) && a",
        ),
    ] {
        let splice = splice(before, wanted, change).unwrap();
        assert_eq!(splice.edit.apply(before).unwrap(), after);
        let count = |text: &str, c| text.matches(c).count();
        assert_eq!(
            splice.adds_parentheses,
            count(after, '(') > count(before, '('),
            "{after}"
        );
        assert_eq!(
            splice.adds_spaces,
            count(after, ' ') > count(before, ' '),
            "{after}"
        );
    }
}

#[test]
fn what_cannot_stand_there_is_refused() {
    assert_eq!(
        splice("x = y\na && (b)", "a && (b)", "swap"),
        Err(SpliceError::Misplaced)
    );
    assert_eq!(
        splice("x = y++\n(a) - b", "(a) - b", "swap"),
        Err(SpliceError::Misplaced)
    );
    assert_eq!(
        splice("x = {}\na * b * c", "a * b", "+"),
        Err(SpliceError::Misplaced)
    );
    assert_eq!(
        splice("class A { #x; y = #x in z }", "#x in z", "<"),
        Err(SpliceError::Misplaced)
    );
    assert!(
        splice("x = a - b++\n(c)", "a - b++", "swap")
            .unwrap()
            .needs_check
    );
    let call = site("f(a, b)", "f(a, b)");
    assert_eq!(
        call.rearrange(&[0, 0], None),
        Err(SpliceError::NotAPermutation)
    );
    assert_eq!(call.swap(0, 2), Err(SpliceError::NotAPermutation));
    assert_eq!(
        splice("f(a, b)", "f(a, b)", "+"),
        Err(SpliceError::NoOperator)
    );
}

#[test]
fn no_change_leaves_every_byte() {
    let text = "x = a+++b";
    assert_eq!(
        splice(text, "a+++b", "+")
            .unwrap()
            .edit
            .apply(text)
            .unwrap(),
        text
    );
}

#[test]
fn a_splice_starts_no_comment_and_absorbs_no_word() {
    let divided = site("a </r/g", "a </r/g").with_operator(Operator::Divide);
    assert_eq!(divided.unwrap().edit.replacement, "/ ");
    let swapped = site("2. > 'b'in c", "2. > 'b'").swap(0, 1);
    assert_eq!(swapped.unwrap().edit.replacement, "'b' > 2. ");
}
