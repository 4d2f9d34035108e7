//! Each test's verdict in a patched copy, without coverage.

use repairkit_patch::{Command, Outcome, Scratch, Stage, Validation};

use crate::agents::{Environments, JavaAgent, Records};
use crate::{Error, Method, NodeAgent, Plan, Sources, TestRun, Tracing};

/// A scratch copy with the agents beside it, for any number of runs.
pub struct Recorder {
    copy: Scratch,
    java: Option<JavaAgent>,
}

impl Recorder {
    /// For a project and its confinement.
    pub fn new(validation: &Validation, sources: &Sources) -> Result<Self, Error> {
        let copy = validation.scratch()?;
        let java = Tracing::new(validation.clone()).java_agent(&copy, sources)?;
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
        run: impl FnOnce(&dyn Fn(&mut Command)) -> Result<Outcome, repairkit_patch::Error>,
    ) -> Result<(Outcome, TestRun), Error> {
        let (node, plan) = (NodeAgent::install(&self.copy)?, Plan::default());
        let mut env = [node.preload(), &node.prepare(&plan)?].concat();
        env.extend(self.java.iter().flat_map(|java| java.env(&plan)));
        let outcome = run(&|command| {
            if command.stage == Stage::Test {
                command.env.extend_from_slice(&env);
            }
        })?;
        let Some(command) = outcome.runs.last().filter(|run| run.stage == Stage::Test) else {
            return Ok((outcome, TestRun::new(Vec::new(), Method::StackTraces)));
        };
        let find = |path: &std::path::Path| sources.find(path).map(Into::into);
        let records = Records::read(node.records(), &find, Environments::new())?;
        let mut run = records.into_run(command, sources);
        if outcome.passed() {
            run.tests.iter_mut().for_each(|test| test.failure = None);
        }
        Ok((outcome, run))
    }
}
