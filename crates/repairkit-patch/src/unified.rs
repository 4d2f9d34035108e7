//! Reading a unified diff of any origin.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use diffy::patch_set::{FileMode, FileOperation, FilePatch, ParseOptions, PatchSet};
use regex_lite::Regex;
use repairkit_core::{Encoding, SourceFile};

use crate::diff::real_path;
use crate::error::at;
use crate::{Effect, Error, Patch};

const BOM: char = '\u{feff}';
/// These lie in the project's folder, and are not its own.
const FOREIGN: [&str; 2] = [".git", "node_modules"];
static HUNK_HEADER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@").expect("it is valid")
});

/// Where the names in a diff start, and how many folders such as `a/` come first.
#[derive(Clone, Copy)]
struct Layout<'a> {
    project: &'a Path,
    base: &'a Path,
    stripped: usize,
}

/// A file as the diff has left it so far. It has no text once it is deleted.
struct Draft {
    original: SourceFile,
    text: Option<String>,
    is_executable: Option<bool>,
}

impl Patch {
    /// Reads a unified diff of a project's files, such as git or `diff -u` writes, or a language model.
    ///
    /// Its names may start in the project or above it. A hunk may have moved, be miscounted, or have
    /// other line endings than its file, but its lines must be there.
    pub fn parse(diff: &str, project: &Path, encoding: Encoding) -> Result<Self, Error> {
        let project = project.canonicalize().map_err(at(project))?;
        let diff = diff.trim_start_matches(BOM);
        read(&recounted(diff), &project, encoding, true)
            .or_else(|_| read(&recounted(&plain(diff)), &project, encoding, false))
    }
}

/// Unless `is_exact`, the diff is [`plain`], and fits a file however that was saved.
fn read(diff: &str, project: &Path, encoding: Encoding, is_exact: bool) -> Result<Patch, Error> {
    let is_git = diff.lines().any(|line| line.starts_with("diff --git "));
    let options = if is_git {
        ParseOptions::gitdiff()
    } else {
        ParseOptions::unidiff()
    };
    let parts: Result<Vec<_>, _> = PatchSet::parse(diff, options).collect();
    let parts = parts.map_err(|cause| Error::Diff(format!("cannot be read: {cause}")))?;
    let hunks = parts
        .iter()
        .filter_map(|part| Some(part.patch().as_text()?.hunks().len()));
    if hunks.sum::<usize>() != diff.lines().filter(|line| line.starts_with("@@")).count() {
        let cause = "has a hunk without `---` and `+++` before it, or without `@@ -1,2 +1,2 @@`";
        return Err(Error::Diff(cause.into()));
    }

    let (layout, mut drafts) = (Layout::of(&parts, project), BTreeMap::new());
    for part in &parts {
        let is_special = matches!(part.new_mode(), Some(FileMode::Symlink | FileMode::Gitlink));
        let hunks = part.patch().as_text().filter(|_| !is_special);
        let hunks = hunks.ok_or(Error::Diff(
            "has a binary file, a link or a submodule".into(),
        ))?;
        let [from, to] = layout.paths(part.operation());
        for path in [&from, &to] {
            if !drafts.contains_key(path) {
                drafts.insert(path.clone(), Draft::read(path, project, encoding)?);
            }
        }
        let refuse = |cause: &str| {
            let name = from.strip_prefix(project).unwrap_or(&from).display();
            Error::Diff(format!("does not fit {name}: {cause}"))
        };
        // `diff -N` names a file on both sides, even if one of them lacks it.
        let is_empty = |side: fn(&diffy::Hunk<str>) -> diffy::HunkRange| {
            !is_git && hunks.hunks().iter().map(|hunk| side(hunk).end()).eq([0])
        };
        let old = match (&drafts[&from].text, part.operation().is_create()) {
            (Some(_), true) => return Err(refuse("that file exists already")),
            (None, false) if !is_empty(|hunk| hunk.old_range()) => {
                return Err(refuse("there is no such file"));
            }
            (old, _) => old.as_deref().unwrap_or_default(),
        };
        let old = if is_exact { old.into() } else { plain(old) };
        let new = diffy::apply(&old, hunks).map_err(|cause| {
            match diffy::apply(&old, &hunks.reverse()) {
                Ok(_) => refuse("the file has this change already, so take it back first"),
                Err(_) => refuse(&format!("{cause}, whose lines are not there")),
            }
        })?;
        let is_deleted =
            part.operation().is_delete() || new.is_empty() && is_empty(|hunk| hunk.new_range());
        if part.operation().is_rename() {
            drafts.entry(from).and_modify(|draft| draft.text = None);
        }
        drafts.entry(to).and_modify(|draft| {
            draft.text = (!is_deleted).then_some(new);
            draft.is_executable = part.new_mode().map(|mode| *mode == FileMode::Executable);
        });
    }
    let patches = drafts.into_values().map(|draft| draft.into_patch(is_exact));
    let patches: Vec<_> = patches
        .filter_map(Result::transpose)
        .collect::<Result<_, _>>()?;
    Patch::combine(&patches)?.ok_or(Error::Diff("changes nothing".into()))
}

