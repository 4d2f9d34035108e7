//! The kernels for Burn's wgpu backend, written in CubeCL. Each method is one launch.
#![allow(
    clippy::too_many_arguments,
    reason = "a kernel takes each buffer and size separately"
)]

mod attention;
mod elementwise;
mod grid;
mod launch;
mod matmul;
mod output;

use std::sync::Arc;
use std::sync::atomic::Ordering;

use burn_wgpu::{CubeBackend, CubeTensor};
use cubecl::client::Client;

use self::attention::MemoryLaunch;
use self::elementwise::{Function, RatesLaunch};
use self::launch::{Counts, cube};
use self::matmul::{SIDE, SizesLaunch, Start};
use self::output::CopiedLaunch;
use super::{
    Attended, AttentionGradients, Binary, Copying, Engine, Groups, Memory, Rule, Span, Unary,
    Update, View, ViewMut, Window, Write,
};
use crate::beam::{Continuation, keep_best};

/// Below this many large tiles, small ones keep more of a GPU busy.
const ENOUGH_TILES: usize = 64;

#[derive(Clone)]
pub(crate) struct Gpu {
    client: Client,
    device: cubecl::Device,
    pub counts: Arc<Counts>,
}

impl Engine for Gpu {
    type Backend = CubeBackend;
    /// A GPU reads weights where they lie.
    type Packed = (CubeTensor, Window, bool);

    fn buffer(&self, len: usize) -> CubeTensor {
        self.tensor(self.client.empty(len * size_of::<f32>()), len)
    }

    fn upload(&self, values: &[f32]) -> CubeTensor {
        self.tensor(
            self.client.create_from_slice(bytemuck::cast_slice(values)),
            values.len(),
        )
    }

