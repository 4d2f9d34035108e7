//! The stacked LSTM over a batch of sources, and its backward pass.
//!
//! Input projections and weight gradients are single products over all time steps.

use std::ops::Range;

use super::layout::{ENCODER, Lstm};
use super::{Graph, WordGradient};
use crate::batch::Sources;
use crate::engine::{Binary, Dropout, Engine, Groups, Matrix, Recurrence, RecurrenceTape, Write};

/// What the backward pass needs from each layer.
pub(super) struct EncoderTape<E: Engine>(Vec<LayerTape<E>>);

struct LayerTape<E: Engine> {
    /// For the first layer, one row for each distinct word.
    input: Matrix<E>,
    directions: Vec<RecurrenceTape<E>>,
}

/// The encoder's one output holds every source's states, source after source, and then the last
/// `h` (half 0) and `c` (half 1) of each layer. These are the rows of one half: layer after layer,
/// a row for each source.
pub(super) fn last_states(sources: &Sources, layers: usize, half: usize) -> Range<usize> {
    let rows = layers * sources.packing.sequences();
    let start = sources.packing.rows() + half * rows;
    start..start + rows
}

impl<E: Engine> Graph<E> {
    /// `words` is `[distinct words, embedding]`.
    pub(super) fn encode(
        &self,
        words: Matrix<E>,
        sources: &Sources,
        dropout: Dropout,
    ) -> (Matrix<E>, EncoderTape<E>) {
        let (engine, layout, packing) = (&self.engine, &self.layout, &sources.packing);
        let mut encoded = engine.matrix(self.encoded_rows(sources), layout.memory_size);
        let by_source = Groups::singles(packing.ranks.iter().copied());
        let (mut input, mut tape) = (words, Vec::new());
        for (layer, lstms) in layout.encoder.iter().enumerate() {
            let runs = engine.each(lstms.iter().enumerate().collect(), |(direction, lstm)| {
                let bias = Write::Bias(self.encoder_weight(lstm.bias));
                let mut gates =
                    engine.product(input.view(), self.encoder_weight(lstm.input).t(), bias);
                if layer == 0 {
                    gates = engine.gathered(gates.view(), &sources.words.of_rows);
                }
                self.run_direction(lstm, gates, sources, direction)
            });
            let mut output = engine.matrix(packing.rows(), layout.memory_size);
            let mut directions = Vec::new();
            for (direction, (direction_tape, states, last)) in runs.into_iter().enumerate() {
                let size = states.window.cols;
                engine.combine(
                    output.view_mut().cols(share(direction, size)),
                    states.view(),
                    Binary::Copy,
                );
                for half in 0..2 {
                    let rows = self.last_state_rows(sources, layer, half);
                    let out = encoded.rows_mut(&rows).cols(share(direction, size));
                    engine.sum_rows(out, last.view().cols(share(half, size)), &by_source);
                }
                directions.push(direction_tape);
            }
            if layer + 1 < layout.encoder.len() {
                engine.dropout(output.view_mut(), dropout.at(layer));
            }
            tape.push(LayerTape {
                input: std::mem::replace(&mut input, output),
                directions,
            });
        }
        let memory = encoded.rows_mut(&(0..packing.rows()));
        engine.sum_rows(
            memory,
            input.view(),
            &Groups::singles(packing.rows_by_sequence()),
        );
        (encoded, EncoderTape(tape))
    }

