//! One split of a data set, with the front end that reads it.

use std::sync::Arc;

use rayon::prelude::*;
use repairkit_core::{FrontEnd, Protocol, Sample};
use repairkit_corpus::{Dataset, ReadOptions, Split};

use crate::{Error, FrontEnds};

/// A batch is large enough to keep the model busy, and its files are few enough to fit in memory.
pub(crate) const BATCH_SAMPLES: usize = 8192;
const BATCH_BYTES: u32 = 16 << 20;

/// The samples of one split, or a seeded part of them. They are read anew each time they are used,
/// unless they are [held](Self::held) in memory.
#[derive(Clone)]
pub struct Samples<'a> {
    source: Source<'a>,
    protocol: Protocol,
    pub(crate) front_end: &'a dyn FrontEnd,
}

#[derive(Clone)]
enum Source<'a> {
    Stored(&'a Dataset, Split, ReadOptions),
    Held(Arc<[Sample]>),
}

/// The front end that reads a data set, which must hold source code.
pub fn front_end_of<'a>(
    data: &Dataset,
    front_ends: &'a FrontEnds,
) -> Result<&'a dyn FrontEnd, Error> {
    let language = data.manifest().language.as_ref();
    let language = language.ok_or_else(|| Error::NoSource(data.folder().into()))?;
    Ok(front_ends.named(language)?)
}

impl<'a> Samples<'a> {
    /// The samples that `options` chooses. The data set must hold source code.
    pub fn new(
        data: &'a Dataset,
        split: Split,
        options: &ReadOptions,
        front_ends: &'a FrontEnds,
    ) -> Result<Self, Error> {
        Ok(Self {
            source: Source::Stored(data, split, options.clone()),
            protocol: data.manifest().protocol.unwrap_or_default(),
            front_end: front_end_of(data, front_ends)?,
        })
    }

    /// The whole training split, which is what representations are fitted on.
    pub fn training(data: &'a Dataset, front_ends: &'a FrontEnds) -> Result<Self, Error> {
        Self::new(data, Split::Train, &ReadOptions::default(), front_ends)
    }

    /// Samples in memory, which spares parsing their files for each use, and keeps those alive.
    pub fn held(
        samples: impl Into<Arc<[Sample]>>,
        protocol: Protocol,
        front_end: &'a dyn FrontEnd,
    ) -> Self {
        Self {
            source: Source::Held(samples.into()),
            protocol,
            front_end,
        }
    }

    /// Samples of another data set in the same language.
    #[must_use]
    pub fn of_other(&self, data: &'a Dataset, split: Split, options: &ReadOptions) -> Self {
        Self {
            source: Source::Stored(data, split, options.clone()),
            protocol: data.manifest().protocol.unwrap_or_default(),
            front_end: self.front_end,
        }
    }

    /// At most this many, drawn evenly from their split.
    #[must_use]
    pub fn at_most(&self, limit: usize) -> Self {
        let source = match &self.source {
            Source::Stored(data, split, options) => {
                let mut options = options.clone();
                // A draw that stands in for the samples must not differ between runs that share them.
                if options.limit.is_none_or(|own| own > limit) {
                    (options.limit, options.seed) = (Some(limit), 0);
                }
                Source::Stored(data, *split, options)
            }
            Source::Held(samples) => {
                let step = samples.len().div_ceil(limit.max(1)).max(1);
                Source::Held(samples.iter().step_by(step).take(limit).cloned().collect())
            }
        };
        Self { source, ..*self }
    }

    /// Where they are read from, unless they are held.
    pub fn stored(&self) -> Option<(&'a Dataset, Split, &ReadOptions)> {
        match &self.source {
            Source::Stored(data, split, options) => Some((data, *split, options)),
            Source::Held(_) => None,
        }
    }

    /// The data set's protocol. Bugs that were not planted are judged as under `strict`.
    pub fn protocol(&self) -> Protocol {
        self.protocol
    }

    /// The front end of their language.
    pub fn front_end(&self) -> &'a dyn FrontEnd {
        self.front_end
    }

    /// Maps each sample in parallel, and hands the results to `sink` in order.
    pub fn stream<T: Send>(
        &self,
        map: impl Fn(&Sample) -> T + Sync,
        mut sink: impl FnMut(T) -> Result<(), Error>,
    ) -> Result<(), Error> {
        match &self.source {
            Source::Stored(data, split, options) => {
                data.stream(*split, self.front_end, options, map, sink)
            }
            Source::Held(samples) => samples.chunks(BATCH_SAMPLES).try_for_each(|batch| {
                let mapped: Vec<T> = batch.par_iter().map(&map).collect();
                mapped.into_iter().try_for_each(&mut sink)
            }),
        }
    }

    /// Hands over the samples in order, thousands at a time.
    pub fn batches(
        &self,
        mut each: impl FnMut(Vec<Sample>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if let Source::Held(samples) = &self.source {
            return (samples.chunks(BATCH_SAMPLES)).try_for_each(|batch| each(batch.to_vec()));
        }
        let (mut batch, mut bytes) = (Vec::<Sample>::new(), 0);
        self.stream(Sample::clone, |sample| {
            let last = batch.last().and_then(|last| last.buggy.file());
            let is_new = |path| last.is_none_or(|last| last.path() != path);
            let file = sample.buggy.file().filter(|file| is_new(file.path()));
            bytes += file.map_or(0, |file| file.span().len());
            batch.push(sample);
            if batch.len() < BATCH_SAMPLES && bytes < BATCH_BYTES {
                return Ok(());
            }
            bytes = 0;
            each(std::mem::take(&mut batch))
        })?;
        if batch.is_empty() {
            Ok(())
        } else {
            each(batch)
        }
    }
}
