//! Plants a template's bug somewhere in a file.

use std::iter::zip;

use rand::Rng;
use rand::seq::IndexedRandom;
use repairkit_core::{Edit, Site};
use rustc_hash::FxHashMap;

use super::template::{Class, Slot, Template, Word, words};

/// A wrong name is the likeliest of this many that are drawn from the file.
const RIVALS: usize = 6;

/// The lines of a file, indexed by their names.
pub(super) struct Lines<'a> {
    lines: Vec<(&'a Site, Vec<Word<&'a str>>)>,
    /// The line and the place in it of each name.
    names: FxHashMap<Class, Vec<(usize, usize)>>,
    counts: FxHashMap<&'a str, usize>,
}

type Bindings<'a> = FxHashMap<usize, &'a str>;

impl<'a> Lines<'a> {
    pub fn new(sites: &'a [Site]) -> Self {
        let lines = sites.iter().filter_map(|site| Some((site, words(site)?)));
        let lines: Vec<_> = lines.collect();
        let mut names = FxHashMap::<_, Vec<_>>::default();
        let mut counts = FxHashMap::default();
        for (line, (_, words)) in lines.iter().enumerate() {
            for (place, word) in words.iter().enumerate() {
                if let Some(class) = word.class {
                    names.entry(class).or_default().push((line, place));
                    *counts.entry(word.text).or_default() += 1;
                }
            }
        }
        Self {
            lines,
            names,
            counts,
        }
    }

    /// A line that the template fits, and the edit that breaks it.
    pub fn plant(&self, template: &'a Template, rng: &mut impl Rng) -> Option<(&'a Site, Edit)> {
        let mut places = Vec::new();
        for (line, (_, words)) in self.lines.iter().enumerate() {
            let windows = words.windows(template.correct.len()).enumerate();
            let fitting = windows.filter(|(_, window)| bind(&template.correct, window).is_some());
            places.extend(fitting.map(|(start, _)| (line, start)));
        }
        let &(line, start) = places.choose(rng)?;
        let (site, words) = &self.lines[line];
        let (before, rest) = words.split_at(start + 1);
        let (old, after) = rest.split_at(template.correct.len() - 2);
        let mut bound = bind(&template.correct, &words[start..])?;

        let mut new = Vec::new();
        for slot in &template.buggy[1..template.buggy.len() - 1] {
            new.push(match *slot {
                Slot::Exactly(ref text) => text.as_str(),
                Slot::Name { number, .. } if bound.contains_key(&number) => bound[&number],
                Slot::Name {
                    number,
                    class,
                    is_on_line,
                } => {
                    let name = match is_on_line {
                        true => name_on(words, class, rng),
                        false => self.rival(line, old, class, rng),
                    };
                    *bound.entry(number).or_insert(name?)
                }
            });
        }
        // No model could bring back a name that the file has lost.
        let is_lost = |(slot, word): (&Slot, &Word<&str>)| {
            let is_name = matches!(slot, Slot::Name { .. });
            is_name && self.counts[word.text] == 1 && !new.contains(&word.text)
        };
        if zip(&template.correct[1..], old).any(is_lost) || texts(old).eq(new.iter().copied()) {
            return None;
        }
        let buggy: Vec<_> = texts(before).chain(new).chain(texts(after)).collect();
        Some((site, Edit::new(site.span()?, buggy.join(" ").trim())))
    }

    /// A name of the file that a developer might have written: near, and like one that it replaces.
    fn rival(
        &self,
        line: usize,
        old: &[Word<&str>],
        class: Class,
        rng: &mut impl Rng,
    ) -> Option<&'a str> {
        let all = self.names.get(&class)?;
        let drawn = (0..RIVALS).filter_map(|_| all.choose(rng));
        let named = drawn.map(|&(other, place)| (self.lines[other].1[place].text, other));
        let appeal = |(name, other): (&str, usize)| {
            let likeness = texts(old).map(|text| shared_ends(text, name)).max();
            likeness.unwrap_or(0) as i64 - i64::from((other.abs_diff(line) + 2).ilog2())
        };
        let new = named.filter(|(name, _)| texts(old).all(|text| text != *name));
        Some(new.max_by_key(|&rival| appeal(rival))?.0)
    }
}

/// The name of each numbered slot, if the words fit.
fn bind<'a>(slots: &[Slot], words: &[Word<&'a str>]) -> Option<Bindings<'a>> {
    let fits = |(slot, word): (&Slot, &Word<&str>)| match slot {
        Slot::Exactly(text) => text == word.text,
        Slot::Name { class, .. } => word.class == Some(*class),
    };
    let mut bound = zip(slots, words).all(fits).then(Bindings::default)?;
    for (slot, word) in zip(slots, words) {
        if let Slot::Name { number, .. } = slot
            && *bound.entry(*number).or_insert(word.text) != word.text
        {
            return None;
        }
    }
    Some(bound)
}

fn name_on<'a>(line: &[Word<&'a str>], class: Class, rng: &mut impl Rng) -> Option<&'a str> {
    let names = line.iter().filter(|word| word.class == Some(class));
    Some(names.collect::<Vec<_>>().choose(rng)?.text)
}

fn texts<'a>(words: &[Word<&'a str>]) -> impl Iterator<Item = &'a str> {
    words.iter().map(|word| word.text)
}

/// How many bytes two names share at their starts and at their ends.
fn shared_ends(a: &str, b: &str) -> usize {
    let is_same = |(a, b): &(u8, u8)| a == b;
    let ends = zip(a.bytes().rev(), b.bytes().rev());
    zip(a.bytes(), b.bytes()).take_while(is_same).count() + ends.take_while(is_same).count()
}
