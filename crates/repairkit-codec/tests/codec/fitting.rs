//! What the two protocols let a codec see.

use repairkit_codec::{CodecPair, Input};
use repairkit_core::{FrontEnd, Operator, Protocol, Sample};
use repairkit_js::JavaScript;

use crate::{expression_names, fitted, sample, site, sites, source, target};

fn source_and_target(codecs: &CodecPair, sample: &Sample) -> [String; 2] {
    let input = Input::with_leaked_fix(&sample.buggy, &sample.fixed);
    let source = codecs.encode_source(input).unwrap();
    let target = codecs.encode_target(input, &sample.fixed).unwrap();
    [source.join(" "), target.join(" ")]
}

#[test]
fn tf1_numbers_from_the_fix_under_paper_alone() {
    let swapped = sample("b - a", "a - b");
    let under = |protocol| source_and_target(&fitted("TF1", protocol, ""), &swapped);
    assert_eq!(under(Protocol::Paper), ["Var_2 - Var_1", "Var_1 - Var_2"]);
    assert_eq!(under(Protocol::Strict), ["Var_1 - Var_2", "Var_2 - Var_1"]);
}

#[test]
fn a_type_moves_with_its_argument_under_paper() {
    let codecs = fitted("FS1", Protocol::Paper, "f(x, 1); f('s', true); f(2, y);");
    let expected = ["f ( number , string )", "f ( string , number )"];
    for (buggy, fixed) in [("f(b, a)", "f(a, b)"), ("f(b.x, a.x)", "f(a.x, b.x)")] {
        assert_eq!(source_and_target(&codecs, &sample(buggy, fixed)), expected);
    }
}

#[test]
fn a_name_takes_the_type_of_the_literals_it_stands_in_for_under_strict() {
    let training = "f(true, 1); f('s', 2); f('t', 3); f(label, size);";
    let codecs = fitted("FS1", Protocol::Strict, training);
    let tokens = source(&codecs, &site("g(size, label, unseen, /x/)"));
    assert_eq!(tokens.join(" "), "g ( number , string , object , regex )");
}

#[test]
fn only_paper_codecs_with_a_table_use_the_fix() {
    let leaking = |protocol| {
        let mut names = expression_names();
        names.retain(|name| fitted(name, protocol, "").uses_fix());
        names.join(" ")
    };
    assert_eq!(leaking(Protocol::Paper), "FS1 FS2 FS3 FS4 TF1 AST2 AST3");
    assert_eq!(leaking(Protocol::Strict), "");
}

const CODE: &str = "
    function draw(rowCount, label) {
        timer.startPoll(fn, /* ms */ 100);
        if (rowCount<limit.x && (a.b) - 0x10 > f(label, 'a b', () => x + 1)) new Grid(w[0], h);
        return a - b - c ** 2 || timer?.stop(typeof label, (rowCount));
    }";

/// Otherwise a model could tell a mutant by what the mutation left behind.
#[test]
fn under_strict_a_mutant_encodes_as_its_text_parsed_afresh() {
    let mut mutants = Vec::new();
    for original in sites(CODE) {
        let changed = Operator::ALL.iter().map(|&new| original.with_operator(new));
        for splice in changed.chain([original.swap(0, 1)]).flatten() {
            let mutant = JavaScript.edited(&original, &splice.edit).unwrap();
            let mut afresh = sites(&splice.edit.apply(CODE).unwrap()).into_iter();
            let afresh = afresh.find(|site| site.span() == mutant.span()).unwrap();
            mutants.push((mutant, original.clone(), afresh));
        }
    }
    assert!(mutants.len() > 200);
    let training = "startPoll(() => {}, 5); startPoll(fn, rowCount);";
    for name in expression_names() {
        let codecs = fitted(&name, Protocol::Strict, training);
        for (mutant, fixed, afresh) in &mutants {
            if codecs.applies_to(afresh.kind()) {
                let leaked = Input::with_leaked_fix(mutant, fixed);
                let read = codecs.encode_source(leaked).unwrap();
                assert_eq!(read, source(&codecs, afresh), "{name}");
                let unchanged = codecs.encode_target(leaked, mutant).unwrap();
                assert_eq!(unchanged, target(&codecs, afresh, afresh), "{name}");
            }
        }
    }
}
