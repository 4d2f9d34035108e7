//! Samples as pairs of tokens. Those of a large data set are kept in its folder for the next run.

use std::fs;
use std::path::{Path, PathBuf};

use repairkit_codec::{CodecPair, Pair};
use repairkit_core::Sample;
use repairkit_files::fingerprint_folder;
use repairkit_score::Encoded;
use repairkit_seq2seq::Pairs;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::weights::{Label, Weights};
use crate::{Error, Samples, Task, Training};

/// Fewer samples than this are encoded in seconds.
const WORTH_KEEPING: u64 = 10_000;
/// This many are encoded again, to notice that a representation's code has changed.
const PROBED: usize = 200;

/// What samples are encoded with.
#[derive(Clone, Copy)]
pub(super) enum Codecs<'a> {
    /// These, once they are fitted on the samples.
    Unfitted(&'a Pair),
    /// Those of an earlier task.
    Of(&'a Task),
}

/// Each sample that could be encoded, once.
pub(super) struct Encoding {
    pub task: Task,
    pub inexpressible: usize,
    pairs: Pairs,
    labels: Vec<Label>,
    /// The place of each pair's label.
    labelled: Vec<usize>,
}

/// A kept file is a checksum of the rest, this as a line of JSON, and the pairs.
#[derive(Serialize, Deserialize)]
struct Header {
    task: Value,
    /// Whether the codecs were fitted on these samples.
    is_fitted: bool,
    probe: u64,
    inexpressible: usize,
    labels: Vec<Label>,
    labelled: Vec<usize>,
}

impl Encoding {
    /// `read` is called for each sample that has to be read.
    pub fn of(
        samples: &Samples,
        codecs: Codecs<'_>,
        training: &Training,
        read: &mut dyn FnMut(),
    ) -> Result<Self, Error> {
        if let Codecs::Of(task) = codecs {
            task.check(samples)?;
        }
        let place = training.keeps_encoded.then(|| place(samples, codecs));
        let Some(path) = place.flatten() else {
            return Self::encode(samples, codecs, read);
        };
        // A few samples cannot show that outside code is unchanged for all the others.
        let holds = |kept: &Self| kept.task.is_builtin() || training.assumes_unchanged;
        if let Some(kept) = Self::load(&path, samples, codecs).filter(holds) {
            return Ok(kept);
        }
        let encoding = Self::encode(samples, codecs, read)?;
        // A data set may be read-only, and training does not need the file.
        _ = encoding.save(&path, samples, matches!(codecs, Codecs::Unfitted(_)));
        Ok(encoding)
    }

    /// Adds each pair as often as it counts.
    pub fn add_to(&self, pairs: &mut Pairs, weights: &Weights) {
        let times: Vec<_> = self.labels.iter().map(|label| weights.of(label)).collect();
        pairs.append(&self.pairs, |pair| times[self.labelled[pair]]);
    }

    fn encode(
        samples: &Samples,
        codecs: Codecs<'_>,
        read: &mut dyn FnMut(),
    ) -> Result<Self, Error> {
        let (mut labels, mut labelled) = (Vec::new(), Vec::new());
        let note = |sample: &Sample| {
            read();
            let label = Label::of(sample);
            labelled.push(
                labels
                    .iter()
                    .position(|known| *known == label)
                    .unwrap_or_else(|| {
                        labels.push(label);
                        labels.len() - 1
                    }),
            );
            1
        };
        let (
            task,
            Encoded {
                pairs, left_out, ..
            },
        ) = match codecs {
            Codecs::Unfitted(pair) => Task::fit_and_encode(pair, samples, note)?,
            Codecs::Of(task) => task.without_history().extend(samples, note)?,
        };
        // Fitting may have taken a pass of its own.
        let last_pass = &labelled[labelled.len() - pairs.len() - left_out.len()..];
        let kept = last_pass
            .iter()
            .enumerate()
            .filter(|(place, _)| left_out.binary_search(place).is_err());
        Ok(Self {
            labelled: kept.map(|(_, &label)| label).collect(),
            inexpressible: left_out.len(),
            task,
            pairs,
            labels,
        })
    }

    fn load(path: &Path, samples: &Samples, codecs: Codecs<'_>) -> Option<Self> {
        let bytes = fs::read(path).ok()?;
        let (checksum, rest) = bytes.split_first_chunk()?;
        let end = rest.iter().position(|&byte| byte == b'\n');
        let (header, pairs) =
            rest.split_at(end.filter(|_| *checksum == xxh3_64(rest).to_le_bytes())?);
        let header: Header = serde_json::from_slice(header).ok()?;
        let saved = &header.task["codecs"];
        let codecs = match codecs {
            Codecs::Unfitted(pair) => pair.restore(saved).ok().filter(|_| header.is_fitted)?,
            Codecs::Of(task) => {
                Some(task.codecs().clone()).filter(|codecs| codecs.save() == *saved)?
            }
        };
        let task = Task::with_codecs(&header.task, codecs).ok()?;
        Some(Self {
            task: Some(task).filter(|task| probe(task, samples) == Some(header.probe))?,
            inexpressible: header.inexpressible,
            pairs: Pairs::from_bytes(&pairs[1..])?,
            labels: header.labels,
            labelled: header.labelled,
        })
    }

    fn save(&self, path: &Path, samples: &Samples, is_fitted: bool) -> Option<()> {
        fs::create_dir_all(path.parent()?).ok()?;
        let header = Header {
            task: self.task.save(),
            is_fitted,
            probe: probe(&self.task, samples)?,
            inexpressible: self.inexpressible,
            labels: self.labels.clone(),
            labelled: self.labelled.clone(),
        };
        let rest = [
            serde_json::to_vec(&header).ok()?,
            b"\n".into(),
            self.pairs.to_bytes(),
        ]
        .concat();
        repairkit_atomic::write(path, [&xxh3_64(&rest).to_le_bytes(), &rest[..]].concat()).ok()
    }
}

fn probe(task: &Task, samples: &Samples) -> Option<u64> {
    Some(task.pairs(&samples.at_most(PROBED)).ok()?.fingerprint())
}

/// The file for these samples in these representations, if they are worth keeping.
fn place(samples: &Samples, codecs: Codecs<'_>) -> Option<PathBuf> {
    let (data, split, options) = samples.stored()?;
    let counts = data.manifest().splits.get(&split)?;
    let count = options
        .limit
        .map_or(counts.samples, |limit| counts.samples.min(limit as u64));
    let names = |codecs: &CodecPair| [codecs.source().name.clone(), codecs.target().name.clone()];
    let names = match codecs {
        Codecs::Unfitted(pair) => names(&pair.fitter(samples.protocol()).finish()),
        Codecs::Of(task) => names(task.codecs()),
    };
    // The seed decides nothing unless samples are drawn.
    let draw = options
        .limit
        .filter(|_| count < counts.samples)
        .map(|limit| (limit, options.seed));
    if count < WORTH_KEEPING {
        return None;
    }
    // A commit fixes what a clone gives, but the files of a corpus can be edited.
    let of_corpus = |corpus: &PathBuf| {
        let own = data.folder().canonicalize().unwrap_or_default();
        fingerprint_folder(corpus, move |path| path == own)
    };
    let corpora: Vec<_> = options.corpora.iter().map(of_corpus).collect();
    let has_projects = options.clones.is_some() || !corpora.is_empty();
    let encoding = has_projects.then(|| samples.front_end().encoding());
    let projects = (options.clones.is_some(), corpora, encoding);
    let choice = (draw, &options.bug, &options.only, projects);
    let key = format!(
        "{:?}",
        (
            env!("CARGO_PKG_VERSION"),
            &counts.fingerprint,
            names,
            choice
        )
    );
    let name = format!("{split}-{:016x}", xxh3_64(key.as_bytes()));
    Some(data.cache_folder().join(name))
}
