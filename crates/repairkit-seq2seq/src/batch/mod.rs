//! Turns tokens into the row numbers that the network reads.

mod packing;
mod views;
mod words;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub(crate) use self::packing::Packing;
use self::words::Numbering;
pub(crate) use self::words::Words;
use crate::engine::{Groups, Span};
use crate::{Pairs, Settings, Side, factors};
use repairkit_sequence::vocabulary::{
    END, FACTOR_SEPARATOR, SPECIALS, UNKNOWN, Vocabulary, featured,
};

/// The most frequent tokens are syntax, which every project shares.
const NEVER_HIDDEN: usize = 100;
/// Where there are features, those are among the most frequent too.
const NEVER_HIDDEN_WITH_FEATURES: usize = 250;
/// Features tell a model what a word of its source is, so it needs a vocabulary mostly to write the
/// words that its source lacks. Each of those counts as this many occurrences.
const GENERATED_WEIGHT: usize = 100;

/// All that a model is, apart from its weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub(crate) settings: Settings,
    pub(crate) source_vocabulary: Vocabulary,
    pub(crate) target_vocabulary: Vocabulary,
}

/// The sources of a batch, as numbers. Each ends with the end marker.
pub struct Sources {
    pub(crate) packing: Packing,
    pub(crate) words: Words,
    /// Each source's rows of the memory.
    pub(crate) spans: Vec<Span>,
    /// For each row of the memory, the target id that copying it gives.
    pub(crate) copied: Vec<u32>,
}

/// The tokens of one source that the target vocabulary lacks. Their ids follow the vocabulary's.
pub(crate) type Extension<'a> = Vec<&'a str>;

/// The targets of a batch, as numbers. Each of their tokens and end markers has a row.
pub struct Targets {
    pub(crate) packing: Packing,
    pub(crate) words: Words,
    /// By row. The first step's rows are all the targets, by rank.
    pub(crate) sources: Vec<usize>,
    pub(crate) spans: Vec<Span>,
    pub(crate) expected: Vec<u32>,
}

/// Targets and their sources. Several targets may share a source.
#[derive(Clone)]
pub struct Batch {
    pub(crate) sources: Arc<Sources>,
    pub(crate) targets: Arc<Targets>,
}

impl Description {
    pub(crate) fn fit(settings: Settings, pairs: &Pairs) -> Self {
        let model = &settings.model;
        let generated = match pairs.has_features() {
            true => pairs.generated(),
            false => Default::default(),
        };
        let fit = |side: Side| {
            let both = [Side::Source, Side::Target];
            let mut counts = pairs.counts(if model.shared_vocabulary {
                &both
            } else {
                std::slice::from_ref(&side)
            });
            counts.retain(|&(_, count)| count >= model.min_count);
            for (token, count) in &mut counts {
                *count += GENERATED_WEIGHT * generated.get(token).unwrap_or(&0);
            }
            Vocabulary::most_frequent(counts, model.vocabulary_size, model.min_count)
        };
        Self {
            source_vocabulary: fit(Side::Source),
            target_vocabulary: fit(Side::Target),
            settings,
        }
    }

    /// What the model was built with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The tokens that one side knows. A model generates those of the target's.
    pub fn vocabulary(&self, side: Side) -> &Vocabulary {
        match side {
            Side::Source => &self.source_vocabulary,
            Side::Target => &self.target_vocabulary,
        }
    }

    /// The rows of a side's embedding table. It holds the vocabulary, then the unknown slots, then the source's part buckets.
    pub fn table_rows(&self, side: Side) -> usize {
        let model = &self.settings.model;
        let buckets = if side == Side::Source {
            model.part_buckets
        } else {
            0
        };
        self.vocabulary(side).len() + model.unknown_slots + buckets
    }

    /// `hide` is asked once for each known token of each source whether to treat it as unknown.
    pub(crate) fn sources<'a>(
        &self,
        sources: &[Vec<&'a str>],
        hide: &mut dyn FnMut() -> bool,
    ) -> (Sources, Vec<Extension<'a>>) {
        let model = &self.settings.model;
        let table_rows = self.table_rows(Side::Source) as u32;
        let mut numbering = Numbering::new(table_rows - model.part_buckets as u32..table_rows);
        let (mut lengths, mut words, mut copied) = (Vec::new(), Vec::new(), Vec::new());
        let mut extensions = Vec::new();
        let mut seen = FxHashMap::default();
        for source in sources {
            let source = &source[..source.len().min(model.max_source_tokens)];
            let mut extension = Extension::new();
            seen.clear();
            let has_features = |token: &&str| featured(token).0.len() < token.len();
            let spared = match source.iter().any(has_features) {
                true => NEVER_HIDDEN_WITH_FEATURES,
                false => NEVER_HIDDEN,
            };
            for &whole in source {
                let (token, features) = featured(whole);
                let (row, copy) = *seen.entry(token).or_insert_with(|| {
                    let known = self.source_vocabulary.id(token);
                    let hidden = known.is_some_and(|id| id as usize >= SPECIALS + spared && hide());
                    let generated = self.target_vocabulary.id(token).filter(|_| !hidden);
                    let copy = generated.unwrap_or_else(|| {
                        extension.push(token);
                        (self.target_vocabulary.len() + extension.len() - 1) as u32
                    });
                    let row = known.filter(|_| !hidden);
                    (row.unwrap_or_else(|| self.unknown_row(copy)), copy)
                });
                words.push(if token.contains(FACTOR_SEPARATOR) {
                    numbering.number_factored(whole, || self.factor_rows(whole, hide))
                } else {
                    let rows = features.filter_map(|feature| self.source_vocabulary.id(feature));
                    numbering.number_featured(row, whole, rows)
                });
                copied.push(copy);
            }
            words.push(numbering.number(END));
            copied.push(END);
            lengths.push(source.len() + 1);
            if !model.copy {
                extension.clear();
            }
            extensions.push(extension);
        }
        let spans = Span::end_to_end(lengths.iter().copied());
        let packing = Packing::new(lengths);
        let words = numbering.finish(packing.pack(&words));
        let sources = Sources {
            packing,
            words,
            spans,
            copied,
        };
        (sources, extensions)
    }

