//! The kernels for Burn's wgpu backend, written in CubeCL.
#![allow(
    clippy::too_many_arguments,
    reason = "a kernel takes each buffer and size separately"
)]

mod adapters;
mod attention;
mod connection;
mod elementwise;
mod grid;
mod launch;
mod lstm;
mod matmul;
mod output;
mod queue;
mod recurrence;
#[cfg(test)]
pub(crate) mod tests;

use std::sync::Arc;

use burn_std::stream::StreamId;
use burn_std::{DType, Shape};
use burn_wgpu::{CubeBackend, CubeTensor};
use parking_lot::Mutex;

pub(crate) use self::adapters::{FoundAdapter, adapters};
pub(crate) use self::connection::Connection;
use self::elementwise::{Function, RatesLaunch};
use self::grid::SIDE;
use self::launch::{cubes, elements, units};
use self::lstm::CellsLaunch;
use self::matmul::{SizesLaunch, Start};
use self::output::CopiedLaunch;
#[cfg(test)]
pub(crate) use self::queue::WAITING_LAUNCHES;
use self::queue::{Counts, Queue};
use super::{
    Attended, AttentionGradients, Binary, Copying, Engine, Groups, Matrix, Memory, Recurrence,
    RecurrenceTape, Rule, Span, Unary, Update, View, ViewMut, Window, Write,
};
use crate::Error;
use repairkit_sequence::beam::{Best, Continuation};

/// Below this many large tiles, small ones keep more of a GPU busy.
const ENOUGH_TILES: usize = 64;

#[derive(Clone)]
pub(crate) struct Gpu {
    connection: Arc<Connection>,
    stream: StreamId,
    queue: Arc<Mutex<Queue>>,
    pub counts: Arc<Counts>,
}

impl Engine for Gpu {
    type Backend = CubeBackend;
    /// A GPU reads weights where they lie.
    type Packed = (CubeTensor, Window, bool);

    fn buffer(&self, len: usize) -> CubeTensor {
        let Connection { client, device, .. } = &*self.connection;
        let (shape, handle) = (Shape::new([len]), self.allocate(len));
        CubeTensor::new_contiguous(client.clone(), device.clone(), shape, handle, DType::F32)
    }

    fn upload(&self, values: &[f32]) -> Result<CubeTensor, Error> {
        let buffer = self.buffer(values.len());
        self.write(&buffer.handle, values)?;
        Ok(buffer)
    }

    fn download(&self, buffer: &CubeTensor) -> Result<Vec<f32>, Error> {
        self.read(&buffer.handle)
    }

