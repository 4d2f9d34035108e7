//! Reads a repository's history through the `git` program.

use std::path::Path;

use repairkit_files::git;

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
    const LOG: &str = "log -z --format=%H%x00%as%x00%B --raw --no-abbrev --no-merges \
        --no-renames --no-color --no-ext-diff --no-textconv --no-show-signature --no-follow \
        --full-history --encoding=UTF-8";
    repository.metadata().map_err(Error::io(repository))?;
    let unreadable =
        |cause| Error::invalid(repository, format!("git cannot read its history: {cause}"));
    let log =
        git::run(repository, LOG, &[revision, "--", "."].map(AsRef::as_ref)).map_err(unreadable)?;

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
    let listing =
        git::run(repository, "ls-tree -r -z --full-tree", &[commit.as_ref()]).map_err(|cause| {
            Error::invalid(repository, format!("git cannot read {commit}: {cause}"))
        })?;
    let file = |entry: &str| {
        let (head, path) = entry.strip_prefix("100")?.split_once('\t')?;
        Some((path.to_owned(), head.rsplit(' ').next()?.to_owned()))
    };
    Ok(listing.split('\0').filter_map(file).collect())
}

/// Whether a folder is in a shallow clone, which lacks most of the history that mining would read.
pub fn is_shallow(repository: &Path) -> bool {
    git::run(repository, "rev-parse --is-shallow-repository", &[])
        .is_ok_and(|answer| answer == "true")
}

/// Makes a bare clone in a new folder.
pub(super) fn clone(url: &str, folder: &Path) -> Result<(), String> {
    let arguments = [url.as_ref(), folder.as_ref()];
    let mut clone = git::command(".".as_ref(), "clone --bare --quiet --", &arguments);
    // GitHub asks for a password where a repository is gone.
    git::output(clone.env("GIT_TERMINAL_PROMPT", "0")).map(drop)
}
