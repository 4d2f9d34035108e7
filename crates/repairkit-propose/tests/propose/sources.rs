//! What each source builds, by its name.

use repairkit_core::{FrontEnd, ParsedFile};
use repairkit_java::Java;
use repairkit_js::JavaScript;
use repairkit_propose::{Proposer, Request, Source};

use crate::{java, js, open, options};

const SHOP: &str = "function price(order, options) {
  if (order.isGift()) log(order.name.trim(), 'gift');
  LINE
  return options.rate;
}
";
const SHELF: &str =
    "class Shelf { boolean isFull() { return true; } int size(String name, List<String> all) {
  if (all == null) return 0;
  LINE
  return 1; } }
";

fn offered(source: &str, request: &mut Request) -> Vec<String> {
    request.top = 5000;
    let found = open(source, &options()).suggest(request).unwrap();
    let lines = found.iter().map(|it| it.patch().unwrap().new_line());
    lines
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect()
}

fn assert_builds(
    parse: fn(&str) -> ParsedFile,
    front_end: &dyn FrontEnd,
    frame: &str,
    cases: &[[&str; 3]],
) {
    for [source, line, fix] in cases {
        let file = parse(&frame.replace("LINE", line));
        let lines = if line.is_empty() { 3..3 } else { 3..4 };
        let all = offered(source, &mut Request::hunk(&file, lines, front_end).unwrap());
        assert!(
            all.iter().any(|it| it == fix),
            "{source} lacks `{fix}`: {all:#?}"
        );
    }
}

#[test]
fn in_javascript() {
    let cases = [
        [
            "rk-conditions",
            "if (options) go();",
            "if (options && order.isGift()) go();",
        ],
        [
            "rk-conditions",
            "if (options.a || b) go();",
            "if ((options.a || b) && order) go();",
        ],
        [
            "rk-conditions",
            "send(order);",
            "if (!order.isGift()) send(order);",
        ],
        [
            "rk-conditions",
            "const all = options.all;",
            "const all = options.all || [];",
        ],
        [
            "rk-expressions",
            "send(options.name);",
            "send(options.name.trim());",
        ],
        ["rk-expressions", "log(order);", "log(order, 'gift');"],
        ["rk-statements", "", "log(order.name.trim(), 'gift');"],
        [
            "rk-members",
            "go(Math.floor(order));",
            "go(Math.ceil(order));",
        ],
        ["rk-literals", "go(/a+/);", "go(/a+/i);"],
        ["rk-literals", "go('sale');", "go('gift');"],
    ];
    assert_builds(js, &JavaScript, SHOP, &cases);
}

#[test]
fn in_java() {
    let cases = [
        [
            "rk-conditions",
            "if (name == null) go();",
            "if (name == null || name.isEmpty()) go();",
        ],
        [
            "rk-conditions",
            "if (name == null) go();",
            "if (name == null && !isFull()) go();",
        ],
        ["rk-conditions", "", "if (name == null) return 0;"],
        [
            "rk-members",
            "go(name.indexOf(1));",
            "go(name.lastIndexOf(1));",
        ],
    ];
    assert_builds(java, &Java, SHELF, &cases);
}

#[test]
fn the_failure_gives_strings_and_numbers_that_the_file_lacks() {
    for (line, [expected, actual], fix) in [
        (
            "go('Helo, ' + order);",
            ["'Hello, Ann'", "'Helo, Ann'"],
            "go('Hello, ' + order);",
        ),
        ("go(order + 40);", ["157", "150"], "go(order + 47);"),
    ] {
        let file = js(&SHOP.replace("LINE", line));
        let mut request = Request::line(&file, 3, &JavaScript).unwrap();
        assert!(!offered("rk-literals", &mut request).contains(&fix.into()));
        request.evidence.expected = Some(expected.into());
        request.evidence.actual = Some(actual.into());
        assert!(
            offered("rk-literals", &mut request).contains(&fix.into()),
            "{fix}"
        );
    }
}

#[test]
fn a_variable_out_of_reach_is_never_borrowed() {
    let other = "function other(secret) { if (secret.isSet()) use(secret.value); }\n";
    let file = js(&(SHOP.replace("LINE", "if (options) use(order);") + other));
    let request = Request::line(&file, 3, &JavaScript).unwrap();
    let all = Vec::from_iter(
        Source::ALL
            .iter()
            .flat_map(|it| it.propose(&request).unwrap()),
    );
    assert!(all.iter().any(|it| it.text.contains("order.isSet()")));
    assert!(all.iter().all(|it| !it.text.contains("secret")));
}
