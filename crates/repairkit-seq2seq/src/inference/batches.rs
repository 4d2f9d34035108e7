//! Divides many items into batches that suit the device.

use std::iter::zip;

use rayon::prelude::*;

use crate::Error;
use crate::batch::Description;
use crate::model::Blueprint;

/// Source tokens in one batch, which bounds its memory.
const SOURCE_ROWS: usize = 16_384;
/// A GPU is bound by its launches, so it takes batches this many times as large, one at a time.
const GPU_GAIN: usize = 8;
/// The floats that a batch's largest matrix should stay within, whatever the GPU allows.
const GPU_MATRIX: usize = 1 << 26;

/// Runs `work` on batches of items of like source length, and returns the results in the items'
/// order. `sizes` holds each item's source length and decoder rows, of which a batch on the
/// processor has up to `decoder_rows`.
pub(super) fn in_batches<R: Send>(
    blueprint: &Blueprint,
    sizes: &[(usize, usize)],
    decoder_rows: usize,
    work: impl Fn(&[usize]) -> Result<Vec<R>, Error> + Sync,
) -> Result<Vec<R>, Error> {
    let (description, device) = (&blueprint.description, &blueprint.device);
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.sort_by_key(|&item| sizes[item].0);
    let mut limits = (SOURCE_ROWS, decoder_rows);
    if let Some(floats) = device.buffer_limit() {
        let longest = order.last().map_or(0, |&item| sizes[item].0);
        let (floats, widths) = (floats.min(GPU_MATRIX), widest_rows(description, longest));
        limits.0 = (GPU_GAIN * limits.0).min(floats / widths.0);
        limits.1 = (GPU_GAIN * limits.1).min(floats / widths.1);
    }
    let (mut batches, mut used) = (Vec::<Vec<usize>>::new(), (0, 0_usize));
    for &item in &order {
        // A source is followed by its end marker.
        let size = (sizes[item].0 + 1, sizes[item].1);
        used = (used.0 + size.0, used.1.saturating_add(size.1));
        match batches.last_mut() {
            Some(batch) if used.0 <= limits.0 && used.1 <= limits.1 => batch.push(item),
            _ => {
                batches.push(vec![item]);
                used = size;
            }
        }
    }
    let results: Result<Vec<Vec<R>>, Error> = match device.buffer_limit() {
        None => batches.par_iter().map(|batch| work(batch)).collect(),
        Some(_) => batches.iter().map(|batch| work(batch)).collect(),
    };
    let mut placed: Vec<(usize, R)> = zip(order, results?.into_iter().flatten()).collect();
    placed.sort_unstable_by_key(|&(item, _)| item);
    Ok(placed.into_iter().map(|(_, result)| result).collect())
}

/// The most floats that any matrix has for a source token, and for a decoder row.
fn widest_rows(description: &Description, longest_source: usize) -> (usize, usize) {
    let model = &description.settings.model;
    let layers = 4 * model
        .embedding_size
        .max(model.encoder_size.max(model.decoder_size));
    let tokens = description.target_vocabulary.len() + longest_source.min(model.max_source_tokens);
    (layers, layers.max(tokens + 1))
}
