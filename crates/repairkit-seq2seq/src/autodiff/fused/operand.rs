//! Burn's tensors as the processor's matrices, and a kernel as a node of Burn's autodiff.

use std::cell::RefCell;

use burn::backend::Autodiff;
use burn::tensor::{DType, Int, Shape, Tensor};
use burn_flex::{Flex, FlexTensor};

use crate::engine::cpu::Cpu;
use crate::engine::node::{Tracked, leaf, record};
use crate::engine::{Groups, Matrix, View, Window};

thread_local! {
    /// A module's `forward` takes only tensors, so the layers find their kernels here.
    static KERNELS: RefCell<Option<Cpu>> = const { RefCell::new(None) };
}

/// Runs `work`, whose fused layers use `cpu`. A thread that waits inside it may take up other work,
/// so the earlier value is put back.
pub(crate) fn with_kernels<R>(cpu: &Cpu, work: impl FnOnce() -> R) -> R {
    let earlier = KERNELS.replace(Some(cpu.clone()));
    let result = work();
    KERNELS.set(earlier);
    result
}

pub(crate) fn kernels() -> Option<Cpu> {
    KERNELS.with_borrow(Clone::clone)
}

/// A tensor as a matrix, whose columns are its last dimension.
pub(crate) struct Operand {
    pub matrix: Matrix<Cpu>,
    shape: Shape,
    node: Option<Tracked<Cpu>>,
}

impl Operand {
    /// `None` for what the kernels cannot read: a GPU's tensor, an empty one, or one not of `f32`.
    pub fn of<const D: usize>(tensor: &Tensor<D>) -> Option<Self> {
        let (shape, tensor) = (tensor.shape(), tensor.clone());
        if tensor.dtype() != DType::F32 || shape.num_elements() == 0 {
            return None;
        }
        let (values, node) = if tensor.is_autodiff() {
            let node = tensor.try_into_primitive::<Autodiff<Flex>>().ok()?;
            (node.primitive().clone(), Some(node))
        } else {
            (tensor.try_into_primitive::<Flex>().ok()?, None)
        };
        Some(Self {
            matrix: as_matrix(values, shape[D - 1]),
            shape,
            node,
        })
    }

    pub fn view(&self) -> View<'_, Cpu> {
        self.matrix.view()
    }

    pub fn needs_gradient(&self) -> bool {
        self.node.as_ref().is_some_and(|node| node.is_tracked())
    }
}

/// One group for each of these row numbers, unless there are none.
pub(super) fn groups<const D: usize>(rows: &Tensor<D, Int>) -> Option<Groups> {
    let rows: Vec<i64> = rows.clone().try_into_vec_as().ok()?;
    (!rows.is_empty()).then(|| Groups::singles(rows.into_iter().map(|row| row as usize)))
}

/// `output` as a tensor of `dimensions`. `backward` turns its gradient into those of the inputs.
pub(crate) fn operation<const D: usize, const N: usize>(
    inputs: [&Operand; N],
    output: Matrix<Cpu>,
    dimensions: [usize; D],
    backward: impl FnOnce(Matrix<Cpu>) -> [Matrix<Cpu>; N] + Send + 'static,
) -> Tensor<D> {
    let (cols, output) = (output.window.cols, output.buffer.reshape(dimensions.into()));
    if inputs.iter().all(|input| input.node.is_none()) {
        return Tensor::from_primitive::<Flex>(output);
    }
    let constant = |input: &Operand| leaf::<Cpu>(&input.matrix.buffer, false);
    let nodes = inputs.map(|input| input.node.clone().unwrap_or_else(|| constant(input)));
    let mut shapes = inputs.map(|input| input.shape.clone()).into_iter();
    let node = record::<Cpu, N>(nodes.each_ref(), output, move |d_output| {
        let gradients = backward(as_matrix(d_output, cols));
        gradients.map(|gradient| Some(gradient.buffer.reshape(shapes.next()?)))
    });
    Tensor::from_primitive::<Autodiff<Flex>>(node)
}

/// It copies only a tensor whose values are not in order.
fn as_matrix(values: FlexTensor, cols: usize) -> Matrix<Cpu> {
    match values.layout().contiguous_offsets() {
        Some((start, end)) => Matrix {
            window: Window::dense(start, (end - start) / cols, cols),
            buffer: values,
        },
        None => as_matrix(values.to_contiguous(), cols),
    }
}
