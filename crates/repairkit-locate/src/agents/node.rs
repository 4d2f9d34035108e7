//! The agent for Node, which uses V8's coverage and source maps.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use repairkit_patch::Scratch;
use serde_json::json;

use super::{Attempts, Env, Environments, Plan, Records, unpack, with_option};
use crate::error::at;
use crate::{Error, Test};

const FILES: [(&str, &str); 5] = [
    ("agent.cjs", include_str!("node/agent.cjs")),
    ("coverage.cjs", include_str!("node/coverage.cjs")),
    ("runners.cjs", include_str!("node/runners.cjs")),
    ("variants.cjs", include_str!("node/variants.cjs")),
    ("watchdog.cjs", include_str!("node/watchdog.cjs")),
];

/// A `node` for the start of `PATH`, since a script may set `NODE_OPTIONS` to options of its own.
const WRAPPER: &str = r#"#!/bin/sh
case $NODE_OPTIONS in *"$REPAIRKIT_PRELOAD"*) ;; *) export NODE_OPTIONS="$REPAIRKIT_PRELOAD $NODE_OPTIONS" ;; esac
exec "$REPAIRKIT_NODE" "$@"
"#;

/// A script that every Node process of a command loads first. It knows the tests of `node:test`,
/// Mocha, Jest, Vitest and tap, and can run some of them alone.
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
            .map(|it| it.join("node"))
            .find(|it| it.is_file())
            && let Ok(path) = env::join_paths([&folder].into_iter().chain(&path))
        {
            make_executable(&unpack(&folder, &[("node", WRAPPER)])?[0])?;
            let variables = [
                ("PATH", path),
                ("REPAIRKIT_NODE", node.into()),
                ("REPAIRKIT_PRELOAD", preload.into()),
            ];
            env.extend(variables.map(|(name, value)| (name.into(), value)));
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

    /// Forgets the last run, and gives the variables that tell the script its plan.
    pub fn prepare(&self, plan: &Plan) -> Result<Vec<(String, OsString)>, Error> {
        self.copy.side_folder("records")?;
        let id = |test: &&Test| {
            let file = test.file.as_deref().map(Path::to_string_lossy);
            json!({ "file": file, "name": test.name, "failure": test.failure })
        };
        let settings = json!({
            "root": self.copy.root().to_string_lossy(),
            "covers": plan.covers,
            "environments": plan.environments.map(Path::to_string_lossy),
            "only": plan.only.iter().map(id).collect::<Vec<_>>(),
            "skipped_files": plan.skipped_files.iter().map(|it| it.to_string_lossy()).collect::<Vec<_>>(),
            "stops_at_failure": plan.stops_at_failure,
            "slots": plan.variants,
            "watches": plan.test_limit.or(plan.limit).is_some() || !plan.variants.is_empty(),
            "test_limit": plan.test_milliseconds(),
            "deadline": plan.deadline(),
        });
        unpack(&self.records, &[("settings.json", &settings.to_string())])?;
        Ok(vec![(
            "REPAIRKIT_AGENT".into(),
            self.records.clone().into(),
        )])
    }

    /// The tests of known runners that have ended since [`prepare`](Self::prepare).
    pub fn tests(&self) -> Result<Vec<Test>, Error> {
        Ok(Records::read(
            &self.records,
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

fn make_executable(path: &Path) -> Result<(), Error> {
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .map_err(at(path))?;
    Ok(())
}
