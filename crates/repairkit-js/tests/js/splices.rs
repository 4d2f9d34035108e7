use repairkit_core::{Operator, Splice, SpliceError};

use crate::site;

/// Changes the site between `«` and `»`. `change` is an operator, or `swap`.
fn splice(marked: &str, change: &str) -> Result<Splice, SpliceError> {
    let site = site(&unmarked(marked), marked.split(['«', '»']).nth(1).unwrap());
    match change {
        "swap" => site.swap(0, 1),
        operator => site.with_operator(operator.parse().unwrap()),
    }
}

fn unmarked(text: &str) -> String {
    text.replace(['«', '»'], "")
}

#[test]
fn parentheses_and_spaces_come_only_where_needed() {
    for (marked, change, after) in [
        (
            "«f(a /* 1 */, /* 2 */ (b))»",
            "swap",
            "f((b) /* 1 */, /* 2 */ a)",
        ),
        ("«f(...a, b, c)»", "swap", "f(b, ...a, c)"),
        ("«a /* < */ <\n b»", ">=", "a /* < */ >=\n b"),
        ("«a - b - c»", "swap", "c - (a - b)"),
        ("«a - b» - c", "+", "a + b - c"),
        ("«a * b» * c", "+", "(a + b) * c"),
        ("«a + b + c»", "*", "(a + b) * c"),
        ("«a || b» || c", "??", "(a ?? b) || c"),
        ("«a ** b ** c»", "swap", "(b ** c) ** a"),
        ("«-a * b»", "**", "(-a) ** b"),
        ("«b ** -a»", "swap", "(-a) ** b"),
        (
            "for (var i = «a < b»; ; );",
            "in",
            "for (var i = (a in b); ; );",
        ),
        ("for (; «a < b»; );", "in", "for (; a in b; );"),
        ("«a || function () {}»;", "swap", "(function () {}) || a;"),
        ("() => «a || {}»", "swap", "() => ({}) || a"),
        ("«a+b»", "in", "a in b"),
        ("«/a/+1.»", "in", "/a/ in 1."),
        ("«a*i»", "/", "a/i"),
        ("«a+-b»", "-", "a- -b"),
        ("«a*/b/»", "/", "a/ /b/"),
        ("return«'a'+b»", "swap", "return b+'a'"),
        ("if (x) {}\n«a && (b)»", "swap", "if (x) {}\n(b) && a"),
    ] {
        let (splice, before) = (splice(marked, change).unwrap(), unmarked(marked));
        assert_eq!(splice.edit.apply(&before).unwrap(), after);
        let adds = |mark| after.matches(mark).count() > before.matches(mark).count();
        assert_eq!(splice.adds_parentheses, adds('('), "{after}");
        assert_eq!(splice.adds_spaces, adds(' '), "{after}");
    }
}

#[test]
fn what_cannot_stand_there_is_refused() {
    for (marked, change) in [
        ("x = y\n«a && (b)»", "swap"),
        ("x = y++\n«(a) - b»", "swap"),
        ("x = {}\n«a * b» * c", "+"),
        ("class A { #x; y = «#x in z» }", "<"),
    ] {
        assert_eq!(splice(marked, change), Err(SpliceError::Misplaced));
    }
    assert!(splice("x = «a - b++»\n(c)", "swap").unwrap().needs_check);
    let call = site("f(a, b)", "f(a, b)");
    for refused in [call.rearrange(&[0, 0], None), call.swap(0, 2)] {
        assert_eq!(refused, Err(SpliceError::NotAPermutation));
    }
    assert_eq!(splice("«f(a, b)»", "+"), Err(SpliceError::NoOperator));
}

#[test]
fn no_change_leaves_every_byte() {
    let edit = splice("x = «a+++b»", "+").unwrap().edit;
    assert_eq!(edit.apply("x = a+++b").unwrap(), "x = a+++b");
}

#[test]
fn a_splice_starts_no_comment_and_absorbs_no_word() {
    let divided = site("a </r/g", "a </r/g").with_operator(Operator::Divide);
    assert_eq!(divided.unwrap().edit.replacement, "/ ");
    let swapped = site("2. > 'b'in c", "2. > 'b'").swap(0, 1);
    assert_eq!(swapped.unwrap().edit.replacement, "'b' > 2. ");
}
