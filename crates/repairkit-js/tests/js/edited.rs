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

fn swapped(site: &Site) -> Site {
    let edit = site.swap(0, 1).unwrap().edit;
    JavaScript.edited(site, &edit).unwrap()
}

fn assert_same(edited: &ParsedFile, fresh: &ParsedFile) {
    let text = fresh.source().text();
    let [ours, theirs] = [edited, fresh].map(|file| {
        file.root().subtree().map(|node| {
            let parent = node.parent().map(Node::id);
            let shape = (node.kind(), node.field(), node.role(), node.span(), parent);
            let sizes = (node.subtree().len(), node.tokens().len());
            let position = file.position(node.span().start);
            (shape, sizes, node.text(), node.name(), position)
        })
    });
    assert!(ours.eq(theirs), "{text}");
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

fn assert_intended(site: &Site, order: [usize; 2], operator: Option<Operator>) {
    let Ok(splice) = site.rearrange(&order, operator) else {
        return;
    };
    let reparses = assert_reparses(site.file().unwrap(), &splice.edit);
    assert!(reparses || splice.needs_check, "{splice:?}");
    if !splice.needs_check {
        let mutant = JavaScript.edited(site, &splice.edit).unwrap();
        let inner = |site: &Site, place: usize| {
            let node = site.node_of(&site.operands()[place]).unwrap();
            node.without_parentheses().text().into_owned()
        };
        let intended = order.map(|place| inner(site, place));
        assert_eq!([0, 1].map(|place| inner(&mutant, place)), intended);
        assert_eq!(mutant.operator(), operator.or(site.operator()));
    }
}

#[test]
fn every_splice_has_the_intended_tree() {
    for file in [parse(SCRIPT), parse_as("a.ts", TYPED)] {
        for site in JavaScript.sites(&file) {
            for operator in Operator::ALL.iter().copied().map(Some).chain([None]) {
                assert_intended(&site, [0, 1], operator);
                assert_intended(&site, [1, 0], operator);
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
    let once = swapped(&site);
    let twice = swapped(&once);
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
    let error = |span, text| edited(span, text).unwrap_err();
    assert_eq!(error((4, 11), "a + b"), EditedSiteError::NotASite);
    assert_eq!(error((0, 1), "y"), EditedSiteError::Outside);
    assert!(matches!(error((10, 11), ""), EditedSiteError::Parse(_)));

    let line = Site::line(&parse("if (a) {\n  f(a); // why\n}"), 2).unwrap();
    let fixed = JavaScript
        .edited(&line, &Edit::new(line.span().unwrap(), "return g(a);"))
        .unwrap();
    assert_eq!(fixed.text(), Some("return g(a);"));
}

#[test]
fn a_mutant_shares_the_rest_of_its_file() {
    let site = site(SCRIPT, "a / b");
    let first = |site: &Site| {
        let mut tokens = site.file().unwrap().root().tokens();
        tokens.next().unwrap().text.as_ptr()
    };
    assert_eq!(first(&swapped(&site)), first(&site));
}
