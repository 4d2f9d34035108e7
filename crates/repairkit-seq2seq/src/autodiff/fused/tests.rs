//! Each fused operation against its twin in plain Burn: the result, and every gradient.

use std::iter::zip;

use burn::module::Param;
use burn::tensor::{Device, Tensor};

use super::*;
use crate::autodiff::inputs::{floats, indices, read};
use crate::autodiff::optimiser::{Descent, Moments};
use crate::autodiff::{Dropout, Rows};
use crate::engine::cpu::{Cpu, Vectors};
use crate::engine::{self, FLAT_COLS, Rule};

fn values<const D: usize>(shape: [usize; D], seed: usize) -> Tensor<D> {
    let wave = |index: usize| ((index * index + seed) as f32 * 0.7).sin();
    floats(
        (0..shape.iter().product()).map(wave),
        shape,
        &Device::flex(),
    )
}

fn assert_close(fused: &[f32], plain: &[f32], what: &str) {
    assert_eq!(fused.len(), plain.len(), "{what}");
    for (fused, plain) in zip(fused, plain) {
        assert!(
            (fused - plain).abs() < 1e-4 * (1.0 + plain.abs()),
            "{what}: {fused} {plain}"
        );
    }
}

/// Whether it is in a kernel's pool shows that the kernel ran, and not its twin.
fn is_pooled(tensor: &Tensor<3>) -> bool {
    let buffer = Operand::of(tensor).unwrap().matrix.buffer;
    buffer.data_arc().property() == burn_std::AllocationProperty::Other
}

fn agree<const N: usize>(
    shapes: [[usize; 3]; N],
    fuses: bool,
    layer: impl Fn([Tensor<3>; N]) -> Tensor<3>,
) {
    let inputs = || std::array::from_fn(|index| values(shapes[index], index));
    let run = |fuses: bool| {
        let leaves = inputs().map(|input| input.autodiff().require_grad());
        let output = layer(leaves.clone());
        assert_eq!(is_pooled(&output), fuses, "{shapes:?}");
        // Transposed, so that the gradient which reaches the layer is out of order.
        let turned = output.clone().transpose();
        let weights = values(turned.dims(), 9).autodiff();
        let gradients = (turned * weights).sum().backward();
        let mut all = vec![read(output), read(layer(inputs()))];
        all.extend(leaves.map(|leaf| read(leaf.grad(&gradients).unwrap())));
        all
    };
    let plain = run(false);
    for vectors in Vectors::available() {
        let fused = with_kernels(&Cpu::new(vectors), || run(fuses));
        for (index, (fused, plain)) in zip(&fused, &plain).enumerate() {
            assert_close(
                fused,
                plain,
                &format!("{shapes:?} {} {index}", vectors.name()),
            );
        }
    }
}

fn parameter<const D: usize>(tensor: Tensor<D>) -> Param<Tensor<D>> {
    Param::initialized(Default::default(), tensor)
}

#[test]
fn a_linear_layer() {
    let layer = |weight: Tensor<3>, bias: Option<Tensor<3>>| Linear {
        weight: parameter(weight.flatten(0, 1)),
        bias: bias.map(|bias| parameter(bias.flatten(0, 2))),
    };
    agree(
        [[3, 5, 7], [1, 7, 19], [1, 1, 19]],
        true,
        |[input, weight, bias]| layer(weight, Some(bias)).forward(input),
    );
    agree([[3, 7, 5], [1, 9, 1]], true, |[input, weight]| {
        layer(weight.narrow(1, 2, 7), None).forward(input.transpose())
    });
}

#[test]
fn embeddings_of_rows_that_repeat() {
    agree([[1, 7, 5]], true, |[table]| {
        let rows = indices([6, 0, 2, 2, 6, 2], [2, 3], &table.device());
        embed(
            &burn::nn::Embedding {
                weight: parameter(table.flatten(0, 1)),
            },
            rows,
        )
    });
}

#[test]
fn a_norm() {
    for size in [7, 70] {
        agree(
            [[3, 5, size], [1, 1, size], [1, 1, size]],
            true,
            |[input, gamma, beta]| {
                let [gamma, beta] = [gamma, beta].map(|row| parameter(row.flatten(0, 2)));
                LayerNorm { gamma, beta }.forward(input * 3.0 + 10.0)
            },
        );
    }
}

