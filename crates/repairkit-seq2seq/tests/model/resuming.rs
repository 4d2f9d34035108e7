use std::ops::ControlFlow;

use repairkit_seq2seq::{Ending, Progress, Settings, Trainer};

use crate::messages::assert_refused;
use crate::{has_bf16, swaps, tiny, trainer, weight_bytes};

fn until(step: usize) -> impl Fn(&Progress) -> ControlFlow<()> {
    move |progress| match progress.step < step {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    }
}

#[test]
fn a_resumed_run_equals_an_unbroken_one() {
    let (training, validation) = (swaps(0..50), swaps(50..60));
    let exact = ["optimizer=adam", "freeze_embeddings=true", "optimizer=sgd"];
    for changes in exact.into_iter().chain(has_bf16().then_some("bf16=true")) {
        let settings = tiny(30, &format!("validate_every=10 unknown_slots=4 {changes}"));
        let mut unbroken = trainer(&settings, &training, &validation);
        unbroken.run(until(usize::MAX)).unwrap();

        let folder = tempfile::tempdir().unwrap();
        let resume = || {
            trainer(&settings, &training, &validation)
                .with_checkpoint(folder.path().join("run"))
                .unwrap()
        };
        for stop in [3, 17] {
            assert_eq!(resume().run(until(stop)).unwrap(), Ending::Interrupted);
        }
        let mut resumed = resume();
        assert_eq!(resumed.progress().step, 17);
        assert_eq!(resumed.run(until(usize::MAX)).unwrap(), Ending::Finished);
        let weights = |run: Trainer| weight_bytes(&run.try_into_model().unwrap());
        assert!(weights(resumed) == weights(unbroken));
    }
}

#[test]
fn another_run_or_a_cut_checkpoint_is_refused() {
    let (folder, training, validation) =
        (tempfile::tempdir().unwrap(), swaps(0..20), swaps(20..22));
    let path = folder.path().join("run");
    let resume = |settings: Settings, training| {
        trainer(&settings, training, &validation).with_checkpoint(&path)
    };
    resume(tiny(10, ""), &training)
        .unwrap()
        .run(until(6))
        .unwrap();
    resume(tiny(20, ""), &training).unwrap();
    let (other, changed) = (swaps(1..21), tiny(10, "batch_size=3"));
    for (settings, pairs, cause) in [
        (tiny(5, ""), &training, "at step 6, past the limit of 5"),
        (tiny(10, ""), &other, "other training data"),
        (changed, &training, "`batch_size` was 8, and is now 3"),
    ] {
        assert_refused(resume(settings, pairs), &[cause]);
    }

    let bytes = std::fs::read(&path).unwrap();
    std::fs::write(&path, &bytes[..bytes.len() / 2]).unwrap();
    assert_refused(resume(tiny(10, ""), &training), &["is damaged"]);
}