impl Draft {
    fn read(path: &Path, project: &Path, encoding: Encoding) -> Result<Self, Error> {
        let path = real_path(path).map_err(at(path))?;
        let inside = path.strip_prefix(project).ok();
        let is_own = |part| matches!(part, Component::Normal(name) if FOREIGN.iter().all(|other| name != *other));
        if !inside.is_some_and(|inside| inside.components().all(is_own)) {
            let project = project.into();
            return Err(Error::OutsideProject {
                file: path,
                project,
            });
        }
        let original = match path.exists() {
            true => SourceFile::read_as(&path, encoding),
            false => SourceFile::decode(&path, b"", encoding),
        };
        let original = original
            .map_err(|cause| Error::Diff(format!("names {}, which {cause}", path.display())))?;
        Ok(Self {
            text: path.exists().then(|| original.text().into()),
            is_executable: None,
            original,
        })
    }

    fn into_patch(self, is_exact: bool) -> Result<Option<Patch>, Error> {
        let (file, text) = (&self.original, self.text.as_deref());
        let effect = match (file.path().exists(), text) {
            (false, None) => return Ok(None),
            (false, Some(_)) => Effect::Create,
            (true, None) => Effect::Delete,
            (true, Some(text)) if text == file.text() && self.is_executable.is_none() => {
                return Ok(None);
            }
            (true, Some(_)) => Effect::Change,
        };
        let text = text.unwrap_or_default();
        let patch = match is_exact || effect != Effect::Change {
            true => Some(Patch::rewrite(file, text)),
            false => Patch::combine(&Patch::between(file, text, |line| line))?,
        };
        Ok(patch.map(|patch| Patch {
            effect,
            is_executable: self.is_executable,
            ..patch
        }))
    }
}

impl<'a> Layout<'a> {
    /// The one in which the diff's files exist. Then its prefixes decide, the folders of new files, and nearness.
    fn of(parts: &[FilePatch<str>], project: &'a Path) -> Self {
        let layout = |base, stripped| Self {
            project,
            base,
            stripped,
        };
        let layouts = (project.ancestors()).flat_map(|base| [layout(base, 1), layout(base, 0)]);
        let is_prefixed = parts.iter().all(|part| {
            let [from, to] =
                names(part.operation()).map(|name| name.split_once('/').unwrap_or_default());
            from.1 == to.1 && (from.0 != to.0 || ["a", "b"].contains(&from.0))
                || part.operation().is_rename()
        });
        let best = layouts.min_by_key(|layout| {
            let (mut missing, mut outside, mut depth) = (0, 0, 0);
            for operation in parts.iter().map(FilePatch::operation) {
                let misfit = layout.misfit(&layout.paths(operation)[0]);
                missing += usize::from(misfit.0 && !operation.is_create());
                outside += usize::from(misfit.1);
                depth += misfit.2;
            }
            (
                missing,
                is_prefixed != (layout.stripped == 1),
                outside,
                depth,
            )
        });
        best.unwrap_or(layout(project, 0))
    }

