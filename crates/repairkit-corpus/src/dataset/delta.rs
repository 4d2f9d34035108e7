//! A history holds many versions of each file, so a record may give only how its text differs from
//! that of the record before it.

use std::path::Path;
use std::sync::Arc;

use repairkit_core::{Edit, Span};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::FileRecord;

/// About what the JSON of an edit takes besides its replacement.
const EDIT_BYTES: usize = 40;

/// The record before, while a split is written or read.
#[derive(Default)]
pub(crate) struct PreviousRecord {
    path: String,
    text: Arc<str>,
}

impl PreviousRecord {
    /// Puts `changes` in the place of the record's text, if that saves half of it.
    pub fn shorten(&mut self, record: &mut FileRecord) {
        let text = record.text.clone().unwrap_or_default();
        if Path::new(&self.path).file_name() == Path::new(&record.path).file_name() {
            let changes = changes(&self.text, &text);
            let size = |edit: &Edit| EDIT_BYTES + edit.replacement.len();
            if changes.iter().map(size).sum::<usize>() < text.len() / 2 {
                (record.text, record.changes) = (None, Some(changes));
            }
        }
        (self.path, self.text) = (record.path.clone(), text);
    }

    /// Gives the record its text.
    pub fn restore(&mut self, record: &mut FileRecord) -> Result<(), &'static str> {
        self.text = match (record.text.take(), record.changes.take()) {
            (Some(text), None) => text,
            (None, Some(changes)) => changed(&self.text, &changes)
                .ok_or("its changes do not fit the text before it")?
                .into(),
            _ => return Err("it needs either a text or changes"),
        };
        record.text = Some(self.text.clone());
        Ok(())
    }
}

/// Edits of whole lines, in order.
fn changes(old: &str, new: &str) -> Vec<Edit> {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let (mut edits, mut start) = (Vec::new(), 0);
    let (mut old_lines, mut new_lines) = (old.iter(), new.iter());
    for step in capture_diff_slices(Algorithm::Patience, &old, &new) {
        let removed = old_lines.by_ref().take(step.old_range().len());
        let end = start + removed.map(|line| line.len() as u32).sum::<u32>();
        let added = String::from_iter(new_lines.by_ref().take(step.new_range().len()).copied());
        if step.tag() != DiffTag::Equal {
            edits.push(Edit::new(Span::new(start, end), added));
        }
        start = end;
    }
    edits
}

fn changed(old: &str, changes: &[Edit]) -> Option<String> {
    let (mut text, mut next) = (String::with_capacity(old.len()), 0);
    for Edit { span, replacement } in changes {
        old.get(span.range())?;
        text += old.get(next..span.start as usize)?;
        text += replacement;
        next = span.end as usize;
    }
    Some(text + old.get(next..)?)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn any_text_is_restored_from_any_other(old in "[abé\r\n\n]{0,60}", new in "[abé\r\n\n]{0,60}") {
            prop_assert_eq!(changed(&old, &changes(&old, &new)), Some(new));
        }
    }

    #[test]
    fn changes_outside_the_text_or_out_of_order_are_refused() {
        let edit = |start, end| Edit::new(Span::new(start, end), "x");
        assert_eq!(changed("aé", &[edit(0, 1)]).unwrap(), "xé");
        for changes in [&[edit(3, 4)][..], &[edit(1, 2)], &[edit(1, 3), edit(0, 1)]] {
            assert_eq!(changed("aé", changes), None);
        }
    }
}
