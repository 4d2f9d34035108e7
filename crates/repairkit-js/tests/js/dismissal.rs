//! Which changes are not worth a warning.

use repairkit_core::Dismissal::{self, *};
use repairkit_core::{Edit, FrontEnd};
use repairkit_js::JavaScript;

/// Each case is a file whose site is written `«before→after»`.
#[track_caller]
fn assert_all(expected: Option<Dismissal>, cases: &[&str]) {
    for case in cases {
        let [head, before, after, tail] = Vec::from_iter(case.split(['«', '→', '»']))[..]
        else {
            panic!("{case}");
        };
        let site = crate::site(&format!("{head}{before}{tail}"), before);
        let changed = JavaScript.edited(&site, &Edit::new(site.span().unwrap(), after));
        let found = JavaScript.dismissal(&site, &changed.unwrap());
        assert_eq!(found, expected, "{case}");
    }
}

#[test]
fn a_change_that_keeps_the_behaviour_is_dismissed() {
    assert_all(
        Some(SameBehaviour),
        &[
            "«a === b→b === a»",
            "«a * (b - c)→(b - c) * a»",
            "«a < b→b > a»",
            "«list.length + 1→1 + list.length»",
            "x = «a === 1 || b === 2→b === 2 || a === 1»",
            "if («ready && this.open→this.open && ready») go();",
            "if («a.x > 0 && a.y > 0→a.y > 0 && a.x > 0») go();",
            "«list.length > 0→list.length !== 0»",
            "«list.indexOf(x) > -1→list.indexOf(x) !== -1»",
            "«a * -1→a / -1»",
            "«typeof a == 'string'→typeof a === 'string'»",
            "if («!a | !b→!a || !b») go();",
            "«Math.max(a, b)→Math.max(b, a)»",
            "«f(a, a)→f(a, (a))»",
        ],
    );
}

#[test]
fn a_change_against_a_style_is_dismissed() {
    assert_all(
        Some(AgainstStyle),
        &[
            "«0 <= index→index <= 0»",
            "«0 <= index→0 >= index»",
            "ok && «low <= x→x <= low» && x < high",
            "«1 + depth→depth + 1»",
            "«a == b→a === b»; c == d; e != f;",
            "«a == b→a !== b»; c == d; e != f;",
            "«end - start→start - end»; f(end - start); g(end -start);",
            "«log.info({ a }, 'x')→log.info('x', { a })»; log.info({ b }, 'y'); log.info({}, `z`);",
        ],
    );
}

#[test]
fn a_change_that_needs_parentheses_is_dismissed() {
    assert_all(
        Some(NeedsParentheses),
        &[
            "«a || b || c→(a || b) && c»",
            "«a && b→(a || b)» && c",
            "«a - b - c→c - (a - b)»",
        ],
    );
    assert_all(None, &["«(a - b) / c→c / (a - b)»"]);
}

#[test]
fn a_change_that_may_be_a_repair_is_not() {
    assert_all(
        None,
        &[
            "«a - b→b - a»",
            "«a + b→b + a»",
            "«a < b→b < a»",
            "«0 < index→0 <= index»",
            "«high <= x→x <= high» && x > low",
            "x = «fallback || name→name || fallback»",
            "if («a.length && a→a && a.length») go();",
            "if («a.b === 1 && isSet→isSet && a.b === 1») go();",
            "if («'k' in a && a→a && 'k' in a») go();",
            "if («w === 1 && typeof w !== 'undefined'→typeof w !== 'undefined' && w === 1») go();",
            "if («next() && ready→ready && next()») go();",
            "«list.indexOf(x) > 0→list.indexOf(x) !== 0»",
            "if («u.name && u?.id→u?.id && u.name») go();",
            "if («x.y > 0 && (x && x.z)→(x && x.z) && x.y > 0») go();",
            "«s.pop() < s.length→s.length > s.pop()»",
            "«Math.max(i++, i)→Math.max(i, i++)»",
            "«Math.abs(x).toString() + a.length→a.length + Math.abs(x).toString()»",
            "«'px' + 10→10 + 'px'»",
            "«i <= n→i < n»; f(i <= n); g(i <= n);",
            "«a * 2→a / 2»",
            "«a == b→a === b»; c === d; e !== f;",
            "«a === b→a !== b»; c === d; e !== f;",
            "«Math.pow(a, b)→Math.pow(b, a)»",
            "«end - start→start - end»; f(end - start);",
            "«log('x', { a })→log({ a }, 'x')»; log({ b }, 'y'); log('y', {}); log('z', {});",
            "«f(a, b)→f(a, c)»; f(a, b); f(a, b);",
        ],
    );
}
