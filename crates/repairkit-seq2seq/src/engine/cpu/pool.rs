//! Reuses tensor memory. Fresh pages cost a fault each, which a training step would pay for every
//! activation and gradient.

use std::mem::{MaybeUninit, take};
use std::sync::Arc;

use burn_flex::{FlexTensor, Layout};
use burn_std::{
    AccessError, AccessPolicy, AllocationController, AllocationProperty, Bytes, DType, Shape,
};
use parking_lot::{Mutex, MutexGuard};

const CACHE_LINE: usize = 64;
const LINE_FLOATS: usize = CACHE_LINE / size_of::<f32>();

#[derive(Clone, Default)]
pub(super) struct Pool(Arc<Mutex<Vec<Vec<f32>>>>);

/// Memory that starts on a cache line, holds old values, and returns to its pool when dropped.
pub(crate) struct Block {
    memory: Vec<f32>,
    start: usize,
    len: usize,
    pool: Pool,
}

impl Pool {
    pub fn block(&self, len: usize) -> Block {
        let needed = len + LINE_FLOATS;
        let memory = self
            .reuse(needed)
            .unwrap_or_else(|| allocate(needed + needed / 8));
        let start = memory.as_ptr().align_offset(CACHE_LINE).min(LINE_FLOATS);
        Block {
            memory,
            start,
            len,
            pool: self.clone(),
        }
    }

    fn reuse(&self, needed: usize) -> Option<Vec<f32>> {
        let mut free = self.free();
        let fitting = free.partition_point(|memory| memory.len() < needed);
        if free
            .get(fitting)
            .is_some_and(|memory| memory.len() <= 4 * needed)
        {
            return Some(free.remove(fitting));
        }
        // The new block stands in for a somewhat smaller one, so that batches of rising length do
        // not pile up a block of every size.
        if fitting > 0 && 4 * free[fitting - 1].len() >= needed {
            free.remove(fitting - 1);
        }
        None
    }

    /// Sorted by length.
    fn free(&self) -> MutexGuard<'_, Vec<Vec<f32>>> {
        self.0.lock()
    }
}

/// Linux is asked for huge pages, each of which takes one fault in place of 512.
fn allocate(len: usize) -> Vec<f32> {
    let mut memory = vec![0.0; len];
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut memory);
        let start = bytes.as_ptr().align_offset(HUGE_PAGE);
        let len = bytes.len().saturating_sub(start) / HUGE_PAGE * HUGE_PAGE;
        if len > 0 {
            // SAFETY: the range lies in `memory`, and this advice changes none of its values.
            unsafe { libc::madvise(bytes[start..].as_mut_ptr().cast(), len, libc::MADV_HUGEPAGE) };
        }
    }
    memory
}

impl Block {
    pub fn values(&self) -> &[f32] {
        &self.memory[self.start..][..self.len]
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        &mut self.memory[self.start..][..self.len]
    }

    pub fn into_tensor(self) -> FlexTensor {
        let len = self.len;
        // SAFETY: the block is `len` initialised floats.
        let bytes = unsafe { Bytes::from_controller(Box::new(self), len * size_of::<f32>()) };
        FlexTensor::new(bytes, Layout::contiguous(Shape::new([len])), DType::F32)
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let memory = take(&mut self.memory);
        let mut free = self.pool.free();
        // Ahead of its equals, so that the block still in the cache is taken first.
        let place = free.partition_point(|other| other.len() < memory.len());
        free.insert(place, memory);
    }
}

impl AllocationController for Block {
    fn alloc_align(&self) -> usize {
        align_of::<f32>()
    }

    fn property(&self) -> AllocationProperty {
        AllocationProperty::Other
    }

    fn memory(&self, _: AccessPolicy) -> Result<&[MaybeUninit<u8>], AccessError> {
        let values = self.values();
        // SAFETY: any initialised memory may be read as possibly uninitialised bytes.
        Ok(unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) })
    }

    unsafe fn memory_mut(
        &mut self,
        _: AccessPolicy,
    ) -> Result<&mut [MaybeUninit<u8>], AccessError> {
        let values = self.values_mut();
        let len = size_of_val(values);
        // SAFETY: the caller promises to write only initialised bytes, and any bytes are a float.
        Ok(unsafe { std::slice::from_raw_parts_mut(values.as_mut_ptr().cast(), len) })
    }
}
