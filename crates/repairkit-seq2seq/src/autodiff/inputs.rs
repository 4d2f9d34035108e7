//! A batch as padded tensors.

use burn::nn::Embedding;
use burn::tensor::{Device, Int, Tensor, TensorData};

use super::fused::embed;
use crate::network::{Batch, Sources};

/// Low enough that softmax gives 0, and finite so that no gradient is NaN.
const MASKED: f32 = -1e9;

/// Sources, padded to the longest. Each ends with the end marker.
pub struct SourceBatch {
    /// `[sources, 1, length]`: 0 at a token and a large negative number at padding. Add it to
    /// attention scores before their softmax.
    pub mask: Tensor<3>,
    /// `[sources * length, bag]`: the table rows that add up to each token's embedding.
    rows: Tensor<2, Int>,
    /// `[sources * length, bag, 1]`: 1 for each of those that is real, unless every bag is of one.
    weights: Option<Tensor<3>>,
}

/// Some of a batch's targets, each beside its own copy of its source.
pub(super) struct Examples {
    pub sources: SourceBatch,
    /// `[targets, steps]`.
    pub inputs: Tensor<2, Int>,
    /// For each target and step, the batch's row, unless it is padding.
    pub rows: Vec<Option<usize>>,
    /// For each target, the index of its source in the batch.
    pub owners: Vec<usize>,
}

impl SourceBatch {
    /// `[sources, length, size]`. A token with factors or name parts is the sum of their rows.
    pub fn embed(&self, table: &Embedding) -> Tensor<3> {
        let [sources, _, length] = self.mask.dims();
        let mut embedded = embed(table, self.rows.clone());
        if let Some(weights) = &self.weights {
            embedded = (embedded * weights.clone()).sum_dim(1);
        }
        let size = embedded.dims()[2];
        embedded.reshape([sources, length, size])
    }

    pub(super) fn new(all: &Sources, chosen: &[usize], device: &Device) -> Self {
        let bags = chosen.iter().map(|&source| all.embedding_rows(source));
        let (bags, length) = padded(bags, &[][..]);
        let mask = bags
            .iter()
            .map(|bag| if bag.is_empty() { MASKED } else { 0.0 });
        let (rows, width) = padded(bags.iter().map(|bag| bag.iter().copied().map(Some)), None);
        let tokens = rows.len() / width;
        let weights = rows.iter().map(|row| f32::from(row.is_some()));
        let rows = rows.iter().map(|row| row.unwrap_or(0) as usize);
        Self {
            mask: floats(mask, [chosen.len(), 1, length], device),
            weights: (width > 1).then(|| floats(weights, [tokens, width, 1], device)),
            rows: indices(rows, [tokens, width], device),
        }
    }
}

impl Examples {
    pub fn new(batch: &Batch, chosen: &[usize], device: &Device) -> Self {
        let targets = batch.targets();
        let owners = Vec::from_iter(chosen.iter().map(|&target| targets.source_of(target)));
        let rows_of = |&target: &usize| targets.rows_of(target).map(Some);
        let (rows, steps) = padded(chosen.iter().map(rows_of), None);
        let input = |row: &Option<usize>| row.map_or(0, |row| targets.input(row) as usize);
        Self {
            sources: SourceBatch::new(batch.sources(), &owners, device),
            inputs: indices(rows.iter().map(input), [chosen.len(), steps], device),
            rows,
            owners,
        }
    }
}

/// The lists end to end, each filled up to the longest, and that length.
fn padded<T: Clone>(lists: impl Iterator<Item: Iterator<Item = T>>, filler: T) -> (Vec<T>, usize) {
    let lists: Vec<Vec<T>> = lists.map(Iterator::collect).collect();
    let length = lists.iter().map(Vec::len).max().unwrap_or(0);
    let fill = |mut list: Vec<T>| {
        list.resize(length, filler.clone());
        list
    };
    (lists.into_iter().flat_map(fill).collect(), length)
}

pub(super) fn floats<const D: usize>(
    values: impl IntoIterator<Item = f32>,
    shape: [usize; D],
    device: &Device,
) -> Tensor<D> {
    Tensor::from_data(TensorData::new(Vec::from_iter(values), shape), device)
}

pub(super) fn indices<const D: usize>(
    values: impl IntoIterator<Item = usize>,
    shape: [usize; D],
    device: &Device,
) -> Tensor<D, Int> {
    let values: Vec<i32> = values.into_iter().map(|index| index as i32).collect();
    Tensor::from_data(TensorData::new(values, shape), device)
}

/// Call it inside [`Device::guard`](crate::Device::guard), which makes an error of a GPU's failure.
/// `panic!` would first print that as a crash.
pub(super) fn read<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    tensor
        .try_into_vec_as()
        .unwrap_or_else(|cause| std::panic::resume_unwind(Box::new(cause.to_string())))
}
