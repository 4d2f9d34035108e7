//! Studies of tiny models, on generated JavaScript.

mod editing;
#[path = "../../../../tests/support/messages.rs"]
mod messages;
mod planning;
#[path = "../../../../tests/support/project.rs"]
mod project;
mod resuming;
mod running;
mod slurm;

use std::ops::Deref;

use repairkit_js::JavaScript;
use repairkit_repair::FrontEnds;
use repairkit_seq2seq::Device;
use repairkit_study::{Event, Results, RowSpec, Run, Runner, Study};

use self::messages::assert_refused;
use self::project::Project;

/// A folder with a corpus of three projects, and room for runs.
struct Lab {
    folder: Project,
    runner: Runner,
}

impl Deref for Lab {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.folder
    }
}

impl Lab {
    fn new() -> Self {
        Self {
            folder: Project::with_corpus(30),
            runner: Runner::new(FrontEnds::new().with(JavaScript), Device::cpu()),
        }
    }

    /// A row of swapped arguments for each representation. It learns nothing in its two steps.
    fn study(&self, representations: &[&str]) -> Study {
        let mut study = Study::new("tiny");
        study.corpus = Some(self.path("corpus"));
        study.bugs = vec!["swapped-arguments".into()];
        let rows = representations.iter();
        study.rows = rows.map(|name| RowSpec::representation(name)).collect();
        (study.samples.training, study.samples.test) = (60, 20);
        study.set("learning_rate", 0.02);
        for (setting, value) in [
            ("steps", 2),
            ("batch_size", 16),
            ("warmup_steps", 5),
            ("embedding_size", 16),
            ("encoder_size", 16),
            ("decoder_size", 32),
            ("max_target_tokens", 12),
            ("min_count", 10),
            ("beam", 3),
        ] {
            study.set(setting, value);
        }
        study
    }

    /// The run in the folder `out`, and the names of the rows that had to be trained for it.
    fn run(&self, study: &Study) -> (Run, Vec<String>) {
        let mut trained = Vec::new();
        let run = self.runner.run(study, self.path("out"), |event| {
            if let Event::Started(row) = event {
                trained.push(row.name.clone());
            }
        });
        (run.unwrap(), trained)
    }
}

#[track_caller]
fn results<'a>(run: &'a Run, name: &str) -> &'a Results {
    let found = run.rows.iter().find(|row| row.row.is_named(name)).unwrap();
    (found.status.results()).unwrap_or_else(|| panic!("{name}: {:?}", found.status))
}
