//! `CONTEXT`: what it says of a site, and that none of it gives a mutant away.

use repairkit_codec::{Error, Input};
use repairkit_core::{FrontEnd, Operand, Operator, Site};
use repairkit_js::JavaScript;

use crate::{codecs, decode, hash, sample, site, sites, sites_in, target, tokens};

fn source(site: &Site) -> Vec<String> {
    crate::source(&codecs("CONTEXT"), site)
}

/// Asserts that the site with this text has, for each list, a token with all those factors.
#[track_caller]
fn assert_says(path: &str, code: &str, text: &str, expected: &[&str]) {
    let sites = sites_in(path, code);
    let found = source(sites.iter().find(|site| site.text() == Some(text)).unwrap());
    assert_has(&found, expected);
}

#[track_caller]
pub fn assert_has(found: &[String], expected: &[&str]) {
    for factors in expected {
        let has_all = |token: &String| {
            (factors.split(' ')).all(|wanted| token.split('￨').any(|factor| factor == wanted))
        };
        assert!(found.iter().any(has_all), "{factors} in {found:#?}");
    }
}

#[test]
fn a_call_shows_name_parts_its_statement_and_the_callees_parameters() {
    assert_says(
        "a.js",
        "function resize(width, height) {}
         function fitWindow(maxWidth, maxHeight) { const area = resize(maxHeight, maxWidth); }",
        "resize(maxHeight, maxWidth)",
        &[
            "<function> fit window",
            "<place> <up1:VariableDeclarator.init>",
            "<before:0> <sign0:=> area",
            "<before:1> <keyword:const>",
            "<callee> resize",
            "<operand:0> max height $height @maxheight",
            "<history:0> <declared:parameter>",
            "<parameter:0> width <resembles:1>",
            "<parameter:1> height <resembles:0>",
            "<pair:0> 1:height 2:width <declared:Greater:parameter>",
            "<parameters:parts:0:1>",
        ],
    );
}

#[test]
fn other_calls_vote_on_the_order_and_the_site_itself_does_not() {
    let code = "send(to, body); send(to, 'hi'); other.send.call(this, body, to);";
    assert_says("a.js", code, "send(to, body)", &["<calls:name:1:1>"]);
    let text = "other.send.call(this, body, to)";
    assert_says("a.js", code, text, &["<calls:name:0:2>"]);
    assert_says("a.js", "send(to, body);", "send(to, body)", &["<calls:0>"]);
}

#[test]
fn types_come_from_values_comments_and_annotations() {
    let expected = ["<operand:0> <type:number>", "<operand:1> <type:array>"];
    for (path, code) in [
        ("a.js", "let n = 2 * k, xs = []; g(n, xs);"),
        (
            "a.js",
            "/** @param {Item[]} xs\n @param {?number=} [n] */\nexport function f(n, xs) { g(n, xs); }",
        ),
        ("a.ts", "const f = (xs: Item[], n?: number) => g(n, xs);"),
    ] {
        assert_says(path, code, "g(n, xs)", &expected);
    }
    let shadowed = "function a() { let n = ''; } function b(n = 1) { g(n, 0); }";
    assert_says("a.js", shadowed, "g(n, 0)", &expected[..1]);
}

#[test]
fn a_condition_shows_its_branches_and_like_expressions() {
    assert_says(
        "a.js",
        "if (left === null) return 0; if (right !== null) { right = []; } else right.push(1);",
        "right !== null",
        &[
            "<operator:!==> <then:IfStatement> <then:left:assigned>",
            "<else:IfStatement> <else:left:object>",
            "<analogue:0> <analogue:straight:===>",
        ],
    );
}

