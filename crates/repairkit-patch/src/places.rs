//! Patches of several places: joining them, and taking them apart.

use std::ptr;

use repairkit_core::{Edit, SourceFile, Span};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::{Effect, Error, Patch};

impl Patch {
    /// One patch that makes all the changes, if there are any. They must be to separate parts of
    /// their files, and may come in any order.
    pub fn combine(patches: &[Patch]) -> Result<Option<Self>, Error> {
        let mut patches: Vec<_> = patches.iter().flat_map(Self::files).collect();
        patches.sort_by(|a, b| (a.path(), a.edit.span).cmp(&(b.path(), b.edit.span)));
        let mut files = Vec::<Self>::new();
        for next in patches {
            let Some(all) = files.last_mut().filter(|all| all.path() == next.path()) else {
                files.push(next);
                continue;
            };
            let (text, other) = (all.file.text(), next.file.text());
            let between = Span::new(all.edit.span.end, next.edit.span.start);
            let between = (text.get(between.range()))
                .filter(|_| ptr::eq(text, other) || text == other)
                .ok_or_else(|| Error::Conflict(next.path().to_owned()))?;
            all.edit
                .replacement
                .extend([between, &next.edit.replacement]);
            all.edit.span.end = next.edit.span.end;
        }
        let mut files = files.into_iter();
        Ok(files.next().map(|first| Self {
            others: files.collect(),
            ..first
        }))
    }

    /// The patch after which a file has exactly this text.
    pub fn rewrite(file: &SourceFile, text: &str) -> Self {
        let lines = |text| str::split_inclusive(text, '\n');
        let shared = |pairs: &mut dyn Iterator<Item = (&str, &str)>| -> usize {
            pairs
                .take_while(|(a, b)| a == b)
                .map(|(line, _)| line.len())
                .sum()
        };
        let old = file.text();
        let head = shared(&mut lines(old).zip(lines(text)));
        let tail = shared(&mut lines(&old[head..]).rev().zip(lines(&text[head..]).rev()));
        let span = Span::new(head as u32, (old.len() - tail) as u32);
        Self::unchecked(file, Edit::new(span, &text[head..text.len() - tail]))
    }

    /// A patch for each run of lines in which a text differs from a file, as far as `key` tells lines
    /// apart. The file keeps its line endings and its byte-order mark.
    pub fn between(file: &SourceFile, text: &str, key: fn(&str) -> &str) -> Vec<Self> {
        let [old, new] = [file.text(), text]
            .map(|text| Vec::from_iter(text.trim_start_matches('\u{feff}').lines()));
        let [old_keys, new_keys] =
            [&old, &new].map(|lines| Vec::from_iter(lines.iter().map(|line| key(line))));
        let runs = capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys);
        let changed = runs.iter().filter(|run| run.tag() != DiffTag::Equal);
        let edits = changed.flat_map(|run| {
            let text: String = new[run.new_range()]
                .iter()
                .flat_map(|line| [line, "\n"])
                .collect();
            let lines = run.old_range();
            file.replace_lines(lines.start as u32 + 1..lines.end as u32 + 1, &text)
        });
        edits.map(|edit| Self::unchecked(file, edit)).collect()
    }

    /// A patch for each of its files.
    pub fn files(&self) -> Vec<Self> {
        let mut first = self.clone();
        let others = std::mem::take(&mut first.others);
        [vec![first], others].concat()
    }

    /// A patch for each run of lines that it changes.
    pub fn places(&self) -> Vec<Self> {
        let split = |patch: Self| {
            let may_have_several =
                patch.effect == Effect::Change && patch.end_line() > patch.line();
            let places =
                may_have_several.then(|| Self::between(&patch.file, &patch.text(), |line| line));
            places
                .filter(|places| places.len() > 1)
                .unwrap_or(vec![patch])
        };
        self.files().into_iter().flat_map(split).collect()
    }
}
