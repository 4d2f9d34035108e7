//! Finding the source files of a folder, and saying why some cannot be used.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsStr;
use std::iter;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use ignore::{DirEntry, WalkBuilder};
use repairkit_core::{
    Encoding, FrontEnd, ParseError, ParsedFile, Project, SourceError, SourceFile,
};
use serde::{Deserialize, Serialize};

use crate::Error;

/// A file whose lines average more characters than this is taken to be minified.
const LONGEST_MEAN_LINE: usize = 200;
/// The most that a stretch without a bracket or a semicolon counts for, since it is data and not code.
const LONGEST_STRETCH: usize = 100;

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

/// A file that was not used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Skipped {
    /// Its path.
    pub path: String,
    /// A word or two to count by: a [`SkipReason::kind`], or `malformed` for a CodRep task or a
    /// pair of files that is not as its layout says.
    pub kind: String,
    /// The reason in full.
    pub reason: String,
}

/// Why a file cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SkipReason {
    /// It cannot be read, is too large or is in another encoding.
    #[error(transparent)]
    Source(#[from] SourceError),
    /// Its names are a minifier's, not a programmer's.
    #[error(
        "is minified: its name ends in .min, or its lines average over {LONGEST_MEAN_LINE} characters"
    )]
    Minified,
    /// Git, diffs and line numbers would all take it as one line.
    #[error("ends its lines with CR alone; save it with LF or CRLF")]
    LineEnds,
    /// It does not parse.
    #[error(transparent)]
    Parse(#[from] ParseError),
    /// Nothing here reads a file of its kind, for the reason given.
    #[error("{0}")]
    Unsupported(String),
    /// An earlier file has the same text.
    #[error("has the same text as {0}")]
    Duplicate(String),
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
        let real = root.canonicalize().map_err(Error::io(root))?;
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
            let (path, is_folder) = (
                entry.path(),
                entry.file_type().is_some_and(|it| it.is_dir()),
            );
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
    let mut git = Command::new("git");
    // The monitor would be a program that the project's settings name.
    git.args(["-c", "core.fsmonitor=false", "ls-files", "-z"]);
    git.args(["--cached", "--ignored", "--exclude-standard"]);
    // A hook's variables are for one repository only.
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        git.env_remove(name);
    }
    let output = git.current_dir(folder).stdin(Stdio::null()).output();
    let names = output.map(|output| output.stdout).unwrap_or_default();
    let mut wanted = HashSet::new();
    for name in String::from_utf8_lossy(&names).split_terminator('\0') {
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
    let is_in_repository = real.ancestors().any(|it| it.join(".git").exists());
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

/// Reads and parses a file, unless it is minified. Its project is the files around it on disk.
pub fn load(path: &Path, front_end: &dyn FrontEnd) -> Result<ParsedFile, SkipReason> {
    load_in(path, front_end, &Project::on_disk(front_end)).map_err(|reason| match reason {
        SkipReason::Source(SourceError::Undecodable { encoding, .. })
            if encoding == Encoding::UTF_8 =>
        {
            SourceFile::read(path)
                .err()
                .map_or(reason, SkipReason::Source)
        }
        reason => reason,
    })
}

/// As [`load`], for many files that share a project, so that what they import is parsed once.
/// Where [`load`] gives [`SourceError::NotUtf8`], this names the line.
pub fn load_in(
    path: &Path,
    front_end: &dyn FrontEnd,
    project: &Project,
) -> Result<ParsedFile, SkipReason> {
    let source = SourceFile::read_as(path, front_end.encoding())?;
    parse_checked(source.with_project(project), front_end)
}

/// As [`load`], for a file that has been read.
pub fn parse_checked(
    source: SourceFile,
    front_end: &dyn FrontEnd,
) -> Result<ParsedFile, SkipReason> {
    if count_lines(source.text()) == 1 && source.text().trim_end().contains('\r') {
        return Err(SkipReason::LineEnds);
    }
    if is_minified(&source) {
        return Err(SkipReason::Minified);
    }
    Ok(front_end.parse(source)?)
}

pub(crate) fn is_minified(source: &SourceFile) -> bool {
    let stem = source.path().file_stem().unwrap_or_default();
    let limit = LONGEST_MEAN_LINE * count_lines(source.text());
    let lines = source.text().trim_start_matches('\u{feff}').lines();
    let stretches = lines.flat_map(|line| line.split_inclusive(['(', ')', '{', '}', ';']));
    let characters = stretches.map(|it| it.chars().count().min(LONGEST_STRETCH));
    stem.as_encoded_bytes().ends_with(b".min")
        || source.text().len() > limit && characters.sum::<usize>() > limit
}

/// As [`SourceFile::line_count`], without building the index of lines.
pub(crate) fn count_lines(text: &str) -> usize {
    let has_open_line = !text.is_empty() && !text.ends_with('\n');
    memchr::memchr_iter(b'\n', text.as_bytes()).count() + usize::from(has_open_line)
}

fn unlisted(root: &Path, error: ignore::Error) -> Skipped {
    let (path, cause) = match error {
        ignore::Error::WithPath { path, err } => (path, *err),
        other => (root.into(), other),
    };
    let reason = SourceError::Unreadable(std::io::Error::other(cause));
    Skipped::new(path, &reason.into())
}

impl Skipped {
    /// Records that the file at `path` was skipped.
    pub fn new(path: impl AsRef<Path>, reason: &SkipReason) -> Self {
        let path = path.as_ref().display().to_string();
        Self {
            path,
            kind: reason.kind().into(),
            reason: reason.to_string(),
        }
    }
}

impl SkipReason {
    /// `unreadable`, `too large`, `not UTF-8`, `minified`, `CR line ends`, `too deep`,
    /// `does not parse`, `unsupported` or `duplicate`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Source(SourceError::TooLarge) => "too large",
            Self::Source(SourceError::NotUtf8(_) | SourceError::Undecodable { .. }) => "not UTF-8",
            Self::Source(_) => "unreadable",
            Self::Minified => "minified",
            Self::LineEnds => "CR line ends",
            Self::Parse(ParseError::Limit { .. }) => "too deep",
            Self::Parse(_) => "does not parse",
            Self::Unsupported(_) => "unsupported",
            Self::Duplicate(_) => "duplicate",
        }
    }
}
