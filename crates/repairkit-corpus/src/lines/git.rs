//! Reads a repository's history through the `git` program.

use std::path::Path;
use std::process::{Command, Stdio};

use rustc_hash::FxHashSet;

use crate::Error;

pub(super) struct Commit {
    pub hash: String,
    pub message: String,
    pub files: Vec<Modified>,
}

/// A regular file that a commit changes.
pub(super) struct Modified {
    pub path: String,
    /// The hashes of its text before and after.
    pub blobs: [String; 2],
    /// Whether the commit removes one line and adds one, if lines were counted.
    pub is_one_line: bool,
}

/// The commits behind `HEAD` that change a file under the folder, newest first and without merges.
/// Counting lines has git compare every pair of files.
pub(super) fn history(repository: &Path, counts_lines: bool) -> Result<Vec<Commit>, Error> {
    // The user's configuration must not change what is printed.
    const LOG: &str = "-z --format=%H%x00%B --raw --no-abbrev --no-merges \
        --no-renames --no-color --no-ext-diff --no-textconv --no-show-signature --no-follow \
        --diff-filter=M --full-history --encoding=UTF-8 HEAD -- .";
    repository.metadata().map_err(Error::io(repository))?;
    let counts = counts_lines.then_some("--numstat");
    let words = ["log"]
        .into_iter()
        .chain(counts)
        .chain(LOG.split_whitespace());
    let log = run(repository, words).map_err(|e| Error::invalid(repository, e))?;
    let log = String::from_utf8_lossy(&log);

    let mut commits = Vec::<Commit>::new();
    let mut one_line = FxHashSet::default();
    let mut fields = log.split('\0');
    while let Some(field) = fields.next().map(|field| field.trim_start_matches('\n')) {
        if let Some(entry) = field.strip_prefix(':') {
            let (entry, path): (Vec<_>, _) = (entry.split(' ').collect(), fields.next());
            if let ([mode, _, before, after, _], Some(path)) = (&entry[..], path)
                && let Some(commit) = commits.last_mut().filter(|_| mode.starts_with("100"))
            {
                commit.files.push(Modified {
                    path: path.to_owned(),
                    blobs: [before, after].map(|blob| blob.to_string()),
                    is_one_line: false,
                });
            }
        } else if field.contains('\t') {
            one_line.extend(
                field
                    .strip_prefix("1\t1\t")
                    .map(|path| (commits.len(), path)),
            );
        } else if !field.is_empty() {
            commits.push(Commit {
                hash: field.to_owned(),
                message: fields.next().unwrap_or_default().to_owned(),
                files: Vec::new(),
            });
        }
    }
    for (number, commit) in (1..).zip(&mut commits) {
        for file in &mut commit.files {
            file.is_one_line = one_line.contains(&(number, file.path.as_str()));
        }
    }
    Ok(commits)
}

/// `git`, for this repository whatever the environment names.
pub(super) fn command(repository: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(repository);
    command.args(["-c", "diff.relative=false"]);
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
    command
}

fn run<'a>(repository: &Path, words: impl IntoIterator<Item = &'a str>) -> Result<Vec<u8>, String> {
    let output = command(repository)
        .args(words)
        .stdin(Stdio::null())
        .output()
        .map_err(|error| format!("cannot run git: {error}"))?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        return Err(format!("git cannot read its history: {}", message.trim()));
    }
    Ok(output.stdout)
}
