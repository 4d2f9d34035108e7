//! What the ranker knows of a candidate. A feature's name is what the file of weights shows.

use std::fmt::Arguments;
use std::iter::zip;
use std::ops::Range;
use std::sync::Arc;

use repairkit_core::{Role, Site};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Entry;
use super::ngrams::{self, LONGEST, Ngrams, hash};
use crate::words::{is_name, is_string, parts, words};
use crate::{Request, Source};

/// A model's log-likelihood below this says that the candidate cannot compile.
const HOPELESS: f64 = -90.0;
const KEYWORDS: &str = "if else return throw break continue new this null undefined true false typeof instanceof await \
    const let var for while function length int long double";

/// What all candidates of a request are compared with.
pub(super) struct Context<'a> {
    old: Vec<&'a str>,
    lines: Range<u32>,
    ngrams: Arc<Ngrams>,
    language: &'static str,
    /// The first word of the line, or of that after an insertion.
    opening: &'a str,
    previous: &'a str,
    /// The parts of the names on the line, and of its function's name.
    parts: FxHashSet<String>,
    function_parts: Vec<String>,
    /// The words of the failing test.
    tested: FxHashSet<&'a str>,
    /// The model's probability of changing the line at a word, of starting that change so, and of bringing in a word.
    at: FxHashMap<usize, f64>,
    starting: FxHashMap<(usize, u64), f64>,
    bringing: FxHashMap<u64, f64>,
}

/// A candidate's words, of which those from `start` differ from the old ones up to `end` before the last.
struct Difference<'a> {
    new: Vec<&'a str>,
    start: usize,
    end: usize,
    added: Vec<&'a str>,
    removed: Vec<&'a str>,
}

impl<'a> Context<'a> {
    pub fn new(request: &'a Request, entries: &[Entry]) -> Self {
        let (file, lines) = (request.file(), request.lines());
        let start = file
            .source()
            .lines_span(lines.clone())
            .unwrap_or_default()
            .start;
        let old = Vec::from_iter(words(request.text()));
        let hunk = Site::hunk(file, lines.clone()).ok();
        let functions = hunk
            .iter()
            .filter_map(Site::node)
            .flat_map(|node| node.upwards());
        let name = functions
            .filter(|node| node.has(Role::FUNCTION))
            .find_map(|node| node.name());
        let evidence = [&request.evidence.expected, &request.evidence.test];
        let mut context = Self {
            function_parts: name.map(parts).unwrap_or_default(),
            parts: old.iter().flat_map(|word| parts(word)).collect(),
            tested: evidence
                .into_iter()
                .flatten()
                .flat_map(|text| words(text))
                .collect(),
            ngrams: file.memo(Ngrams::of),
            language: request.front_end().language(),
            opening: file
                .tokens_from(start)
                .next()
                .map_or("", |token| token.text),
            previous: file.token_before(start).map_or("", |token| token.text),
            at: FxHashMap::default(),
            starting: FxHashMap::default(),
            bringing: FxHashMap::default(),
            old,
            lines,
        };
        for (entry, (_, score)) in entries
            .iter()
            .filter_map(|entry| Some((entry, entry.prior?)))
        {
            let (difference, chance) = (context.difference(&entry.text), score.min(0.0).exp());
            *context.at.entry(difference.start).or_default() += chance;
            *context.starting.entry(difference.opening()).or_default() += chance;
            for word in &difference.added {
                *context.bringing.entry(hash(word)).or_default() += chance;
            }
        }
        context
    }

