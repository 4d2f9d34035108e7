//! Studies of tiny models, on generated JavaScript.

mod editing;
mod planning;
mod resuming;
mod running;
mod slurm;

use std::fs;
use std::path::PathBuf;

use repairkit_js::JavaScript;
use repairkit_repair::FrontEnds;
use repairkit_seq2seq::Device;
use repairkit_study::{Event, Results, RowSpec, Run, Runner, Study};
use tempfile::TempDir;

/// A folder with a corpus of three projects, and room for runs.
struct Lab {
    folder: TempDir,
    runner: Runner,
}

impl Lab {
    fn new() -> Self {
        let lab = Self {
            folder: tempfile::tempdir().unwrap(),
            runner: Runner::new(FrontEnds::new().with(JavaScript), Device::cpu()),
        };
        for project in ["a", "b", "c"] {
            let line = |n| format!("if ({project}{n} < size) poll({project}{n}, 100);\n");
            let text: String = (0..30).map(line).collect();
            lab.write(&format!("corpus/{project}/index.js"), &text);
        }
        lab
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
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
    let found = run.rows.iter().find(|it| it.row.is_named(name)).unwrap();
    (found.status.results()).unwrap_or_else(|| panic!("{name}: {:?}", found.status))
}

#[track_caller]
fn assert_fails<T>(result: Result<T, impl ToString>, parts: &[&str]) {
    let message = result.err().expect("an error").to_string();
    assert!(parts.iter().all(|it| message.contains(it)), "{message}");
}
