//! Weights to and from safetensors, by name.

use std::collections::HashMap;
use std::iter::zip;
use std::path::Path;

use half::f16;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use crate::network::{Shape, Weights};
use crate::{Error, Precision};

/// Each set of values is stored under the weights' names, behind its prefix. Empty ones are left out.
pub(crate) fn write(
    shapes: &[Shape],
    sets: &[(&str, &Weights)],
    precision: Precision,
    metadata: Option<HashMap<String, String>>,
) -> std::io::Result<Vec<u8>> {
    let fits = |value: f32| match precision {
        Precision::Full => value.is_finite(),
        Precision::Half => f16::from_f32(value).is_finite(),
    };
    let mut tensors = Vec::new();
    for (prefix, weights) in sets {
        for (shape, values) in zip(shapes, *weights).filter(|(_, values)| !values.is_empty()) {
            let values = values.iter().copied();
            if let Some(value) = values.clone().find(|&value| !fits(value)) {
                let cause = format!("`{}` holds {value}, which cannot be saved", shape.name);
                return Err(std::io::Error::other(cause));
            }
            let (dtype, bytes): (Dtype, Vec<u8>) = match precision {
                Precision::Full => (Dtype::F32, values.flat_map(f32::to_le_bytes).collect()),
                Precision::Half => {
                    let halves = values.map(f16::from_f32);
                    (Dtype::F16, halves.flat_map(f16::to_le_bytes).collect())
                }
            };
            let name = format!("{prefix}{}", shape.name);
            tensors.push((name, dtype, &shape.dimensions, bytes));
        }
    }
    let views = tensors.iter().map(|(name, dtype, dimensions, bytes)| {
        TensorView::new(*dtype, dimensions.to_vec(), bytes).map(|view| (name, view))
    });
    let views = views.collect::<Result<Vec<_>, _>>();
    views
        .and_then(|views| safetensors::serialize(views, metadata))
        .map_err(std::io::Error::other)
}

/// Reads the weights that are wanted, and leaves the others empty.
pub(crate) fn read(
    shapes: &[Shape],
    file: &SafeTensors,
    prefix: &str,
    is_wanted: impl Fn(&Shape) -> bool,
    path: &Path,
) -> Result<Weights, Error> {
    let read = |shape: &Shape| match is_wanted(shape) {
        true => values(file, &format!("{prefix}{}", shape.name), &shape.dimensions),
        false => Ok(Vec::new()),
    };
    let weights: Result<Weights, String> = shapes.iter().map(read).collect();
    weights.map_err(|cause| Error::damaged(path, cause))
}

fn values(file: &SafeTensors, name: &str, dimensions: &[usize]) -> Result<Vec<f32>, String> {
    let tensor = file.tensor(name).map_err(|cause| cause.to_string())?;
    let (found, bytes) = (tensor.shape(), tensor.data());
    if found != dimensions {
        return Err(format!(
            "`{name}` is {found:?} where the settings need {dimensions:?}"
        ));
    }
    let full = |bytes: &[u8; 4]| f32::from_le_bytes(*bytes);
    let widen = |bytes: &[u8; 2]| f16::from_le_bytes(*bytes).to_f32();
    let values: Vec<f32> = match tensor.dtype() {
        Dtype::F32 => bytes.as_chunks().0.iter().map(full).collect(),
        Dtype::F16 => bytes.as_chunks().0.iter().map(widen).collect(),
        other => return Err(format!("`{name}` holds {other:?}, not F32 or F16")),
    };
    if !values.iter().all(|value| value.is_finite()) {
        return Err(format!("`{name}` holds a number that is not finite"));
    }
    Ok(values)
}
