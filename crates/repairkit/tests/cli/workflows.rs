//! The research workflows, called as a Rust program calls them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use repairkit::seq2seq::DeviceChoice;
use repairkit::workflow::{
    Error, EvalOptions, Event, Monitor, MutateOptions, Toolkit, TrainOptions,
};

use crate::{Folder, SHARED, TINY};

#[test]
fn a_program_trains_and_scores_the_model_that_the_command_line_does() {
    let folder = Folder::new();
    folder.write_corpus();
    let [corpus, data, model] = ["corpus", "data", "model"].map(|name| folder.path(name));
    let (toolkit, monitor) = (Toolkit::builtin(), Monitor::default());
    toolkit
        .mutate(&MutateOptions::new(corpus, &data), &monitor)
        .unwrap();
    let mut training = TrainOptions::new(&data, &model);
    (training.steps, training.device) = (Some(500), Some(DeviceChoice::Cpu));
    let settings = TINY
        .split_whitespace()
        .filter_map(|word| word.split_once('='));
    training.set = Vec::from_iter(settings.map(|(name, value)| (name.into(), value.into())));
    assert_eq!(toolkit.train(&training, &monitor).unwrap().steps, 500);
    let mut scoring = EvalOptions::new(&data, &model);
    scoring.device = training.device;
    let evaluated = toolkit.eval(&scoring, &monitor).unwrap();

    assert!(evaluated.report.sites().unwrap().groups[0].system["top_1"].value > 0.9);
    let printed = folder.succeeds("eval data --model model --device cpu --format json");
    assert_eq!(serde_json::to_string(&evaluated).unwrap(), printed.trim());
}

#[test]
fn work_that_is_cancelled_leaves_nothing() {
    let cancelled_by_progress = || {
        let flag = Arc::new(AtomicBool::new(false));
        let shared = flag.clone();
        let listener = move |event: Event<'_>| {
            _ = shared.fetch_or(matches!(event, Event::Progress { .. }), Ordering::SeqCst)
        };
        Monitor::new(listener).cancelled_by(flag)
    };
    let (folder, toolkit) = (Folder::new(), Toolkit::builtin());
    let planting = MutateOptions::new(SHARED.join("corpus"), folder.path("data"));
    let planted = toolkit.mutate(&planting, &cancelled_by_progress());
    assert!(matches!(planted, Err(Error::Cancelled)), "{planted:?}");
    let mut scoring = EvalOptions::new(SHARED.join("data"), SHARED.join("model"));
    (scoring.out, scoring.device) = (Some(folder.path("ranks.jsonl")), Some(DeviceChoice::Cpu));
    let scored = toolkit.eval(&scoring, &cancelled_by_progress());
    assert!(matches!(scored, Err(Error::Cancelled)), "{scored:?}");
    assert_eq!(folder.path("").read_dir().unwrap().count(), 0);
}
