//! The source side of rk-SCOPE.

use std::ops::Range;

use repairkit_sequence::vocabulary::{FACTOR_SEPARATOR, FEATURE_SEPARATOR};
use rustc_hash::FxHashSet;

use super::features::Featured;
use super::ranker::Ranker;
use super::settings::ScopedEdit;
use super::view::View;
use super::{clues, spelling};
use crate::builtin::line::context::method_of;
use crate::builtin::line::surroundings::{NAMES, SIMILAR, end_marker, shrink};
use crate::builtin::line::vocabulary::{START_BUG, escape, position, spell};
use crate::lines::rows;

const SIMILAR_LINES: usize = 3;
/// From this similarity on, the line's tokens that the most similar line lacks are marked.
const CLOSE: f32 = 0.3;
/// `<IN>`, `<…>`, the two around the line, its last position, `<NAMES>` and `<PARTS>`.
const MARKERS: usize = 7;

pub(super) struct Source {
    pub tokens: Vec<String>,
    /// Each token without its features.
    pub shown: FxHashSet<String>,
    /// The settings, shrunk to what the line leaves.
    room: ScopedEdit,
}

impl Source {
    pub fn whole(settings: &ScopedEdit, ranker: &Ranker, view: &View<'_>) -> Self {
        let mut source = Self::without_names(settings, view);
        let mut candidates = clues::candidates(view, &source.shown);
        ranker.sort(&mut candidates);
        source.marker(NAMES);
        for name in candidates.iter().take(source.room.names) {
            source.word(name.text, |token| {
                token.describe_listed(view, name.text, name.word)
            });
        }
        source.marker("<PARTS>");
        let end = source.tokens.len() + source.room.parts;
        let own = view.own.iter().map(|&word| view.index.words[word].text);
        let spelled = own.filter(|word| spelling::spell(word).is_some());
        for (_, part) in spelled.flat_map(spelling::parts) {
            let part = part.to_ascii_lowercase();
            if source.tokens.len() < end && !source.shown.contains(&part) {
                source.word(&part, |token| token.add("part"));
            }
        }
        source
    }

    /// All that comes before the list of names.
    pub fn without_names(settings: &ScopedEdit, view: &View<'_>) -> Self {
        let (index, own) = (&view.index, view.index.own.clone());
        let limit = settings.limit.saturating_sub(MARKERS);
        let length = view.line.words.len().min(limit / 3);
        let room = shrunk(settings, limit - 2 * length);
        let (similar, spare) = similar_lines(view, room.similar);
        let start = own.start.saturating_sub(room.before + spare / 3);
        let end = index.tokens.len().min(own.end + room.after + spare / 6);
        let mut source = Self {
            tokens: Vec::new(),
            shown: FxHashSet::default(),
            room,
        };
        source.header(view, start);
        source.code(view, start..own.start);
        let closest = similar.first().filter(|(_, score)| *score >= CLOSE);
        source.line(view, length, closest.map(|(line, _)| line));
        source.code(view, own.end..end);
        for (line, similarity) in similar {
            let mut marker = Featured(SIMILAR.into());
            marker.add(&format!("{}/5", (5.0 * similarity).round()));
            source.tokens.push(marker.0);
            source.code(view, line);
        }
        source.callees(view);
        source
    }

    /// The end of the header of the nearest function with a name, as far as it lies before `shown`.
    fn header(&mut self, view: &View<'_>, shown: usize) {
        let Some(function) = method_of(view.site).filter(|function| function.name().is_some())
        else {
            return;
        };
        let places = view.index.places(function.span());
        let body = function.body().map(|body| view.index.places(body.span()));
        let body = body.map_or(places.end, |body| body.start);
        let mut near = places.start.saturating_sub(2)..body;
        let own_name = function.name();
        let name = near.find(|&place| Some(view.text(place, 0)) == own_name);
        // What stands just before the name is a return type or `async`.
        let start = name.map_or(places.start, |at| {
            at.saturating_sub(2).max(places.start.min(at))
        });
        let end = body.min(shown).min(start + self.room.header);
        if start < end {
            self.marker("<IN>");
            self.code(view, start..end);
            self.marker("<…>");
        }
    }

