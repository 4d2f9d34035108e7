//! Scaled dot-product attention as one operation.

use burn::tensor::Tensor;
use burn::tensor::activation::softmax;

use super::{Operand, kernels, operation};
use crate::engine::Matrix;
use crate::engine::cpu::{Heads, Mask};

/// `softmax(Q Kᵀ / √d + mask) V` for each of `heads` heads (Vaswani et al., 2017).
///
/// `queries` and the result are `[batch, queries, size]`, and `keys` and `values` are
/// `[batch, length, size]`. A head is a run of `d = size / heads` columns. `mask` is
/// `[batch or 1, queries or 1, length]`.
pub fn attention(
    queries: Tensor<3>,
    keys: Tensor<3>,
    values: Tensor<3>,
    mask: Option<Tensor<3>>,
    heads: usize,
) -> Tensor<3> {
    let ([batch, count, size], length) = (queries.dims(), keys.dims()[1]);
    assert!(
        size.is_multiple_of(heads),
        "{heads} heads cannot share {size} columns"
    );
    assert_eq!(
        [keys.dims(), values.dims()],
        [[batch, length, size]; 2],
        "keys and values"
    );
    if let Some(context) = fused([&queries, &keys, &values], mask.as_ref(), heads) {
        return context;
    }
    let split = |states: Tensor<3>, rows| {
        let by_head = states.reshape([batch, rows, heads, size / heads]);
        by_head.swap_dims(1, 2)
    };
    let queries = split(queries / ((size / heads) as f32).sqrt(), count);
    let mut scores = queries.matmul(split(keys, length).transpose());
    if let Some(mask) = mask {
        scores = scores + mask.unsqueeze_dim(1);
    }
    let context = softmax(scores, 3).matmul(split(values, length));
    context.swap_dims(1, 2).reshape([batch, count, size])
}

fn fused(tensors: [&Tensor<3>; 3], mask: Option<&Tensor<3>>, heads: usize) -> Option<Tensor<3>> {
    let (cpu, dimensions) = (kernels()?, tensors[0].dims());
    let ([items, queries, size], length) = (dimensions, tensors[1].dims()[1]);
    let shape = Heads {
        items,
        queries,
        length,
        size,
        heads,
    };
    let mask = match mask {
        Some(mask) => {
            let [by_item, by_query, by_key] = mask.dims();
            let fits = [1, items].contains(&by_item) && [1, queries].contains(&by_query);
            // The kernel gives a mask no gradient, so one that is learned is left to Burn.
            let is_constant = |mask: &Operand| fits && by_key == length && !mask.needs_gradient();
            Some((Operand::of(mask).filter(is_constant)?, by_item, by_query))
        }
        None => None,
    };
    let mask = mask.as_ref().map(|&(ref mask, items, queries)| Mask {
        values: mask.view(),
        items,
        queries,
    });
    let [first, second, third] = tensors.map(Operand::of);
    let inputs = [&first?, &second?, &third?];
    let keeps = inputs.iter().any(|input| input.needs_gradient());
    let (context, weights) = shape.forward(&cpu, inputs.map(Operand::view), mask, keeps);
    let kept = inputs.map(|input| input.matrix.clone());
    Some(operation(inputs, context, dimensions, move |d_context| {
        let weights = weights.expect("they are kept where a gradient is needed");
        let operands = kept.each_ref().map(Matrix::view);
        shape.backward(&cpu, operands, weights.view(), d_context.view())
    }))
}
