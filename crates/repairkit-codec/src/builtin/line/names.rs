//! Ranks a file's identifiers and literals by how likely a fix of the line is to need them.

use repairkit_core::{Node, Role, Site, TokenKind};
use rustc_hash::FxHashSet;

use super::context::method_of;
use super::index::{Index, Word};

/// Name parts past this many in one token, such as a long string, are ignored.
const MAX_PARTS: usize = 12;

/// The names of the file that are not `held`, the likeliest first.
pub(super) fn ranked<'a>(
    site: &Site,
    index: &Index<'a>,
    similarities: &[f32],
    held: &[bool],
) -> impl Iterator<Item = &'a str> + use<'a> {
    let mut scored = Vec::from_iter(scores(site, index, similarities, held));
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, text)| text)
}

/// What the file says about one word.
#[derive(Clone, Default)]
pub(super) struct Evidence {
    pub count: u32,
    /// Its distance in tokens from the line, where it is nearest.
    pub distance: Option<usize>,
    /// How often it occurs in the line's method.
    pub in_method: u32,
    /// The similarity of the most similar line that holds it.
    pub similar_line: f32,
    /// It follows the two tokens that some name of the line follows, such as a receiver and a dot.
    pub same_before: bool,
    /// It precedes the two tokens that some name of the line precedes.
    pub same_after: bool,
    /// It stands between the two tokens that some name of the line stands between.
    pub same_between: bool,
    /// It is at most two tokens from a name of the line: how rare the rarest such name is.
    pub beside: f32,
    pub is_called: bool,
    /// Some occurrence is neither after a dot nor before one.
    pub stands_alone: bool,
    /// It ends an import.
    pub is_imported: bool,
    is_declared: bool,
    /// It is declared in the line's method, before the line.
    is_local: bool,
    /// It is declared in a function that does not hold the line.
    is_foreign: bool,
}

/// What the line's own names and literals are like.
pub(super) struct LineNames {
    parts: Vec<Vec<u64>>,
    pub has_string: bool,
    pub has_number: bool,
    pub has_constant: bool,
    /// Whether the line is outside any class or function.
    pub is_header: bool,
}

impl LineNames {
    pub fn new<'a>(site: &Site, words: impl Iterator<Item = &'a Word<'a>> + Clone) -> Self {
        Self {
            has_string: words.clone().any(|word| word.kind == TokenKind::String),
            has_number: words.clone().any(|word| word.kind == TokenKind::Number),
            has_constant: words.clone().any(|word| is_constant(word.text)),
            is_header: site.class().is_none() && site.function().is_none(),
            parts: words.map(|word| parts(word.text)).collect(),
        }
    }

    /// From 0 to 1, the share of parts that a name has in common with the most alike of the line's,
    /// and whether it ends as one of those does.
    pub fn likeness(&self, text: &str) -> (f32, bool) {
        let parts = parts(text);
        let overlaps = self.parts.iter().map(|own| overlap(own, &parts));
        let ends_alike = |own: &Vec<u64>| !own.is_empty() && own.last() == parts.last();
        let likeness = overlaps.fold(0.0, f32::max);
        (likeness, self.parts.iter().any(ends_alike))
    }
}

pub(super) fn flag(holds: bool) -> f32 {
    f32::from(u8::from(holds))
}

/// Each name after its score, which sums pairs of a weight and a value. The weights are a conditional
/// logit's, fitted to the tokens that fixes add in CodRep's training data sets.
fn scores<'a>(
    site: &Site,
    index: &Index<'a>,
    similarities: &[f32],
    held: &[bool],
) -> impl Iterator<Item = (f32, &'a str)> {
    let mut evidence = occurrences(site, index, similarities);
    note_declarations(site, index, &mut evidence);
    let own = index.own.clone().map(|place| index.word(place));
    let line = LineNames::new(site, own.filter(|word| is_name(word.kind)).take(64));

    let names = index.words.iter().zip(evidence).zip(held);
    let names = names.filter(|((word, _), held)| is_name(word.kind) && !**held);
    names.map(move |((word, seen), _)| {
        let (likeness, same_end) = line.likeness(word.text);
        let is_string = word.kind == TokenKind::String;
        let is_number = word.kind == TokenKind::Number;
        let is_unused = seen.count == 1;
        let clues = [
            (0.2, (seen.count as f32).ln()),
            (-0.3, (seen.distance.unwrap_or(0) as f32).ln_1p()),
            (1.2, flag(seen.is_local)),
            (1.9, flag(seen.is_local && seen.in_method == 1)),
            (-1.4, flag(seen.is_foreign)),
            (-0.4, flag(seen.is_declared && !seen.is_foreign)),
            (0.4, flag(seen.is_declared && !seen.is_foreign && is_unused)),
            (-0.4, flag(seen.is_imported)),
            (1.8, flag(seen.is_imported && is_unused)),
            (-0.4, flag(seen.is_called)),
            (-0.1, flag(seen.stands_alone)),
            (-0.7, flag(line.is_header && seen.stands_alone)),
            (4.5, seen.similar_line.sqrt()),
            (0.5, flag(seen.same_before)),
            (0.1, flag(seen.same_after)),
            (0.2, flag(seen.same_between)),
            (0.7, seen.beside),
            (2.9, likeness),
            (-0.2, flag(likeness > 0.0)),
            (0.2, flag(same_end)),
            (-1.8, flag(is_string)),
            (1.6, flag(is_string && line.has_string)),
            (0.9, flag(is_number)),
            (1.4, flag(is_number && line.has_number)),
            (-0.9, flag(is_constant(word.text))),
            (1.3, flag(is_constant(word.text) && line.has_constant)),
            (0.3, flag(word.text.starts_with(char::is_uppercase))),
        ];
        let score = clues.iter().map(|(weight, value)| weight * value).sum();
        (score, word.text)
    })
}

