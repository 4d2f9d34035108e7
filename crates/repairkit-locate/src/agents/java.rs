//! The agent for the JVM, which uses JaCoCo's coverage. It is compiled against the JaCoCo that is found.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use repairkit_patch::{Command, Exit, Scratch, Stage};

use super::{Env, Plan, unpack, with_option};
use crate::Error;

const FILES: [(&str, &str); 5] = [
    ("Agent.java", include_str!("java/Agent.java")),
    ("JUnit.java", include_str!("java/JUnit.java")),
    ("Probes.java", include_str!("java/Probes.java")),
    ("Tracer.java", include_str!("java/Tracer.java")),
    (
        "manifest",
        "Premain-Class: repairkit.Agent\nBoot-Class-Path: agent.jar\n",
    ),
];
const COMPILE: &str = r#"cd "$FOLDER" && PATH="${JAVA_HOME:+$JAVA_HOME/bin:}$PATH" &&
javac -J-XX:TieredStopAtLevel=1 -nowarn -source 8 -target 8 -cp "$JARS" -d . *.java &&
jar cfm agent.jar manifest repairkit/Agent.class"#;
const COMPILE_LIMIT: Duration = Duration::from_secs(120);

/// JaCoCo's core comes first. Older versions need the last, and newer ones do not.
const JARS: [&str; 5] = [
    "org.jacoco.core",
    "asm",
    "asm-commons",
    "asm-tree",
    "asm-analysis",
];
/// Where Maven and Gradle keep them, in the home folder.
const CACHES: [&str; 4] = [
    ".m2/repository/org/jacoco",
    ".m2/repository/org/ow2/asm",
    ".gradle/caches/modules-2/files-2.1/org.jacoco",
    ".gradle/caches/modules-2/files-2.1/org.ow2.asm",
];
const SYSTEM: &str = "/usr/share/java";
const DEEPEST: usize = 4;

pub(crate) struct JavaAgent {
    folder: PathBuf,
    jars: String,
    root: PathBuf,
}

/// The jars of JaCoCo and of the ASM that it needs: those in `named`, or else the newest installed.
pub(crate) fn jacoco(named: Option<&Path>) -> Result<Option<Vec<PathBuf>>, Error> {
    let caches =
        (env::home_dir().into_iter()).flat_map(|home| CACHES.map(|cache| home.join(cache)));
    let installed: Vec<_> = (caches.chain([SYSTEM.into()]))
        .flat_map(|folder| files_in(&folder, DEEPEST))
        .collect();
    let own = named
        .map(|path| files_in(path, DEEPEST))
        .unwrap_or_default();
    if let Some(folder) = named.filter(|_| newest(&own, JARS[0]).is_none()) {
        return Err(Error::NoJacoco(folder.into()));
    }
    let find = |name| newest(&own, name).or_else(|| newest(&installed, name));
    Ok(find(JARS[0]).map(|_| JARS.into_iter().filter_map(find).collect()))
}

impl JavaAgent {
    /// The inner error is the compiler's output.
    pub fn install(
        copy: &Scratch,
        jars: &[PathBuf],
        cancel: &AtomicBool,
    ) -> Result<Result<Self, String>, Error> {
        let folder = copy.side_folder("java")?;
        unpack(&folder, &FILES)?;
        let jars: Vec<_> = jars.iter().map(|it| it.to_string_lossy()).collect();
        let jars = jars.join(":");
        let mut compile = Command::new(Stage::Build, COMPILE, COMPILE_LIMIT);
        compile.env = vec![
            ("FOLDER".into(), folder.clone().into()),
            ("JARS".into(), jars.clone().into()),
        ];
        let (run, root) = (copy.run(&compile, cancel)?, copy.root().into());
        Ok(match run.exit {
            Exit::Passed => Ok(Self { folder, jars, root }),
            _ => Err(run.output),
        })
    }

    /// It writes its records where the agent for Node does.
    pub fn env(&self, plan: &Plan) -> Env {
        let folder = self.folder.display();
        let variables = [
            ("REPAIRKIT_TRACER", format!("{folder}:{}", self.jars).into()),
            ("REPAIRKIT_ROOT", self.root.clone().into()),
            ("REPAIRKIT_DEADLINE", plan.deadline().to_string().into()),
        ];
        let agent = with_option(
            "JAVA_TOOL_OPTIONS",
            &format!("\"-javaagent:{folder}/agent.jar\""),
        );
        let variables = variables
            .into_iter()
            .map(|(name, value)| (name.into(), value));
        variables.chain([agent]).collect()
    }
}

fn files_in(path: &Path, depth: usize) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) if depth > 0 => (entries.flatten())
            .flat_map(|entry| files_in(&entry.path(), depth - 1))
            .collect(),
        _ => std::path::absolute(path).into_iter().collect(),
    }
}

/// Of the files `NAME.jar` and `NAME-VERSION.jar`.
fn newest(files: &[PathBuf], name: &str) -> Option<PathBuf> {
    let version = |file: &Path| -> Option<Vec<u64>> {
        let rest = file.file_name()?.to_str()?.strip_prefix(name)?;
        match rest.strip_suffix(".jar")? {
            "" => Some(Vec::new()),
            rest => rest
                .strip_prefix('-')?
                .split('.')
                .map(|part| part.parse().ok())
                .collect(),
        }
    };
    let versions = files.iter().filter_map(|file| Some((version(file)?, file)));
    versions.max().map(|(_, file)| file.clone())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_newest_jar_of_that_very_name_is_taken() {
        let files = [
            "asm.jar",
            "asm-9.10.jar",
            "asm-9.4.jar",
            "asm-tree-9.12.jar",
            "asm-9.11-sources.jar",
        ];
        assert_eq!(
            super::newest(&files.map(Into::into), "asm"),
            Some("asm-9.10.jar".into())
        );
    }
}
