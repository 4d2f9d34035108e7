//! Looking up embeddings, without the copy of the table that Burn makes for each lookup.

use burn::nn::Embedding;
use burn::tensor::{Int, Tensor};

use super::{Operand, groups, kernels, operation};
use crate::engine::Engine;

/// `table.forward(rows)`: `[batch, length]` becomes `[batch, length, size]`.
pub fn embed(table: &Embedding, rows: Tensor<2, Int>) -> Tensor<3> {
    fused(&table.weight.val(), &rows).unwrap_or_else(|| table.forward(rows))
}

fn fused(table: &Tensor<2>, rows: &Tensor<2, Int>) -> Option<Tensor<3>> {
    let (cpu, [entries, size], [batch, length]) = (kernels()?, table.dims(), rows.dims());
    let (table, rows) = (Operand::of(table)?, groups(rows)?);
    let output = cpu.gathered(table.view(), &rows);
    Some(operation(
        [&table],
        output,
        [batch, length, size],
        move |d_output| [cpu.gathered(d_output.view(), &rows.transposed(entries))],
    ))
}
