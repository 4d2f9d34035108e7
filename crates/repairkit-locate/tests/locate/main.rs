//! Tests of the public API. Those with each real runner are in `repairkit-search`.
#![cfg(unix)]

#[path = "../../../../tests/support/installed.rs"]
mod installed;
mod probes;
#[path = "../../../../tests/support/project.rs"]
mod project;
mod ranking;
mod reports;
mod test_command;
mod tracing;

use repairkit_core::FrontEnd;
use repairkit_java::Java;
use repairkit_js::JavaScript;
use repairkit_locate::{Localisers, Sources, TestRun};

use self::installed::has;
use self::project::Project;

fn sources(project: &Project) -> Sources<'static> {
    Sources::new(project.root(), [&JavaScript as &dyn FrontEnd, &Java]).unwrap()
}

/// `FILE:LINE` of each suspect.
fn ranking(localisers: &Localisers, run: &TestRun, project: &Project) -> Vec<String> {
    let suspects = localisers.rank(run, &sources(project)).unwrap();
    let places = suspects
        .iter()
        .map(|it| format!("{}:{}", it.file.display(), it.line));
    places.collect()
}