    fn enter<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        work()
    }

    fn each<T: Send, R: Send>(&self, items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
        items.into_iter().map(work).collect()
    }

    fn apply(&self, values: ViewMut<Self>, operation: Unary) {
        let (len, cols) = elements(values.window);
        let (function, constant, seed, threshold) = match operation {
            Unary::Fill(value) => (Function::Fill, value, 0, 0),
            Unary::Tanh => (Function::Tanh, 0.0, 0, 0),
            Unary::Relu => (Function::Relu, 0.0, 0, 0),
            Unary::Dropout(mask) => (Function::Dropout, mask.gain(), mask.seed, mask.threshold()),
        };
        if len > 0 {
            let values = values.arg();
            self.launch(units(len), move |client, count, dim| {
                elementwise::apply::launch(
                    client, count, dim, values, len, cols, constant, seed, threshold, function,
                );
            });
        }
    }

    fn combine(&self, values: ViewMut<Self>, other: View<Self>, operation: Binary) {
        let (len, cols) = elements(values.window);
        let (values, other) = (values.arg(), other.arg());
        self.launch(units(len), move |client, count, dim| {
            elementwise::combine::launch(client, count, dim, values, other, len, cols, operation);
        });
    }

    fn sum_rows(&self, out: ViewMut<Self>, rows: View<Self>, groups: &Groups) {
        let ((len, cols), out, rows) = (elements(out.window), out.arg(), rows.arg());
        let (bounds, members) = (self.numbers(&groups.bounds), self.numbers(&groups.members));
        self.launch(units(len), move |client, count, dim| {
            elementwise::sum_rows::launch(
                client, count, dim, out, rows, bounds, members, len, cols,
            );
        });
    }

    fn sum_all_rows(&self, out: ViewMut<Self>, values: View<Self>) {
        let ((rows, cols), out, values) = (values.shape(), out.arg(), values.arg());
        self.launch(cubes(cols.div_ceil(SIDE)), move |client, count, dim| {
            elementwise::sum_all_rows::launch(client, count, dim, out, values, rows, cols);
        });
    }

    fn matmul(&self, out: ViewMut<Self>, left: View<Self>, right: View<Self>, write: Write<Self>) {
        let ((rows, depth), (right_depth, cols)) = (left.shape(), right.shape());
        assert!(depth == right_depth && (rows, cols) == (out.window.rows, out.window.cols));
        let tiles = |reach: usize| rows.div_ceil(SIDE * reach) * cols.div_ceil(SIDE * reach);
        let is_large = rows > 2 * SIDE && tiles(4) >= ENOUGH_TILES;
        let reach = if is_large { 4 } else { 1 };
        // A binding that the kernel will not read still needs a buffer.
        let (start, bias) = match write {
            Write::Set => (Start::Zero, right),
            Write::Add => (Start::Current, right),
            Write::Bias(bias) => (Start::Bias, bias.cols(0..cols)),
        };
        let (out, left, right, bias) = (out.arg(), left.arg(), right.arg(), bias.arg());
        let sizes = SizesLaunch::new(rows, cols, depth);
        // SAFETY: the kernel stays within `sizes`, which are the windows', and `arg` has checked
        // that each window lies in its buffer.
        self.launch(cubes(tiles(reach)), move |client, count, dim| unsafe {
            matmul::matmul::launch_unchecked(
                client, count, dim, out, left, right, bias, sizes, reach, start,
            );
        });
    }

    fn pack(&self, right: View<Self>) -> Self::Packed {
        (right.buffer.clone(), right.window, right.transposed)
    }

    fn matmul_packed(
        &self,
        out: ViewMut<Self>,
        left: View<Self>,
        right: &Self::Packed,
        write: Write<Self>,
    ) {
        self.matmul(
            out,
            left,
            View {
                buffer: &right.0,
                window: right.1,
                transposed: right.2,
            },
            write,
        );
    }

    fn cell(
        &self,
        gates: ViewMut<Self>,
        state: ViewMut<Self>,
        previous: ViewMut<Self>,
        output: ViewMut<Self>,
    ) {
        let (len, size) = elements(output.window);
        let cells = CellsLaunch::new(gates.arg(), state.arg(), previous.arg(), output.arg());
        self.launch(units(len), move |client, count, dim| {
            lstm::cell::launch(client, count, dim, cells, len, size, false);
        });
    }

    fn cell_backward(
        &self,
        gates: ViewMut<Self>,
        d_state: ViewMut<Self>,
        previous: View<Self>,
        d_output: View<Self>,
    ) {
        let (len, size) = elements(d_output.window);
        let cells = CellsLaunch::new(gates.arg(), d_state.arg(), previous.arg(), d_output.arg());
        self.launch(units(len), move |client, count, dim| {
            lstm::cell::launch(client, count, dim, cells, len, size, true);
        });
    }

    fn recur(
        &self,
        recurrence: Recurrence<Self>,
        tape: &mut RecurrenceTape<Self>,
        state: &mut Matrix<Self>,
        output: &mut Matrix<Self>,
    ) {
        recurrence::forward(self, recurrence, tape, state, output);
    }

    fn recur_backward(
        &self,
        recurrence: Recurrence<Self>,
        tape: &mut RecurrenceTape<Self>,
        d_state: Matrix<Self>,
        d_output: View<Self>,
    ) {
        recurrence::backward(self, recurrence, tape, d_state, d_output);
    }

    fn attend(
        &self,
        memory: Memory<Self>,
        query: View<Self>,
        weights: ViewMut<Self>,
        context: ViewMut<Self>,
    ) {
        let (rows, memory) = (memory.spans.len(), self.memory(&memory));
        let (query, weights, context) = (query.arg(), weights.arg(), context.arg());
        self.launch(cubes(rows), move |client, count, dim| {
            attention::attend::launch(client, count, dim, memory, query, weights, context);
        });
    }

    fn attend_backward(
        &self,
        memory: Memory<Self>,
        attended: Attended<Self>,
        gradients: AttentionGradients<Self>,
    ) {
        let (rows, memory) = (memory.spans.len(), self.memory(&memory));
        let (query, weights) = (attended.query.arg(), attended.weights.arg());
        let (d_context, d_weights) = (gradients.d_context.arg(), gradients.d_weights.arg());
        let d_query = gradients.d_query.arg();
        self.launch(cubes(rows), move |client, count, dim| {
            attention::attend_backward::launch(
                client, count, dim, memory, query, weights, d_context, d_weights, d_query,
            );
        });
    }

    fn spread(
        &self,
        out: ViewMut<Self>,
        spans: &[Span],
        readers: &Groups,
        coefficients: View<Self>,
        vectors: View<Self>,
    ) {
        let (longest, cols) = (coefficients.window.cols, out.window.cols);
        let (len, spans) = (spans.len() * longest * cols, self.spans(spans));
        let bounds = self.numbers(&readers.bounds);
        let readers = self.numbers(&readers.members);
        let (out, coefficients, vectors) = (out.arg(), coefficients.arg(), vectors.arg());
        self.launch(units(len), move |client, count, dim| {
            attention::spread::launch(
                client,
                count,
                dim,
                out,
                spans,
                bounds,
                readers,
                coefficients,
                vectors,
                longest,
                cols,
            );
        });
    }

    fn token_loss(
        &self,
        logits: ViewMut<Self>,
        expected: &[u32],
        smoothing: f32,
        copying: Option<Copying<Self>>,
        out: ViewMut<Self>,
    ) {
        let (copy, (weights, copied)) = (copying.is_some(), self.copying(copying));
        let (rows, vocabulary) = (expected.len(), logits.window.cols - usize::from(copy));
        let (logits, expected, out) = (logits.arg(), self.numbers(expected), out.arg());
        self.launch(cubes(rows), move |client, count, dim| {
            output::token_loss::launch(
                client, count, dim, logits, expected, weights, copied, out, vocabulary, smoothing,
                copy,
            );
        });
    }

    fn token_loss_backward(
        &self,
        d_logits: ViewMut<Self>,
        expected: &[u32],
        (spans, tokens): (&[Span], &[u32]),
        (losses, d_losses): (View<Self>, View<Self>),
        d_weights: ViewMut<Self>,
    ) {
        let Window { rows, cols, .. } = d_logits.window;
        let (d_logits, expected) = (d_logits.arg(), self.numbers(expected));
        let copied = CopiedLaunch::new(self.spans(spans), self.numbers(tokens));
        let (losses, d_losses, d_weights) = (losses.arg(), d_losses.arg(), d_weights.arg());
        self.launch(cubes(rows), move |client, count, dim| {
            output::token_loss_backward::launch(
                client, count, dim, d_logits, expected, copied, losses, d_losses, d_weights, cols,
            );
        });
    }

    fn distribution(
        &self,
        logits: ViewMut<Self>,
        vocabulary: usize,
        copying: Option<Copying<Self>>,
    ) {
        let (copy, (weights, copied)) = (copying.is_some(), self.copying(copying));
        let (Window { rows, cols, .. }, logits) = (logits.window, logits.arg());
        self.launch(cubes(rows), move |client, count, dim| {
            output::distribution::launch(
                client, count, dim, logits, weights, copied, vocabulary, rows, cols, copy,
            );
        });
    }

    /// The device finds each row's best, and the host merges those few within each run.
    fn best_tokens(
        &self,
        distribution: ViewMut<Self>,
        priors: &[f32],
        runs: &[Span],
        first_token: usize,
        wanted: usize,
    ) -> Result<Vec<Vec<Continuation>>, Error> {
        let Window { rows, cols, .. } = distribution.window;
        let per_row = wanted.min(cols);
        let found = self.matrix(rows, 2 * per_row);
        let (chances, out) = (distribution.arg(), found.view().arg());
        self.launch(cubes(rows), move |client, count, dim| {
            output::best_tokens::launch(
                client,
                count,
                dim,
                chances,
                out,
                first_token,
                rows,
                cols,
                per_row,
            );
        });
        let values = self.download(&found.buffer)?;
        let of_run = |run: &Span| {
            let mut best = Best::new(wanted);
            for row in run.range() {
                let floor = best.floor(priors[row]);
                let pairs = values.as_chunks().0[row * per_row..][..per_row].iter();
                for &[chance, token] in pairs.take_while(|[chance, _]| *chance > floor) {
                    best.offer(row, token as u32, priors[row] + chance.ln());
                }
            }
            best.finish()
        };
        Ok(runs.iter().map(of_run).collect())
    }

    fn sum_squares(&self, out: ViewMut<Self>, values: View<Self>) {
        let (len, parts) = (elements(values.window).0, out.window.rows);
        let (out, values) = (out.arg(), values.arg());
        self.launch(cubes(parts), move |client, count, dim| {
            elementwise::sum_squares::launch(client, count, dim, out, values, len, parts);
        });
    }

    fn update(&self, weights: ViewMut<Self>, moments: ViewMut<Self>, update: Update<Self>) {
        let (len, cols) = elements(update.gradient.window);
        let (adam, [first, second]) = match update.rule {
            Rule::Sgd => (false, [1.0; 2]),
            Rule::Adam(corrections) => (true, corrections),
        };
        let (weights, moments, gradient) = (weights.arg(), moments.arg(), update.gradient.arg());
        let (rows, squared_norm) = (self.numbers(update.rows), update.squared_norm.arg());
        let rates = RatesLaunch::new(
            update.gradient_scale,
            update.max_norm,
            update.rate / first,
            second.sqrt().recip(),
        );
        self.launch(units(len), move |client, count, dim| {
            elementwise::update::launch(
                client,
                count,
                dim,
                weights,
                moments,
                gradient,
                rows,
                squared_norm,
                rates,
                len,
                cols,
                adam,
            );
        });
    }
}
