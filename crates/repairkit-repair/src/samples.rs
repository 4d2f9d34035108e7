//! One split of a data set, with the front end that reads it.

use repairkit_core::{FrontEnd, Protocol, Sample};
use repairkit_corpus::{Dataset, ReadOptions, Split};

use crate::{Error, FrontEnds};

/// A batch is large enough to keep the model busy, and its files are few enough to fit in memory.
pub(crate) const BATCH_SAMPLES: usize = 8192;
const BATCH_BYTES: u32 = 16 << 20;

/// The samples of one split, or a seeded part of them. They are read anew each time they are used.
#[derive(Clone)]
pub struct Samples<'a> {
    data: &'a Dataset,
    split: Split,
    options: ReadOptions,
    pub(crate) front_end: &'a dyn FrontEnd,
}

impl<'a> Samples<'a> {
    /// The samples that `options` chooses. The data set must hold source code.
    pub fn new(
        data: &'a Dataset,
        split: Split,
        options: &ReadOptions,
        front_ends: &'a FrontEnds,
    ) -> Result<Self, Error> {
        let language = data.manifest().language.as_ref();
        let language = language.ok_or_else(|| Error::NoSource(data.folder().into()))?;
        Ok(Self {
            data,
            split,
            options: options.clone(),
            front_end: front_ends.named(language)?,
        })
    }

    /// The data set's protocol. Bugs that were not planted are judged as under `strict`.
    pub fn protocol(&self) -> Protocol {
        self.data.manifest().protocol.unwrap_or_default()
    }

    /// The front end of their language.
    pub fn front_end(&self) -> &'a dyn FrontEnd {
        self.front_end
    }

    /// Maps each sample in parallel, and hands the results to `sink` in order.
    pub(crate) fn stream<T: Send>(
        &self,
        map: impl Fn(&Sample) -> T + Sync,
        sink: impl FnMut(T) -> Result<(), Error>,
    ) -> Result<(), Error> {
        (self.data).stream(self.split, self.front_end, &self.options, map, sink)
    }

    /// Hands over the samples in order, thousands at a time.
    pub fn batches(
        &self,
        mut each: impl FnMut(Vec<Sample>) -> Result<(), Error>,
    ) -> Result<(), Error> {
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
