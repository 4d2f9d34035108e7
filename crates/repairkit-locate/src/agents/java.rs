//! The agent for the JVM. It is compiled with the JDK that the project's commands find.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use repairkit_patch::{Command, Exit, Scratch, Stage};

use super::{Env, Plan, milliseconds, unpack, with_option};
use crate::Error;

const FILES: [(&str, &str); 7] = [
    ("Agent.java", include_str!("java/Agent.java")),
    ("Hooks.java", include_str!("java/Hooks.java")),
    ("Log.java", include_str!("java/Log.java")),
    ("Runners.java", include_str!("java/Runners.java")),
    ("Tracer.java", include_str!("java/Tracer.java")),
    ("Values.java", include_str!("java/Values.java")),
    (
        "manifest",
        "Premain-Class: repairkit.Agent\nBoot-Class-Path: agent.jar\n",
    ),
];
const COMPILE: &str = r#"cd "$FOLDER" && PATH="${JAVA_HOME:+$JAVA_HOME/bin:}$PATH" &&
javac -J-XX:TieredStopAtLevel=1 -nowarn -source 8 -target 8 -d . *.java &&
jar cfm agent.jar manifest repairkit"#;
const COMPILE_LIMIT: Duration = Duration::from_secs(120);

/// What a JVM says of the variable that loads the agent.
pub(crate) const NOTICE: &str = "Picked up JAVA_TOOL_OPTIONS";

pub(crate) struct JavaAgent {
    folder: PathBuf,
    root: PathBuf,
}

impl JavaAgent {
    /// The inner error is the compiler's output.
    pub fn install(copy: &Scratch, cancel: &AtomicBool) -> Result<Result<Self, String>, Error> {
        let folder = copy.side_folder("java")?;
        unpack(&folder, &FILES)?;
        let mut compile = Command::new(Stage::Build, COMPILE, COMPILE_LIMIT);
        compile.env = vec![("FOLDER".into(), folder.clone().into())];
        let (run, root) = (copy.run(&compile, cancel)?, copy.root().into());
        Ok(match run.exit {
            Exit::Passed => Ok(Self { folder, root }),
            _ => Err(run.output),
        })
    }

    /// The variables that make a command load it, to write into the folder `records`.
    pub fn prepare(&self, plan: &Plan, records: &Path) -> Result<Env, Error> {
        let pipe = plan.environments.unwrap_or("/dev/null".as_ref());
        let [root, records, pipe, folder] =
            [&self.root, records, pipe, &self.folder].map(Path::display);
        let settings = format!(
            "{root}\n{records}\n{pipe}\n{}\n{}\n{}\n",
            plan.deadline(),
            milliseconds(plan.patience),
            plan.probes
        );
        unpack(&self.folder, &[("settings", &settings)])?;
        let option = format!("\"-javaagent:{folder}/agent.jar={folder}/settings\"");
        Ok(vec![with_option("JAVA_TOOL_OPTIONS", &option)])
    }
}
