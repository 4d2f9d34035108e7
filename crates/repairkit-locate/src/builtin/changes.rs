use std::collections::HashMap;
use std::ops::Range;

use repairkit_files::{Changes, git};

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
        let list = format!("rev-list --first-parent --max-count={}", RECENT_COMMITS + 1);
        let commits = git::run(sources.project(), &list, &["HEAD".as_ref()]).unwrap_or_default();
        let since = |commit| Changes::since(sources.project(), commit).ok();
        let Some((uncommitted, recent)) = since("HEAD").zip(commits.lines().last().and_then(since))
        else {
            return Ok(Vec::new());
        };
        let (mut changes, mut clues) = (HashMap::new(), Vec::new());
        for suspect in suspects {
            if changes.len() < MOST_FILES && !changes.contains_key(&suspect.file) {
                let lines = |changes: &Changes| {
                    changes
                        .lines(&sources.path(&suspect.file))
                        .unwrap_or_default()
                };
                changes.insert(&suspect.file, [&uncommitted, &recent].map(lines));
            }
            let has = |hunks: &Vec<Range<u32>>| hunks.iter().any(|it| it.contains(&suspect.line));
            match changes
                .get(&suspect.file)
                .map(|lines| lines.each_ref().map(has))
            {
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