#[test]
fn attention_with_each_shape_of_mask() {
    for count in [1, 4, 13] {
        let shapes = [[2, count, 15], [2, 11, 15], [2, 11, 15]];
        for mask in [
            None,
            Some([2, 1, 11]),
            Some([1, count, 11]),
            Some([2, count, 11]),
        ] {
            agree(shapes, true, |[queries, keys, more]| {
                let mask = mask.map(|shape| (values(shape, 5) - 0.5).clamp_min(0.0) * -1e9);
                attention(queries, keys, more, mask, 3)
            });
        }
    }
}

#[test]
fn a_learned_mask_gets_its_gradient() {
    let shapes = [[2, 7, 6], [2, 5, 6], [2, 5, 6], [1, 7, 5]];
    agree(shapes, false, |[queries, keys, values, mask]| {
        attention(queries, keys, values, Some(mask), 3)
    });
}

#[test]
fn a_history_follows_the_rows_that_are_selected() {
    let run = || {
        let rows = |rows: &[usize]| indices(rows.to_vec(), [rows.len()], &Device::flex());
        let mut history = History::default();
        history.append(values([3, 2, 5], 0).narrow(0, 1, 2));
        let mut history = history
            .select_rows(&rows(&[1, 0, 0]))
            .select_rows(&rows(&[2, 0, 0, 1]));
        let all = history.append(values([4, 1, 5], 1));
        assert_eq!(history.steps(), 3);
        all
    };
    let parents = [1, 2, 2, 1].map(|row| values([3, 2, 5], 0).narrow(0, row, 1));
    let expected = read(Tensor::cat(
        vec![Tensor::cat(parents.into(), 0), values([4, 1, 5], 1)],
        1,
    ));
    let fused = with_kernels(&Cpu::new(Vectors::widest()), run);
    assert!(is_pooled(&fused));
    assert_eq!([read(fused), read(run())], [expected.clone(), expected]);
}

#[test]
fn the_loss() {
    agree([[2, 3, 41]], true, |[logits]| {
        cross_entropy(&(logits * 5.0), [0, 40, 7, 7, 1, 33].into_iter())
    });
}

#[test]
fn dropout_draws_a_new_mask_each_time() {
    let dropout = || {
        Dropout::new(engine::Dropout {
            rate: 0.25,
            seed: 3,
        })
    };
    agree([[3, 5, 7]], true, |[input]| dropout().apply(input));
    let (mut dropout, ones) = (dropout(), Tensor::<1>::ones([4000], &Device::flex()));
    let twice = dropout.apply(ones);
    let kept = read(dropout.apply(twice))
        .into_iter()
        .filter(|&value| value > 0.0);
    assert!((2150..2350).contains(&kept.count()));
}

#[test]
fn the_optimiser() {
    let shard = |seed| {
        vec![
            values([700], seed),
            values([1, 900], seed + 1).flatten(0, 1),
        ]
    };
    let inputs = || {
        let moments = Moments::Joined(Box::new(values([2, 2 * FLAT_COLS], 1).abs() + 0.01));
        (
            values([2, FLAT_COLS], 0),
            moments,
            vec![shard(2), shard(4), shard(6)],
        )
    };
    for (rule, max_norm) in [
        (Rule::Sgd, 1e3),
        (Rule::Sgd, 2.0),
        (Rule::Adam([0.3, 0.2]), 2.0),
    ] {
        let descent = Descent {
            rule,
            rate: 0.5,
            max_norm,
            gradient_scale: 0.25,
        };
        let (weights, moments, shards) = inputs();
        let fused = descent.apply(&Cpu::new(Vectors::widest()), weights, moments, shards);
        let (weights, moments, shards) = inputs();
        let plain = descent.plain(weights, moments, shards);
        if let Rule::Adam(_) = rule {
            let both = |moments: Moments| moments.apart(&plain.weights).map(read).concat();
            assert_close(&both(fused.moments), &both(plain.moments), "moments");
        }
        assert_close(&read(fused.weights), &read(plain.weights), "weights");
        assert_close(&read(fused.squared_norm), &read(plain.squared_norm), "norm");
    }
}
