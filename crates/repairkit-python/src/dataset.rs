//! Reading data sets.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString, PyTuple};
use repairkit::codec::{self, Input};
use repairkit::core;
use repairkit::corpus::{self, ReadOptions, Split};
use repairkit::score::{Error, front_end_of};
use rustc_hash::FxHashMap;

use crate::codec::Codec;
use crate::errors::OrRaise;
use crate::source::BUILTIN;
use crate::source::Sample;
use crate::threads::with_workers;

/// How many samples cross to Python at once, since each crossing takes the interpreter's lock.
const BATCH: usize = 1024;
/// How long a wait lasts before Ctrl-C is looked for.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(100);

#[pyclass(frozen, module = "repairkit._native")]
pub struct Dataset(pub corpus::Dataset);

/// Samples that another thread is reading, which stops when this is dropped.
#[pyclass(frozen, module = "repairkit._native")]
pub struct SampleIterator(Mutex<Receiver<Result<Vec<Sample>, Error>>>);

/// A limit, the seed of its draw, and a bug.
type Selection = (Option<usize>, u64, Option<String>);

/// A sample's id, source and target.
type Encoded = (String, Packed, Option<Packed>);

/// Tokens end to end, so that the one thread that hands them to Python has few blocks to free.
struct Packed {
    text: String,
    lengths: Vec<usize>,
}

impl Packed {
    fn new(tokens: Vec<String>) -> Self {
        let lengths = tokens.iter().map(String::len).collect();
        let text = tokens.concat();
        Self { text, lengths }
    }

    fn tokens(&self) -> impl ExactSizeIterator<Item = &str> {
        let mut end = 0;
        self.lengths.iter().map(move |length| {
            end += length;
            &self.text[end - length..end]
        })
    }
}

/// Why reading ends early.
enum Stop<T> {
    Failed(Error),
    Sink(T),
}

#[pymethods]
impl Dataset {
    #[new]
    fn new(folder: PathBuf) -> PyResult<Self> {
        corpus::Dataset::open(folder).map(Self).or_raise()
    }

    fn manifest(&self) -> PyResult<String> {
        serde_json::to_string(self.0.manifest()).or_raise()
    }

    fn batches(&self, split: &str, selection: Selection) -> PyResult<SampleIterator> {
        let (data, split) = (self.0.clone(), split.parse().or_raise()?);
        let (sender, receiver) = sync_channel(1);
        thread::spawn(move || {
            let wrap = |sample: &core::Sample| Sample(sample.clone());
            let send = |batch| sender.send(Ok(batch));
            if let Err(Stop::Failed(error)) = in_batches(&data, split, selection, wrap, send) {
                _ = sender.send(Err(error));
            }
        });
        Ok(SampleIterator(Mutex::new(receiver)))
    }

    fn encode<'py>(
        &self,
        py: Python<'py>,
        split: &str,
        selection: Selection,
        codec: &Codec,
    ) -> PyResult<Bound<'py, PyList>> {
        let split = split.parse().or_raise()?;
        let pair = &codec.pair;
        let all = PyList::empty(py).unbind();
        let encode = |sample: &core::Sample| {
            let input = Input::of(sample, pair.protocol());
            let target = match pair.encode_target(input, &sample.fixed) {
                Err(codec::Error::Inexpressible(_)) => None,
                target => Some(Packed::new(target?)),
            };
            let source = Packed::new(pair.encode_source(input)?);
            Ok::<_, codec::Error>((sample.id.clone(), source, target))
        };
        // Tokens repeat, so each becomes one Python string.
        let mut strings = FxHashMap::<String, Py<PyString>>::default();
        let append = |batch: Vec<Result<Encoded, codec::Error>>| {
            Python::attach(|py| {
                let mut string = |token: &str| match strings.get(token) {
                    Some(known) => known.clone_ref(py),
                    None => {
                        let new = PyString::new(py, token).unbind();
                        strings.insert(token.into(), new.clone_ref(py));
                        new
                    }
                };
                let mut tuple = |packed: Packed| tuple_of(py, packed.tokens().map(&mut string));
                for encoded in batch {
                    let (id, source, target) = encoded.or_raise()?;
                    let (source, target) = (tuple(source)?, target.map(&mut tuple).transpose()?);
                    all.bind(py).append((id, source, target))?;
                }
                py.check_signals()
            })
        };
        let read = || match py.detach(|| in_batches(&self.0, split, selection, encode, append)) {
            Ok(()) => Ok(all.bind(py).clone()),
            Err(Stop::Sink(error)) => Err(error),
            Err(Stop::Failed(error)) => Err(error).or_raise(),
        };
        codec.raised.run(read)
    }
}

#[pymethods]
impl SampleIterator {
    fn __iter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __next__(&self, py: Python<'_>) -> PyResult<Option<Vec<Sample>>> {
        let receive = || self.0.lock().recv_timeout(SIGNAL_INTERVAL);
        loop {
            match py.detach(receive) {
                Ok(batch) => return batch.map(Some).or_raise(),
                Err(RecvTimeoutError::Timeout) => py.check_signals()?,
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
            }
        }
    }
}

/// A tuple that the cycle collector skips. It would otherwise read every token to learn that it can.
fn tuple_of(
    py: Python<'_>,
    strings: impl ExactSizeIterator<Item = Py<PyString>>,
) -> PyResult<Bound<'_, PyTuple>> {
    let tuple = PyTuple::new(py, strings)?;
    // SAFETY: it is a live container, and one of strings alone is in no cycle.
    unsafe { pyo3::ffi::PyObject_GC_UnTrack(tuple.as_ptr().cast()) };
    Ok(tuple)
}

fn in_batches<T: Send, E: Send>(
    data: &corpus::Dataset,
    split: Split,
    (limit, seed, bug): Selection,
    map: impl Fn(&core::Sample) -> T + Send + Sync,
    mut sink: impl FnMut(Vec<T>) -> Result<(), E> + Send,
) -> Result<(), Stop<E>> {
    let (mut options, mut batch) = (ReadOptions::limited(limit, seed), Vec::new());
    options.bug = bug;
    let front_end = front_end_of(data, &BUILTIN.front_ends).map_err(Stop::Failed)?;
    with_workers(|| {
        data.stream(split, front_end, &options, map, |item| {
            batch.push(item);
            match batch.len() {
                BATCH => sink(std::mem::take(&mut batch)).map_err(Stop::Sink),
                _ => Ok(()),
            }
        })
    })?;
    sink(batch).map_err(Stop::Sink)
}

impl<T> From<corpus::Error> for Stop<T> {
    fn from(error: corpus::Error) -> Self {
        Self::Failed(error.into())
    }
}
