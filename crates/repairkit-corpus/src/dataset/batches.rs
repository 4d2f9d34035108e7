//! A split's file, a few megabytes at a time.

use std::fs::File;
use std::io::{BufRead, BufReader};

use rayon::prelude::*;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::Xxh3;

use super::{FileRecord, PreviousRecord};
use crate::output::fingerprint;
use crate::{Dataset, Error, Split};

/// How much of a split's file is in flight at once, for each thread.
const BYTES_PER_THREAD: usize = 2 << 20;

impl Dataset {
    /// The files of a split of sites, each with its whole text.
    pub(crate) fn files(
        &self,
        split: Split,
    ) -> Result<impl Iterator<Item = Result<Vec<FileRecord>, Error>>, Error> {
        let (path, mut previous) = (self.path(split), PreviousRecord::default());
        let (mut batches, mut stored) =
            (self.batches::<FileRecord>(split)?, Vec::new().into_iter());
        // Texts can be far larger than their changes, so they are batched again.
        Ok(std::iter::from_fn(move || {
            if stored.len() == 0 {
                stored = match batches.next()? {
                    Ok(records) => records.into_iter(),
                    Err(error) => return Some(Err(error)),
                };
            }
            let (mut batch, mut bytes) = (Vec::new(), 0);
            while bytes < BYTES_PER_THREAD * rayon::current_num_threads()
                && let Some(mut file) = stored.next()
            {
                if let Err(cause) = previous.restore(&mut file) {
                    let cause = format!("the record of {} is damaged: {cause}", file.path);
                    return Some(Err(Error::invalid(&path, cause)));
                }
                bytes += file.text.as_deref().map_or(0, str::len);
                batch.push(file);
            }
            Some(Ok(batch))
        }))
    }

    /// The split's records. The last item is an error if they are not those that were written.
    pub(super) fn batches<T: DeserializeOwned + Send>(
        &self,
        split: Split,
    ) -> Result<impl Iterator<Item = Result<Vec<T>, Error>>, Error> {
        let path = self.path(split);
        let file = File::open(&path).map_err(Error::io(&path))?;
        let mut lines = (1..).zip(BufReader::with_capacity(1 << 16, file).lines());
        let mut unchecked = self.manifest.splits.get(&split);
        let mut hash = Xxh3::new();
        Ok(std::iter::from_fn(move || {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            while bytes < BYTES_PER_THREAD * rayon::current_num_threads()
                && let Some((number, line)) = lines.next()
            {
                let line = match line {
                    Ok(line) => line,
                    Err(error) => return Some(Err(Error::io(&path)(error))),
                };
                if !record(&line).is_empty() {
                    hash.update(record(&line).as_bytes());
                    hash.update(b"\n");
                    bytes += line.len();
                    batch.push((number, line));
                }
            }
            if batch.is_empty() {
                let cause =
                    "has changed since it was written: its fingerprint is not the manifest's";
                let has_changed = unchecked.take()?.fingerprint != fingerprint(&hash);
                return has_changed.then(|| Err(Error::invalid(&path, cause)));
            }
            let parse = |(number, line): (u64, String)| {
                serde_json::from_str(record(&line)).map_err(|error| {
                    Error::invalid(&path, format!("line {number} is damaged: {error}"))
                })
            };
            Some(batch.into_par_iter().map(parse).collect())
        }))
    }
}

/// A line without what an editor may add around it.
fn record(line: &str) -> &str {
    line.trim_start_matches('\u{feff}').trim()
}
