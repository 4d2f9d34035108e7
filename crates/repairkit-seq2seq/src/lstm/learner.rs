//! A training step: the loss through Burn's autodiff, then the optimiser.

use super::layout::{DECODER, ENCODER, Parts, SOURCE_TABLE, TARGET_TABLE};
use super::{Graph, WordGradient, all_parts};
use crate::engine::node::{Tracked, leaf, record};
use crate::engine::{Binary, Dropout, Engine, Matrix, Rule, Update};
use crate::network::{Batch, Learner, Network, Sources, Step, Weights};
use crate::{Error, Optimizer, TrainingSettings};
use std::sync::Arc;

/// How many partial sums each tensor's squared norm is split into.
const NORM_PARTS: usize = 64;

#[derive(Clone, Copy)]
pub(crate) struct Hyperparameters {
    pub dropout: Dropout,
    /// The rate of dropout on the embeddings.
    pub embedding_rate: f32,
    pub label_smoothing: f32,
    pub rate: f32,
    pub rule: Rule,
    pub max_norm: f32,
    pub words: WordGradient,
}

pub(super) struct LstmLearner<E: Engine> {
    graph: Graph<E>,
    /// The engine for gradients in `bf16`. All else uses the graph's.
    rounding: Option<E>,
    settings: TrainingSettings,
    moments: Parts<Matrix<E>>,
    /// The loss and the gradient's squared norm, each summed since the loss was last taken.
    totals: Matrix<E>,
}

/// The gradient of some rows of one tensor. For a table, those are the rows that the batch used.
pub(super) struct Gradient<E: Engine> {
    pub part: usize,
    pub rows: Vec<u32>,
    pub values: Matrix<E>,
}

impl<E: Engine> Graph<E> {
    /// Each token's loss, and the gradients of their sum.
    pub(super) fn gradients(
        &self,
        batch: &Batch,
        chosen: Hyperparameters,
    ) -> (Matrix<E>, Vec<Gradient<E>>) {
        let (engine, dropout) = (&self.engine, chosen.dropout);
        let on_words = |part: usize| Dropout {
            rate: chosen.embedding_rate,
            ..dropout.at(2 + part)
        };
        let bags = [&batch.sources.words.bags, &batch.targets.words.bags];
        let leaves: Parts<Tracked<E>> = std::array::from_fn(|part| match part {
            // The leaves are the words in use, so no gradient is ever as large as a table.
            SOURCE_TABLE | TARGET_TABLE => {
                let mut words = self.embed(part, bags[part]);
                engine.dropout(words.view_mut(), on_words(part));
                leaf::<E>(&words.buffer, chosen.words == WordGradient::Wanted)
            }
            _ => leaf::<E>(&self.weights[part].buffer, true),
        });
        let inputs = [&leaves[SOURCE_TABLE], &leaves[ENCODER]];
        let encoded = self.tracked_encode(inputs, &batch.sources, dropout.at(0));
        let inputs = [&encoded, &leaves[TARGET_TABLE], &leaves[DECODER]];
        let losses = self.tracked_decode(inputs, batch, dropout.at(1), chosen.label_smoothing);
        let values = Matrix::new(losses.primitive().clone(), batch.targets.packing.rows(), 1);
        let mut found = losses.backward();
        let gradient = |(part, leaf): (usize, &Tracked<E>)| {
            let (buffer, window) = (leaf.grad_remove(&mut found)?, self.weights[part].window);
            let Some(bags) = bags.get(part) else {
                let rows = (0..window.rows as u32).collect();
                let values = Matrix { buffer, window };
                return Some(Gradient { part, rows, values });
            };
            let (rows, users) = bags.transposed_sparsely();
            let mut d_words = Matrix::<E>::new(buffer, bags.len(), window.cols);
            engine.dropout(d_words.view_mut(), on_words(part));
            let values = engine.gathered(d_words.view(), &users);
            Some(Gradient { part, rows, values })
        };
        let gradients = leaves.iter().enumerate().filter_map(gradient);
        (values, gradients.collect())
    }

    /// The encoder as one autodiff operation of the source words and the encoder's weights.
    pub(super) fn tracked_encode(
        &self,
        inputs: [&Tracked<E>; 2],
        sources: &Arc<Sources>,
        dropout: Dropout,
    ) -> Tracked<E> {
        let (words, wanted) = self.words_of(inputs[0], sources.words.bags.len());
        let (encoded, tape) = self.engine.enter(|| self.encode(words, sources, dropout));
        let (graph, sources, window) = (self.clone(), sources.clone(), encoded.window);
        record::<E, 2>(inputs, encoded.buffer, move |buffer| {
            let d_encoded = Matrix { buffer, window };
            let (d_words, d_weights) = graph
                .engine
                .enter(|| graph.encode_backward(tape, d_encoded, &sources, dropout, wanted));
            [d_words.map(|matrix| matrix.buffer), Some(d_weights.buffer)]
        })
    }

    /// The decoder as one autodiff operation of the encoder's output, the target words and the
    /// decoder's weights.
    fn tracked_decode(
        &self,
        inputs: [&Tracked<E>; 3],
        batch: &Batch,
        dropout: Dropout,
        smoothing: f32,
    ) -> Tracked<E> {
        let rows = self.encoded_rows(&batch.sources);
        let encoded = Matrix::new(inputs[0].primitive().clone(), rows, self.layout.memory_size);
        let (words, wanted) = self.words_of(inputs[1], batch.targets.words.bags.len());
        let (losses, tape) = self
            .engine
            .enter(|| self.decode(encoded, words, batch, dropout, smoothing));
        let (graph, batch, window) = (self.clone(), batch.clone(), losses.window);
        record::<E, 3>(inputs, losses.buffer, move |buffer| {
            let d_losses = Matrix { buffer, window };
            let found = graph
                .engine
                .enter(|| graph.decode_backward(tape, d_losses, &batch, dropout, wanted));
            [Some(found.encoded), found.words, Some(found.weights)].map(|found| Some(found?.buffer))
        })
    }