    fn download(&self, buffer: &CubeTensor) -> Vec<f32> {
        self.counts.read_backs.fetch_add(1, Ordering::Relaxed);
        let bytes = self.client.read_one_unchecked(buffer.handle.clone());
        bytes
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| f32::from_ne_bytes(bytes))
            .collect()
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
            elementwise::apply::launch(
                &self.client,
                self.units(len),
                cube(),
                values.arg(),
                len,
                cols,
                constant,
                seed,
                threshold,
                function,
            );
        }
    }

    fn combine(&self, values: ViewMut<Self>, other: View<Self>, operation: Binary) {
        let (len, cols) = elements(values.window);
        elementwise::combine::launch(
            &self.client,
            self.units(len),
            cube(),
            values.arg(),
            other.arg(),
            len,
            cols,
            operation,
        );
    }

    fn sum_rows(&self, out: ViewMut<Self>, rows: View<Self>, groups: &Groups) {
        let (len, cols) = elements(out.window);
        let (bounds, members) = (self.numbers(&groups.bounds), self.numbers(&groups.members));
        elementwise::sum_rows::launch(
            &self.client,
            self.units(len),
            cube(),
            out.arg(),
            rows.arg(),
            bounds,
            members,
            len,
            cols,
        );
    }

    fn matmul(&self, out: ViewMut<Self>, left: View<Self>, right: View<Self>, write: Write<Self>) {
        let ((rows, depth), (_, cols)) = (left.shape(), right.shape());
        let tiles = |reach: usize| rows.div_ceil(SIDE * reach) * cols.div_ceil(SIDE * reach);
        let reach = if rows > 2 * SIDE && tiles(4) >= ENOUGH_TILES {
            4
        } else {
            1
        };
        // A binding that the kernel will not read still needs a buffer.
        let (start, bias) = match write {
            Write::Set => (Start::Zero, right),
            Write::Add => (Start::Current, right),
            Write::Bias(bias) => (Start::Bias, bias),
        };
        let (cubes, sizes) = (
            self.cubes(tiles(reach)),
            SizesLaunch::new(rows, cols, depth),
        );
        matmul::matmul::launch(
            &self.client,
            cubes,
            cube(),
            out.arg(),
            left.arg(),
            right.arg(),
            bias.arg(),
            sizes,
            reach,
            start,
        );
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
        elementwise::cell::launch(
            &self.client,
            self.units(len),
            cube(),
            gates.arg(),
            state.arg(),
            previous.arg(),
            output.arg(),
            len,
            size,
        );
    }

    fn cell_backward(
        &self,
        gates: ViewMut<Self>,
        d_state: ViewMut<Self>,
        previous: View<Self>,
        d_output: View<Self>,
    ) {
        let (len, size) = elements(d_output.window);
        elementwise::cell_backward::launch(
            &self.client,
            self.units(len),
            cube(),
            gates.arg(),
            d_state.arg(),
            previous.arg(),
            d_output.arg(),
            len,
            size,
        );
    }

    fn attend(
        &self,
        memory: Memory<Self>,
        query: View<Self>,
        weights: ViewMut<Self>,
        context: ViewMut<Self>,
    ) {
        let (cubes, memory) = (self.cubes(memory.spans.len()), self.memory(&memory));
        attention::attend::launch(
            &self.client,
            cubes,
            cube(),
            memory,
            query.arg(),
            weights.arg(),
            context.arg(),
        );
    }

    fn attend_backward(
        &self,
        memory: Memory<Self>,
        attended: Attended<Self>,
        gradients: AttentionGradients<Self>,
    ) {
        attention::attend_backward::launch(
            &self.client,
            self.cubes(memory.spans.len()),
            cube(),
            self.memory(&memory),
            attended.query.arg(),
            attended.weights.arg(),
            gradients.d_context.arg(),
            gradients.d_weights.arg(),
            gradients.d_query.arg(),
        );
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
        attention::spread::launch(
            &self.client,
            self.units(spans.len() * longest * cols),
            cube(),
            out.arg(),
            self.spans(spans),
            self.numbers(&readers.bounds),
            self.numbers(&readers.members),
            coefficients.arg(),
            vectors.arg(),
            longest,
            cols,
        );
    }

    fn token_loss(
        &self,
        logits: ViewMut<Self>,
        expected: &[u32],
        copying: Option<Copying<Self>>,
        out: ViewMut<Self>,
    ) {
        let (copy, (weights, copied)) = (copying.is_some(), self.copying(copying));
        let (cubes, vocabulary) = (
            self.cubes(expected.len()),
            logits.window.cols - usize::from(copy),
        );
        output::token_loss::launch(
            &self.client,
            cubes,
            cube(),
            logits.arg(),
            self.numbers(expected),
            weights,
            copied,
            out.arg(),
            vocabulary,
            copy,
        );
    }

    fn token_loss_backward(
        &self,
        d_logits: ViewMut<Self>,
        expected: &[u32],
        (spans, tokens): (&[Span], &[u32]),
        (losses, d_losses): (View<Self>, View<Self>),
        d_weights: ViewMut<Self>,
    ) {
        output::token_loss_backward::launch(
            &self.client,
            self.cubes(expected.len()),
            cube(),
            d_logits.arg(),
            self.numbers(expected),
            CopiedLaunch::new(self.spans(spans), self.numbers(tokens)),
            losses.arg(),
            d_losses.arg(),
            d_weights.arg(),
            d_logits.window.cols,
        );
    }

    fn distribution(
        &self,
        logits: ViewMut<Self>,
        vocabulary: usize,
        copying: Option<Copying<Self>>,
    ) {
        let (copy, (weights, copied)) = (copying.is_some(), self.copying(copying));
        let Window { rows, cols, .. } = logits.window;
        output::distribution::launch(
            &self.client,
            self.cubes(rows),
            cube(),
            logits.arg(),
            weights,
            copied,
            vocabulary,
            cols,
            copy,
        );
    }

    /// The device finds each row's best, and the host merges those few within each run.
    fn best_tokens(
        &self,
        distribution: ViewMut<Self>,
        priors: &[f32],
        runs: &[Span],
        first_token: usize,
        count: usize,
    ) -> Vec<Vec<Continuation>> {
        let Window { rows, cols, .. } = distribution.window;
        let per_row = count.min(cols);
        let mut out = self.matrix(rows, 2 * per_row);
        output::best_tokens::launch(
            &self.client,
            self.cubes(rows),
            cube(),
            distribution.arg(),
            out.view_mut().arg(),
            first_token,
            cols,
            per_row,
        );
        let values = self.download(&out.buffer);
        let of_row = |row: usize| {
            let pairs = values.as_chunks().0[row * per_row..][..per_row].iter();
            pairs
                .filter(|[chance, _]| *chance > 0.0)
                .map(move |&[chance, token]| Continuation {
                    row,
                    token: token as u32,
                    score: priors[row] + chance.ln(),
                })
        };
        let of_run = |run: &Span| {
            let mut best = run.range().flat_map(of_row).collect();
            keep_best(&mut best, count);
            best
        };
        runs.iter().map(of_run).collect()
    }

    fn sum_squares(&self, out: ViewMut<Self>, values: View<Self>) {
        let (len, parts) = (elements(values.window).0, out.window.rows);
        elementwise::sum_squares::launch(
            &self.client,
            self.cubes(parts),
            cube(),
            out.arg(),
            values.arg(),
            len,
            len.div_ceil(parts),
        );
    }

    fn update(&self, weights: ViewMut<Self>, moments: ViewMut<Self>, update: Update<Self>) {
        let (len, cols) = elements(update.gradient.window);
        let (adam, [first, second]) = match update.rule {
            Rule::Sgd => (false, [1.0; 2]),
            Rule::Adam(corrections) => (true, corrections),
        };
        elementwise::update::launch(
            &self.client,
            self.units(len),
            cube(),
            weights.arg(),
            moments.arg(),
            update.gradient.arg(),
            self.numbers(update.rows),
            update.squared_norm.arg(),
            RatesLaunch::new(
                update.gradient_scale,
                update.max_norm,
                update.rate / first,
                second.sqrt().recip(),
            ),
            len,
            cols,
            adam,
        );
    }
}

impl Gpu {
    fn memory(&self, memory: &Memory<Self>) -> MemoryLaunch {
        let size = memory.states.window.cols;
        MemoryLaunch::new(
            memory.states.arg(),
            self.spans(memory.spans),
            memory.scale.arg(),
            size,
        )
    }

    /// Without copying, the kernel gets buffers that it does not read.
    fn copying(&self, copying: Option<Copying<Self>>) -> (grid::GridLaunch, CopiedLaunch) {
        let (weights, spans, tokens) = match copying {
            Some(copying) => (copying.weights.arg(), copying.spans, copying.tokens),
            None => (self.matrix(1, 1).view().arg(), &[][..], &[][..]),
        };
        (
            weights,
            CopiedLaunch::new(self.spans(spans), self.numbers(tokens)),
        )
    }
}

/// How many elements, and how many to a row.
fn elements(window: Window) -> (usize, usize) {
    (window.rows * window.cols, window.cols)
}
