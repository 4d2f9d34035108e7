//! Fixes from the history of git repositories.

use std::collections::BTreeMap;
use std::path::Path;

use repairkit_core::FrontEnd;

use super::blobs::Blobs;
use super::build::{Origin, Plan, build, split_by_commit};
use super::change::{self, Change, Refusal, SEVERAL_LINES};
use super::{LineOptions, git};
use crate::{Error, Manifest, Progress};

/// Which commits to mine. The default is all.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MineOptions {
    /// Whether to keep only commits whose message has "fix" or "solve", and "bug", "issue",
    /// "problem" or "error", as Bugs2Fix does.
    pub only_fix_messages: bool,
    /// The seed and the filter.
    pub lines: LineOptions,
}

/// Writes to `out` a data set of each file in which a commit replaces one line, or with
/// [`LineOptions::max_lines`] of every small hunk. It runs `git`.
///
/// A data set holds one language: that of the front end with the most such changes. A sample's id is
/// `PROJECT/COMMIT/PATH`, where the project is the repository's folder name, and a hunk's ends in
/// `:LINE`. Validation and test take a seeded 5% of the commits each.
pub fn mine(
    repositories: &[impl AsRef<Path>],
    front_ends: &[&dyn FrontEnd],
    options: &MineOptions,
    out: &Path,
    progress: impl FnMut(Progress),
) -> Result<Manifest, Error> {
    let mut left_out = BTreeMap::new();
    let (reader, wants_one_line) = (Blobs::default(), options.lines.max_lines.is_none());
    let mut found: Vec<Vec<Versions<'_>>> = front_ends.iter().map(|_| Vec::new()).collect();
    for repository in repositories.iter().map(AsRef::as_ref) {
        let (commits, project) = (
            git::history(repository, wants_one_line)?,
            project_name(repository)?,
        );
        for commit in commits {
            let is_wanted = !options.only_fix_messages || is_fix(&commit.message);
            for file in commit.files {
                let path = Path::new(&file.path);
                match front_ends
                    .iter()
                    .position(|front_end| front_end.accepts(path))
                {
                    None => {}
                    Some(_) if path.iter().any(|part| part == "node_modules") => {}
                    Some(_) if wants_one_line && !file.is_one_line => {
                        *left_out.entry(SEVERAL_LINES).or_default() += 1
                    }
                    Some(_) if !is_wanted => {
                        *left_out.entry("the message names no fix").or_default() += 1
                    }
                    Some(language) => found[language].push(Versions {
                        reader: &reader,
                        repository,
                        id: format!("{project}/{:.12}/{}", commit.hash, file.path),
                        project: project.clone(),
                        commit: commit.hash.clone(),
                        blobs: file.blobs,
                    }),
                }
            }
        }
    }
    let language = (0..found.len())
        .rev()
        .max_by_key(|&language| found[language].len());
    let (Some(language), Some(first)) = (language, repositories.first()) else {
        return Err(Error::invalid(
            out,
            "mining needs a repository and a front end",
        ));
    };
    let changes = std::mem::take(&mut found[language]);
    if let others @ 1.. = found.iter().map(|changes| changes.len() as u64).sum() {
        left_out.insert("in another language", others);
    }
    let plan = Plan {
        input: first.as_ref(),
        changes: split_by_commit(changes, |change| &change.commit, options.lines.seed),
        left_out,
    };
    build(plan, front_ends[language], &options.lines, out, progress)
}

/// Two versions of a file in a repository.
struct Versions<'a> {
    reader: &'a Blobs,
    repository: &'a Path,
    id: String,
    project: String,
    commit: String,
    blobs: [String; 2],
}

impl Origin for Versions<'_> {
    fn load(&self, options: &LineOptions) -> Result<Change, Refusal> {
        let read = |blob: &str| {
            let text = self.reader.text(self.repository, blob);
            change::named(
                &self.id,
                text.map_err(|error| Refusal::skipped(&self.id, error))?,
            )
        };
        let (before, after) = (read(&self.blobs[0])?, read(&self.blobs[1])?);
        Change::between(
            &self.id,
            self.project.clone(),
            before,
            after,
            options.max_lines,
        )
    }
}

fn project_name(repository: &Path) -> Result<String, Error> {
    let path = repository.canonicalize().map_err(Error::io(repository))?;
    let name = path
        .iter()
        .rev()
        .find(|part| *part != ".git")
        .unwrap_or_default();
    Ok(name.to_string_lossy().trim_end_matches(".git").to_owned())
}

fn is_fix(message: &str) -> bool {
    let message = message.to_lowercase();
    let has_any = |words: &[&str]| words.iter().any(|word| message.contains(word));
    has_any(&["fix", "solve"]) && has_any(&["bug", "issue", "problem", "error"])
}
