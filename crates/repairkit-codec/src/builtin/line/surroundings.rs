//! The source side of EDIT.

use repairkit_core::Site;

use super::index::Index;
use super::names;
use super::vocabulary::{END_BUG, START_BUG, escape, position, spell};
use crate::Error;
use crate::lines::rows::{self, Line};

pub(super) const SIMILAR: &str = "<SIMILAR>";
pub(super) const NAMES: &str = "<NAMES>";

const SIMILAR_LINES: usize = 2;
/// The two around the line, its last position, and those of the similar lines and the names.
const MARKERS: usize = 3 + SIMILAR_LINES + 1;

/// `parts` are the most tokens before the line, after it, of similar lines, and of names.
pub(super) fn source(site: &Site, limit: usize, parts: [usize; 4]) -> Result<Vec<String>, Error> {
    let line = Line::of(site)?;
    let index = Index::new(&line);
    let room = limit.saturating_sub(MARKERS);
    let shown = line.words.len().min(room / 2);
    let [mut before, mut after, mut similar, mut names] = parts;
    let shares = [&mut before, &mut after, &mut similar, &mut names];
    shrink(shares, room - 2 * shown);

    let mut out = Output {
        index: &index,
        tokens: Vec::new(),
        holds: vec![false; index.words.len()],
    };
    let own = index.own.clone();
    out.extend(own.start.saturating_sub(before)..own.start);
    out.marker(START_BUG);
    let mut places = own.clone();
    for (offset, word) in line.words[..shown].iter().enumerate() {
        out.marker(position(offset));
        match rows::is_layout(word) {
            true => out.marker(spell(word)),
            false => out.extend(places.next()),
        }
    }
    out.marker(position(shown));
    out.marker(end_marker(&line, shown));
    out.extend((own.end..index.tokens.len()).take(after));

    let similarities = index.similarities();
    for (rank, other) in index.most_similar(&similarities, SIMILAR_LINES).enumerate() {
        // Only the best line is worth showing in part.
        if similar > 0 && (rank == 0 || other.len() <= similar) {
            let length = other.len().min(similar);
            out.marker(SIMILAR);
            out.extend(other.take(length));
            similar -= length;
        }
    }

    out.marker(NAMES);
    let room = limit.saturating_sub(out.tokens.len());
    let ranked = names::ranked(site, &index, &similarities, &out.holds);
    let names = ranked.take(parts[3].min(room)).map(escape);
    Ok(out.tokens.into_iter().chain(names).collect())
}

/// Shrinks all parts alike, until they fit in `room`.
pub(super) fn shrink<const N: usize>(parts: [&mut usize; N], room: usize) {
    let wanted: f64 = parts.iter().map(|part| **part as f64).sum();
    let scale = (room as f64 / wanted).min(1.0);
    for part in parts {
        *part = (*part as f64 * scale) as usize;
    }
}

/// `<CUT>` stands in the place of `<END_BUG>` where the rest of the line is not shown.
pub(super) fn end_marker(line: &Line<'_>, shown: usize) -> &'static str {
    let is_cut = shown < line.words.len();
    if is_cut { "<CUT>" } else { END_BUG }
}

struct Output<'a> {
    index: &'a Index<'a>,
    tokens: Vec<String>,
    /// For each word of the index, whether it has been written.
    holds: Vec<bool>,
}

impl Output<'_> {
    fn marker(&mut self, marker: impl Into<String>) {
        self.tokens.push(marker.into());
    }

    fn extend(&mut self, places: impl IntoIterator<Item = usize>) {
        for place in places {
            let word = self.index.tokens[place];
            self.holds[word] = true;
            self.tokens.push(escape(self.index.words[word].text));
        }
    }
}
