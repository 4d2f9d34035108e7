//! The kernels for Burn's flex backend, on its buffers without a copy.

mod attention;
#[cfg_attr(not(target_arch = "x86_64"), path = "no_bf16.rs")]
mod bf16;
mod cell;
mod gemm;
mod grid;
mod heads;
mod math;
mod norm;
mod output;
mod panels;
mod pool;
mod sweep;
mod tile;
mod update;
mod vectors;

use burn_flex::{Flex, FlexTensor};
use rayon::prelude::*;

use self::bf16::Bf16;
use self::gemm::Packed;
use self::grid::{Grid, GridMut};
pub(crate) use self::heads::{Heads, Mask};
use self::math::{map, map_with};
use self::pool::Pool;
use self::tile::Start;
pub(crate) use self::vectors::Vectors;
use super::{
    Attended, AttentionGradients, Binary, Copying, Engine, Groups, Memory, Span, Unary, Update,
    View, ViewMut, Write,
};
use crate::Error;
use repairkit_sequence::beam::Continuation;

#[derive(Clone)]
pub(crate) struct Cpu {
    pool: Pool,
    vectors: Vectors,
    /// Whether products round their operands.
    bf16: Option<Bf16>,
    /// Whether the other threads have work of their own, so that sharing a kernel would only add to it.
    is_alone: bool,
}

impl Cpu {
    pub fn new(vectors: Vectors) -> Self {
        Self {
            pool: Pool::default(),
            vectors,
            bf16: None,
            is_alone: false,
        }
    }

    /// The same for one of `tasks` tasks that run side by side.
    pub fn among(&self, tasks: usize) -> Self {
        Self {
            is_alone: tasks >= rayon::current_num_threads(),
            ..self.clone()
        }
    }
}

impl Engine for Cpu {
    type Backend = Flex;
    type Packed = Packed;

    fn with_bf16(&self) -> Option<Self> {
        Some(Self {
            bf16: Some(self.vectors.bf16()?),
            ..self.clone()
        })
    }

    fn buffer(&self, len: usize) -> FlexTensor {
        self.pool.block(len).into_tensor()
    }

    fn upload(&self, values: &[f32]) -> Result<FlexTensor, Error> {
        let mut buffer = self.buffer(values.len());
        buffer.storage_mut().copy_from_slice(values);
        Ok(buffer)
    }

    fn download(&self, buffer: &FlexTensor) -> Result<Vec<f32>, Error> {
        Ok(buffer.storage().to_vec())
    }