    fn words_of(&self, words: &Tracked<E>, rows: usize) -> (Matrix<E>, WordGradient) {
        let wanted = match words.is_tracked() {
            true => WordGradient::Wanted,
            false => WordGradient::Skipped,
        };
        let words = Matrix::new(words.primitive().clone(), rows, self.layout.embedding_size);
        (words, wanted)
    }
}

impl<E: Engine> LstmLearner<E> {
    pub fn new(graph: Graph<E>, settings: &TrainingSettings) -> Self {
        let kept = match settings.optimizer {
            Optimizer::Adam => 2,
            Optimizer::Sgd => 0,
        };
        let of_tables = if settings.freeze_embeddings { 0 } else { kept };
        let moments = [of_tables, of_tables, kept, kept];
        let moments = std::array::from_fn(|part| {
            let window = graph.weights[part].window;
            graph.engine.zeros(window.rows, moments[part] * window.cols)
        });
        Self {
            rounding: graph.engine.with_bf16().filter(|_| settings.bf16),
            settings: settings.clone(),
            moments,
            totals: graph.engine.zeros(1, 2),
            graph,
        }
    }

    fn hyperparameters(&self, step: Step) -> Hyperparameters {
        let settings = &self.settings;
        Hyperparameters {
            dropout: Dropout {
                rate: settings.dropout,
                seed: step.seed,
            },
            embedding_rate: settings.embedding_dropout,
            label_smoothing: settings.label_smoothing,
            rate: step.learning_rate,
            rule: step.rule(settings.optimizer),
            max_norm: settings.max_gradient_norm,
            words: match settings.freeze_embeddings {
                true => WordGradient::Skipped,
                false => WordGradient::Wanted,
            },
        }
    }

    /// Queues one step. It reads nothing back, so a GPU's failure shows at the next read.
    pub fn descend(&mut self, batch: &Batch, chosen: Hyperparameters) {
        let (losses, gradients) = Graph {
            engine: self.rounding.as_ref().unwrap_or(&self.graph.engine).clone(),
            ..self.graph.clone()
        }
        .gradients(batch, chosen);
        let engine = &self.graph.engine;
        engine.enter(|| {
            let mut total = engine.matrix(1, 1);
            engine.sum_all_rows(total.view_mut(), losses.view());
            engine.combine(self.totals.view_mut().cols(0..1), total.view(), Binary::Add);

            let mut squares = engine.matrix(NORM_PARTS * gradients.len(), 1);
            for (index, gradient) in gradients.iter().enumerate() {
                let rows = super::encoder::share(index, NORM_PARTS);
                engine.sum_squares(squares.rows_mut(&rows), gradient.values.view());
            }
            engine.sum_all_rows(total.view_mut(), squares.view());
            engine.combine(self.totals.view_mut().cols(1..2), total.view(), Binary::Add);
            for Gradient { part, rows, values } in &gradients {
                let update = Update {
                    gradient: values.view(),
                    rows,
                    squared_norm: total.view(),
                    gradient_scale: 1.0 / batch.targets.packing.sequences() as f32,
                    max_norm: chosen.max_norm,
                    rate: chosen.rate,
                    rule: chosen.rule,
                };
                let weights = self.graph.weights[*part].view_mut();
                engine.update(weights, self.moments[*part].view_mut(), update);
            }
        });
    }
}

impl<E: Engine> Learner for LstmLearner<E> {
    fn step(&mut self, batch: &Batch, step: Step) -> Result<(), Error> {
        self.descend(batch, self.hyperparameters(step));
        Ok(())
    }

    fn take_loss(&mut self) -> Result<f32, Error> {
        let totals = std::mem::replace(&mut self.totals, self.graph.engine.zeros(1, 2));
        let totals = self.graph.values(&totals)?;
        let is_finite = totals[1].is_finite();
        Ok(if is_finite { totals[0] } else { f32::NAN })
    }

    /// A row of a tensor's moments holds the first ones and then the second.
    fn moments(&self) -> Result<[Weights; 2], Error> {
        let layout = &self.graph.layout;
        let read = |moment| self.graph.values(moment);
        let both = all_parts(self.moments.each_ref().map(read))?;
        Ok([0, 1].map(|moment| {
            layout.split(&std::array::from_fn(|part| {
                let halves = both[part].chunks(layout.parts[part].cols);
                halves.skip(moment).step_by(2).flatten().copied().collect()
            }))
        }))
    }

    fn restore(&mut self, weights: &Weights, moments: &[Weights; 2]) -> Result<(), Error> {
        let layout = &self.graph.layout;
        let [weights, first, second] =
            [weights, &moments[0], &moments[1]].map(|parts| layout.join(parts));
        let moments: Parts<Vec<f32>> = std::array::from_fn(|part| {
            let cols = layout.parts[part].cols;
            let rows = first[part].chunks(cols).zip(second[part].chunks(cols));
            let halves = rows.flat_map(|(first, second)| [first, second]);
            halves.flatten().copied().collect()
        });
        let matrices = self.graph.weights.iter_mut().chain(&mut self.moments);
        for (matrix, values) in matrices.zip(weights.iter().chain(&moments)) {
            if !values.is_empty() {
                matrix.buffer = self.graph.engine.upload(values)?;
            }
        }
        Ok(())
    }

    fn network(&self) -> &dyn Network {
        &self.graph
    }
}
