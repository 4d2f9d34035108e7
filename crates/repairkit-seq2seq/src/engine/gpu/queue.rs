//! Launches wait here until their row numbers can be uploaded together.
//!
//! CubeCL submits all pending work to the GPU before any upload. Attention spans and row lists
//! change at every decoder step, so uploading each where it is used would submit several times a step.
//!
//! A failure is kept here too. It stops all further launches, and the next read reports it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use burn_std::Bytes;
use burn_std::stream::StreamId;
use cubecl::client::Client;
use cubecl::prelude::{BufferArg, CubeCount, CubeDim};
use cubecl::server::Handle;
use parking_lot::MutexGuard;

use super::connection::root_cause;
use super::grid::UNITS;
use super::{Connection, Gpu};
use crate::Error;

/// Four of CubeCL's own submissions. A waiting launch holds on to its buffers.
pub(crate) const WAITING_LAUNCHES: usize = 128;
/// The least room for the row numbers of the waiting launches.
const NUMBERS: usize = 1 << 18;

type Launch = Box<dyn FnOnce(&Client) + Send>;

#[derive(Default)]
pub(super) struct Queue {
    launches: Vec<Launch>,
    numbers: Vec<u32>,
    /// Where `numbers` will go.
    destination: Option<Handle>,
    failure: Option<String>,
}

/// A recurrent model on a GPU is bound by these, and they can be counted without one.
#[derive(Default)]
pub(crate) struct Counts {
    pub launches: AtomicUsize,
    pub uploads: AtomicUsize,
    pub read_backs: AtomicUsize,
}

impl Gpu {
    /// An engine with a queue of its own, so that one model's failure is not another's.
    pub fn new(connection: Arc<Connection>) -> Self {
        Self {
            connection,
            stream: StreamId::current(),
            queue: Arc::default(),
            counts: Arc::default(),
        }
    }

    pub(super) fn launch(
        &self,
        cubes: CubeCount,
        kernel: impl FnOnce(&Client, CubeCount, CubeDim) + Send + 'static,
    ) {
        self.counts.launches.fetch_add(1, Ordering::Relaxed);
        let mut queue = self.queue();
        let dim = CubeDim::new_1d(UNITS as u32);
        queue
            .launches
            .push(Box::new(move |client| kernel(client, cubes, dim)));
        if queue.launches.len() >= WAITING_LAUNCHES {
            self.send(&mut queue);
        }
    }

    /// An argument for the next launch.
    pub(super) fn numbers(&self, numbers: &[u32]) -> BufferArg {
        // A binding cannot be empty, and must start on an aligned offset.
        let numbers = if numbers.is_empty() { &[0] } else { numbers };
        let alignment = self.connection.client.properties().memory.alignment as usize;
        let mut queue = self.queue();
        let mut start = (queue.numbers.len()).next_multiple_of(alignment / size_of::<u32>());
        let has_room = |buffer: &Handle| bytes(start + numbers.len()) <= buffer.size();
        let destination = queue.destination.clone().filter(has_room);
        let destination = destination.unwrap_or_else(|| {
            self.send(&mut queue);
            start = 0;
            let destination = self.reserve(&mut queue, numbers.len().max(NUMBERS));
            queue.destination.insert(destination).clone()
        });
        queue.numbers.resize(start, 0);
        queue.numbers.extend(numbers);
        let part = first(destination, queue.numbers.len()).offset_start(bytes(start));
        // SAFETY: this part holds this many numbers by the time that any launch reads it.
        unsafe { BufferArg::from_raw_parts(part, numbers.len()) }
    }

    pub(super) fn allocate(&self, len: usize) -> Handle {
        self.reserve(&mut self.queue(), len)
    }

    /// For a new buffer, which no waiting launch can use.
    pub(super) fn write(&self, buffer: &Handle, values: &[f32]) -> Result<(), Error> {
        self.check(&self.queue())?;
        self.counts.uploads.fetch_add(1, Ordering::Relaxed);
        self.with_client(|client| client.write(buffer, Bytes::from_elems(values.to_vec())));
        Ok(())
    }

    pub(super) fn read(&self, buffer: &Handle) -> Result<Vec<f32>, Error> {
        self.counts.read_backs.fetch_add(1, Ordering::Relaxed);
        let mut queue = self.queue();
        self.send(&mut queue);
        self.check(&queue)?;
        let read = self.with_client(|client| client.read_one(buffer.clone()));
        if let Err(error) = &read {
            queue.failure = Some(format!("a result could not be read: {}", root_cause(error)));
        }
        self.check(&queue)?;
        Ok(read.map_or(Vec::new(), |bytes| bytemuck::pod_collect_to_vec(&bytes)))
    }

    /// Runs `work` on this engine's stream. Each thread would otherwise have its own, and one
    /// thread may send what another has queued.
    pub(super) fn with_client<R>(&self, work: impl FnOnce(&Client) -> R) -> R {
        self.stream.executes(|| work(&self.connection.client))
    }

    fn reserve(&self, queue: &mut Queue, len: usize) -> Handle {
        let limit = self.connection.buffer_limit();
        if len > limit {
            let [len, limit] = [len, limit].map(|len| bytes(len).div_ceil(1 << 20));
            queue.failure.get_or_insert(format!(
                "the work needs a buffer of {len} MiB, and the limit is {limit} MiB; \
                 use a smaller batch, beam or model"
            ));
        }
        // Past the limit, CubeCL gives a handle without memory.
        self.with_client(|client| client.empty(bytes(len) as usize))
    }

    fn send(&self, queue: &mut Queue) {
        let launches = std::mem::take(&mut queue.launches);
        let numbers = std::mem::take(&mut queue.numbers);
        let destination = queue.destination.take();
        if self.check(queue).is_err() {
            return;
        }
        self.with_client(|client| {
            if let Some(destination) = destination {
                self.counts.uploads.fetch_add(1, Ordering::Relaxed);
                client.write(
                    &first(destination, numbers.len()),
                    Bytes::from_elems(numbers),
                );
            }
            launches.into_iter().for_each(|launch| launch(client));
        });
    }

    fn check(&self, queue: &Queue) -> Result<(), Error> {
        match self.connection.fault.get().or(queue.failure.as_ref()) {
            Some(cause) => Err(self.connection.error(cause.clone())),
            None => Ok(()),
        }
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock()
    }
}

/// The size of so many floats or row numbers.
fn bytes(len: usize) -> u64 {
    len as u64 * size_of::<f32>() as u64
}

fn first(buffer: Handle, len: usize) -> Handle {
    let unused = buffer.size() - bytes(len);
    buffer.offset_end(unused)
}
