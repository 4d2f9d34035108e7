//! Each test's verdict in a patched copy, without coverage.

use repairkit_patch::{Command, Outcome, Scratch, Stage, Validation};

use crate::agents::{Environments, JavaAgent, Records};
use crate::probes::ProbeMap;
use crate::run::is_java;
use crate::{Error, Method, NodeAgent, Plan, Sources, TestRun};

/// A scratch copy with the agents beside it, for any number of runs.
pub struct Recorder {
    copy: Scratch,
    java: Option<JavaAgent>,
}

impl Recorder {
    /// For a project and its confinement.
    pub fn new(validation: &Validation, sources: &Sources) -> Result<Self, Error> {
        let copy = validation.scratch()?;
        let has_java = sources.files().any(is_java);
        let java = has_java
            .then(|| JavaAgent::install(&copy, &validation.cancel))
            .transpose()?;
        let java = java.and_then(Result::ok);
        Ok(Self { copy, java })
    }

    /// Where the commands run.
    pub fn copy(&self) -> &Scratch {
        &self.copy
    }

    /// Records the tests that `run` starts in the copy. It must let its argument adjust each command.
    pub fn record(
        &self,
        sources: &Sources,
        mut run: impl FnMut(&dyn Fn(&mut Command)) -> Result<Outcome, repairkit_patch::Error>,
    ) -> Result<(Outcome, TestRun), Error> {
        let (node, plan) = (NodeAgent::install(&self.copy)?, Plan::default());
        node.prepare(&plan)?;
        let java = self
            .java
            .as_ref()
            .map(|java| java.prepare(&plan, node.records()));
        let env = [node.preload(), &java.transpose()?.unwrap_or_default()].concat();
        let mut outcome = run(&|command| {
            if command.stage == Stage::Test {
                command.env.extend_from_slice(&env);
            }
        })?;
        let find = |path: &std::path::Path| sources.find(path).map(Into::into);
        let mut records = Records::read(
            node.records(),
            &ProbeMap::default(),
            &find,
            Environments::new(),
        )?;
        if !records.starting_jvms.is_empty() {
            outcome = run(&|_| {})?;
        }
        let Some(command) = outcome.runs.last().filter(|run| run.stage == Stage::Test) else {
            return Ok((outcome, TestRun::new(Vec::new(), Method::StackTraces)));
        };
        records.correct(Vec::new(), &command.output);
        let mut run = records.into_run(command, sources);
        if outcome.passed() {
            run.tests.iter_mut().for_each(|test| test.failure = None);
        }
        Ok((outcome, run))
    }
}
