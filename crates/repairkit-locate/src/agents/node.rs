//! The agent for Node.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use repairkit_patch::Scratch;
use serde_json::json;

use super::{Attempts, Env, Environments, Plan, Records, milliseconds, unpack, with_option};
use crate::error::at;
use crate::probes::ProbeMap;
use crate::test_command::{LINTERS, quoted};
use crate::{Error, Test};

/// The first is the one to preload.
const FILES: [(&str, &str); 16] = [
    ("agent.cjs", include_str!("node/agent.cjs")),
    ("errors.cjs", include_str!("node/errors.cjs")),
    ("hooks.cjs", include_str!("node/hooks.cjs")),
    ("probes.cjs", include_str!("node/probes.cjs")),
    ("variants.cjs", include_str!("node/variants.cjs")),
    ("watchdog.cjs", include_str!("node/watchdog.cjs")),
    ("runners/ava.cjs", include_str!("node/runners/ava.cjs")),
    ("runners/index.cjs", include_str!("node/runners/index.cjs")),
    (
        "runners/jasmine.cjs",
        include_str!("node/runners/jasmine.cjs"),
    ),
    ("runners/jest.cjs", include_str!("node/runners/jest.cjs")),
    ("runners/mocha.cjs", include_str!("node/runners/mocha.cjs")),
    ("runners/qunit.cjs", include_str!("node/runners/qunit.cjs")),
    (
        "runners/subtests.cjs",
        include_str!("node/runners/subtests.cjs"),
    ),
    ("runners/tape.cjs", include_str!("node/runners/tape.cjs")),
    ("runners/uvu.cjs", include_str!("node/runners/uvu.cjs")),
    (
        "runners/vitest.cjs",
        include_str!("node/runners/vitest.cjs"),
    ),
];

/// A script that every Node process of a command loads first. It knows the tests of each
/// [`Runner`](crate::Runner) for Node, and can run some of them alone.
#[derive(Debug)]
pub struct NodeAgent<'a> {
    copy: &'a Scratch,
    env: Env,
    records: PathBuf,
}

impl<'a> NodeAgent<'a> {
    /// Puts the script beside a copy.
    pub fn install(copy: &'a Scratch) -> Result<Self, Error> {
        let folder = copy.side_folder("node")?;
        let preload = format!(
            "--require {}",
            json!(unpack(&folder, &FILES)?[0].to_string_lossy())
        );
        let mut env = vec![with_option("NODE_OPTIONS", &preload)];
        let path: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        if let Some(node) = path
            .iter()
            .map(|folder| folder.join("node"))
            .find(|program| program.is_file())
            && let Ok(path) = env::join_paths([&folder].into_iter().chain(&path))
        {
            make_executable(&unpack(&folder, &[("node", &wrapper(&node, &preload))])?[0])?;
            env.push(("PATH".into(), path));
        }
        Ok(Self {
            copy,
            env,
            records: copy.side_folder("records")?,
        })
    }

    /// The variables that make a command load the script. A [`Launch`](crate::Launch) has them already.
    pub fn preload(&self) -> &[(String, OsString)] {
        &self.env
    }

    /// Forgets the last run, and tells the script its plan for the next.
    pub fn prepare(&self, plan: &Plan) -> Result<(), Error> {
        self.copy.side_folder("records")?;
        let id = |test: &&Test| {
            let file = test.file.as_deref().map(Path::to_string_lossy);
            json!({ "file": file, "name": test.name, "failure": test.failure })
        };
        let settings = json!({
            "root": self.copy.root().to_string_lossy(),
            "probes": plan.probes,
            "linters": LINTERS,
            "environments": plan.environments.map(Path::to_string_lossy),
            "only": plan.only.iter().map(id).collect::<Vec<_>>(),
            "skipped_files": plan.skipped_files.iter().map(|file| file.to_string_lossy()).collect::<Vec<_>>(),
            "stops_at_failure": plan.stops_at_failure,
            "slots": plan.variants,
            "watches": plan.test_limit.or(plan.limit).is_some() || !plan.variants.is_empty(),
            "test_limit": milliseconds(plan.test_limit),
            "patience": milliseconds(plan.patience),
            "deadline": plan.deadline(),
        });
        unpack(&self.records, &[("settings.json", &settings.to_string())])?;
        Ok(())
    }

    /// The tests of known runners that have ended since [`prepare`](Self::prepare).
    pub fn tests(&self) -> Result<Vec<Test>, Error> {
        Ok(Records::read(
            &self.records,
            &ProbeMap::default(),
            &|file| Some(file.into()),
            Environments::new(),
        )?
        .tests)
    }

    /// The verdicts on the [variants](Plan::variants) of the plan.
    pub fn attempts(&self) -> Result<Attempts, Error> {
        Attempts::read(&self.records)
    }

    pub(crate) fn records(&self) -> &Path {
        &self.records
    }
}

/// A `node` for the start of `PATH`, since a script may set `NODE_OPTIONS` to options of its own,
/// and a task runner may drop it.
fn wrapper(node: &Path, preload: &str) -> String {
    let [node, preload] = [&node.to_string_lossy(), preload].map(quoted);
    format!(
        r#"#!/bin/sh
case $NODE_OPTIONS in *{preload}*) ;; *) export NODE_OPTIONS={preload}" $NODE_OPTIONS" ;; esac
exec {node} "$@"
"#
    )
}

fn make_executable(path: &Path) -> Result<(), Error> {
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .map_err(at(path))?;
    Ok(())
}
