//! Registers a computation with its own backward pass as one node of Burn's autodiff graph.
//!
//! The nodes sit on the concrete backends, below Burn's dispatch layer, so they are the same
//! whether or not a consumer turns on Burn's fusion.

use std::fmt;

use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::tensor::FloatTensor;
use burn::backend::{Autodiff, AutodiffBackend};

use crate::engine::{Buffer, Engine};

pub(crate) type Tracked<E> = FloatTensor<Autodiff<<E as Engine>::Backend>>;

/// From the output's gradient to those of the inputs.
type BackwardPass<E, const N: usize> = Box<dyn FnOnce(Buffer<E>) -> [Option<Buffer<E>>; N] + Send>;

struct Node<E: Engine, const N: usize>(BackwardPass<E, N>);

pub(crate) fn leaf<E: Engine>(buffer: &Buffer<E>, trained: bool) -> Tracked<E> {
    let tensor = Autodiff::<E::Backend>::from_inner(buffer.clone());
    if trained {
        tensor.require_grad()
    } else {
        tensor
    }
}

pub(crate) fn record<E: Engine, const N: usize>(
    inputs: [&Tracked<E>; N],
    output: Buffer<E>,
    backward: impl FnOnce(Buffer<E>) -> [Option<Buffer<E>>; N] + Send + 'static,
) -> Tracked<E> {
    let node = Node::<E, N>(Box::new(backward));
    let parents = inputs.map(|input| input.node());
    match node
        .prepare::<NoCheckpointing>(parents)
        .compute_bound()
        .stateful()
    {
        OpsKind::Tracked(operation) => operation.finish((), output),
        OpsKind::UnTracked(operation) => operation.finish(output),
    }
}

impl<E: Engine, const N: usize> Backward<E::Backend, N> for Node<E, N> {
    type State = ();

    fn backward(self, ops: Ops<(), N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let d_inputs = self.0(gradients.consume::<E::Backend>(&ops.node));
        for (parent, d_input) in ops.parents.into_iter().zip(d_inputs) {
            if let (Some(parent), Some(d_input)) = (parent, d_input) {
                gradients.register::<E::Backend>(parent.id, d_input);
            }
        }
    }
}

impl<E: Engine, const N: usize> fmt::Debug for Node<E, N> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("FusedOperation")
    }
}