    fn difference<'t>(&self, text: &'t str) -> Difference<'t>
    where
        'a: 't,
    {
        let (old, new) = (&self.old, Vec::from_iter(words(text)));
        let start = zip(old, &new).take_while(|(a, b)| a == b).count();
        let ends = zip(old[start..].iter().rev(), new[start..].iter().rev());
        let end = ends.take_while(|(a, b)| a == b).count();
        let mut removed = old[start..old.len() - end].to_vec();
        let mut added = new[start..new.len() - end].to_vec();
        added.retain(|word| {
            let moved = removed.iter().position(|other| other == word);
            moved.map(|place| removed.remove(place)).is_none()
        });
        Difference {
            new,
            start,
            end,
            added,
            removed,
        }
    }

    /// Shows each feature of a candidate, with its value.
    pub fn describe(&self, entry: &Entry, show: &mut impl FnMut(Arguments, f32)) {
        macro_rules! has {
            ($($name:tt)*) => { show(format_args!($($name)*), 1.0) };
        }
        let difference = self.difference(&entry.text);
        let Difference {
            new,
            start,
            end,
            added,
            removed,
        } = &difference;
        let (language, opening) = (self.language, class(self.opening));
        let kind = if self.lines.is_empty() {
            "insert"
        } else {
            "change"
        };
        // What the model has judged needs less of the other features.
        let group = match entry.prior {
            Some(_) => "model",
            None => kind,
        };
        has!("{language} {kind} {group}");

        if let Some((rank, score)) = entry.prior {
            let is_hopeless = score < HOPELESS;
            let score = (score + if is_hopeless { 100.0 } else { 0.0 }).max(-30.0);
            show(
                format_args!("model {kind} likelihood"),
                (score as f32 + 8.0) / 4.0,
            );
            has!("model likelihood {}", (-score / 1.5).min(10.0) as u32);
            has!("model rank {}", bin(rank));
            has!("model {language} undeclared {is_hopeless}");
        } else {
            has!("model changes there {}", rarity(self.at.get(start)));
            has!(
                "model starts so {}",
                rarity(self.starting.get(&difference.opening()))
            );
        }
        has!("{group} sources {}", entry.drafts.len().min(4));
        for (source, rank, draft) in &entry.drafts {
            let template = draft.template;
            has!("{template} {language}");
            has!("{template} {group}");
            has!("{template} on [{opening}]");
            has!("{} rank {}", source.name(), bin(*rank));
            if self.lines.is_empty() {
                has!("{template} after [{}]", class(self.previous));
            }
            let Some(ingredient) = draft
                .ingredient
                .as_ref()
                .filter(|found| found.origin != "failure")
            else {
                continue;
            };
            let family = if *source == Source::Conditions {
                "term"
            } else {
                template
            };
            let (form, sign) = (
                ingredient.form,
                if ingredient.is_negated { "not " } else { "" },
            );
            has!("{family} {sign}{form}");
            has!("{template} {sign}{form}");
            has!("{family} from {}", ingredient.origin);
            has!("{family} distance {}", bin(ingredient.distance as usize));
            has!("{family} uses {}", bin(ingredient.uses as usize));
            if let Some(similarity) = ingredient.similarity {
                has!("{template} similarity {}", (similarity * 4.0).ceil());
            }
        }

        has!(
            "{group} adds {} removes {}",
            bin(added.len()),
            bin(removed.len())
        );
        let (gone, come) = (
            &self.old[*start..self.old.len() - end],
            &new[*start..new.len() - end],
        );
        let before = class(start.checked_sub(1).map_or("", |place| new[place]));
        let after = class(new.get(new.len() - end).unwrap_or(&""));
        let first = |words: &[&'_ str]| class(words.first().unwrap_or(&"")).to_owned();
        has!("edit {before} [{} > {}]", first(gone), first(come));
        has!("edit [{} > {}] [{after}]", first(gone), first(come));
        if gone.len() + come.len() <= 9 {
            let shape =
                |words: &[&str]| Vec::from_iter(words.iter().map(|word| class(word))).join(" ");
            has!("shape [{} > {}]", shape(gone), shape(come));
        }
        for word in added.iter().take(12) {
            has!("adds {}", class(word));
        }
        for word in removed.iter().take(12) {
            has!("removes {}", class(word));
        }
        if let ([gone], [come]) = (&removed[..], &added[..])
            && class(gone) == class(come)
        {
            let alike = strsim::jaro_winkler(&gone.to_lowercase(), &come.to_lowercase());
            let shared = parts(gone)
                .iter()
                .filter(|part| parts(come).contains(part))
                .count();
            has!("{} spelt alike {}", class(gone), (alike * 10.0) as u32);
            has!("{} shares parts {}", class(gone), shared.min(2));
        }

        let is_own = |word: &&&str| matches!(class(word), "name" | "Name" | "string" | "number");
        for word in added.iter().filter(is_own).take(6) {
            let found = self.ngrams.outside(&self.lines, &[hash(word)]);
            let place = new
                .iter()
                .rposition(|other| other == word)
                .unwrap_or_default();
            let role = if place > 0 && new[place - 1] == "." {
                "member"
            } else {
                class(word)
            };
            if self.old.contains(word) {
                has!("new {role} is on the line");
            } else if self.tested.contains(word) && found.nearest().is_none_or(|lines| lines > 8) {
                // No fix that it is fitted on has a failure, so the test counts as code close by.
                has!("new {role} above {}", bin(8));
            } else {
                has!(
                    "new {role} above {}",
                    found.above.map_or(99, |lines| bin(lines as usize))
                );
                has!(
                    "new {role} below {}",
                    found.below.map_or(99, |lines| bin(lines as usize))
                );
                has!("new {role} uses {}", bin(found.count));
                let own = parts(word);
                has!(
                    "new {role} is like the line {}",
                    own.iter().any(|part| self.parts.contains(part))
                );
                has!(
                    "new {role} is like the function {}",
                    own.iter().any(|part| self.function_parts.contains(part))
                );
            }
            if entry.prior.is_none() {
                has!(
                    "model brings the {role} {}",
                    rarity(self.bringing.get(&hash(word)))
                );
            }
        }
        for word in removed.iter().filter(is_own).take(6) {
            let found = self.ngrams.outside(&self.lines, &[hash(word)]);
            has!("old {} uses {}", class(word), bin(found.count));
            has!(
                "old {} near {}",
                class(word),
                found.nearest().map_or(99, |lines| bin(lines as usize))
            );
        }

        for (side, words) in [("new", new), ("old", &self.old)] {
            let hashes = ngrams::hashes(words.iter().copied());
            if side == "new" {
                let twin = self.ngrams.outside(&self.lines, &hashes).nearest();
                has!(
                    "{kind} has a twin {}",
                    twin.map_or(99, |lines| bin(lines as usize) / 2)
                );
            }
            for length in 2..=LONGEST {
                let changed = (start + 2).saturating_sub(length)
                    ..(hashes.len() + length - end - 2).min(hashes.len());
                let (mut count, mut unseen, mut near) = (0.0_f32, 0.0, 0.0);
                for sequence in hashes.get(changed).unwrap_or_default().windows(length) {
                    let nearest = self.ngrams.outside(&self.lines, sequence).nearest();
                    count += 1.0;
                    unseen += f32::from(nearest.is_none());
                    near += f32::from(nearest.is_some_and(|lines| lines <= 15));
                }
                show(
                    format_args!("{group} {side} {length}-grams unseen"),
                    unseen / count.max(1.0),
                );
                show(
                    format_args!("{group} {side} {length}-grams near"),
                    near / count.max(1.0),
                );
                has!("{side} {length}-grams unseen {}", unseen.min(5.0) as u32);
            }
        }
    }
}

impl Difference<'_> {
    fn opening(&self) -> (usize, u64) {
        (
            self.start,
            hash(self.new.get(self.start).map(|word| class(word))),
        )
    }
}

/// A word itself, unless it is a project's own.
fn class(word: &str) -> &str {
    match word {
        "0" | "1" => word,
        _ if is_string(word) => "string",
        _ if word.starts_with(|first: char| first.is_ascii_digit()) => "number",
        _ if word.starts_with(char::is_uppercase) => "Name",
        _ if is_name(word) && !KEYWORDS.split(' ').any(|keyword| keyword == word) => "name",
        _ => word,
    }
}

/// 0, 1, 2, 3, 4, and then one step for each doubling.
fn bin(count: usize) -> u32 {
    if count < 4 {
        count as u32
    } else {
        (count.ilog2() + 2).min(12)
    }
}

fn rarity(chance: Option<&f64>) -> u32 {
    chance.map_or(99, |chance| (-chance.ln() / 1.5).clamp(0.0, 7.0) as u32)
}
