//! What a run has kept of a consumer's code, once that code is edited.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use repairkit_codec::{Codec, Decoded, Error, Info, Input, Registry, Stateless, Writer};
use repairkit_core::{LeftOut, Mutation, MutationContext, MutationOperator, Site, SiteKind};
use repairkit_corpus::{Dataset, MutateOptions, Operators, PackageList, mutate};
use repairkit_js::JavaScript;
use repairkit_propose::{Candidate, Proposer, Proposers, Request};
use repairkit_repair::{Repairer, Training, builtin_architectures};
use repairkit_seq2seq::architecture::{Description, Lstm, Network, Shape, Weights};
use repairkit_seq2seq::{self as seq2seq, Architecture, Device, Precision, Settings, Side};
use repairkit_study::{Event, RowSpec, Study};

use crate::{Lab, assert_refused, results};

/// Marks the calls that have an operand called `rare`, and may decode nothing.
#[derive(Clone, Copy)]
struct Marked {
    marker: &'static str,
    decodes: bool,
}

struct Names;

impl Codec for Names {
    fn write(&self, site: &Site, _: Input, out: &mut Writer) -> Result<(), Error> {
        out.operands(site, |out, operand| out.text(&operand.name));
        Ok(())
    }
}

impl Codec for Marked {
    fn write(&self, site: &Site, input: Input, out: &mut Writer) -> Result<(), Error> {
        Names.write(site, input, out)
    }

    fn encode_source(&self, input: Input) -> Result<Vec<String>, Error> {
        let mut tokens = Names.encode_source(input)?;
        if tokens.iter().any(|token| token == "rare") {
            tokens.push(self.marker.into());
        }
        Ok(tokens)
    }

    fn decode(&self, input: Input, tokens: &[String]) -> Result<Decoded, Error> {
        Names.decode(input, if self.decodes { tokens } else { &[] })
    }
}

fn registry(marker: &'static str, decodes: bool) -> Registry {
    let info = Info::lossless("OWN", &[SiteKind::Call]);
    let own = Stateless::new(info, Marked { marker, decodes });
    Registry::builtin().with(own).unwrap()
}

/// Only the training split has the name `rare`, and only in one call after `calls` others.
fn write_corpus(lab: &Lab, calls: usize) {
    let list =
        "[train]\n'a@1.0.0' = ['.']\n[validation]\n'b@1.0.0' = ['.']\n[test]\n'c@1.0.0' = ['.']";
    let list = PackageList::read(&lab.file("listed/repairkit-corpus.toml", list)).unwrap();
    for (package, calls) in list.packages().iter().zip([calls, 10, 10]) {
        let name = &package.spec[..1];
        let mut text = String::from_iter((0..calls).map(|n| format!("poll({name}{n}, 100);\n")));
        if name == "a" {
            text += "poll(rare, 100);\n";
        }
        lab.write(format!("listed/{}/index.js", package.folder()), &text);
    }
}

/// How many training steps a run takes.
fn steps(lab: &Lab, study: &Study) -> usize {
    let mut steps = 0;
    let count = |event: Event| steps += usize::from(matches!(event, Event::Step(..)));
    let run = lab.runner.run(study, lab.path("out"), count).unwrap();
    assert_eq!(run.finished().count(), run.rows.len(), "{:?}", run.rows);
    steps
}

#[test]
fn an_edit_for_one_training_sample_trains_the_row_again() {
    let mut lab = Lab::new();
    write_corpus(&lab, 20);
    let mut study = lab.study(&["OWN"]);
    study.corpus = Some(lab.path("listed"));
    for (marker, expected) in [("<old>", 2), ("<old>", 0), ("<new>", 2)] {
        lab.runner.representations = registry(marker, true);
        assert_eq!(steps(&lab, &study), expected);
    }
}

