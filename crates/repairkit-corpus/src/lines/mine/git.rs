//! Reads a repository's history through the `git` program.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::Error;

pub(super) struct Commit {
    pub hash: String,
    /// The author's, as `YYYY-MM-DD`.
    pub date: String,
    pub message: String,
    pub files: Vec<Modified>,
    /// The paths that it adds or deletes.
    pub others: Vec<String>,
}

/// A regular file that a commit changes.
pub(super) struct Modified {
    pub path: String,
    /// The hashes of its text before and after.
    pub blobs: [String; 2],
}

/// The commits behind `revision` that change a file under the folder, newest first and without merges.
pub(super) fn history(repository: &Path, revision: &str) -> Result<Vec<Commit>, Error> {
    // The user's configuration must not change what is printed.
    const LOG: &str = "-z --format=%H%x00%as%x00%B --raw --no-abbrev --no-merges \
        --no-renames --no-color --no-ext-diff --no-textconv --no-show-signature --no-follow \
        --full-history --encoding=UTF-8";
    repository.metadata().map_err(Error::io(repository))?;
    let words = ["log"]
        .into_iter()
        .chain(LOG.split_whitespace())
        .chain([revision, "--", "."]);
    let unreadable =
        |cause| Error::invalid(repository, format!("git cannot read its history: {cause}"));
    let log = run(command(repository).args(words)).map_err(unreadable)?;
    let log = String::from_utf8_lossy(&log);

    let mut commits = Vec::<Commit>::new();
    let mut fields = log.split('\0');
    while let Some(field) = fields.next().map(|field| field.trim_start_matches('\n')) {
        if let Some(entry) = field.strip_prefix(':') {
            let (entry, path): (Vec<_>, _) = (entry.split(' ').collect(), fields.next());
            if let ([mode, _, before, after, status], Some(path)) = (&entry[..], path)
                && let Some(commit) = commits.last_mut()
            {
                match *status == "M" && mode.starts_with("100") {
                    true => commit.files.push(Modified {
                        path: path.to_owned(),
                        blobs: [before, after].map(|blob| blob.to_string()),
                    }),
                    false => commit.others.push(path.to_owned()),
                }
            }
        } else if !field.is_empty() {
            commits.push(Commit {
                hash: field.to_owned(),
                date: fields.next().unwrap_or_default().to_owned(),
                message: fields.next().unwrap_or_default().to_owned(),
                files: Vec::new(),
                others: Vec::new(),
            });
        }
    }
    Ok(commits)
}

/// The path and the hash of each regular file of a commit.
pub(super) fn files(repository: &Path, commit: &str) -> Result<Vec<(String, String)>, Error> {
    let listing = run(command(repository).args(["ls-tree", "-r", "-z", "--full-tree", commit]))
        .map_err(|cause| {
            Error::invalid(repository, format!("git cannot read {commit}: {cause}"))
        })?;
    let file = |entry: &str| {
        let (head, path) = entry
            .split_once('\t')
            .filter(|_| entry.starts_with("100"))?;
        Some((path.to_owned(), head.rsplit(' ').next()?.to_owned()))
    };
    Ok(String::from_utf8_lossy(&listing)
        .split('\0')
        .filter_map(file)
        .collect())
}

/// Whether a folder is in a shallow clone, which lacks most of the history that mining would read.
pub fn is_shallow(repository: &Path) -> bool {
    ask(repository, "--is-shallow-repository").is_some_and(|it| it == "true")
}

/// The top of the working tree that a folder is in. A bare repository has none.
pub(super) fn top_level(folder: &Path) -> Option<PathBuf> {
    ask(folder, "--show-toplevel").map(PathBuf::from)
}

fn ask(repository: &Path, question: &str) -> Option<String> {
    let answer = run(command(repository).args(["rev-parse", question])).ok()?;
    Some(String::from_utf8(answer).ok()?.lines().next()?.into())
}

/// Makes a bare clone in a new folder.
pub(super) fn clone(url: &str, folder: &Path) -> Result<(), String> {
    let mut git = command(Path::new("."));
    git.args(["clone", "--bare", "--quiet", "--", url])
        .arg(folder);
    // GitHub asks for a password where a repository is gone.
    run(git.env("GIT_TERMINAL_PROMPT", "0")).map(drop)
}

/// `git`, for this repository whatever the environment names.
pub(super) fn command(repository: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(repository);
    command.args(["-c", "diff.relative=false"]);
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
    command
}

fn run(git: &mut Command) -> Result<Vec<u8>, String> {
    let output = git.stdin(Stdio::null()).output();
    let output = output.map_err(|error| format!("cannot run git: {error}"))?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).trim().into());
    }
    Ok(output.stdout)
}
