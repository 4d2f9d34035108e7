//! The arithmetic a device has to supply. The network is written once, against [`Engine`].

pub(crate) mod cpu;
#[cfg(feature = "wgpu")]
pub(crate) mod gpu;
mod groups;
mod matrix;
pub(crate) mod node;
mod operations;
mod recurrence;

use burn::backend::Backend;

pub(crate) use groups::Groups;
pub(crate) use matrix::{Buffer, Matrix, View, ViewMut, Window};
pub(crate) use operations::{
    Attended, AttentionGradients, Binary, Copying, Dropout, Memory, Rule, Span, Unary, Update,
    Write,
};
pub(crate) use recurrence::{Recurrence, RecurrenceTape};

use crate::Error;

/// The width at which the optimiser walks a flat tensor.
pub(crate) const FLAT_COLS: usize = 1024;

/// Kernels over `f32` matrices held in one Burn backend's tensors.
///
/// Shapes use `n` for rows, `H` for an LSTM's size, `D` for an encoder state's and `V` for the
/// target vocabulary's. Only `download` and `best_tokens` wait for a result, and they report the
/// failure of any kernel before them.
pub(crate) trait Engine: Clone + Send + Sync + 'static {
    type Backend: Backend;
    /// A right-hand side laid out for many products.
    type Packed: Send + Sync;

    /// The same with products that round their operands to `bf16`, if the device has such.
    fn with_bf16(&self) -> Option<Self> {
        None
    }

    /// A buffer whose values are arbitrary.
    fn buffer(&self, len: usize) -> Buffer<Self>;
    fn upload(&self, values: &[f32]) -> Result<Buffer<Self>, Error>;
    fn download(&self, buffer: &Buffer<Self>) -> Result<Vec<f32>, Error>;

    /// Runs a long series of kernels on the threads that suit them.
    fn enter<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R;
    /// Maps over independent pieces of work, at once where the device gains by it.
    fn each<T: Send, R: Send>(&self, items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R>;

    fn apply(&self, values: ViewMut<Self>, operation: Unary);
    fn combine(&self, values: ViewMut<Self>, other: View<Self>, operation: Binary);
    /// Row `i` of `out` becomes the sum of the rows of `rows` in group `i`.
    /// That is a gather, a scatter and an embedding bag, with no atomics and a fixed order.
    fn sum_rows(&self, out: ViewMut<Self>, rows: View<Self>, groups: &Groups);
    /// The one row of `out` becomes the sum of `rows`.
    fn sum_all_rows(&self, out: ViewMut<Self>, rows: View<Self>);

    fn matmul(&self, out: ViewMut<Self>, left: View<Self>, right: View<Self>, write: Write<Self>);
    fn pack(&self, right: View<Self>) -> Self::Packed;
    fn matmul_packed(
        &self,
        out: ViewMut<Self>,
        left: View<Self>,
        right: &Self::Packed,
        write: Write<Self>,
    );

    /// One LSTM step: `c = σ(f)·c + σ(i)·tanh(g)`, `h = σ(o)·tanh(c)`.
    ///
    /// `gates` `[n, 4H]` holds `i f g o` and is activated in place. `state` `[n, 2H]` holds `h c`;
    /// it is saved to `previous` and then advanced. `output` `[n, H]` gets the new `h`.
    fn cell(
        &self,
        gates: ViewMut<Self>,
        state: ViewMut<Self>,
        previous: ViewMut<Self>,
        output: ViewMut<Self>,
    );
    /// Turns `gates` into their gradient, and the `c` half of `d_state` into the previous step's.
    fn cell_backward(
        &self,
        gates: ViewMut<Self>,
        d_state: ViewMut<Self>,
        previous: View<Self>,
        d_output: View<Self>,
    );

    /// Runs `cell` through every time step, from a `state` `[sequences, 2H]` of zeros, in which it
    /// leaves each sequence's last. `output` gets every row's `h`.
    fn recur(
        &self,
        recurrence: Recurrence<Self>,
        tape: &mut RecurrenceTape<Self>,
        state: &mut Matrix<Self>,
        output: &mut Matrix<Self>,
    ) {
        recurrence.stepwise(self, tape, state, output);
    }
    /// `d_state` is the gradient of the last states.
    fn recur_backward(
        &self,
        recurrence: Recurrence<Self>,
        tape: &mut RecurrenceTape<Self>,
        d_state: Matrix<Self>,
        d_output: View<Self>,
    ) {
        recurrence.stepwise_backward(self, tape, d_state, d_output);
    }

    /// `weights = softmax(scale · query · statesᵀ)` and `context = weights · states`, each row over
    /// its own span. Weights past a span's length are left as they are: padding costs nothing.
    fn attend(
        &self,
        memory: Memory<Self>,
        query: View<Self>,
        weights: ViewMut<Self>,
        context: ViewMut<Self>,
    );
    fn attend_backward(
        &self,
        memory: Memory<Self>,
        attended: Attended<Self>,
        gradients: AttentionGradients<Self>,
    );
    /// For each source `s` and position `p`, adds `Σ coefficients[r, p] · vectors[r]` over the rows
    /// `r` in `readers[s]` to row `spans[s].start + p` of `out`.
    fn spread(
        &self,
        out: ViewMut<Self>,
        spans: &[Span],
        readers: &Groups,
        coefficients: View<Self>,
        vectors: View<Self>,
    );

    /// `loss = -ln(p_gen · softmax(logits)[y] + (1 - p_gen) · Σ weights[source = y])`.
    ///
    /// `logits` is `[n, V]`, with one more column for the logit of `p_gen` when copying. It becomes
    /// the gradient of its row's loss. `out` `[n, 2]` gets the loss, and its gradient with respect
    /// to each attention weight on `y`. The gradients have label `smoothing`, and the loss has not.
    fn token_loss(
        &self,
        logits: ViewMut<Self>,
        expected: &[u32],
        smoothing: f32,
        copying: Option<Copying<Self>>,
        out: ViewMut<Self>,
    );
    /// Scales the gradients that `token_loss` left by `d_loss` `[n, 1]`, and writes the attention
    /// weights' into `d_weights`.
    fn token_loss_backward(
        &self,
        d_logits: ViewMut<Self>,
        expected: &[u32],
        source: (&[Span], &[u32]),
        losses: (View<Self>, View<Self>),
        d_weights: ViewMut<Self>,
    );
    /// Turns logits into the distribution that `token_loss` defines, in place. Columns from
    /// `vocabulary` on stand for each row's own source tokens.
    fn distribution(
        &self,
        logits: ViewMut<Self>,
        vocabulary: usize,
        copying: Option<Copying<Self>>,
    );
    /// The `count` best continuations of each run of rows, best first, by `priors[row] + ln p`.
    /// Columns before `first_token` and zero probabilities are passed over.
    fn best_tokens(
        &self,
        distribution: ViewMut<Self>,
        priors: &[f32],
        runs: &[Span],
        first_token: usize,
        count: usize,
    ) -> Result<Vec<Vec<repairkit_sequence::beam::Continuation>>, Error>;

    /// Splits `values` evenly over the rows of `out` `[parts, 1]`, and sums each part's squares.
    fn sum_squares(&self, out: ViewMut<Self>, values: View<Self>);
    /// One optimiser step. It does nothing when the gradient is not finite.
    fn update(&self, weights: ViewMut<Self>, moments: ViewMut<Self>, update: Update<Self>);

    fn matrix(&self, rows: usize, cols: usize) -> Matrix<Self> {
        Matrix::new(self.buffer((rows * cols).max(1)), rows, cols)
    }

    fn zeros(&self, rows: usize, cols: usize) -> Matrix<Self> {
        let mut matrix = self.matrix(rows, cols);
        self.apply(matrix.view_mut(), Unary::Fill(0.0));
        matrix
    }

    fn dropout(&self, values: ViewMut<Self>, dropout: Dropout) {
        if dropout.rate > 0.0 {
            self.apply(values, Unary::Dropout(dropout));
        }
    }

    fn copied(&self, values: View<Self>) -> Matrix<Self> {
        let mut out = self.matrix(values.window.rows, values.window.cols);
        self.combine(out.view_mut(), values, Binary::Copy);
        out
    }

    /// [`Self::sum_rows`] into a new matrix.
    fn gathered(&self, rows: View<Self>, groups: &Groups) -> Matrix<Self> {
        let mut out = self.matrix(groups.len(), rows.window.cols);
        self.sum_rows(out.view_mut(), rows, groups);
        out
    }

    /// [`Self::matmul`] into a new matrix.
    fn product(&self, left: View<Self>, right: View<Self>, write: Write<Self>) -> Matrix<Self> {
        let mut out = self.matrix(left.shape().0, right.shape().1);
        self.matmul(out.view_mut(), left, right, write);
        out
    }
}