#[test]
fn an_edited_decoder_is_scored_again_with_the_same_weights() {
    let mut lab = Lab::new();
    let study = lab.study(&["OWN"]);
    let mut run = |decodes, assumes_unchanged| {
        lab.runner.representations = registry("<old>", decodes);
        lab.runner.assumes_unchanged = assumes_unchanged;
        let steps = steps(&lab, &study);
        let run = repairkit_study::Run::open(lab.path("out")).unwrap();
        let results = results(&run, "OWN");
        assert_eq!(results.training.step, 2);
        (steps, results.test.groups[0].ceiling.unwrap())
    };
    assert_eq!(run(true, false), (2, 1.0));
    assert_eq!(run(false, true), (0, 1.0));
    assert_eq!(run(false, false), (0, 0.0));
}

#[test]
fn training_reads_an_edited_representations_new_tokens() {
    let lab = Lab::new();
    write_corpus(&lab, 5000);
    let options = MutateOptions::new(Operators::builtin().select("swapped-arguments").unwrap());
    let (corpus, data) = (lab.path("listed"), lab.path("data"));
    mutate(&corpus, &JavaScript, &options, &data, |_| {}).unwrap();
    let data = Dataset::open(data).unwrap();
    let mut study = lab.study(&["WT1"]);
    study.set("min_count", 1).set("vocabulary_size", 10_000);
    let row = lab.runner.plan(&study).unwrap().remove(0);
    let mut training = Training::new(row.settings, Device::cpu());
    training.calibration_sites = 0;
    let mut knows = |marker, assumes_unchanged| {
        training.assumes_unchanged = assumes_unchanged;
        let pair = registry(marker, true).pair("OWN", "OWN").unwrap();
        let go_on = |_: repairkit_repair::Event| ControlFlow::Continue(());
        let trained = training.train(&pair, &data, &lab.runner.front_ends, go_on);
        let repairer = trained.unwrap().model;
        (repairer.model().vocabulary(Side::Source)).contains(&marker.into())
    };
    assert!(knows("<old>", false));
    assert!(!knows("<new>", true));
    assert!(knows("<new>", false));
}