    /// The file that is read, and the one that is written.
    fn paths(self, operation: &FileOperation<str>) -> [PathBuf; 2] {
        let path = |name: &str| {
            let parts: Vec<_> = Path::new(name).components().collect();
            // Git writes the names of a rename without `a/` and `b/`.
            let has_prefix = matches!(parts[..], [Component::Normal(_), _, ..])
                && !operation.is_rename()
                && !operation.is_copy();
            let skipped = if has_prefix { self.stripped } else { 0 };
            self.base.join(PathBuf::from_iter(&parts[skipped..]))
        };
        let [from, to] = names(operation).map(path);
        // `diff -u a.js.orig a.js` means the shorter name, as it does to `patch`.
        let cost = |path: &Path| (self.misfit(path), path.as_os_str().len());
        match operation.is_modify() {
            true if cost(&from) < cost(&to) => [from.clone(), from],
            true => [to.clone(), to],
            false => [from, to],
        }
    }

    /// Whether a file is missing, whether it is outside the project, and how many of its names are missing.
    fn misfit(self, path: &Path) -> (bool, bool, usize) {
        let missing = path.ancestors().take_while(|path| !path.exists()).count();
        let is_inside = real_path(path).is_ok_and(|path| path.starts_with(self.project));
        (missing > 0, !is_inside, missing)
    }
}

fn names<'a>(operation: &'a FileOperation<str>) -> [&'a str; 2] {
    match operation {
        FileOperation::Create(name) | FileOperation::Delete(name) => [name, name],
        FileOperation::Modify {
            original: from,
            modified: to,
        }
        | FileOperation::Rename { from, to }
        | FileOperation::Copy { from, to } => [from, to],
    }
}

/// With LF alone, also after the last line, and without a byte-order mark at the start of a line.
fn plain(text: &str) -> String {
    let lines = text
        .lines()
        .filter(|line| !line.starts_with("\\ No newline"));
    let unmarked = |line: &str| match line.find(BOM) {
        Some(0 | 1) => line.replacen(BOM, "", 1),
        _ => line.into(),
    };
    lines.map(|line| unmarked(line) + "\n").collect()
}

/// Corrects the lengths in each hunk's header, as `git apply --recount` does. The parser would pass
/// over the lines that a length leaves out.
fn recounted(diff: &str) -> String {
    let mut lines: Vec<_> = diff.split_inclusive('\n').map(String::from).collect();
    let is_mail = diff.starts_with("From ");
    for index in 0..lines.len() {
        let Some(header) = HUNK_HEADER.captures(&lines[index]) else {
            continue;
        };
        let rest = &lines[index + 1..];
        let is_in_hunk = |at: &usize| {
            let (line, next) = (&rest[*at], rest.get(at + 1).map_or("", String::as_str));
            let is_trailer = line.starts_with("--- ") && next.starts_with("+++ ")
                || is_mail && line.trim_end() == "--";
            line.starts_with([' ', '-', '+', '\\', '\n', '\r']) && !is_trailer
        };
        let (body, after) = rest.split_at((0..rest.len()).take_while(is_in_hunk).count());
        let blank = body
            .iter()
            .rev()
            .take_while(|line| line.starts_with(['\n', '\r']))
            .count();
        let count = |other| {
            body.iter()
                .filter(|line| !line.starts_with([other, '\\']))
                .count()
                - blank
        };
        let (old, new) = (count('+'), count('-'));
        // A hunk that breaks off at a line without a mark is left for the parser to refuse.
        let is_short = header.get(2).is_some_and(|length| {
            length
                .as_str()
                .parse()
                .is_ok_and(|length: usize| length > old + blank)
        });
        let is_broken = after.first().is_some_and(|line| {
            !["@@", "--", "diff ", "```"]
                .iter()
                .any(|start| line.starts_with(start))
        });
        if !(is_short && is_broken) {
            lines[index] = format!("@@ -{},{old} +{},{new} @@\n", &header[1], &header[3]);
        }
    }
    let text = lines.concat();
    if text.ends_with('\n') {
        text
    } else {
        text + "\n"
    }
}
