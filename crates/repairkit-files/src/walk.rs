//! Finding the source files of a folder.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsStr;
use std::iter;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::{DirEntry, WalkBuilder};
use repairkit_core::{FrontEnd, SourceError};

use crate::error::at;
use crate::{Error, Skipped, git};

/// What a walk leaves out, besides hidden entries and `node_modules`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WalkOptions {
    /// Whether to leave out what git would, by `.gitignore` or its local and global excludes, and
    /// what `.ignore` files name. Git never leaves out a file that it tracks.
    pub honours_gitignore: bool,
}

/// What a walk found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Walk {
    /// The files that the front end accepts, sorted.
    pub paths: Vec<PathBuf>,
    /// Folders that could not be listed.
    pub skipped: Vec<Skipped>,
}

/// Lists the files under `root` that a front end accepts. Links to folders are not followed.
pub fn walk(root: &Path, front_end: &dyn FrontEnd, options: &WalkOptions) -> Result<Walk, Error> {
    let mut found = Walk::default();
    for entry in walk_all(&[root], front_end, options)? {
        match entry {
            Ok(path) => found.paths.push(path),
            Err(skipped) => found.skipped.push(skipped),
        }
    }
    Ok(found)
}

/// As [`walk`], for several files and folders, and without holding the list in memory.
///
/// A file comes once, however the roots overlap. No rule leaves out a root itself.
pub fn walk_all<'a>(
    roots: &'a [impl AsRef<Path>],
    front_end: &'a dyn FrontEnd,
    options: &'a WalkOptions,
) -> Result<impl Iterator<Item = Result<PathBuf, Skipped>>, Error> {
    let (mut distinct, mut real_roots) = (Vec::new(), BTreeSet::new());
    for root in roots.iter().map(AsRef::as_ref) {
        let real = root.canonicalize().map_err(at(root))?;
        if real_roots.insert(real.clone()) {
            distinct.push((root, real));
        }
    }
    let real_roots = Arc::new(real_roots);
    let files = move |(root, real): (&'a Path, PathBuf)| {
        let (given, real_roots) = (root.to_owned(), real_roots.clone());
        let is_another_root = move |path: &Path| {
            (path.strip_prefix(&given)).is_ok_and(|rest| real_roots.contains(&real.join(rest)))
        };
        let found = entries(root, options.honours_gitignore, Arc::new(is_another_root));
        found.filter_map(move |entry| match entry {
            Ok(entry) => {
                let is_file =
                    || entry.file_type().is_some_and(|t| t.is_file()) || entry.path().is_file();
                (front_end.accepts(entry.path()) && is_file()).then(|| Ok(entry.into_path()))
            }
            Err(error) => Some(Err(unlisted(root, error))),
        })
    };
    Ok(distinct.into_iter().flat_map(files))
}

type Entries = Box<dyn Iterator<Item = Result<DirEntry, ignore::Error>> + Send>;
type PathTest = Arc<dyn Fn(&Path) -> bool + Send + Sync>;

/// The files and folders under `root`, sorted.
fn entries(root: &Path, honours_gitignore: bool, is_left_out: PathTest) -> Entries {
    let walk = walker(root, honours_gitignore, is_left_out.clone()).build();
    if !honours_gitignore {
        return Box::new(walk);
    }
    let (mut walk, mut tracked) = (walk.peekable(), BTreeMap::<PathBuf, DirEntry>::new());
    Box::new(iter::from_fn(move || {
        let is_due = |path: &PathBuf| match walk.peek() {
            Some(Ok(next)) => path.as_path() < next.path(),
            next => next.is_none(),
        };
        if tracked.keys().next().is_some_and(is_due) {
            return tracked.pop_first().map(|(_, entry)| Ok(entry));
        }
        let next = walk.next()?;
        if let Ok(entry) = &next {
            let path = entry.path();
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            tracked.remove(path);
            if entry.depth() == 0 && path.is_dir() || is_folder && path.join(".git").exists() {
                let found = tracked_but_ignored(path, &is_left_out);
                tracked.extend(found.into_iter().map(|entry| (entry.path().into(), entry)));
            }
        }
        Some(next)
    }))
}

/// The entries under `folder` that git tracks though its patterns match them, which the `ignore` crate cannot know.
fn tracked_but_ignored(folder: &Path, is_left_out: &PathTest) -> Vec<DirEntry> {
    const LIST: &str = "ls-files -z --cached --ignored --exclude-standard";
    let names = git::run(folder, LIST, &[]);
    let mut wanted = HashSet::new();
    for name in names.unwrap_or_default().split_terminator('\0') {
        wanted.extend(folder.join(name).ancestors().map(PathBuf::from));
    }
    if wanted.is_empty() {
        return Vec::new();
    }
    let is_outside = is_left_out.clone();
    let is_unwanted = move |path: &Path| !wanted.contains(path) || is_outside(path);
    let mut walker = walker(folder, true, Arc::new(is_unwanted));
    walker
        .git_ignore(false)
        .git_exclude(false)
        .git_global(false);
    let mut found = Vec::new();
    for entry in walker.build().flatten().filter(|entry| entry.depth() > 0) {
        let is_submodule = !entry.path_is_symlink() && entry.path().join(".git").exists();
        match is_submodule {
            true => found.extend(entries(entry.path(), true, is_left_out.clone()).flatten()),
            false => found.push(entry),
        }
    }
    found
}

fn walker(root: &Path, honours_gitignore: bool, is_left_out: PathTest) -> WalkBuilder {
    // Inside a repository, the .gitignore files above it must not count.
    let real = root.canonicalize().unwrap_or_default();
    let is_in_repository = real.ancestors().any(|folder| folder.join(".git").exists());
    let mut walker = WalkBuilder::new(root);
    walker
        .standard_filters(honours_gitignore)
        .require_git(is_in_repository)
        .hidden(true)
        .sort_by_file_name(OsStr::cmp)
        .filter_entry(move |entry| {
            entry.file_name() != "node_modules" && !is_left_out(entry.path())
        });
    walker
}

fn unlisted(root: &Path, error: ignore::Error) -> Skipped {
    let (path, cause) = match error {
        ignore::Error::WithPath { path, err } => (path, *err),
        other => (root.into(), other),
    };
    let reason = SourceError::Unreadable(std::io::Error::other(cause));
    Skipped::new(path, &reason.into())
}