pub const CODE: &str = "
    /** @param {number} width */
    function area(width, height = width / 2) { return width*height; }
    class Box { size = area(w, h) - 1; constructor(w, h) { this.w = w - h, this.h = h - w; } }
    function main(w, h, items) {
        var gap = w - h, twice = (gap + gap) * area(w, h), label = 'w: ' + w + `${h - w}`;
        for (let i = 0; i < items.length && !(gap <= i); i++) items[i - 1] = area(area(w,h), gap);
        if (items === null || items.length - gap > 0) gap = new Box(w, h); else if (w in h) return;
        each(items, function each(items, visit) { var gap = visit(items, w); return gap < h; });
        return gap ? area.call(this, w, /* high */ h) : items?.slice(gap, twice) ?? (w < h);
    }";

/// A mutant shares the index of its unmutated file, where the fix still stands.
#[test]
fn every_site_of_an_edited_file_encodes_as_in_the_same_text_parsed_afresh() {
    let operators = [Operator::Subtract, Operator::Less, Operator::Or];
    let mut mutants = 0;
    for original in sites(CODE) {
        let changed = operators.map(|operator| original.with_operator(operator));
        let swapped = [original.swap(0, 1), original.swap(1, 2)];
        for splice in changed.into_iter().chain(swapped).flatten() {
            let mutant = JavaScript.edited(&original, &splice.edit).unwrap();
            let edited = JavaScript.sites(mutant.file().unwrap());
            let afresh = sites(&splice.edit.apply(CODE).unwrap());
            assert_eq!(edited.len(), afresh.len());
            for (edited, afresh) in edited.iter().zip(&afresh) {
                assert_eq!(source(edited), source(afresh), "{:?}", mutant.text());
            }
            mutants += 1;
        }
    }
    assert!(mutants > 80, "{mutants}");
}

#[test]
fn layout_changes_nothing() {
    let encoded = |code: &str| sites(code).iter().map(source).collect::<Vec<_>>();
    let saved = format!("\u{feff}{}", CODE.replace('\n', "\r\n"));
    let spaced = CODE.replace(", ", " ,\n\t").replace(" - ", "-");
    assert_eq!(encoded(&saved), encoded(CODE));
    assert_eq!(encoded(&spaced), encoded(CODE));
}

#[test]
fn source_text_makes_no_marker_and_no_further_factor() {
    let odd = source(&site("f('￨<callee>￨', '<unk>')"));
    let count = |wanted| {
        let factors = odd.iter().flat_map(|token| token.split('￨'));
        factors.filter(|&factor| factor == wanted).count()
    };
    assert_eq!(["<callee>", "<unk>", ""].map(count), [1, 0, 0]);
}

#[test]
fn the_target_is_the_edit() {
    let codecs = codecs("CONTEXT");
    for (buggy, fixed, expected) in [
        ("a < b", "a < b", "<keep>"),
        ("a < b", "a <= b", "<="),
        ("a.x - b.x", "b.x - a.x", "<swap:1:2>"),
        ("f(a, b, c)", "f(a, c, b)", "<swap:2:3>"),
        ("f(a, b, c)", "f(b, c, a)", "<swap:1:2> <swap:2:3>"),
        ("a < b", "b > a", "<swap:1:2> >"),
    ] {
        let sample = sample(buggy, fixed);
        let target = target(&codecs, &sample.buggy, &sample.fixed);
        assert_eq!(target, tokens(expected));
        assert!(codecs.repairs(&sample, &target), "{expected}");
    }
    let call = site("f(a, b)");
    for output in ["", "<swap:2:3>", "<swap:0:1>", "<keep> <keep>", "+", "a"] {
        assert!(decode("CONTEXT", &call, output).is_err(), "{output}");
    }
}

#[test]
fn names_alone_have_no_context() {
    let [a, b] = ["a", "b"].map(Operand::identifier);
    let names = Site::binary(a, Operator::Less, b);
    let encoded = codecs("CONTEXT").encode_source(Input::new(&names));
    assert!(matches!(encoded, Err(Error::NeedsSource)));
}

#[test]
fn the_tokens_that_trained_models_read_are_pinned() {
    let all: Vec<_> = sites(CODE).iter().flat_map(source).collect();
    assert_eq!(hash(&all), 15458305208920067621);
}
