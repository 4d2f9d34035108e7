//! One order for the candidates of a model and of all other sources.

mod features;
mod fit;
mod ngrams;
mod ranked;

use std::collections::hash_map::Entry as Slot;
use std::fmt::{self, Write};
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use self::features::Context;
pub use self::fit::RankedFix;
pub use self::ranked::Ranked;
use crate::sources::Draft;
use crate::words::words;
use crate::{Candidate, Error, Request, Source};

/// No fix that the ranker is fitted on has a failure, so a string that the failure dictates gets this logit.
const AS_EXPECTED: f64 = -2.0;

/// A log-linear model of which candidate is the fix. Its text has a weight, a tab and a feature on each line.
#[derive(Clone, Debug)]
pub struct Ranker {
    weights: Arc<FxHashMap<String, f32>>,
    /// Those whose candidates it adds to a model's. It starts with all of them.
    pub sources: Vec<Source>,
}

/// A candidate, with all that have proposed it.
struct Entry {
    text: String,
    /// The model's rank and log-likelihood.
    prior: Option<(usize, f64)>,
    /// Each with its rank in its source.
    drafts: Vec<(Source, usize, Draft)>,
}

impl Ranker {
    /// The one that is fitted to the bundled models.
    pub fn bundled() -> Self {
        static BUNDLED: LazyLock<Ranker> =
            LazyLock::new(|| include_str!("weights.tsv").parse().expect("it is valid"));
        BUNDLED.clone()
    }

    /// Whether it was fitted on fixes in a language, as its front end names it.
    pub fn knows(&self, language: &str) -> bool {
        let start = format!("{language} ");
        self.weights.keys().any(|name| name.starts_with(&start))
    }

    /// A model's candidates, best first and with their log-likelihoods, among those of the sources.
    /// The scores are log-likelihoods again, and leave room for a fix that is not among them.
    pub fn rank(&self, request: &Request, prior: &[Candidate]) -> Vec<Candidate> {
        let entries = entries(&self.sources, request, prior);
        let (context, mut name) = (Context::new(request, &entries), String::new());
        let logit = |entry: &Entry| {
            let mut sum = 0.0;
            context.describe(entry, &mut |feature, value| {
                name.clear();
                _ = name.write_fmt(feature);
                sum += self.weights.get(&name).map_or(0.0, |weight| weight * value);
            });
            let is_dictated = entry
                .drafts
                .iter()
                .any(|draft| draft.2.template == "as-expected");
            f64::from(sum).max(if is_dictated { AS_EXPECTED } else { f64::MIN })
        };
        let logits = Vec::from_iter(entries.iter().map(logit));
        let total = logits.iter().map(|logit| logit.exp()).sum::<f64>().ln_1p();
        let scored = entries.into_iter().zip(logits);
        let mut all = Vec::from_iter(scored.map(|(entry, logit)| (entry.text, logit - total)));
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        all.into_iter()
            .map(|(text, score)| Candidate::scored(text, score))
            .collect()
    }
}

/// One for each candidate that differs from the others and from the lines in more than spacing.
fn entries(sources: &[Source], request: &Request, prior: &[Candidate]) -> Vec<Entry> {
    let (mut all, mut places) = (Vec::<Entry>::new(), FxHashMap::default());
    places.insert(code_of(request.text()), usize::MAX);
    let mut add = |text: String, note: &mut dyn FnMut(&mut Entry)| {
        let place = match places.entry(code_of(&text)) {
            Slot::Occupied(known) => *known.get(),
            Slot::Vacant(unknown) => {
                all.push(Entry {
                    text,
                    prior: None,
                    drafts: Vec::new(),
                });
                *unknown.insert(all.len() - 1)
            }
        };
        all.get_mut(place).map(note);
    };
    for (rank, (candidate, score)) in Candidate::ranked(prior).into_iter().enumerate() {
        add(candidate.text.clone(), &mut |entry| {
            _ = entry.prior.get_or_insert((rank, score))
        });
    }
    for (source, drafts) in Source::drafts(sources, request) {
        for (rank, draft) in drafts.into_iter().enumerate() {
            let Some(text) = request.text_after(&draft.edit) else {
                continue;
            };
            let mut draft = Some((source, rank, draft));
            add(text, &mut |entry| {
                let is_new = entry.drafts.iter().all(|other| other.0 != source);
                entry.drafts.extend(draft.take().filter(|_| is_new));
            });
        }
    }
    all
}

fn code_of(text: &str) -> u64 {
    ngrams::hash(Vec::from_iter(words(text)))
}

impl FromStr for Ranker {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let read = |(index, line): (usize, &str)| {
            let halves = line.split_once('\t');
            let row = halves.and_then(|(weight, name)| {
                Some((name.trim_end().into(), weight.trim().parse().ok()?))
            });
            let row = row.filter(|(name, weight): &(String, f32)| {
                weight.is_finite() && !name.is_empty() && !name.contains('\r')
            });
            row.ok_or(Error::BadWeight(index + 1))
        };
        let lines = text.trim_start_matches('\u{feff}').lines().enumerate();
        let rows = lines.filter(|(_, line)| !line.trim().is_empty()).map(read);
        let weights = rows.collect::<Result<FxHashMap<_, _>, _>>()?;
        if weights.is_empty() {
            return Err(Error::BadWeight(1));
        }
        Ok(Self {
            weights: Arc::new(weights),
            sources: Source::ALL.into(),
        })
    }
}

impl fmt::Display for Ranker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = Vec::from_iter(self.weights.iter());
        rows.sort_by_key(|row| row.0);
        (rows.iter()).try_for_each(|(name, weight)| writeln!(f, "{weight:.2}\t{name}"))
    }
}
