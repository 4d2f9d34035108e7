//! An edited site must equal the same text parsed afresh.

use repairkit_core::{
    Edit, EditedSiteError, FrontEnd, Node, Operator, ParsedFile, Site, SourceFile, Span,
};
use repairkit_js::JavaScript;

use crate::{parse, parse_as, site};

const SCRIPT: &str = r#"
function before(a, b) { return a - b - c * -d }
var table = { key: f(x, function named(p) {}), [a + b]: `t${a / b}u`, last: /r/ || g(...h, i) }
x = y
a && b(c, (d)), e ** f
for (var i = a < b, j = k ? l % m : n; i >= 0; i -= p + 1) q[r - 1].s(t, 010)
z = a - b++
(function () {})()
class K extends L { #p = u ?? v; async *m() { yield await w(this.#p, super.n(1, 2)) + 1 } }
const view = <b c={a & b}>é {list?.map(x => x || {}, that)} </b>, after = (one) => new N(one, 2)
"#;

const TYPED: &str = "
export default async function f<T>(a: T, b = c - d): Promise<T> { return g(await a! + 1, b as T) }
enum E { A = 1 << 2 }
h(i > (j), k < l); m = n + o > (p);
";

fn assert_same(edited: &ParsedFile, fresh: &ParsedFile) {
    let text = fresh.source().text();
    let describe = |node: Node<'_>| {
        let parent = node.parent().map(Node::id);
        let shape = (
            node.kind(),
            node.field(),
            node.role(),
            node.span(),
            parent,
            node.subtree().len(),
        );
        (
            shape,
            node.text().into_owned(),
            node.name().map(str::to_owned),
            node.tokens().len(),
            node.file().position(node.span().start),
        )
    };
    assert!(
        edited
            .root()
            .subtree()
            .map(describe)
            .eq(fresh.root().subtree().map(describe)),
        "{text}"
    );
    assert!(edited.root().tokens().eq(fresh.root().tokens()), "{text}");
    assert_eq!(edited.source().text(), text);
}

fn assert_reparses(file: &ParsedFile, edit: &Edit) -> bool {
    let fresh = JavaScript.parse(SourceFile::edited(file, edit).unwrap());
    match (JavaScript.reparse(file, edit), fresh) {
        (Ok(edited), Ok(fresh)) => assert_same(&edited, &fresh),
        (edited, fresh) => {
            assert_eq!(edited.err(), fresh.err(), "{edit:?}");
            return false;
        }
    }
    true
}

#[test]
fn every_splice_has_the_intended_tree() {
    for file in [parse(SCRIPT), parse_as("a.ts", TYPED)] {
        for site in JavaScript.sites(&file) {
            let operators = Operator::ALL
                .iter()
                .map(|&operator| Some(operator))
                .chain([None]);
            for (operator, swaps) in
                operators.flat_map(|operator| [(operator, false), (operator, true)])
            {
                let order = if swaps { [1, 0] } else { [0, 1] };
                let Ok(splice) = site.rearrange(&order, operator) else {
                    continue;
                };
                assert!(
                    assert_reparses(&file, &splice.edit) || splice.needs_check,
                    "{splice:?}"
                );
                if !splice.needs_check {
                    let mutant = JavaScript.edited(&site, &splice.edit).unwrap();
                    let inner = |site: &Site, i: usize| {
                        site.node_of(&site.operands()[i])
                            .unwrap()
                            .without_parentheses()
                            .text()
                            .into_owned()
                    };
                    assert_eq!(
                        [0, 1].map(|i| inner(&mutant, i)),
                        order.map(|i| inner(&site, i))
                    );
                    assert_eq!(mutant.operator(), operator.or(site.operator()));
                }
            }
        }
    }
}

#[test]
fn any_edit_equals_a_fresh_parse() {
    let replacements = [
        "",
        "z",
        "y, z",
        "y) + (z",
        "y in z",
        "y + z",
        "{}",
        "(z)",
        "z // c",
        "\nz",
        "await z",
        "yield",
        "010",
        "function after() {}",
        "() => {}",
        "new.target",
        "...z",
        "/z/",
        "let",
    ];
    for file in [parse(SCRIPT), parse_as("a.ts", TYPED)] {
        for node in file.root().subtree() {
            for replacement in replacements {
                assert_reparses(&file, &Edit::new(node.span(), replacement));
            }
        }
    }
}

#[test]
fn an_edited_site_can_be_edited_again() {
    let site = site(SCRIPT, "f(x, function named(p) {})");
    let once = JavaScript
        .edited(&site, &site.swap(0, 1).unwrap().edit)
        .unwrap();
    let twice = JavaScript
        .edited(&once, &once.swap(0, 1).unwrap().edit)
        .unwrap();
    assert_eq!(once.text(), Some("f(function named(p) {}, x)"));
    assert_same(twice.file().unwrap(), site.file().unwrap());
}

#[test]
fn an_edit_gives_a_site_or_says_why_not() {
    let call = site("x = f(a, b) * 2;", "f(a, b)");
    let edited =
        |span: (u32, u32), text| JavaScript.edited(&call, &Edit::new(Span::from(span), text));
    assert_eq!(edited((7, 10), "").unwrap().text(), Some("f(a)"));
    assert_eq!(edited((4, 11), "(a + b)").unwrap().text(), Some("a + b"));
    assert_eq!(
        edited((4, 11), "a + b").unwrap_err(),
        EditedSiteError::NotASite
    );
    assert_eq!(edited((0, 1), "y").unwrap_err(), EditedSiteError::Outside);
    assert!(matches!(
        edited((10, 11), ""),
        Err(EditedSiteError::Parse(_))
    ));

    let line = Site::line(&parse("if (a) {\n  f(a); // why\n}"), 2).unwrap();
    let fixed = JavaScript
        .edited(&line, &Edit::new(line.span().unwrap(), "return g(a);"))
        .unwrap();
    assert_eq!(fixed.text(), Some("return g(a);"));
}

#[test]
fn a_mutant_shares_the_rest_of_its_file() {
    let site = site(SCRIPT, "a / b");
    let mutant = JavaScript
        .edited(&site, &site.swap(0, 1).unwrap().edit)
        .unwrap();
    let first = |site: &Site| {
        site.file()
            .unwrap()
            .root()
            .tokens()
            .next()
            .unwrap()
            .text
            .as_ptr()
    };
    assert_eq!(first(&mutant), first(&site));
}