    fn line(&mut self, view: &View<'_>, length: usize, similar: Option<&Range<usize>>) {
        let (tokens, mut places) = (&view.index.tokens, view.index.own.clone());
        let mut start = Featured(START_BUG.into());
        let extension = view.line.file.path().extension().unwrap_or_default();
        start.add_if(extension.to_string_lossy().contains("ts"), "typescript");
        start.add(view.site.function().map_or("outside", |_| "in-function"));
        self.tokens.push(start.0);
        for (offset, word) in view.line.words[..length].iter().enumerate() {
            self.marker(position(offset));
            if rows::is_layout(word) {
                self.marker(spell(word));
            } else if let Some(place) = places.next() {
                let is_odd =
                    similar.is_some_and(|line| !tokens[line.clone()].contains(&tokens[place]));
                self.word(view.text(place, 0), |token| {
                    token.describe_place(view, place);
                    token.add_if(is_odd, "odd");
                });
            }
        }
        self.marker(position(length));
        self.marker(end_marker(&view.line, length));
    }

    fn code(&mut self, view: &View<'_>, places: Range<usize>) {
        let lines = &view.index.lines;
        for place in places {
            let starts_line = lines.binary_search_by_key(&place, |it| it.start).is_ok();
            self.word(view.text(place, 0), |token| {
                token.describe_place(view, place);
                token.add_if(starts_line, "first");
            });
        }
    }

    /// Each call's nearest overload, then the next of each.
    fn callees(&mut self, view: &View<'_>) {
        let end = self.tokens.len() + self.room.callees;
        let nth = |rank| (view.calls.iter()).filter_map(move |call| call.callees.get(rank));
        for callee in (0..2).flat_map(nth) {
            let parameters = callee.parameters.as_deref().unwrap_or_default();
            if self.tokens.len() + 2 + parameters.len() > end {
                continue;
            }
            self.marker("<CALLEE>");
            self.word(&callee.text, |token| {
                token.add_type(view, callee.type_name.as_deref())
            });
            for parameter in parameters {
                let name = Some(&*parameter.name).filter(|name| !name.is_empty());
                let name = name.unwrap_or("_");
                let mut own = view.own.iter().copied();
                let word = own.find(|&word| view.index.words[word].text == name);
                self.word(name, |token| {
                    token.add("formal");
                    token.add_if(view.scope.visible(name).is_some(), "in-scope");
                    token.add_type(view, parameter.type_name.as_deref());
                    token.relate(view, name, word);
                });
            }
        }
    }

    fn marker(&mut self, marker: impl Into<String>) {
        self.tokens.push(marker.into());
    }

    fn word(&mut self, text: &str, describe: impl FnOnce(&mut Featured)) {
        let mut token = Featured(escape(text));
        // Text that holds a separator cannot be copied, and must not be read as features.
        const SEPARATORS: [char; 2] = [FEATURE_SEPARATOR, FACTOR_SEPARATOR];
        if text.contains(SEPARATORS) {
            token.0 = token.0.replace(SEPARATORS, "|");
        }
        self.shown.insert(token.0.clone());
        describe(&mut token);
        self.tokens.push(token.0);
    }
}

/// The settings with all parts shrunk alike to fit in `room`.
fn shrunk(settings: &ScopedEdit, room: usize) -> ScopedEdit {
    let mut shrunk = settings.clone();
    let parts = [
        &mut shrunk.header,
        &mut shrunk.before,
        &mut shrunk.after,
        &mut shrunk.similar,
        &mut shrunk.callees,
        &mut shrunk.names,
        &mut shrunk.parts,
    ];
    shrink(parts, room);
    shrunk
}

/// The most similar lines that fit in `room` with their markers, each with its similarity, and the room left.
fn similar_lines(view: &View<'_>, mut room: usize) -> (Vec<(Range<usize>, f32)>, usize) {
    let mut lines = Vec::new();
    for line in view.index.most_similar(&view.similarities, SIMILAR_LINES) {
        // Only the best line is worth showing in part.
        if room > 1 && (lines.is_empty() || line.len() < room) {
            let number = view
                .index
                .lines
                .partition_point(|other| other.start < line.start);
            let length = line.len().min(room - 1);
            lines.push((line.start..line.start + length, view.similarities[number]));
            room -= length + 1;
        }
    }
    (lines, room)
}
