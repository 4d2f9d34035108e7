use repairkit_seq2seq::{Search, Side};

use crate::{predict, swaps, tiny, trained};

const CALL: [&str; 6] = ["f", "(", "never", ",", "seen", ")"];

#[test]
fn only_a_model_that_copies_reproduces_unseen_tokens() {
    let model = trained(&tiny(200, ""), &swaps(0..100));
    let best = &predict(&model, &CALL, Search::new(5))[0];
    assert_eq!(best.tokens, ["f", "(", "seen", ",", "never", ")"]);
    assert!(!best.has_unknown);

    let model = trained(&tiny(200, "copy=false"), &swaps(0..100));
    let found = predict(&model, &CALL, Search::new(25));
    assert_eq!(found[0].tokens, ["f", "(", "<unk>", ",", "<unk>", ")"]);
    assert!(found[0].has_unknown);
    let accuracy = model.try_token_accuracy(&swaps(100..110)).unwrap();
    assert_eq!(accuracy, Some(5.0 / 7.0));
    let mut written = found.iter().flat_map(|found| &found.tokens);
    assert!(written.all(|token| token != "seen"));

    let mut known_only = Search::new(25);
    known_only.allow_unknown = false;
    let found = predict(&model, &CALL, known_only);
    assert!(!found.is_empty() && found.iter().all(|found| !found.has_unknown));
}

#[test]
fn a_token_that_spells_a_marker_is_plain_text() {
    let model = trained(&tiny(200, ""), &swaps(0..100));
    let source = ["f", "(", "<unk>", ",", "</s>", ")"];
    let best = &predict(&model, &source, Search::new(3))[0];
    assert_eq!(best.tokens, ["f", "(", "</s>", ",", "<unk>", ")"]);
    assert!(!best.has_unknown);
}

#[test]
fn a_wide_beam_finds_the_best_of_all_scored_sequences() {
    let settings = tiny(10, "max_target_tokens=3 decoder_layers=2");
    let pairs = [(["a", "b"], ["b", "a"]); 4].into_iter().collect();
    let (model, source) = (trained(&settings, &pairs), ["b", "copied", "a"]);
    assert_eq!(model.vocabulary(Side::Target), ["a", "b"]);
    let mut all: Vec<Vec<&str>> = vec![vec![]];
    for index in 0..1 + 4 + 16 {
        all.extend(["a", "b", "copied", "<unk>"].map(|token| [&all[index][..], &[token]].concat()));
    }
    let scores = model.try_score(&[(source, all.clone())]).unwrap().remove(0);
    let mut ranked: Vec<_> = scores.into_iter().zip(all).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let found = predict(&model, &source, Search::new(400));
    assert_eq!(found.len(), ranked.len());
    for (found, (score, _)) in found.iter().zip(&ranked) {
        let (own, _) = ranked.iter().find(|entry| found.tokens == entry.1).unwrap();
        assert!((found.score - score).abs() < 1e-4 && (found.score - own).abs() < 1e-4);
    }
}

#[test]
fn a_source_gets_the_same_candidates_in_any_batch() {
    let model = trained(&tiny(30, ""), &swaps(0..100));
    let long: Vec<String> = (0..150).map(|number| format!("name{number}")).collect();
    let sources = [
        long.iter().map(String::as_str).collect(),
        CALL.to_vec(),
        vec![],
        vec!["f", "("],
    ];
    let in_one_batch = model.try_predict(&sources, Search::new(8)).unwrap();
    for (source, together) in sources.iter().zip(in_one_batch) {
        let alone = predict(&model, source, Search::new(8));
        assert!(!alone.is_empty() && alone.len() == together.len());
        for (alone, together) in alone.iter().zip(together) {
            assert_eq!(alone.tokens, together.tokens);
            assert!((alone.score - together.score).abs() < 1e-4);
        }
    }
}