    /// From outside the thread pool, each kernel would put its caller to sleep and wake it again.
    fn enter<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        rayon::scope(|_| work())
    }

    fn each<T: Send, R: Send>(&self, items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
        items.into_par_iter().map(&work).collect()
    }

    fn apply(&self, values: ViewMut<Self>, operation: Unary) {
        let cols = values.window.cols;
        self.each_row(
            [values.into()],
            4 * cols,
            #[inline(always)]
            |row, [values]| match operation {
                Unary::Fill(value) => values.fill(value),
                Unary::Tanh => {
                    for value in values {
                        *value = math::tanh(*value);
                    }
                }
                Unary::Relu => map(values, |value| value.max(0.0)),
                Unary::Dropout(dropout) => {
                    let (factor, first) = (dropout.factors(), (row * cols) as u32);
                    for (col, value) in values.iter_mut().enumerate() {
                        *value *= factor(first.wrapping_add(col as u32));
                    }
                }
            },
        );
    }

    fn combine(&self, values: ViewMut<Self>, other: View<Self>, operation: Binary) {
        let other = Grid::from(other);
        self.each_row(
            [values.into()],
            2 * other.cols,
            #[inline(always)]
            |row, [values]| {
                let other = other.row(row);
                match operation {
                    Binary::Copy => values.copy_from_slice(other),
                    Binary::Add => map_with(values, other, |sum, term| sum + term),
                    Binary::TanhBackward => map_with(values, other, |d, y| d * (1.0 - y * y)),
                    Binary::ReluBackward => {
                        map_with(values, other, |d, y| if y > 0.0 { d } else { 0.0 });
                    }
                }
            },
        );
    }

    fn sum_rows(&self, out: ViewMut<Self>, rows: View<Self>, groups: &Groups) {
        assert_eq!(
            (out.window.rows, out.window.cols),
            (groups.len(), rows.window.cols)
        );
        let rows = Grid::from(rows);
        self.each_row(
            [out.into()],
            2 * rows.cols * groups.members.len().div_ceil(groups.len().max(1)),
            #[inline(always)]
            |group, [out]| match groups.get(group) {
                [] => out.fill(0.0),
                [first, rest @ ..] => {
                    out.copy_from_slice(rows.row(*first as usize));
                    for &row in rest {
                        map_with(out, rows.row(row as usize), |sum, term| sum + term);
                    }
                }
            },
        );
    }

    /// By columns, since one row of output would be one thread's work.
    fn sum_all_rows(&self, out: ViewMut<Self>, rows: View<Self>) {
        let (mut out, rows) = (GridMut::from(out), Grid::from(rows));
        let share = rows.cols.div_ceil(rayon::current_num_threads()).max(128);
        let shares = out.row(0).par_chunks_mut(share).enumerate();
        shares.for_each(|(index, sums)| {
            self.vectors.run(
                #[inline(always)]
                || {
                    sums.fill(0.0);
                    for row in 0..rows.rows {
                        map_with(sums, &rows.row(row)[index * share..], |sum, term| {
                            sum + term
                        });
                    }
                },
            );
        });
    }

    fn matmul(&self, out: ViewMut<Self>, left: View<Self>, right: View<Self>, write: Write<Self>) {
        gemm::matmul(self, out.into(), left.into(), right.into(), write.into());
    }

    fn pack(&self, right: View<Self>) -> Packed {
        gemm::pack(self, right.into())
    }

    fn matmul_packed(
        &self,
        out: ViewMut<Self>,
        left: View<Self>,
        right: &Packed,
        write: Write<Self>,
    ) {
        gemm::matmul_packed(self, out.into(), left.into(), right, write.into());
    }

    fn cell(
        &self,
        gates: ViewMut<Self>,
        state: ViewMut<Self>,
        previous: ViewMut<Self>,
        output: ViewMut<Self>,
    ) {
        cell::forward(
            self,
            gates.into(),
            state.into(),
            previous.into(),
            output.into(),
        );
    }

    fn cell_backward(
        &self,
        gates: ViewMut<Self>,
        d_state: ViewMut<Self>,
        previous: View<Self>,
        d_output: View<Self>,
    ) {
        cell::backward(
            self,
            gates.into(),
            d_state.into(),
            previous.into(),
            d_output.into(),
        );
    }

    fn attend(
        &self,
        memory: Memory<Self>,
        query: View<Self>,
        weights: ViewMut<Self>,
        context: ViewMut<Self>,
    ) {
        attention::forward(self, memory, query.into(), weights.into(), context.into());
    }

    fn attend_backward(
        &self,
        memory: Memory<Self>,
        attended: Attended<Self>,
        gradients: AttentionGradients<Self>,
    ) {
        attention::backward(self, memory, attended, gradients);
    }

    fn spread(
        &self,
        out: ViewMut<Self>,
        spans: &[Span],
        readers: &Groups,
        coefficients: View<Self>,
        vectors: View<Self>,
    ) {
        let (coefficients, vectors) = (coefficients.into(), vectors.into());
        attention::spread(self, out.into(), spans, readers, coefficients, vectors);
    }

    fn token_loss(
        &self,
        logits: ViewMut<Self>,
        expected: &[u32],
        smoothing: f32,
        copying: Option<Copying<Self>>,
        out: ViewMut<Self>,
    ) {
        output::token_loss(
            self,
            logits.into(),
            expected,
            smoothing,
            copying,
            out.into(),
        );
    }

    fn token_loss_backward(
        &self,
        d_logits: ViewMut<Self>,
        expected: &[u32],
        source: (&[Span], &[u32]),
        losses: (View<Self>, View<Self>),
        d_weights: ViewMut<Self>,
    ) {
        let losses = (losses.0.into(), losses.1.into());
        output::token_loss_backward(
            self,
            d_logits.into(),
            expected,
            source,
            losses,
            d_weights.into(),
        );
    }

    fn distribution(
        &self,
        logits: ViewMut<Self>,
        vocabulary: usize,
        copying: Option<Copying<Self>>,
    ) {
        output::distribution(self, logits.into(), vocabulary, copying);
    }

    fn best_tokens(
        &self,
        distribution: ViewMut<Self>,
        priors: &[f32],
        runs: &[Span],
        first_token: usize,
        count: usize,
    ) -> Result<Vec<Vec<Continuation>>, Error> {
        let distribution = Grid::new(distribution.buffer.storage(), distribution.window);
        Ok(output::best_tokens(
            self,
            distribution,
            priors,
            runs,
            first_token,
            count,
        ))
    }

    fn sum_squares(&self, out: ViewMut<Self>, values: View<Self>) {
        update::sum_squares(self, out.into(), values.into());
    }

    fn update(&self, weights: ViewMut<Self>, moments: ViewMut<Self>, update: Update<Self>) {
        update::update(self, weights.into(), moments.into(), update);
    }
}

impl<'a> From<Write<'a, Cpu>> for Start<'a> {
    fn from(write: Write<'a, Cpu>) -> Self {
        match write {
            Write::Set => Self::Zero,
            Write::Add => Self::Current,
            Write::Bias(row) => Self::Row(Grid::from(row).values),
        }
    }
}