    /// Each target comes with the index of its source, so that many can share one.
    pub(crate) fn batch(
        &self,
        sources: &[Vec<&str>],
        targets: &[(usize, Vec<&str>)],
        hide: &mut dyn FnMut() -> bool,
    ) -> Batch {
        let (sources, extensions) = self.sources(sources, hide);
        let (mut inputs, mut expected, mut owners) = (Vec::new(), Vec::new(), Vec::new());
        for (source, target) in targets {
            let ids = target
                .iter()
                .map(|token| self.target_id(token, &extensions[*source]));
            let start = expected.len();
            expected.extend(ids);
            inputs.push(END);
            inputs.extend(&expected[start..]);
            expected.push(END);
            owners.resize(expected.len(), *source);
        }
        let packing = Packing::new(targets.iter().map(|(_, target)| target.len() + 1).collect());
        let owners = packing.pack(&owners);
        let targets = Targets {
            words: self.target_words(packing.pack(&inputs)),
            spans: owners.iter().map(|&source| sources.spans[source]).collect(),
            sources: owners,
            expected: packing.pack(&expected),
            packing,
        };
        Batch {
            sources: Arc::new(sources),
            targets: Arc::new(targets),
        }
    }

    pub(crate) fn batch_of(
        &self,
        pairs: &Pairs,
        chosen: &[usize],
        hide: &mut dyn FnMut() -> bool,
    ) -> Batch {
        let sources: Vec<_> = chosen.iter().map(|&pair| pairs.source(pair)).collect();
        let targets = Vec::from_iter(chosen.iter().map(|&pair| pairs.target(pair)).enumerate());
        self.batch(&sources, &targets, hide)
    }

    /// The row of the target's table for a token that was generated or copied.
    pub fn target_row(&self, token: u32) -> u32 {
        let is_known = (token as usize) < self.target_vocabulary.len();
        if is_known {
            token
        } else {
            self.unknown_row(token)
        }
    }

    /// The decoder's inputs for the given target ids.
    pub(crate) fn target_words(&self, ids: impl IntoIterator<Item = u32>) -> Words {
        let mut numbering = Numbering::new(0..0);
        let number = |id| numbering.number(self.target_row(id));
        let words = ids.into_iter().map(number).collect();
        numbering.finish(words)
    }

    /// `None` for the unknown token.
    pub(crate) fn spelling<'a>(&'a self, id: u32, extension: &Extension<'a>) -> Option<&'a str> {
        let tokens = self.target_vocabulary.tokens();
        let index = (id as usize).checked_sub(SPECIALS)?;
        let known = tokens.get(index).map(String::as_str);
        known.or_else(|| Some(extension[index - tokens.len()]))
    }

    fn target_id(&self, token: &str, extension: &Extension) -> u32 {
        match extension.iter().position(|&copied| copied == token) {
            Some(index) => (self.target_vocabulary.len() + index) as u32,
            None => self.target_vocabulary.id(token).unwrap_or(UNKNOWN),
        }
    }

    /// Factors in angle brackets are markers, which mean the same in any text and are never hidden.
    fn factor_rows(&self, token: &str, hide: &mut dyn FnMut() -> bool) -> Vec<u32> {
        let row = |factor: &str| {
            let id = self.source_vocabulary.id(factor)?;
            (factor.starts_with('<') || !hide()).then_some(id)
        };
        let rows: Vec<u32> = factors(token).filter_map(row).collect();
        if rows.is_empty() { vec![UNKNOWN] } else { rows }
    }

    /// The row, in either table, of a token that is copied under `id`.
    fn unknown_row(&self, id: u32) -> u32 {
        let known = self.target_vocabulary.len() as u32;
        match self.settings.model.unknown_slots as u32 {
            0 => UNKNOWN,
            slots => known + id.saturating_sub(known) % slots,
        }
    }
}

impl Targets {
    /// The rows that attend to each of `sources` sources.
    pub(crate) fn readers(&self, sources: usize) -> Groups {
        Groups::singles(self.sources.iter().copied()).transposed(sources)
    }
}
