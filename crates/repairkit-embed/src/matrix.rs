//! Weights under training, which threads share a row at a time.

use parking_lot::{Mutex, MutexGuard};
use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::Error;
use crate::simd::prefetch;

/// Floats in a cache line, and a multiple of every SIMD width.
const LINE: usize = 16;

/// Rows start on a cache line and are padded with zeros to whole lines, so kernels have no tail.
pub(crate) struct Matrix {
    values: Vec<f32>,
    start: usize,
    rows: usize,
    dimensions: usize,
}

/// A matrix with a lock on each row: the updates of Hogwild, without its data races.
pub(crate) struct Shared<'a> {
    rows: Vec<Row<'a>>,
    /// The address of the first row and the bytes in each, for prefetching without a lock.
    address: usize,
    row_bytes: usize,
}

/// Aligned so that the locks of frequent tokens do not share a cache line.
#[repr(align(64))]
struct Row<'a>(Mutex<&'a mut [f32]>);

/// The length of a row with its padding.
pub(crate) fn padded(dimensions: usize) -> usize {
    dimensions.next_multiple_of(LINE)
}

impl Matrix {
    pub fn zeros(rows: usize, dimensions: usize) -> Result<Self, Error> {
        let length = rows.saturating_mul(padded(dimensions)).saturating_add(LINE);
        let mut values = Vec::<f32>::new();
        values
            .try_reserve_exact(length)
            .map_err(|_| Error::TooLarge { rows, dimensions })?;
        values.resize(length, 0.0);
        let start = values.as_ptr().addr().wrapping_neg() / size_of::<f32>() % LINE;
        Ok(Self {
            values,
            start,
            rows,
            dimensions,
        })
    }

    pub fn random(
        rows: usize,
        dimensions: usize,
        random: &mut Xoshiro256PlusPlus,
    ) -> Result<Self, Error> {
        let mut matrix = Self::zeros(rows, dimensions)?;
        for row in matrix.padded_rows() {
            randomise(&mut row[..dimensions], 1.0 / dimensions as f32, random);
        }
        Ok(matrix)
    }

    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// A row without its padding.
    pub fn row(&self, index: usize) -> &[f32] {
        &self.values[self.start + index * padded(self.dimensions)..][..self.dimensions]
    }

    pub fn padded_rows(&mut self) -> impl Iterator<Item = &mut [f32]> {
        let rows = self.values[self.start..].chunks_exact_mut(padded(self.dimensions));
        rows.take(self.rows)
    }

    pub fn share(&mut self) -> Shared<'_> {
        Shared {
            address: self.values[self.start..].as_ptr().addr(),
            row_bytes: padded(self.dimensions) * size_of::<f32>(),
            rows: self.padded_rows().map(|row| Row(Mutex::new(row))).collect(),
        }
    }
}

impl<'a> Shared<'a> {
    #[inline(always)]
    pub fn lock(&self, row: u32) -> MutexGuard<'_, &'a mut [f32]> {
        self.rows[row as usize].0.lock()
    }

    /// Starts to load a row that will be locked soon. Training waits mostly for memory.
    #[inline(always)]
    pub fn prefetch(&self, row: u32) {
        prefetch(std::ptr::from_ref(&self.rows[row as usize]).addr());
        let start = self.address + row as usize * self.row_bytes;
        for address in (start..start + self.row_bytes).step_by(LINE * size_of::<f32>()) {
            prefetch(address);
        }
    }
}

/// Fills `values` uniformly from `-bound..bound`.
pub(crate) fn randomise(values: &mut [f32], bound: f32, random: &mut Xoshiro256PlusPlus) {
    values.fill_with(|| (2.0 * random.random::<f32>() - 1.0) * bound);
}
