use std::ops::ControlFlow;

use repairkit_seq2seq::{Ending, Optimizer, Progress, Settings};

use crate::{swaps, tiny, trainer, weight_bytes};

fn until(step: usize) -> impl Fn(&Progress) -> ControlFlow<()> {
    move |progress| {
        if progress.step < step {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }
}

#[test]
fn a_resumed_run_equals_an_unbroken_one() {
    let (training, validation) = (swaps(0..50), swaps(50..60));
    for (optimizer, frozen) in [
        (Optimizer::Adam, false),
        (Optimizer::Adam, true),
        (Optimizer::Sgd, false),
    ] {
        let mut settings = tiny(30);
        (
            settings.training.optimizer,
            settings.training.freeze_embeddings,
        ) = (optimizer, frozen);
        (
            settings.training.validate_every,
            settings.model.unknown_slots,
        ) = (10, 4);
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
        assert!(
            weight_bytes(&resumed.try_into_model().unwrap())
                == weight_bytes(&unbroken.try_into_model().unwrap())
        );
    }
}

#[test]
fn another_run_or_a_cut_checkpoint_is_refused() {
    let (folder, training, validation) =
        (tempfile::tempdir().unwrap(), swaps(0..20), swaps(20..22));
    let path = folder.path().join("run");
    let mut first = trainer(&tiny(10), &training, &validation)
        .with_checkpoint(&path)
        .unwrap();
    first.run(until(6)).unwrap();
    let refusal = |settings: &Settings, training| {
        trainer(settings, training, &validation)
            .with_checkpoint(&path)
            .err()
            .map(|error| error.to_string())
    };
    assert_eq!(refusal(&tiny(20), &training), None);
    assert!(
        refusal(&tiny(5), &training)
            .unwrap()
            .contains("at step 6, past the limit of 5")
    );
    let other = swaps(1..21);
    assert!(
        refusal(&tiny(10), &other)
            .unwrap()
            .contains("other training data")
    );
    let mut changed = tiny(10);
    changed.training.batch_size = 3;
    assert!(
        refusal(&changed, &training)
            .unwrap()
            .contains("`batch_size` was 8, and is now 3")
    );

    let bytes = std::fs::read(&path).unwrap();
    std::fs::write(&path, &bytes[..bytes.len() / 2]).unwrap();
    assert!(
        refusal(&tiny(10), &training)
            .unwrap()
            .contains("is damaged")
    );
}
