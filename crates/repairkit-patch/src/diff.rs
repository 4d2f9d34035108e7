//! Unified diffs as git reads them.

use std::fs;
use std::path::{Component, Path};

use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, capture_diff_slices, group_diff_ops};

const CONTEXT_LINES: usize = 3;

/// Empty if the texts are equal.
///
/// `similar`'s own printer also ends a line at a lone carriage return, and git does not.
pub(crate) fn unified(name: &str, old: &str, new: &str) -> String {
    if old == new {
        return String::new();
    }
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut diff = format!("--- {}\n+++ {}\n", label('a', name), label('b', name));
    let operations = capture_diff_slices(Algorithm::Myers, &old, &new);
    for hunk in group_diff_ops(operations, CONTEXT_LINES) {
        diff += &format!("{}\n", UnifiedHunkHeader::new(&hunk));
        for change in hunk.iter().flat_map(|run| run.iter_changes(&old, &new)) {
            diff += &format!("{}{}", change.tag(), change.value());
            if !diff.ends_with('\n') {
                diff += "\n\\ No newline at end of file\n";
            }
        }
    }
    diff
}

/// The path as seen from `folder`. git refuses `.`, `..` and links, so none is left in it.
pub(crate) fn name(path: &Path, folder: &Path) -> String {
    let real = |path: &Path| fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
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
