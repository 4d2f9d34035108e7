//! What the two protocols let a codec see.

use repairkit_codec::{CodecPair, Input};
use repairkit_core::{FrontEnd, Operator, Protocol, Sample};
use repairkit_js::JavaScript;

use crate::{expression_names, fitted, sample, site, sites};

fn source_and_target(codecs: &CodecPair, sample: &Sample) -> [String; 2] {
    let input = Input::with_leaked_fix(&sample.buggy, &sample.fixed);
    [
        codecs.encode_source(input),
        codecs.encode_target(input, &sample.fixed),
    ]
    .map(|tokens| tokens.unwrap().join(" "))
}

#[test]
fn tf1_numbers_from_the_fix_under_paper_alone() {
    let swapped = sample("b - a", "a - b");
    let [paper, strict] =
        [Protocol::Paper, Protocol::Strict].map(|protocol| fitted("TF1", protocol, ""));
    assert_eq!(
        source_and_target(&paper, &swapped),
        ["Var_2 - Var_1", "Var_1 - Var_2"]
    );
    assert_eq!(
        source_and_target(&strict, &swapped),
        ["Var_1 - Var_2", "Var_2 - Var_1"]
    );
}

#[test]
fn a_type_moves_with_its_argument_under_paper() {
    let codecs = fitted("FS1", Protocol::Paper, "f(x, 1); f('s', true); f(2, y);");
    let expected = ["f ( number , string )", "f ( string , number )"];
    assert_eq!(
        source_and_target(&codecs, &sample("f(b, a)", "f(a, b)")),
        expected
    );
    assert_eq!(
        source_and_target(&codecs, &sample("f(b.x, a.x)", "f(a.x, b.x)")),
        expected
    );
}

#[test]
fn a_name_takes_the_type_of_the_literals_it_stands_in_for_under_strict() {
    let codecs = fitted(
        "FS1",
        Protocol::Strict,
        "f(true, 1); f('s', 2); f('t', 3); f(label, size);",
    );
    let tokens = codecs.encode_source(Input::new(&site("g(size, label, unseen, /x/)")));
    assert_eq!(
        tokens.unwrap().join(" "),
        "g ( number , string , object , regex )"
    );
}

#[test]
fn only_paper_codecs_with_a_table_use_the_fix() {
    let leaking = |protocol| {
        let names = expression_names().into_iter();
        names
            .filter(|name| fitted(name, protocol, "").uses_fix())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        leaking(Protocol::Paper),
        ["FS1", "FS2", "FS3", "FS4", "TF1", "AST2", "AST3"]
    );
    assert_eq!(leaking(Protocol::Strict), [""; 0]);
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
        let operators = Operator::ALL
            .iter()
            .map(|&operator| original.with_operator(operator));
        for splice in operators.chain([original.swap(0, 1)]).flatten() {
            let mutant = JavaScript.edited(&original, &splice.edit).unwrap();
            let afresh = sites(&splice.edit.apply(CODE).unwrap())
                .into_iter()
                .find(|site| site.span() == mutant.span());
            mutants.push((
                Sample::new("", "", mutant, original.clone()),
                afresh.unwrap(),
            ));
        }
    }
    assert!(mutants.len() > 200);
    for name in expression_names() {
        let codecs = fitted(
            &name,
            Protocol::Strict,
            "startPoll(() => {}, 5); startPoll(fn, rowCount);",
        );
        for (sample, afresh) in mutants
            .iter()
            .filter(|(_, site)| codecs.applies_to(site.kind()))
        {
            let (leaked, plain) = (
                Input::with_leaked_fix(&sample.buggy, &sample.fixed),
                Input::new(afresh),
            );
            assert_eq!(
                codecs.encode_source(leaked).unwrap(),
                codecs.encode_source(plain).unwrap(),
                "{name}"
            );
            let unchanged = codecs.encode_target(leaked, &sample.buggy).unwrap();
            assert_eq!(
                unchanged,
                codecs.encode_target(plain, afresh).unwrap(),
                "{name}"
            );
        }
    }
}
