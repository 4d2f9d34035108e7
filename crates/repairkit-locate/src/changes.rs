//! What git says has changed in a working tree. It writes nothing to the repository.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Error;
use crate::error::at;

/// The files and lines of a working tree that differ from a commit, whether staged or not.
#[derive(Clone, Debug)]
pub struct Changes {
    top: PathBuf,
    commit: String,
    /// By path from the top, each changed file's path in the commit. A new file has none.
    files: HashMap<PathBuf, Option<PathBuf>>,
}

impl Changes {
    /// Those of the repository that holds `folder`, since `HEAD` branched from `reference`.
    pub fn since(folder: &Path, reference: &str) -> Result<Self, Error> {
        let top = git(folder, "rev-parse --show-toplevel", [""; 0])?;
        let top = Path::new(top.trim_end_matches('\n'));
        let top = top.canonicalize().map_err(at(top))?;
        let new_files = |which| -> Result<HashMap<_, _>, Error> {
            let names = git(&top, "ls-files -z --others --exclude-standard", which)?;
            Ok(names
                .split_terminator('\0')
                .map(|it| (it.into(), None))
                .collect())
        };
        if reference == "HEAD" && git(&top, "rev-parse --verify", [reference]).is_err() {
            // Before the first commit, every file is new.
            let (commit, files) = (String::new(), new_files(Some("--cached"))?);
            return Ok(Self { top, commit, files });
        }
        let commit = git(&top, "merge-base --end-of-options HEAD", [reference])?;
        let (commit, mut files) = (commit.trim().to_owned(), new_files(None)?);
        let statuses = git(
            &top,
            "diff -z --name-status --find-renames",
            [&*commit, "--"],
        )?;
        let mut fields = statuses.split('\0');
        while let Some((status, old)) = fields.next().zip(fields.next()) {
            let new = status.starts_with('R').then(|| fields.next()).flatten();
            files.insert(
                new.unwrap_or(old).into(),
                (status != "A").then(|| old.into()),
            );
        }
        Ok(Self { top, commit, files })
    }

    /// Whether a file has changed, or is new.
    pub fn has(&self, path: &Path) -> bool {
        self.find(path).is_some()
    }

    /// The lines of a file as it is now that differ in more than white space. A deletion counts for
    /// the line after it.
    pub fn lines(&self, path: &Path) -> Result<Vec<Range<u32>>, Error> {
        const DIFF: &str = "diff --unified=0 --inter-hunk-context=0 --ignore-all-space --find-renames \
            --text --no-color --no-ext-diff --no-textconv";
        let (new, old) = match self.find(path) {
            None => return Ok(Vec::new()),
            Some((_, None)) => return Ok(Vec::from_iter(Some(1..u32::MAX))),
            Some((new, Some(old))) => (new.as_os_str(), old.as_os_str()),
        };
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
        let diff = git(
            &self.top,
            DIFF,
            [self.commit.as_ref(), "--".as_ref(), old, new],
        )?;
        Ok(diff.lines().filter_map(hunk).collect())
    }

    fn find(&self, path: &Path) -> Option<(&PathBuf, &Option<PathBuf>)> {
        let path = path.canonicalize().ok()?;
        self.files.get_key_value(path.strip_prefix(&self.top).ok()?)
    }
}

/// What git prints for some words and then some arguments.
pub(crate) fn git(
    folder: &Path,
    words: &str,
    arguments: impl IntoIterator<Item: AsRef<OsStr>>,
) -> Result<String, Error> {
    let mut git = Command::new("git");
    git.args(["--literal-pathspecs", "-c", "diff.autoRefreshIndex=false"]);
    git.args(["-c", "core.fsmonitor=false"]);
    // A hook in a linked work tree gets `GIT_DIR`, under which any folder passes for the top.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
    git.args(words.split_whitespace()).args(arguments);
    let output = git.current_dir(folder).output();
    let output = output.map_err(|cause| Error::Git(cause.to_string()))?;
    match String::from_utf8_lossy(&output.stderr).trim() {
        _ if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into()),
        "" => Err(Error::Git(
            "the commits share no history, as in a shallow clone".into(),
        )),
        said => Err(Error::Git(said.into())),
    }
}
