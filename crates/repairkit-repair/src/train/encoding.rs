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
    /// Each of its labels is a place in `labels`.
    pub encoded: Encoded,
    labels: Vec<Label>,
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
        let labelled = &self.encoded.labels;
        pairs.append(&self.encoded.pairs, |pair| times[labelled[pair]]);
    }

    fn encode(
        samples: &Samples,
        codecs: Codecs<'_>,
        read: &mut dyn FnMut(),
    ) -> Result<Self, Error> {
        let mut labels = Vec::new();
        let place_of_label = |sample: &Sample| {
            read();
            let label = Label::of(sample);
            let known = labels.iter().position(|known| *known == label);
            known.unwrap_or_else(|| {
                labels.push(label);
                labels.len() - 1
            })
        };
        let (task, encoded) = match codecs {
            Codecs::Unfitted(pair) => Task::fit_and_encode(pair, samples, place_of_label)?,
            Codecs::Of(task) => task.without_history().extend(samples, place_of_label)?,
        };
        Ok(Self {
            task,
            encoded,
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
        let mut encoded = Encoded::default();
        encoded.pairs = Pairs::from_bytes(&pairs[1..])?;
        (encoded.labels, encoded.inexpressible) = (header.labelled, header.inexpressible);
        Some(Self {
            task: Some(task).filter(|task| probe(task, samples) == Some(header.probe))?,
            labels: header.labels,
            encoded,
        })
    }

    fn save(&self, path: &Path, samples: &Samples, is_fitted: bool) -> Option<()> {
        fs::create_dir_all(path.parent()?).ok()?;
        let header = Header {
            task: self.task.save(),
            is_fitted,
            probe: probe(&self.task, samples)?,
            inexpressible: self.encoded.inexpressible,
            labels: self.labels.clone(),
            labelled: self.encoded.labels.clone(),
        };
        let mut rest = serde_json::to_vec(&header).ok()?;
        rest.push(b'\n');
        rest.extend(self.encoded.pairs.to_bytes());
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
    let count = counts
        .samples
        .min(options.limit.unwrap_or(usize::MAX) as u64);
    let names = |codecs: &CodecPair| [codecs.source().name.clone(), codecs.target().name.clone()];
    let names = match codecs {
        Codecs::Unfitted(pair) => names(&pair.fitter(samples.protocol()).finish()),
        Codecs::Of(task) => names(task.codecs()),
    };
    // The seed decides nothing unless samples are drawn.
    let limit = options.limit.filter(|_| count < counts.samples);
    let draw = limit.map(|limit| (limit, options.seed));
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
    let release = env!("CARGO_PKG_VERSION");
    let key = format!("{:?}", (release, &counts.fingerprint, names, choice));
    let name = format!("{split}-{:016x}", xxh3_64(key.as_bytes()));
    Some(data.cache_folder().join(name))
}
