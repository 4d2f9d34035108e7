//! A real fix, backwards and without its project's names, so that it can break other lines.

use std::collections::BTreeSet;

use repairkit_core::{Sample, Site, TokenKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// A fix that rewrites more tokens than this, on either side, seldom fits another line.
const MAX_TOKENS: usize = 12;
/// A name that the fixes of this many projects touch, such as `equals`, is kept as it is.
const COMMON_PROJECTS: usize = 6;

/// Correct tokens, and the buggy ones to put in their place. Both start and end with a token that
/// does not change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Template {
    pub correct: Vec<Slot>,
    pub buggy: Vec<Slot>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Slot {
    Exactly(String),
    /// Any name of a class. Slots with one number hold one name.
    Name {
        number: usize,
        class: Class,
        /// The fixed line has it too, so it is drawn from the line and not from the file.
        is_on_line: bool,
    },
}

/// The names that can stand in for each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Class {
    Variable,
    Member,
    Function,
    Method,
    Type,
    Constant,
    Number,
    String,
}

/// A token, or with no text the start or the end of a line.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Word<T = String> {
    pub text: T,
    pub class: Option<Class>,
}

/// What differs between a line and its fix, with one token on each side.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Hunk {
    project: String,
    correct: Vec<Word>,
    buggy: Vec<Word>,
    on_line: Vec<bool>,
}

impl Hunk {
    pub fn of(sample: &Sample) -> Option<Self> {
        let (buggy, correct) = (words(&sample.buggy)?, words(&sample.fixed)?);
        let is_same = |(a, b): &(&Word<&str>, &Word<&str>)| a.text == b.text;
        let start = buggy.iter().zip(&correct).take_while(is_same).count();
        let ends = (buggy[start..].iter().rev()).zip(correct[start..].iter().rev());
        let end = ends.take_while(is_same).count().checked_sub(1)?;
        let cut = |line: &[Word<&str>]| -> Vec<Word> {
            let owned = |word: &Word<&str>| Word {
                text: word.text.into(),
                class: word.class,
            };
            line[start - 1..line.len() - end]
                .iter()
                .map(owned)
                .collect()
        };
        let is_on_line = |word: &Word| correct.iter().any(|other| other.text == word.text);
        let hunk = Self {
            project: sample.project.as_deref().unwrap_or_default().into(),
            on_line: cut(&buggy).iter().map(is_on_line).collect(),
            correct: cut(&correct),
            buggy: cut(&buggy),
        };
        (hunk.correct.len().max(hunk.buggy.len()) <= MAX_TOKENS + 2).then_some(hunk)
    }

    fn changed(&self) -> impl Iterator<Item = &str> {
        let sides = [&self.correct, &self.buggy].into_iter();
        sides.flat_map(|side| side[1..side.len() - 1].iter().map(|word| &*word.text))
    }

    fn template(&self, common: &FxHashSet<&str>) -> Template {
        let mut numbers = FxHashMap::default();
        let mut slots = |side: &[Word], on_line: &[bool]| -> Vec<Slot> {
            let slot = |(place, word): (usize, &Word)| {
                let is_changed = (1..side.len() - 1).contains(&place);
                let Some(class) = word.class else {
                    return Slot::Exactly(word.text.clone());
                };
                if is_changed && common.contains(&*word.text) {
                    return Slot::Exactly(word.text.clone());
                }
                let next = numbers.len();
                Slot::Name {
                    number: *numbers.entry(word.text.clone()).or_insert(next),
                    class,
                    is_on_line: on_line.get(place).is_none_or(|is| *is),
                }
            };
            side.iter().enumerate().map(slot).collect()
        };
        Template {
            correct: slots(&self.correct, &[]),
            buggy: slots(&self.buggy, &self.on_line),
        }
    }
}

/// One template for each distinct hunk, so that a rename across a project counts once.
pub(super) fn templates(hunks: &BTreeSet<Hunk>) -> Vec<Template> {
    let mut projects = FxHashMap::<&str, FxHashSet<&str>>::default();
    for hunk in hunks {
        for text in hunk.changed() {
            projects.entry(text).or_default().insert(&hunk.project);
        }
    }
    projects.retain(|_, projects| projects.len() >= COMMON_PROJECTS);
    let common = projects.into_keys().collect();
    hunks.iter().map(|hunk| hunk.template(&common)).collect()
}

/// A line's tokens between its two ends, unless spaces between them would change its meaning.
pub(super) fn words(line: &Site) -> Option<Vec<Word<&str>>> {
    let tokens: Vec<_> = line.tokens().into_iter().flatten().collect();
    let text = |place: usize| tokens.get(place).map_or("", |token| token.text);
    let mut words = vec![Word::default()];
    for (place, token) in tokens.iter().enumerate() {
        let (is_member, is_called) = (text(place.wrapping_sub(1)) == ".", text(place + 1) == "(");
        let is_capital = token.text.starts_with(char::is_uppercase);
        let class = match token.kind {
            TokenKind::Text => return None,
            TokenKind::Number => Some(Class::Number),
            TokenKind::String => Some(Class::String),
            TokenKind::Identifier => Some(match (is_capital, is_member, is_called) {
                (true, ..) if token.text.contains(char::is_lowercase) => Class::Type,
                (true, ..) => Class::Constant,
                (_, true, true) => Class::Method,
                (_, true, false) => Class::Member,
                (_, false, true) => Class::Function,
                (_, false, false) => Class::Variable,
            }),
            _ => None,
        };
        let text = token.text;
        words.push(Word { text, class });
    }
    words.push(Word::default());
    Some(words)
}
