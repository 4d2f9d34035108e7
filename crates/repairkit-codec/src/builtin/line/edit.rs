//! EDIT: the model reads a short context and writes only what changes.

use repairkit_core::Site;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::vocabulary::{is_position, position, read, spell};
use super::whole::{WithSettings, info, patch};
use super::{diff, surroundings};
use crate::lines::rows::Line;
use crate::{Codec, Decoded, Error, Input, Representation, State, Writer};

/// Two hunks this close are one: writing the tokens between them costs no more than two positions.
const JOINED_GAP: usize = 2;

/// The settings of `EDIT`, a representation for small models that can copy. All count tokens.
///
/// ```text
/// source  … <START_BUG> @0 return @1 w @2 + @3 h @4 ; @5 <END_BUG> … <SIMILAR> … <NAMES> …
/// target  @2 * @3
/// ```
///
/// The source is the code around the line, the line with a position before each token, the file's
/// most similar lines, and its other names, the likeliest first. The target is hunks in rising
/// order, each of which replaces what lies between two positions. No hunk means no change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LineEdit {
    /// The most in the whole source. A long line shrinks the other parts, and is then cut itself.
    pub limit: usize,
    /// The most before the line.
    pub before: usize,
    /// The most after the line.
    pub after: usize,
    /// The most of similar lines.
    pub similar: usize,
    /// The most identifiers and literals that the other parts do not hold.
    pub names: usize,
}

impl Default for LineEdit {
    fn default() -> Self {
        Self {
            limit: 190,
            before: 24,
            after: 12,
            similar: 36,
            names: 40,
        }
    }
}

impl LineEdit {
    /// A representation to register. A model saves these settings beside the name.
    pub fn named(self, name: impl Into<String>) -> impl Representation {
        WithSettings(info(name), self)
    }
}

impl Codec for LineEdit {
    fn write(&self, site: &Site, input: Input<'_>, out: &mut Writer) -> Result<(), Error> {
        let (old, new) = (Line::of(input.site())?.words, Line::of(site)?.words);
        for hunk in diff::hunks(&old, &new, JOINED_GAP) {
            out.marker(position(hunk.old.start));
            (new[hunk.new].iter()).for_each(|text| out.marker(spell(text)));
            out.marker(position(hunk.old.end));
        }
        Ok(())
    }

    fn encode_source(&self, input: Input<'_>) -> Result<Vec<String>, Error> {
        let parts = [self.before, self.after, self.similar, self.names];
        surroundings::source(input.site(), self.limit, parts)
    }

    fn decode(&self, input: Input<'_>, mut tokens: &[String]) -> Result<Decoded, Error> {
        let line = Line::of(input.site())?;
        let old = &line.words;
        let (mut new, mut done) = (Vec::with_capacity(old.len() + tokens.len()), None);
        while let Some((opening, rest)) = tokens.split_first() {
            let start = read_position(opening, old.len())?;
            let bad_hunk = |fault| Error::Undecodable(format!("the hunk at {opening} {fault}"));
            let length = rest.iter().position(|token| is_position(token));
            let length = length.ok_or_else(|| bad_hunk("has no end"))?;
            let end = read_position(&rest[length], old.len())?;
            if end < start || done.is_some_and(|done| start <= done) {
                return Err(bad_hunk("is out of order"));
            }
            if start == end && length == 0 {
                return Err(bad_hunk("is empty"));
            }
            new.extend(&old[done.unwrap_or(0)..start]);
            for token in &rest[..length] {
                new.push(read(token, &line)?);
            }
            (done, tokens) = (Some(end), &rest[length + 1..]);
        }
        new.extend(&old[done.unwrap_or(0)..]);
        patch(&line, &new)
    }

    fn state(&self) -> State {
        json!(self)
    }
}

fn read_position(token: &str, last: usize) -> Result<usize, Error> {
    if !is_position(token) {
        return Err(Error::Undecodable(format!(
            "{token:?} stands outside any hunk"
        )));
    }
    (token[1..].parse().ok().filter(|&index| index <= last))
        .ok_or_else(|| Error::Undecodable(format!("{token} is past the line's end, @{last}")))
}