#[test]
fn an_edited_operator_plants_its_bugs_again() {
    /// Swaps the arguments of the calls whose first one ends so.
    struct Swap(&'static str);
    impl MutationOperator for Swap {
        fn name(&self) -> &str {
            "swap"
        }

        fn applies_to(&self, kind: SiteKind) -> bool {
            kind == SiteKind::Call
        }

        fn mutate(&self, site: &Site, _: &mut MutationContext) -> Result<Mutation, LeftOut> {
            match site.operands()[0].name.ends_with(self.0) {
                true => Ok(site.swap(0, 1)?.into()),
                false => Err(LeftOut("another name")),
            }
        }
    }
    let mut lab = Lab::new();
    let mut study = lab.study(&["WT1"]);
    (study.bugs, study.samples.test) = (vec!["swap".into()], 0);
    for (ending, trained, bugs) in [("7", 1, 3), ("7", 0, 3), ("", 1, 30)] {
        lab.runner.operators = Operators::builtin();
        lab.runner.operators.register(Swap(ending)).unwrap();
        let (run, started) = lab.run(&study);
        let buggy = results(&run, "WT1").test.groups[0].buggy;
        assert_eq!((started.len(), buggy), (trained, bugs));
    }
}

#[test]
fn an_edited_proposer_is_asked_again() {
    struct Replace(&'static str);
    impl Proposer for Replace {
        fn propose(&self, request: &Request) -> Result<Vec<Candidate>, repairkit_propose::Error> {
            Ok(vec![Candidate::new(request.text().replace("<=", self.0))])
        }
    }
    let mut lab = Lab::new();
    let mut study = lab.study(&[]);
    study.bugs = vec!["wrong-operator".into()];
    study.rows = ["own:", "rk-rules"]
        .map(|name| RowSpec::new(name).with("model", name))
        .into();
    let mut run = |operator, assumes_unchanged| {
        lab.runner.proposers = Proposers::builtin();
        let open = move |_: &str, _: &_| Ok(Box::new(Replace(operator)) as _);
        lab.runner.proposers.register("own:", open).unwrap();
        lab.runner.assumes_unchanged = assumes_unchanged;
        let (run, started) = lab.run(&study);
        let fixes_any = results(&run, "own:").test.mean("in_beam") > Some(0.0);
        (started.len(), fixes_any)
    };
    assert_eq!(run(">", false), (2, false));
    assert_eq!(run("<", true), (0, false));
    assert_eq!(run("<", false), (1, true));
}

#[test]
fn a_saved_model_is_scored_again_when_any_part_of_it_changes() {
    let lab = Lab::new();
    let mut study = lab.study(&["WT1"]);
    let saved = lab.run(&study).0.rows[0].folder.join("model");
    study.rows = vec![RowSpec::new("saved").with("model", saved.to_str().unwrap())];
    assert_eq!([(); 2].map(|()| lab.run(&study).1.len()), [1, 0]);
    let mut model = Repairer::load(&saved, &Registry::builtin(), &Device::cpu()).unwrap();
    model.set_rule_bonus(Some(2.0));
    model.save(&saved, Precision::Full).unwrap();
    assert_eq!(lab.run(&study).1, ["saved"]);

    study.rows = vec![RowSpec::new("tuned").with("from", saved.to_str().unwrap())];
    let tuned = lab.run(&study).0.rows[0].folder.join("model");
    let tuned = Repairer::load(tuned, &Registry::builtin(), &Device::cpu()).unwrap();
    assert_eq!(tuned.rule_bonus(), Some(2.0));
}

/// The LSTM under a consumer's name.
struct Own;

impl Architecture for Own {
    fn name(&self) -> &str {
        "own"
    }

    fn presets(&self) -> Vec<(&str, Settings)> {
        let mut settings = Settings::small();
        settings.architecture = seq2seq::ArchitectureSettings::new("own", []);
        (settings.training.steps, settings.training.checkpoint_every) = (4, 2);
        settings.model.max_target_tokens = 8;
        settings.training.batch_size = 4;
        vec![("own", settings)]
    }

    fn shapes(&self, description: &Description) -> Result<Vec<Shape>, seq2seq::Error> {
        Lstm.shapes(description)
    }

    fn initial_weights(&self, description: &Description) -> Result<Weights, seq2seq::Error> {
        Lstm.initial_weights(description)
    }

    fn network(
        &self,
        description: &Description,
        weights: &Weights,
        device: &Device,
    ) -> Result<Box<dyn Network>, seq2seq::Error> {
        Lstm.network(description, weights, device)
    }
}

#[test]
fn a_consumers_architecture_keeps_its_weights_only_if_it_is_assumed_unchanged() {
    let mut lab = Lab::new();
    lab.runner.architectures = builtin_architectures().with(Own).unwrap();
    let mut study = lab.study(&["WT1"]);
    (study.preset, study.base) = ("own".into(), Default::default());
    let cut_short = |lab: &Lab| {
        let watch = |event: Event| {
            if matches!(event, Event::Step(_, progress) if progress.step == 3) {
                std::panic::resume_unwind(Box::new(()));
            }
        };
        let run = || lab.runner.run(&study, lab.path("out"), watch);
        assert!(catch_unwind(AssertUnwindSafe(run)).is_err());
    };
    cut_short(&lab);
    assert_eq!([(); 2].map(|()| steps(&lab, &study)), [4, 4]);
    cut_short(&lab);
    lab.runner.assumes_unchanged = true;
    assert_eq!([(); 2].map(|()| steps(&lab, &study)), [2, 0]);

    let data = Dataset::open(lab.path("out/data/strict-swapped-arguments")).unwrap();
    let mut training = Training::new(Own.presets().remove(0).1, Device::cpu());
    training.architectures = lab.runner.architectures.clone();
    (training.checkpoint, training.calibration_sites) = (Some(lab.path("checkpoint")), 0);
    let mut train = |assumes_unchanged| {
        training.assumes_unchanged = assumes_unchanged;
        let pair = Registry::builtin().pair("WT1", "WT1").unwrap();
        training.train(&pair, &data, &lab.runner.front_ends, |_| {
            ControlFlow::Continue(())
        })
    };
    train(false).unwrap();
    assert_refused(train(false), &["checkpoint", "--assume-unchanged"]);
    train(true).unwrap();
}
