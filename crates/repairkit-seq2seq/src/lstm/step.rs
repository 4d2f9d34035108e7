//! One step of the decoder, which training and search share.
//!
//! `h = LSTM([word; h̃'], h')`, `a = softmax(scale · memory · W_q h)`, `h̃ = tanh(W_o [a · memory; h])`.

use std::ops::Range;

use super::Graph;
use crate::batch::Sources;
use crate::engine::{Binary, Copying, Dropout, Engine, Matrix, Memory, Span, Unary, Window, Write};

/// What one step hands to the next, a row for each sequence.
pub(super) struct State<E: Engine> {
    /// `h` and `c` of each layer.
    pub layers: Vec<Matrix<E>>,
    /// The previous attentional state `h̃'`.
    pub feed: Matrix<E>,
}

/// The activations of any number of steps, a row for each step of each sequence.
pub(super) struct Activations<E: Engine> {
    pub gates: Vec<Matrix<E>>,
    pub previous: Vec<Matrix<E>>,
    /// Each layer's input. The first one's is the feed.
    pub inputs: Vec<Matrix<E>>,
    /// The context, then the top layer's output.
    pub mixed: Matrix<E>,
    pub query: Matrix<E>,
    pub weights: Matrix<E>,
    pub attentional: Matrix<E>,
    /// `attentional` after dropout.
    pub output: Matrix<E>,
}

/// The weights that every step multiplies by, packed for one direction of use.
pub(super) struct StepWeights<E: Engine> {
    /// The first layer's is for the feed, if there is one.
    pub inputs: Vec<Option<E::Packed>>,
    pub hidden: Vec<E::Packed>,
    pub query: E::Packed,
    pub attentional: E::Packed,
}

/// The rows of one step, and what they read.
pub(super) struct Step<'a, E: Engine> {
    pub rows: &'a Range<usize>,
    pub memory: Memory<'a, E>,
    pub dropout: Dropout,
}

impl<E: Engine> Graph<E> {
    pub(super) fn step_weights(&self, forward: bool) -> StepWeights<E> {
        let layout = &self.layout;
        let pack = |window: Window| {
            let weight = self.decoder_weight(window);
            self.engine.pack(if forward { weight.t() } else { weight })
        };
        StepWeights {
            inputs: (0..layout.decoder.len())
                .map(|layer| self.step_input(layer).map(pack))
                .collect(),
            hidden: layout
                .decoder
                .iter()
                .map(|lstm| pack(lstm.hidden))
                .collect(),
            query: pack(layout.query),
            attentional: pack(layout.attentional),
        }
    }

    /// The part of a layer's input weights that cannot be applied ahead of the step.
    pub(super) fn step_input(&self, layer: usize) -> Option<Window> {
        let input = self.layout.decoder[layer].input;
        match layer {
            0 => (self.layout.input_feeding)
                .then(|| input.cols(self.layout.embedding_size..input.cols)),
            _ => Some(input),
        }
    }

    /// The part that can: the first layer's weights for the word.
    pub(super) fn word_input(&self) -> Window {
        self.layout.decoder[0]
            .input
            .cols(0..self.layout.embedding_size)
    }

    pub(super) fn per_layer(&self, rows: usize, widths: usize) -> Vec<Matrix<E>> {
        let cols = widths * self.layout.decoder_size;
        self.layout
            .decoder
            .iter()
            .map(|_| self.engine.matrix(rows, cols))
            .collect()
    }

    pub(super) fn activations(&self, rows: usize, sources: &Sources) -> Activations<E> {
        let engine = &self.engine;
        let size = self.layout.decoder_size;
        let memory = self.layout.memory_size;
        Activations {
            gates: self.per_layer(rows, 4),
            previous: self.per_layer(rows, 2),
            inputs: self.per_layer(rows, 1),
            mixed: engine.matrix(rows, memory + size),
            query: engine.matrix(rows, memory),
            weights: engine.matrix(rows, sources.packing.steps.len()),
            attentional: engine.matrix(rows, size),
            output: engine.matrix(rows, size),
        }
    }

