//! What git says has changed in a working tree. It writes nothing to the repository.

use std::collections::{BTreeSet, HashMap};
use std::env;
use std::ffi::OsStr;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::at;
use crate::{Error, git};

/// The mode of a submodule in a tree.
const GITLINK: &str = "160000";
const INDEX: &str = "GIT_INDEX_FILE";

/// The files and lines of a working tree that differ from a commit, whether staged or not. Those
/// of a submodule are compared with the commit that was recorded for it then.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    /// By real path. A folder stands for all that it holds.
    files: HashMap<PathBuf, Change>,
}

#[derive(Clone, Debug)]
enum Change {
    New,
    /// With its path in the commit.
    Edited(Arc<Comparison>, PathBuf),
}

/// A working tree, and the commit that it is compared with.
#[derive(Debug)]
struct Comparison {
    top: PathBuf,
    commit: String,
    is_submodule: bool,
}

impl Changes {
    /// Those of the repository that holds `folder`, since `HEAD` branched from `reference`.
    pub fn since(folder: &Path, reference: &str) -> Result<Self, Error> {
        let mut changes = Self::default();
        changes.add_repository(top_of(folder)?, reference)?;
        Ok(changes)
    }

    /// The same for all repositories that hold these paths. Unless the current folder is in a
    /// submodule, `reference` is one of its superproject.
    pub fn of_paths(paths: &[impl AsRef<Path>], reference: &str) -> Result<Self, Error> {
        let here = env::current_dir().and_then(|folder| folder.canonicalize());
        let here = here.map_err(at(Path::new(".")))?;
        let mut folders = BTreeSet::new();
        for path in paths.iter().map(AsRef::as_ref) {
            let real = path.canonicalize().map_err(at(path))?;
            // Git is asked once for each repository, since a hook names many files.
            let top = real.ancestors().find(|folder| folder.join(".git").exists());
            let folder = top.or(real.ancestors().find(|folder| folder.is_dir()));
            folders.extend(folder.map(PathBuf::from));
        }
        let mut tops = BTreeSet::new();
        for folder in folders {
            let mut top = top_of(&folder)?;
            while !here.starts_with(&top) {
                let outer = git::run(&top, "rev-parse --show-superproject-working-tree", &[]);
                match outer.map_err(explain)?.as_str() {
                    "" => break,
                    outer => top = top_of(outer.as_ref())?,
                }
            }
            tops.insert(top);
        }
        let mut changes = Self::default();
        for top in tops {
            changes.add_repository(top, reference)?;
        }
        Ok(changes)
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
        let (new, comparison, old) = match self.find(path) {
            None => return Ok(Vec::new()),
            Some((_, Change::New)) => return Ok(Vec::from_iter(Some(1..u32::MAX))),
            Some((new, Change::Edited(comparison, old))) => (new, comparison, old),
        };
        let hunk = |header: &str| {
            let new = header.strip_prefix("@@ -")?.split(' ').nth(1)?;
            let (start, length) = new.split_once(',').unwrap_or((new, "1"));
            let (start, length): (u32, u32) = (start.parse().ok()?, length.parse().ok()?);
            Some(match length {
                0 => start + 1..start + 2,
                _ => start..start + length,
            })
        };
        let commit = comparison.commit.as_ref();
        let diff = comparison.git(DIFF, &[commit, "--".as_ref(), old.as_ref(), new.as_ref()])?;
        Ok(diff.lines().filter_map(hunk).collect())
    }

    fn add_repository(&mut self, top: PathBuf, reference: &str) -> Result<(), Error> {
        if reference == "HEAD" && git::run(&top, "rev-parse --verify HEAD", &[]).is_err() {
            // Before the first commit, every file is new.
            let listed = "ls-files -z --cached --others --exclude-standard";
            self.add_new(&top, &git::run(&top, listed, &[]).map_err(explain)?);
            return Ok(());
        }
        let merge_base = "merge-base --end-of-options HEAD";
        let commit = git::run(&top, merge_base, &[reference.as_ref()]);
        self.add(Arc::new(Comparison {
            top,
            commit: commit.map_err(explain)?,
            is_submodule: false,
        }))
    }

    fn add(&mut self, comparison: Arc<Comparison>) -> Result<(), Error> {
        const DIFF: &str = "diff -z --raw --no-abbrev --find-renames --ignore-submodules=none";
        let Comparison { top, commit, .. } = &*comparison;
        let untracked = comparison.git("ls-files -z --others --exclude-standard", &[])?;
        self.add_new(top, &untracked);
        let entries = comparison.git(DIFF, &[commit.as_ref(), "--".as_ref()])?;
        let mut fields = entries.split('\0');
        while let Some((entry, old)) = fields.next().zip(fields.next()) {
            let entry = Vec::from_iter(entry.trim_start_matches(':').split(' '));
            let [old_mode, new_mode, old_commit, _, status] = entry[..] else {
                continue;
            };
            let renamed = status.starts_with('R').then(|| fields.next()).flatten();
            let path = top.join(renamed.unwrap_or(old));
            let change = match [old_mode, new_mode].map(|mode| mode == GITLINK) {
                [true, true] if path.join(".git").exists() => {
                    self.add(Arc::new(Comparison {
                        top: path,
                        commit: old_commit.into(),
                        is_submodule: true,
                    }))?;
                    continue;
                }
                [true, true] => continue,
                _ if status == "D" => continue,
                [false, false] if status != "A" => Change::Edited(comparison.clone(), old.into()),
                _ => Change::New,
            };
            self.files.insert(path, change);
        }
        Ok(())
    }

    fn add_new(&mut self, top: &Path, names: &str) {
        let new = |name| (top.join(name), Change::New);
        self.files.extend(names.split_terminator('\0').map(new));
    }

    fn find(&self, path: &Path) -> Option<(&PathBuf, &Change)> {
        let path = path.canonicalize().ok()?;
        (path.ancestors()).find_map(|path| self.files.get_key_value(path))
    }
}

impl Comparison {
    /// A hook gets the index of the commit that is being made, which is the superproject's.
    fn git(&self, words: &str, arguments: &[&OsStr]) -> Result<String, Error> {
        let index = env::var_os(INDEX).filter(|_| !self.is_submodule);
        let mut command = git::command(&self.top, words, arguments);
        git::output(command.envs(index.map(|file| (INDEX, file)))).map_err(explain)
    }
}

/// The top of the working tree, if git tracks any file in `folder`.
pub fn repository_root(folder: &Path) -> Option<PathBuf> {
    git::run(folder, "ls-files --error-unmatch .", &[]).ok()?;
    git::work_tree(folder).ok()
}

fn top_of(folder: &Path) -> Result<PathBuf, Error> {
    git::work_tree(folder).map_err(explain)
}

fn explain(said: String) -> Error {
    Error::Git(match said.is_empty() {
        true => "the commits share no history, as in a shallow clone".into(),
        false => said,
    })
}
