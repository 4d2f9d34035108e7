//! The decoder over whole given targets, down to each token's loss, and its backward pass.

use super::bridge::BridgeTape;
use super::layout::DECODER;
use super::step::{Activations, Step};
use super::{Graph, WordGradient};
use crate::batch::{Batch, Targets};
use crate::engine::{Attended, AttentionGradients, Binary, Dropout, Engine, Matrix, Write};

pub(super) struct DecoderTape<E: Engine> {
    pub kept: Activations<E>,
    encoded: Matrix<E>,
    words: Matrix<E>,
    bridge: BridgeTape<E>,
    d_logits: Matrix<E>,
    losses: Matrix<E>,
}

/// The gradients that flow through the steps, a row for each row of the activations.
struct Flow<E: Engine> {
    d_output: Matrix<E>,
    d_weights: Matrix<E>,
    d_mixed: Matrix<E>,
    d_query: Matrix<E>,
}

pub(super) struct DecoderGradients<E: Engine> {
    pub encoded: Matrix<E>,
    pub words: Option<Matrix<E>>,
    pub weights: Matrix<E>,
}

impl<E: Engine> Graph<E> {
    /// Returns `[rows, 1]`: the negative log-likelihood of each expected token.
    pub(super) fn decode(
        &self,
        encoded: Matrix<E>,
        words: Matrix<E>,
        Batch { sources, targets }: &Batch,
        dropout: Dropout,
        smoothing: f32,
    ) -> (Matrix<E>, DecoderTape<E>) {
        let (engine, packing) = (&self.engine, &targets.packing);
        let (mut state, bridge) =
            self.bridge(&encoded, sources, &targets.sources[..packing.sequences()]);
        let weights = self.step_weights(true);
        let word_weights = self.decoder_weight(self.word_input()).t();
        let distinct = engine.product(words.view(), word_weights, Write::Set);
        let projected = engine.gathered(distinct.view(), &targets.words.of_rows);
        let mut kept = self.activations(packing.rows(), sources);
        for (time, rows) in packing.steps.iter().enumerate() {
            let running = 0..rows.len();
            engine.combine(
                kept.inputs[0].rows_mut(rows),
                state.feed.rows(&running),
                Binary::Copy,
            );
            self.recur(&weights, &state, &mut kept.gates, rows);
            engine.combine(
                kept.gates[0].rows_mut(rows),
                projected.rows(rows),
                Binary::Add,
            );
            let memory = self.memory(&encoded, &targets.spans[rows.clone()]);
            let step = Step {
                rows,
                memory,
                dropout: dropout.at(time),
            };
            self.advance(&weights, &mut state.layers, &mut kept, step);
            engine.combine(
                state.feed.rows_mut(&running),
                kept.output.rows(rows),
                Binary::Copy,
            );
        }

        let generator = self.layout.generator;
        let bias = Write::Bias(self.decoder_weight(generator.bias));
        let mut logits = engine.product(
            kept.output.view(),
            self.decoder_weight(generator.weight).t(),
            bias,
        );
        let copying = self.copying(&kept, sources, &targets.spans);
        let mut losses = engine.matrix(packing.rows(), 2);
        engine.token_loss(
            logits.view_mut(),
            &targets.expected,
            smoothing,
            copying,
            losses.view_mut(),
        );
        let mut output = engine.matrix(packing.rows(), 1);
        engine.combine(output.view_mut(), losses.view().cols(0..1), Binary::Copy);
        (
            output,
            DecoderTape {
                kept,
                encoded,
                words,
                bridge,
                d_logits: logits,
                losses,
            },
        )
    }

    pub(super) fn decode_backward(
        &self,
        tape: DecoderTape<E>,
        d_losses: Matrix<E>,
        Batch { sources, targets }: &Batch,
        dropout: Dropout,
        wanted: WordGradient,
    ) -> DecoderGradients<E> {
        let DecoderTape {
            mut kept,
            encoded,
            words,
            bridge,
            mut d_logits,
            losses,
        } = tape;
        let (engine, layout, rows) = (&self.engine, &self.layout, targets.packing.rows());
        let mut gradient = self.blank_gradient(DECODER);
        let mut d_weights = engine.matrix(rows, kept.weights.window.cols);
        engine.token_loss_backward(
            d_logits.view_mut(),
            &targets.expected,
            (&targets.spans, &sources.copied),
            (losses.view(), d_losses.view()),
            d_weights.view_mut(),
        );
        let mut flow = Flow {
            d_output: self.linear_backward(
                layout.generator,
                kept.output.view(),
                d_logits.view(),
                &mut gradient,
            ),
            d_weights,
            d_mixed: engine.matrix(rows, kept.mixed.window.cols),
            d_query: engine.matrix(rows, layout.memory_size + 1),
        };
        let d_states = self.steps_backward(&mut kept, &mut flow, &encoded, targets, dropout);
        self.step_weight_gradients(&kept, &flow, &mut gradient);

        let by_word = targets.words.of_rows.transposed(words.window.rows);
        let d_projected = engine.gathered(kept.gates[0].view(), &by_word);
        engine.matmul(
            gradient.at_mut(self.word_input()),
            d_projected.view().t(),
            words.view(),
            Write::Set,
        );
        let d_words = (wanted == WordGradient::Wanted).then(|| {
            engine.product(
                d_projected.view(),
                self.decoder_weight(self.word_input()),
                Write::Set,
            )
        });

        let mut d_encoded = engine.zeros(encoded.window.rows, encoded.window.cols);
        let readers = targets.readers(sources.spans.len());
        let d_context = flow.d_mixed.view().cols(self.mixed_columns().0);
        for (coefficients, vectors) in [
            (&kept.weights, d_context),
            (&flow.d_weights, kept.query.view()),
        ] {
            engine.spread(
                d_encoded.view_mut(),
                &sources.spans,
                &readers,
                coefficients.view(),
                vectors,
            );
        }
        self.bridge_backward(bridge, &d_states, sources, &mut gradient, &mut d_encoded);
        DecoderGradients {
            encoded: d_encoded,
            words: d_words,
            weights: gradient,
        }
    }

