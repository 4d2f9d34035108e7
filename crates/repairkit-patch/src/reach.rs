//! Whether a command that fails comes to the patched code at all.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::error::at;
use crate::{Command, Error, Exit, Outcome, Patch, Run, Scratch, Stage, Validation};

impl Validation {
    /// Explains why no patch has passed, if the unpatched tests were denied something, or fail in
    /// the same words once the patched files are gone.
    pub fn require_patches_are_tested(
        &self,
        copy: &Scratch,
        baseline: &Outcome,
        patches: &[Patch],
    ) -> Result<(), Error> {
        let Some(run) = baseline.runs.last().filter(|run| is_worded_failure(run)) else {
            return Ok(());
        };
        if let Some(denial) = copy.denial(&run.output) {
            return Err(Error::Denied(denial));
        }
        copy.restore(&self.cancel)?;
        for file in patches.iter().map(Patch::path).collect::<BTreeSet<_>>() {
            fs::remove_file(copy.copy_of(file)?).map_err(at(file))?;
        }
        let without = self.attempt(copy, Some(baseline), |command| {
            command.kept_bytes = run.output.len() * 2
        })?;
        match without.runs.last() {
            Some(again) if again.stage == Stage::Test && words(again) == words(run) => {
                Err(Error::NoCodeTested(run.clone()))
            }
            _ => Ok(()),
        }
    }

    /// A command may name the project for a harmless reason, such as a runner in its `node_modules`.
    /// It works on the original only if it does the same in an empty copy.
    pub(crate) fn require_copy_is_used(&self, run: &Run, baseline: &Outcome) -> Result<(), Error> {
        let project = fs::canonicalize(&self.project).map_err(at(&self.project))?;
        let named = paths_in(&run.command);
        // Silence is alike everywhere, so then the command must name the very folder.
        let is_suspicious = match is_worded_failure(run) {
            true => {
                names_project(&run.output, &project)
                    || named.iter().any(|path| path.starts_with(&project))
            }
            false => run.exit != Exit::TimedOut && named.contains(&project),
        };
        if !is_suspicious {
            return Ok(());
        }
        let empty = self.scratch()?;
        let mut command = Command::new(
            run.stage,
            &run.command,
            self.limit(run.stage, Some(baseline)),
        );
        (command.kept_bytes, command.failure) =
            (run.output.len() * 2, self.failure_pattern.clone());
        let again = empty.run(&command, &self.cancel)?;
        let is_alike = words(&again) == words(run)
            || names_project(&run.output, &project) && names_project(&again.output, &project);
        match again.exit == run.exit && is_alike {
            true => Err(Error::TestsOriginal {
                run: run.clone(),
                project,
            }),
            false => Ok(()),
        }
    }
}

fn is_worded_failure(run: &Run) -> bool {
    matches!(run.exit, Exit::Failed(_) | Exit::Matched) && !run.output.trim().is_empty()
}

/// Whether output names a file of the project itself, other than a dependency.
fn names_project(output: &str, project: &Path) -> bool {
    let prefix = format!("{}/", project.display());
    output.lines().any(|line| {
        line.match_indices(&prefix).any(|(start, _)| {
            let is_whole = !line[..start].ends_with(|letter: char| letter.is_alphanumeric());
            is_whole && !line[start..].contains("/node_modules/")
        })
    })
}

/// The absolute paths that a command names, without symbolic links.
fn paths_in(command: &str) -> Vec<PathBuf> {
    let home = format!("{}/", std::env::home_dir().unwrap_or_default().display());
    let command = ["~/", "$HOME/", "${HOME}/"]
        .iter()
        .fold(command.to_owned(), |text, name| text.replace(name, &home));
    let quoted = command.split(['\'', '"']);
    let words = command.split(|letter| " \t\n'\"=:;&|()".contains(letter));
    (quoted.chain(words).filter(|word| word.starts_with('/')))
        .flat_map(fs::canonicalize)
        .collect()
}

/// A run's words, without the order, numbers and paths that differ from one run to the next.
fn words(run: &Run) -> BTreeSet<String> {
    let lines = run
        .output
        .lines()
        .filter(|line| !line.starts_with("Picked up "));
    let words = lines
        .flat_map(str::split_whitespace)
        .filter(|word| !word.contains('/'));
    words
        .map(|word| word.replace(|letter: char| !letter.is_alphabetic(), ""))
        .collect()
}
