//! One direction of an LSTM layer over packed sequences, as a product and a cell kernel for each
//! time step. A device may supply a faster way.
//!
//! A sequence that has ended, or has not begun, is outside a step's rows and so keeps its state.
//! That is the whole padding mask.

use std::ops::Range;

use super::{Engine, Matrix, View, Write};

/// The weights and the order of a recurrence.
pub(crate) struct Recurrence<'a, E: Engine> {
    /// `[4H, H]`, which take a step's `h` to the next step's gates.
    pub weights: View<'a, E>,
    /// The rows of each time step. Row `i` of a step belongs to the `i`th longest sequence.
    pub steps: &'a [Range<usize>],
    pub reversed: bool,
}

/// What the backward pass needs of the forward one, with a row for each step of each sequence.
pub(crate) struct RecurrenceTape<E: Engine> {
    /// Comes in as the input's share of the gates. The forward pass leaves the activated gates, and
    /// the backward pass their gradients.
    pub gates: Matrix<E>,
    /// `h` and `c` before the step.
    pub previous: Matrix<E>,
}

impl<E: Engine> Recurrence<'_, E> {
    pub fn size(&self) -> usize {
        self.weights.window.cols
    }

    pub fn stepwise(
        &self,
        engine: &E,
        RecurrenceTape { gates, previous }: &mut RecurrenceTape<E>,
        state: &mut Matrix<E>,
        output: &mut Matrix<E>,
    ) {
        let weights = engine.pack(self.weights.t());
        for (time, rows) in self.in_order() {
            let running = 0..rows.len();
            if time > 0 {
                let hidden = state.rows(&running).cols(0..self.size());
                engine.matmul_packed(gates.rows_mut(rows), hidden, &weights, Write::Add);
            }
            engine.cell(
                gates.rows_mut(rows),
                state.rows_mut(&running),
                previous.rows_mut(rows),
                output.rows_mut(rows),
            );
        }
    }

    pub fn stepwise_backward(
        &self,
        engine: &E,
        RecurrenceTape { gates, previous }: &mut RecurrenceTape<E>,
        mut d_state: Matrix<E>,
        d_output: View<E>,
    ) {
        let weights = engine.pack(self.weights);
        for (time, rows) in self.in_order().rev() {
            let running = 0..rows.len();
            let d_output = View {
                window: d_output.window.rows(rows.clone()),
                ..d_output
            };
            engine.cell_backward(
                gates.rows_mut(rows),
                d_state.rows_mut(&running),
                previous.rows(rows),
                d_output,
            );
            if time > 0 {
                let d_hidden = d_state.rows_mut(&running).cols(0..self.size());
                engine.matmul_packed(d_hidden, gates.rows(rows), &weights, Write::Set);
            }
        }
    }

    fn in_order(&self) -> impl DoubleEndedIterator<Item = (usize, &Range<usize>)> {
        let count = self.steps.len();
        (0..count).map(move |time| {
            let step = if self.reversed {
                count - 1 - time
            } else {
                time
            };
            (time, &self.steps[step])
        })
    }
}