#[test]
fn attention_points_at_what_is_copied() {
    let model = trained(&tiny(200, ""), &swaps(0..100));
    let weights = model
        .try_attention(&CALL, &["f", "(", "seen", ",", "never", ")"])
        .unwrap();
    assert_eq!((weights.len(), weights[0].len()), (7, 7));
    assert!(weights[2][4] > 0.9 && weights[4][2] > 0.9);
    let states = model.try_encode(&CALL).unwrap();
    assert_eq!((states.len(), states[0].len()), (7, 20));
    assert_ne!(states[2], states[4]);
}

/// The first factor decides the target, and no whole token occurs twice.
fn factored() -> repairkit_seq2seq::Model {
    let pair = |number: usize| {
        let (factor, target) = [("<odd>", "no"), ("<even>", "yes")][number % 2];
        ([format!("{factor}￨n{number}")], [target])
    };
    let settings = tiny(100, "copy=false shared_vocabulary=false unknown_rate=0.99");
    trained(&settings, &(0..100).map(pair).collect())
}

#[test]
fn a_token_is_read_by_its_known_factors_in_any_order() {
    let model = factored();
    assert_eq!(model.vocabulary(Side::Source), ["<even>", "<odd>"]);
    let sources = [["new￨<even>"], ["<odd>￨new"], ["<even>"]];
    let found = model.try_predict(&sources, Search::new(1)).unwrap();
    assert_eq!(found[0][0].tokens, ["yes"]);
    assert_eq!(found[1][0].tokens, ["no"]);
    assert!((found[0][0].score - found[2][0].score).abs() < 1e-6);
    assert_eq!(
        model.try_encode(&["all￨new"]).unwrap(),
        model.try_encode(&["new"]).unwrap()
    );
}

#[test]
fn one_step_scores_every_token() {
    let (model, source) = (factored(), [["<odd>￨new"]]);
    let mut search = Search::new(10);
    search.allow_unknown = false;
    let chosen = &model.try_choose(&source, search).unwrap()[0];
    let tokens: Vec<_> = chosen.iter().map(|it| &it.tokens).collect();
    assert_eq!(tokens, [&["no"], &["yes"]]);
    let ended = model.try_score(&[(source[0], vec![["no"]])]).unwrap()[0][0];
    assert!((0.0..0.05).contains(&(chosen[0].score - ended)));
    assert_eq!(
        model.try_choose(&source, Search::new(1)).unwrap()[0],
        chosen[..1]
    );
}

#[test]
fn a_choice_may_ask_for_every_token() {
    let (model, source) = (trained(&tiny(1, ""), &swaps(0..5)), [["f", "(", ")"]]);
    let found = |wanted| model.try_choose(&source, Search::new(wanted)).unwrap()[0].len();
    assert_eq!(found(usize::MAX), found(100));
    assert!(found(usize::MAX) > 3);
}

#[test]
fn a_word_is_chosen_by_its_feature_and_copied_without_it() {
    let pair = |number: usize| {
        let mut source = [0, 1, 2].map(|place| format!("n{number}x{place}"));
        let target = [source[number % 3].clone()];
        source[number % 3] += "￮<wanted>";
        (source, target)
    };
    let model = trained(&tiny(150, "min_count=5"), &(0..100).map(pair).collect());
    assert_eq!(model.vocabulary(Side::Source), ["<wanted>"]);
    let sources = [["a", "b￮<wanted>", "c"], ["a", "b", "c￮<wanted>￮<new>"]];
    let found = model.try_predict(&sources, Search::new(1)).unwrap();
    assert_eq!([&found[0][0].tokens, &found[1][0].tokens], [&["b"], &["c"]]);
}

#[test]
fn with_features_the_vocabulary_prefers_what_cannot_be_copied() {
    let vocabulary = |source: [&str; 2]| {
        let pairs = (0..50).map(|n| (source, [if n < 5 { "written" } else { "copied" }]));
        let model = trained(&tiny(1, "vocabulary_size=1"), &pairs.collect());
        model.vocabulary(Side::Target).to_vec()
    };
    assert_eq!(vocabulary(["copied", "read"]), ["copied"]);
    assert_eq!(vocabulary(["copied￮<local>", "read"]), ["written"]);
}
