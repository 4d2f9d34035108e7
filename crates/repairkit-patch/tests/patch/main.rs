//! Tests of the public API.
#![cfg(unix)]

mod applying;
mod diffs;
#[path = "../../../../tests/support/installed.rs"]
mod installed;
mod locations;
#[path = "../../../../tests/support/project.rs"]
mod project;
mod scratch;
mod toolchains;
mod unified;
mod validation;

use std::fs;

use repairkit_core::{Edit, SourceFile, Span};
use repairkit_patch::{Patch, Status, Validation, validate};

use self::installed::has;
use self::project::Project;

impl Project {
    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn entries(&self) -> usize {
        fs::read_dir(self.root()).unwrap().count()
    }

    /// Replaces the first `old` in a file.
    fn patch(&self, name: &str, old: &str, new: &str) -> Patch {
        let file = SourceFile::read(self.path(name)).unwrap();
        let start = file.text().find(old).unwrap() as u32;
        let span = Span::new(start, start + old.len() as u32);
        Patch::new(&file, Edit::new(span, new)).unwrap()
    }

    fn validation(&self, build: Option<&str>, test: Option<&str>) -> Validation {
        Validation::new(self.root(), build, test)
    }
}

fn statuses(patches: &[Patch], validation: &Validation) -> Vec<Status> {
    let report = validate(patches, validation, |_| {}).unwrap();
    report.outcomes.iter().map(|it| it.status).collect()
}
