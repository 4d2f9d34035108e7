//! Unified diffs as git reads them.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use repairkit_core::{Edit, SourceFile};
use similar::{Algorithm, DiffOp, capture_diff_slices, group_diff_ops};

use crate::Effect;

const CONTEXT_LINES: usize = 3;

pub(crate) fn header(path: &Path, folder: &Path, effect: Effect) -> String {
    let name = name(path, folder);
    let [old, new] = [('a', Effect::Create), ('b', Effect::Delete)].map(|(side, absent)| {
        match effect == absent {
            true => "/dev/null".into(),
            false => label(side, &name),
        }
    });
    format!("--- {old}\n+++ {new}\n")
}

/// Empty if the edit changes nothing. Only its own lines are compared, so the file's size costs nothing.
///
/// `similar`'s own printer also ends a line at a lone carriage return, and git does not.
pub(crate) fn hunks(file: &SourceFile, edit: &Edit) -> String {
    let (text, span) = (file.text(), edit.span.range());
    let start = text[..span.start].rfind('\n').map_or(0, |at| at + 1);
    let end = (text[span.end..].find('\n')).map_or(text.len(), |at| span.end + at + 1);
    let edited = [
        &text[start..span.start],
        &edit.replacement,
        &text[span.end..end],
    ]
    .concat();
    let mut before: Vec<_> = lines(&text[..start]).rev().take(CONTEXT_LINES).collect();
    before.reverse();
    let skipped = file.position(span.start as u32).line as usize - 1 - before.len();
    // A line of context is numbered, so that the change cannot slide over an equal one.
    let [old, new] = [&text[start..end], &edited].map(|middle| {
        let after = (CONTEXT_LINES + 1..).zip(lines(&text[end..]).take(CONTEXT_LINES));
        let before = (1..).zip(before.iter().copied());
        Vec::from_iter(before.chain(lines(middle).map(|it| (0, it))).chain(after))
    });
    let mut diff = String::new();
    for hunk in group_diff_ops(
        capture_diff_slices(Algorithm::Myers, &old, &new),
        CONTEXT_LINES,
    ) {
        let [from, to] = [DiffOp::old_range, DiffOp::new_range].map(|side| {
            let first = skipped + hunk.first().map_or(0, |it| side(it).start);
            match hunk.iter().map(|it| side(it).len()).sum::<usize>() {
                0 => format!("{first},0"),
                1 => format!("{}", first + 1),
                length => format!("{},{length}", first + 1),
            }
        });
        diff += &format!("@@ -{from} +{to} @@\n");
        for change in hunk.iter().flat_map(|run| run.iter_changes(&old, &new)) {
            diff += &format!("{}{}", change.tag(), change.value().1);
            if !diff.ends_with('\n') {
                diff += "\n\\ No newline at end of file\n";
            }
        }
    }
    diff
}

fn lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split_inclusive('\n')
}

/// A path without links, though its last parts need not exist.
pub(crate) fn real_path(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let existing = path
        .ancestors()
        .find(|path| path.symlink_metadata().is_ok());
    let existing = existing.unwrap_or(&path);
    let mut real = fs::canonicalize(existing)?;
    real.extend(path.components().skip(existing.components().count()));
    Ok(real)
}

/// The path as seen from `folder`. git refuses `.`, `..` and links, so none is left in it.
fn name(path: &Path, folder: &Path) -> String {
    let real = |path: &Path| real_path(path).unwrap_or_else(|_| path.to_owned());
    let path = real(path);
    let inside = path.strip_prefix(real(folder)).unwrap_or(&path);
    let names: Vec<_> = (inside.components())
        .filter(|part| matches!(part, Component::Normal(_)))
        .map(|part| part.as_os_str().to_string_lossy())
        .collect();
    names.join("/")
}

/// As git writes it: quoted if need be, and ended by a tab if it holds a space.
fn label(side: char, name: &str) -> String {
    let is_special = |character: char| character.is_ascii_control() || "\"\\".contains(character);
    let escape = |character: char| match is_special(character) {
        true => format!("\\{:03o}", u32::from(character)),
        false => character.to_string(),
    };
    if name.contains(is_special) {
        format!(
            "\"{side}/{}\"",
            name.chars().map(escape).collect::<String>()
        )
    } else if name.contains(' ') {
        format!("{side}/{name}\t")
    } else {
        format!("{side}/{name}")
    }
}