    pub(super) fn memory<'a>(&'a self, encoded: &'a Matrix<E>, spans: &'a [Span]) -> Memory<'a, E> {
        let scale = self
            .layout
            .scale
            .map_or(self.one.view(), |scale| self.decoder_weight(scale));
        Memory {
            states: encoded.view(),
            spans,
            scale,
        }
    }

    /// The first half of a step: the terms of the gates that depend on the state alone.
    /// Hypotheses with one parent share them.
    pub(super) fn recur(
        &self,
        weights: &StepWeights<E>,
        state: &State<E>,
        gates: &mut [Matrix<E>],
        rows: &Range<usize>,
    ) {
        let (engine, running) = (&self.engine, 0..rows.len());
        for (layer, lstm) in self.layout.decoder.iter().enumerate() {
            let hidden = state.layers[layer].rows(&running).cols(0..lstm.size());
            let bias = Write::Bias(self.decoder_weight(lstm.bias));
            engine.matmul_packed(
                gates[layer].rows_mut(rows),
                hidden,
                &weights.hidden[layer],
                bias,
            );
        }
        if let Some(fed) = &weights.inputs[0] {
            engine.matmul_packed(
                gates[0].rows_mut(rows),
                state.feed.rows(&running),
                fed,
                Write::Add,
            );
        }
    }

    /// The second half, once the first layer's gates hold the input word's term too. It advances the
    /// layers' states, and leaves the next feed in `kept.output`.
    pub(super) fn advance(
        &self,
        weights: &StepWeights<E>,
        states: &mut [Matrix<E>],
        kept: &mut Activations<E>,
        Step {
            rows,
            memory,
            dropout,
        }: Step<E>,
    ) {
        let (engine, running, layers) = (&self.engine, 0..rows.len(), states.len());
        let (context, top) = self.mixed_columns();
        for (layer, state) in states.iter_mut().enumerate() {
            if let Some(input) = weights.inputs[layer].as_ref().filter(|_| layer > 0) {
                engine.dropout(kept.inputs[layer].rows_mut(rows), dropout.at(layer));
                let below = kept.inputs[layer].rows(rows);
                engine.matmul_packed(kept.gates[layer].rows_mut(rows), below, input, Write::Add);
            }
            let output = match kept.inputs.get_mut(layer + 1) {
                Some(above) => above.rows_mut(rows),
                None => kept.mixed.rows_mut(rows).cols(top.clone()),
            };
            let gates = kept.gates[layer].rows_mut(rows);
            let previous = kept.previous[layer].rows_mut(rows);
            engine.cell(gates, state.rows_mut(&running), previous, output);
        }
        let hidden = kept.mixed.rows(rows).cols(top);
        engine.matmul_packed(
            kept.query.rows_mut(rows),
            hidden,
            &weights.query,
            Write::Set,
        );
        let context = kept.mixed.rows_mut(rows).cols(context);
        engine.attend(
            memory,
            kept.query.rows(rows),
            kept.weights.rows_mut(rows),
            context,
        );
        let mixed = kept.mixed.rows(rows);
        engine.matmul_packed(
            kept.attentional.rows_mut(rows),
            mixed,
            &weights.attentional,
            Write::Set,
        );
        engine.apply(kept.attentional.rows_mut(rows), Unary::Tanh);
        engine.combine(
            kept.output.rows_mut(rows),
            kept.attentional.rows(rows),
            Binary::Copy,
        );
        engine.dropout(kept.output.rows_mut(rows), dropout.at(layers));
    }

    /// Each row's chances over the vocabulary and the longest extension of `sources`.
    pub(super) fn distribution(
        &self,
        kept: &Activations<E>,
        generator: &E::Packed,
        sources: &Sources,
        spans: &[Span],
    ) -> Matrix<E> {
        let (engine, layout) = (&self.engine, &self.layout);
        let logits = layout.generator.weight.rows;
        let last_copied = sources.copied.iter().filter(|_| layout.copy).max();
        let tokens = last_copied.map_or(0, |&id| id as usize + 1).max(logits);
        let mut chances = engine.matrix(spans.len(), tokens);
        let bias = Write::Bias(self.decoder_weight(layout.generator.bias));
        engine.matmul_packed(
            chances.view_mut().cols(0..logits),
            kept.output.view(),
            generator,
            bias,
        );
        engine.distribution(
            chances.view_mut(),
            layout.vocabulary,
            self.copying(kept, sources, spans),
        );
        chances
    }

    pub(super) fn copying<'a>(
        &self,
        kept: &'a Activations<E>,
        sources: &'a Sources,
        spans: &'a [Span],
    ) -> Option<Copying<'a, E>> {
        (self.layout.copy).then(|| Copying {
            weights: kept.weights.view(),
            spans,
            tokens: &sources.copied,
        })
    }

    /// The columns of the context and of the top layer's output in [`Activations::mixed`].
    pub(super) fn mixed_columns(&self) -> (Range<usize>, Range<usize>) {
        let memory = self.layout.memory_size;
        (0..memory, memory..memory + self.layout.decoder_size)
    }
}