/// The evidence for each word of the index, but for how it is declared.
pub(super) fn occurrences(site: &Site, index: &Index<'_>, similarities: &[f32]) -> Vec<Evidence> {
    let mut all = vec![Evidence::default(); index.words.len()];
    let word_at =
        |place: usize, offset| index.tokens.get(place.checked_add_signed(offset)?).copied();
    let frames =
        |place| [(-2, -1), (1, 2), (-1, 1)].map(|(a, b)| (a, word_at(place, a), word_at(place, b)));
    let is_name_at = |place: &usize| is_name(index.word(*place).kind);
    let own = || index.own.clone().filter(is_name_at);
    let own_frames: FxHashSet<_> = own().flat_map(frames).collect();
    let mut own_rarity = vec![0.0; all.len()];
    for word in own().map(|place| index.tokens[place]) {
        own_rarity[word] = (index.words[word].lines as f32).sqrt().recip();
    }
    let method = method_of(site).map_or(0..0, |method| index.places(method.span()));

    for (line, &similarity) in index.lines.iter().zip(similarities) {
        let is_import = index.text(line.start, 0) == "import";
        for place in line.clone().filter(is_name_at) {
            let (seen, distance) = (&mut all[index.tokens[place]], index.distance(place));
            let (previous, next) = (index.text(place, -1), index.text(place, 1));
            let [before, after, between] = frames(place).map(|frame| own_frames.contains(&frame));
            let neighbours = [-2, -1, 1, 2].map(|by| word_at(place, by));
            seen.count += 1;
            seen.distance = Some(seen.distance.unwrap_or(distance).min(distance));
            seen.in_method += u32::from(method.contains(&place));
            seen.similar_line = seen.similar_line.max(similarity);
            seen.same_before |= before;
            seen.same_after |= after;
            seen.same_between |= between;
            let rarities = neighbours.iter().flatten().map(|&word| own_rarity[word]);
            seen.beside = rarities.fold(seen.beside, f32::max);
            seen.is_called |= next == "(";
            seen.stands_alone |= previous != "." && next != ".";
            seen.is_imported |= is_import && next != ".";
        }
    }
    all
}

fn note_declarations(site: &Site, index: &Index<'_>, all: &mut [Evidence]) {
    let (Some(file), line) = (site.file(), index.span) else {
        return;
    };
    let method = method_of(site).map(|method| method.span());
    let (mut foreign_until, mut own_name) = (0, None);
    for node in file.root().subtree() {
        let span = node.span();
        if node.has(Role::FUNCTION) && !span.contains(line) && span.start >= foreign_until {
            foreign_until = span.end;
            let name = node.children().find(|child| child.has(Role::NAME));
            own_name = name.map(Node::id);
        }
        if node.has(Role::NAME | Role::PARAMETER)
            && node.is_leaf()
            && let Some(place) = index.places(span).next_back()
        {
            let seen = &mut all[index.tokens[place]];
            let is_foreign = span.start < foreign_until && own_name != Some(node.id());
            seen.is_foreign = is_foreign && (seen.is_foreign || !seen.is_declared);
            seen.is_declared = true;
            let is_in_function = node.parent().is_some_and(|up| up.has(Role::FUNCTION));
            seen.is_local |= !is_foreign
                && span.start < line.start
                && method.is_some_and(|method| method.contains(span))
                && (!is_in_function || node.has(Role::PARAMETER));
        }
    }
}

pub(super) fn is_name(kind: TokenKind) -> bool {
    use TokenKind::{Identifier, Number, Regex, String};
    matches!(kind, Identifier | Number | String | Regex)
}

pub(super) fn is_constant(name: &str) -> bool {
    name.len() > 1
        && name.starts_with(|c: char| c.is_ascii_uppercase())
        && !name.contains(|c: char| c.is_ascii_lowercase())
}

/// A hash of each part of a name, in any letter case: `max`, `row` and `count` for `maxRow_COUNT`.
fn parts(name: &str) -> Vec<u64> {
    let (mut parts, mut previous) = (Vec::<u64>::new(), b' ');
    for byte in name.bytes() {
        if byte.is_ascii_alphanumeric() {
            let is_hump = byte.is_ascii_uppercase() && !previous.is_ascii_uppercase();
            let letter = u64::from(byte.to_ascii_lowercase());
            let is_full = parts.len() == MAX_PARTS;
            match parts.last_mut() {
                Some(part) if previous.is_ascii_alphanumeric() && !is_hump => {
                    *part = part.wrapping_mul(131).wrapping_add(letter);
                }
                _ if is_full => break,
                _ => parts.push(letter),
            }
        }
        previous = byte;
    }
    parts
}

/// Dice's coefficient.
fn overlap(first: &[u64], second: &[u64]) -> f32 {
    let shared = first.iter().filter(|part| second.contains(part)).count();
    2.0 * shared.min(second.len()) as f32 / (first.len() + second.len()).max(1) as f32
}