    /// Turns the gates into their gradients, and returns the gradient of each layer's first state.
    fn steps_backward(
        &self,
        kept: &mut Activations<E>,
        flow: &mut Flow<E>,
        encoded: &Matrix<E>,
        targets: &Targets,
        dropout: Dropout,
    ) -> Vec<Matrix<E>> {
        let engine = &self.engine;
        let size = self.layout.decoder_size;
        let layers = self.layout.decoder.len();
        let (steps, sequences) = (&targets.packing.steps, targets.packing.sequences());
        let (context, top) = self.mixed_columns();
        let weights = self.step_weights(false);
        let mut d_states: Vec<_> = (0..layers)
            .map(|_| engine.zeros(sequences, 2 * size))
            .collect();
        let mut d_below = engine.matrix(sequences, size);
        for (time, rows) in steps.iter().enumerate().rev() {
            let (running, dropout) = (0..rows.len(), dropout.at(time));
            engine.dropout(flow.d_output.rows_mut(rows), dropout.at(layers));
            engine.combine(
                flow.d_output.rows_mut(rows),
                kept.attentional.rows(rows),
                Binary::TanhBackward,
            );
            engine.matmul_packed(
                flow.d_mixed.rows_mut(rows),
                flow.d_output.rows(rows),
                &weights.attentional,
                Write::Set,
            );
            engine.attend_backward(
                self.memory(encoded, &targets.spans[rows.clone()]),
                Attended {
                    query: kept.query.rows(rows),
                    weights: kept.weights.rows(rows),
                },
                AttentionGradients {
                    d_context: flow.d_mixed.rows(rows).cols(context.clone()),
                    d_weights: flow.d_weights.rows_mut(rows),
                    d_query: flow.d_query.rows_mut(rows),
                },
            );
            let d_query = flow.d_query.rows(rows).cols(context.clone());
            engine.matmul_packed(
                flow.d_mixed.rows_mut(rows).cols(top.clone()),
                d_query,
                &weights.query,
                Write::Add,
            );

            for (layer, d_state) in d_states.iter_mut().enumerate().rev() {
                let d_output = match layers - layer {
                    1 => flow.d_mixed.rows(rows).cols(top.clone()),
                    _ => d_below.rows(&running),
                };
                let (gates, previous) = (&mut kept.gates[layer], kept.previous[layer].rows(rows));
                engine.cell_backward(
                    gates.rows_mut(rows),
                    d_state.rows_mut(&running),
                    previous,
                    d_output,
                );
                let d_gates = gates.rows(rows);
                let d_hidden = d_state.rows_mut(&running).cols(0..size);
                engine.matmul_packed(d_hidden, d_gates, &weights.hidden[layer], Write::Set);
                match &weights.inputs[layer] {
                    Some(input) if layer > 0 => {
                        engine.matmul_packed(
                            d_below.rows_mut(&running),
                            d_gates,
                            input,
                            Write::Set,
                        );
                        engine.dropout(d_below.rows_mut(&running), dropout.at(layer));
                    }
                    Some(fed) if time > 0 => {
                        let first = steps[time - 1].start;
                        let d_feed = flow.d_output.rows_mut(&(first..first + rows.len()));
                        engine.matmul_packed(d_feed, d_gates, fed, Write::Add);
                    }
                    _ => {}
                }
            }
        }
        d_states
    }

    /// Each is one product over all steps.
    fn step_weight_gradients(
        &self,
        kept: &Activations<E>,
        flow: &Flow<E>,
        gradient: &mut Matrix<E>,
    ) {
        let (engine, layout) = (&self.engine, &self.layout);
        let (context, top) = self.mixed_columns();
        engine.matmul(
            gradient.at_mut(layout.attentional),
            flow.d_output.view().t(),
            kept.mixed.view(),
            Write::Set,
        );
        let d_query = flow.d_query.view().cols(context.clone());
        engine.matmul(
            gradient.at_mut(layout.query),
            d_query.t(),
            kept.mixed.view().cols(top),
            Write::Set,
        );
        if let Some(scale) = layout.scale {
            let d_scale = flow.d_query.view().cols(context.end..context.end + 1);
            engine.sum_all_rows(gradient.at_mut(scale), d_scale);
        }
        for (layer, lstm) in layout.decoder.iter().enumerate() {
            let d_gates = kept.gates[layer].view();
            let hidden = kept.previous[layer].view().cols(0..lstm.size());
            engine.matmul(
                gradient.at_mut(lstm.hidden),
                d_gates.t(),
                hidden,
                Write::Set,
            );
            engine.sum_all_rows(gradient.at_mut(lstm.bias), d_gates);
            if let Some(input) = self.step_input(layer) {
                engine.matmul(
                    gradient.at_mut(input),
                    d_gates.t(),
                    kept.inputs[layer].view(),
                    Write::Set,
                );
            }
        }
    }
}