    /// Returns the gradients of the words and of the encoder's weights.
    pub(super) fn encode_backward(
        &self,
        tape: EncoderTape<E>,
        d_encoded: Matrix<E>,
        sources: &Sources,
        dropout: Dropout,
        wanted: WordGradient,
    ) -> (Option<Matrix<E>>, Matrix<E>) {
        let (engine, packing) = (&self.engine, &sources.packing);
        let mut gradient = self.blank_gradient(ENCODER);
        let by_rank =
            Groups::singles(packing.ranks.iter().copied()).transposed(packing.sequences());
        let by_step = Groups::singles(packing.rows_by_sequence()).transposed(packing.rows());
        let mut d_output = engine.gathered(d_encoded.view(), &by_step);
        for (layer, LayerTape { input, directions }) in tape.0.into_iter().enumerate().rev() {
            let lstms = &self.layout.encoder[layer];
            let tapes = engine.each(
                directions.into_iter().enumerate().collect(),
                |(direction, mut tape)| {
                    let lstm = &lstms[direction];
                    let size = lstm.size();
                    let mut d_state = engine.matrix(packing.sequences(), 2 * size);
                    for half in 0..2 {
                        let rows = self.last_state_rows(sources, layer, half);
                        let d_last = d_encoded.rows(&rows).cols(share(direction, size));
                        engine.sum_rows(
                            d_state.view_mut().cols(share(half, size)),
                            d_last,
                            &by_rank,
                        );
                    }
                    let d_output = d_output.view().cols(share(direction, size));
                    let recurrence = self.recurrence(lstm, sources, direction);
                    engine.recur_backward(recurrence, &mut tape, d_state, d_output);
                    if layer == 0 {
                        let by_word = sources.words.of_rows.transposed(input.window.rows);
                        return (Some(engine.gathered(tape.gates.view(), &by_word)), tape);
                    }
                    (None, tape)
                },
            );
            let mut d_input = engine.matrix(input.window.rows, input.window.cols);
            for (direction, (lstm, (by_word, tape))) in lstms.iter().zip(tapes).enumerate() {
                let hidden = tape.previous.view().cols(0..lstm.size());
                engine.matmul(
                    gradient.at_mut(lstm.hidden),
                    tape.gates.view().t(),
                    hidden,
                    Write::Set,
                );
                let d_gates = by_word.as_ref().unwrap_or(&tape.gates).view();
                engine.matmul(
                    gradient.at_mut(lstm.input),
                    d_gates.t(),
                    input.view(),
                    Write::Set,
                );
                engine.sum_all_rows(gradient.at_mut(lstm.bias), d_gates);
                if layer > 0 || wanted == WordGradient::Wanted {
                    let write = if direction == 0 {
                        Write::Set
                    } else {
                        Write::Add
                    };
                    engine.matmul(
                        d_input.view_mut(),
                        d_gates,
                        self.encoder_weight(lstm.input),
                        write,
                    );
                }
            }
            if layer > 0 {
                engine.dropout(d_input.view_mut(), dropout.at(layer - 1));
            }
            d_output = d_input;
        }
        (
            (wanted == WordGradient::Wanted).then_some(d_output),
            gradient,
        )
    }

    pub(super) fn encoded_rows(&self, sources: &Sources) -> usize {
        last_states(sources, self.layout.encoder.len(), 1).end
    }

    /// Returns the tape, every row's `h`, and each sequence's last state by rank.
    fn run_direction(
        &self,
        lstm: &Lstm,
        gates: Matrix<E>,
        sources: &Sources,
        direction: usize,
    ) -> (RecurrenceTape<E>, Matrix<E>, Matrix<E>) {
        let (engine, packing, size) = (&self.engine, &sources.packing, lstm.size());
        let mut state = engine.zeros(packing.sequences(), 2 * size);
        let previous = engine.matrix(packing.rows(), 2 * size);
        let mut output = engine.matrix(packing.rows(), size);
        let mut tape = RecurrenceTape { gates, previous };
        let recurrence = self.recurrence(lstm, sources, direction);
        engine.recur(recurrence, &mut tape, &mut state, &mut output);
        (tape, output, state)
    }

    fn recurrence<'a>(
        &'a self,
        lstm: &Lstm,
        sources: &'a Sources,
        direction: usize,
    ) -> Recurrence<'a, E> {
        Recurrence {
            weights: self.encoder_weight(lstm.hidden),
            steps: &sources.packing.steps,
            reversed: direction == 1,
        }
    }

    fn last_state_rows(&self, sources: &Sources, layer: usize, half: usize) -> Range<usize> {
        let first = last_states(sources, self.layout.encoder.len(), half).start;
        let rows = share(layer, sources.packing.sequences());
        first + rows.start..first + rows.end
    }
}

/// The `index`th of equal shares.
pub(super) fn share(index: usize, size: usize) -> Range<usize> {
    index * size..(index + 1) * size
}
