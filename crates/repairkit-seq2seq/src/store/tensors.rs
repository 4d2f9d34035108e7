//! Weights to and from safetensors, by name.

use std::collections::HashMap;
use std::path::Path;

use half::f16;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use crate::network::layout::{Layout, Parts};
use crate::{Error, Precision};

/// Each set of values is stored under the weights' names, behind its prefix.
pub(crate) fn write(
    layout: &Layout,
    sets: &[(&str, &Parts<Vec<f32>>)],
    precision: Precision,
    metadata: Option<HashMap<String, String>>,
) -> std::io::Result<Vec<u8>> {
    let mut tensors = Vec::new();
    for (prefix, parts) in sets {
        for (part, values) in layout
            .parts
            .iter()
            .zip(*parts)
            .filter(|(_, values)| !values.is_empty())
        {
            for weight in &part.weights {
                let values = values[weight.window.extent()].iter();
                let fits = |&value: &f32| match precision {
                    Precision::Full => value.is_finite(),
                    Precision::Half => f16::from_f32(value).is_finite(),
                };
                if let Some(value) = values.clone().find(|value| !fits(value)) {
                    let cause = format!("`{}` holds {value}, which cannot be saved", weight.name);
                    return Err(std::io::Error::other(cause));
                }
                let (dtype, bytes): (Dtype, Vec<u8>) = match precision {
                    Precision::Full => (
                        Dtype::F32,
                        values.flat_map(|value| value.to_le_bytes()).collect(),
                    ),
                    Precision::Half => (
                        Dtype::F16,
                        values
                            .flat_map(|&value| f16::from_f32(value).to_le_bytes())
                            .collect(),
                    ),
                };
                let shape = vec![weight.window.rows, weight.window.cols];
                tensors.push((format!("{prefix}{}", weight.name), dtype, shape, bytes));
            }
        }
    }
    let views = tensors.iter().map(|(name, dtype, shape, bytes)| {
        TensorView::new(*dtype, shape.clone(), bytes).map(|view| (name, view))
    });
    let views = views.collect::<Result<Vec<_>, _>>();
    views
        .and_then(|views| safetensors::serialize(views, metadata))
        .map_err(std::io::Error::other)
}

/// Reads the parts that are `wanted`, and leaves the others empty.
pub(crate) fn read(
    layout: &Layout,
    file: &SafeTensors,
    prefix: &str,
    wanted: Parts<bool>,
    path: &Path,
) -> Result<Parts<Vec<f32>>, Error> {
    let mut parts = Parts::<Vec<f32>>::default();
    for ((part, values), _) in layout
        .parts
        .iter()
        .zip(&mut parts)
        .zip(wanted)
        .filter(|pair| pair.1)
    {
        for weight in &part.weights {
            let name = format!("{prefix}{}", weight.name);
            let tensor = file
                .tensor(&name)
                .map_err(|cause| Error::damaged(path, cause))?;
            let shape = [weight.window.rows, weight.window.cols];
            if tensor.shape() != shape {
                let cause = format!(
                    "`{name}` is {:?} where the settings need {shape:?}",
                    tensor.shape()
                );
                return Err(Error::damaged(path, cause));
            }
            let (bytes, start) = (tensor.data(), values.len());
            match tensor.dtype() {
                Dtype::F32 => values.extend(
                    bytes
                        .as_chunks()
                        .0
                        .iter()
                        .map(|&bytes| f32::from_le_bytes(bytes)),
                ),
                Dtype::F16 => {
                    values.extend(
                        bytes
                            .as_chunks()
                            .0
                            .iter()
                            .map(|&bytes| f16::from_le_bytes(bytes).to_f32()),
                    );
                }
                other => {
                    return Err(Error::damaged(
                        path,
                        format!("`{name}` holds {other:?}, not F32 or F16"),
                    ));
                }
            }
            if !values[start..].iter().all(|value| value.is_finite()) {
                let cause = format!("`{name}` holds a number that is not finite");
                return Err(Error::damaged(path, cause));
            }
        }
        values.resize(part.rows() * part.cols, 0.0);
    }
    Ok(parts)
}
