//! What a row's system is made from, and how to tell whether that has changed.

use std::path::{Path, PathBuf};

use repairkit_codec::{CodecPair, Input, Pair, Registry};
use repairkit_core::Sample;
use repairkit_corpus::Split;
use repairkit_propose::{OpenOptions, Proposer};
use repairkit_repair::{Named, Repairer, Start, Task, has_builtin_architecture};
use repairkit_score::SOURCE_TEXT;

use super::Runner;
use super::choose::choose;
use super::data::Draw;
use super::folder::hash;
use crate::{Error, Row, RunRow};

/// A row that is ready to be run.
pub(super) struct Job {
    /// The ids of the rows that it is chosen among, best first.
    pub ranking: Vec<String>,
    pub source: Source,
    pub code: CodeHash,
}

/// Where a row's system comes from.
pub(super) enum Source {
    Training(Start),
    /// The name of a [`Trainable`](crate::Trainable), and what it reads and writes.
    Trainable(String, Pair),
    Finished(Named),
}

/// What shows of a row's code and its given model. The folder's name vouches for everything else.
#[derive(Clone)]
pub(super) struct CodeHash {
    /// A result that was kept under another hash is stale.
    pub hash: String,
    /// Whether the same hash means the same trained weights.
    pub covers_weights: bool,
    /// Whether it means the same scores, which also depend on how answers are made and decoded.
    pub covers_scores: bool,
}

impl CodeHash {
    pub fn checkpoint(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.checkpoint", self.hash))
    }
}

impl Runner {
    pub(super) fn job(&self, row: &Row, rows: &[RunRow], draw: &Draw) -> Result<Job, Error> {
        let (mut ranking, probed) = (Vec::new(), draw.probed()?);
        let (source, code) = if let Some(name) = &row.model {
            let mut options = OpenOptions::default();
            (options.model_name, options.seed) = (row.model_name.clone(), row.seed);
            // The study's beam says how many replies a sample gets.
            options.token_limit = u64::MAX;
            let given = (self.catalog()).open(Path::new(name), &options, &self.device)?;
            let fingerprint = given.proposer().fingerprint();
            let code = CodeHash {
                covers_weights: false,
                covers_scores: fingerprint.is_some() && draw.has_builtin_language(),
                hash: match given.repairer() {
                    Some(model) => with_model(probe(model.task().codecs(), probed), model)?,
                    None => fingerprint.map_or(SOURCE_TEXT.into(), hash),
                },
            };
            (Source::Finished(given), code)
        } else if let Some(name) = &row.from {
            let parent = self.catalog().repairer(Path::new(name), &self.device)?;
            let encoding = match parent.task().is_builtin() {
                true => probe(parent.task().codecs(), probed),
                false => whole_encoding(parent.task(), draw)?,
            };
            let code = CodeHash {
                hash: with_model(encoding, &parent)?,
                covers_weights: has_builtin_architecture(parent.model().settings()),
                covers_scores: parent.fingerprint().is_some(),
            };
            (Source::Training(Start::Trained(parent.into())), code)
        } else {
            let choice = choose(row, rows, &self.representations)?;
            let pair = self.representations.pair(&choice.source, &choice.target)?;
            let is_builtin = Registry::is_builtin(&choice.source)
                && Registry::is_builtin(&choice.target)
                && draw.has_builtin_language();
            let covers_weights = row.trainable.is_none() && has_builtin_architecture(&row.settings);
            let code = CodeHash {
                hash: match is_builtin {
                    true => probe(&pair.fit(row.protocol, probed), probed),
                    false => {
                        whole_encoding(&Task::fit(&pair, &draw.samples(Split::Train)?)?, draw)?
                    }
                },
                covers_weights,
                covers_scores: covers_weights && is_builtin,
            };
            ranking = choice.ranking;
            match row.trainable.clone() {
                Some(name) => (Source::Trainable(name, pair), code),
                None => (Source::Training(Start::Untrained(pair)), code),
            }
        };
        Ok(Job {
            ranking,
            source,
            code,
        })
    }
}

fn with_model(encoding: String, given: &Repairer) -> Result<String, Error> {
    Ok(hash(format!("{encoding} {}", given.model().fingerprint()?)))
}

/// A hash of every token that training reads. An edit may show in a single sample.
fn whole_encoding(task: &Task, draw: &Draw) -> Result<String, Error> {
    let mut text = task.codecs().save().to_string();
    for split in [Split::Train, Split::Validation] {
        text += &format!(" {}", task.pairs(&draw.samples(split)?)?.fingerprint());
    }
    Ok(hash(text))
}

/// A hash of the representations' names and of what they make of some samples.
fn probe(codecs: &CodecPair, samples: &[Sample]) -> String {
    let mut text = format!("{} {}", codecs.source().name, codecs.target().name);
    for sample in samples {
        let input = Input::of(sample, codecs.protocol());
        let sides = [
            codecs.encode_source(input),
            codecs.encode_target(input, &sample.fixed),
        ];
        for tokens in sides {
            text += &tokens.unwrap_or_default().join("\0");
            text.push('\n');
        }
    }
    hash(text)
}
