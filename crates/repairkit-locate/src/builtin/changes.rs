use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use crate::{Clue, Error, Localiser, Sources, Suspect, TestRun};

/// The weight of a line that differs from the last commit.
const UNCOMMITTED: f64 = 3.0;
/// The weight of one that the last few commits changed.
const RECENT: f64 = 1.0;
const RECENT_COMMITS: usize = 5;
/// Each file costs two runs of git.
const MOST_FILES: usize = 50;

/// Favours lines that are not committed yet, and those of the last five commits. Outside a git
/// repository it has no clues.
#[derive(Clone, Copy, Debug, Default)]
pub struct RecentChanges;

impl Localiser for RecentChanges {
    fn clues(
        &self,
        _: &TestRun,
        sources: &Sources,
        suspects: &[Suspect],
    ) -> Result<Vec<Clue>, Error> {
        let count = format!("--max-count={}", RECENT_COMMITS + 1);
        let commits = git(
            sources,
            &["rev-list", "--first-parent", &count, "HEAD"],
            None,
        );
        let Some(oldest) = commits.lines().last() else {
            return Ok(Vec::new());
        };
        let (mut changes, mut clues) = (HashMap::new(), Vec::new());
        for suspect in suspects {
            if changes.len() < MOST_FILES && !changes.contains_key(&suspect.file) {
                let since = |commit| changed_since(sources, commit, &suspect.file);
                changes.insert(&suspect.file, ["HEAD", oldest].map(since));
            }
            let has = |hunks: &Vec<Range<u32>>| hunks.iter().any(|it| it.contains(&suspect.line));
            match changes.get(&suspect.file).map(|it| it.each_ref().map(has)) {
                Some([true, _]) => {
                    clues.push(suspect.clue(UNCOMMITTED, "changed since the last commit"))
                }
                Some([_, true]) => clues.push(suspect.clue(RECENT, "changed in a recent commit")),
                _ => {}
            }
        }
        Ok(clues)
    }
}

/// The lines of a file as it is now that differ from a commit. A deletion counts for the line after it.
fn changed_since(sources: &Sources, commit: &str, file: &Path) -> Vec<Range<u32>> {
    let options = "diff --unified=0 --inter-hunk-context=0 --ignore-all-space --no-color --no-ext-diff --no-textconv";
    let arguments: Vec<_> = options.split(' ').chain([commit, "--"]).collect();
    let hunk = |header: &str| {
        let new = header.strip_prefix("@@ -")?.split(' ').nth(1)?;
        let (start, length) = new.split_once(',').unwrap_or((new, "1"));
        Some(
            match (start.parse::<u32>().ok()?, length.parse::<u32>().ok()?) {
                (before, 0) => before + 1..before + 2,
                (start, length) => start..start + length,
            },
        )
    };
    git(sources, &arguments, Some(file))
        .lines()
        .filter_map(hunk)
        .collect()
}

/// What git prints, which is nothing if it fails. It writes nothing to the repository.
fn git(sources: &Sources, arguments: &[&str], file: Option<&Path>) -> String {
    let mut git = Command::new("git");
    git.args(["--literal-pathspecs", "-c", "diff.autoRefreshIndex=false"]);
    let output = git
        .args(arguments)
        .args(file)
        .current_dir(sources.project())
        .output();
    output.map_or_else(
        |_| String::new(),
        |it| String::from_utf8_lossy(&it.stdout).into(),
    )
}
