//! The LSTM encoder-decoder, written once for every [`Engine`].

mod architecture;
mod bridge;
mod decoder;
mod encoder;
pub(crate) mod layout;
mod learner;
mod step;
mod stepper;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use self::architecture::Lstm;
use self::layout::{DECODER, ENCODER, Layout, Linear, Parts, SOURCE_TABLE, TARGET_TABLE};
use self::stepper::Stepper;
use crate::engine::{Dropout, Engine, Groups, Matrix, Span, Unary, View, Window, Write};
use crate::network::{Batch, Description, Learner, Network, Sources, Weights};
use crate::{Error, TrainingSettings};
use repairkit_sequence::beam::{Beam, Finished};

#[derive(Clone)]
pub(crate) struct Graph<E: Engine> {
    engine: E,
    layout: Arc<Layout>,
    weights: Parts<Matrix<E>>,
    /// The scale of attention that has no learned one.
    one: Matrix<E>,
}

/// Frozen embeddings need no gradient.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum WordGradient {
    Wanted,
    Skipped,
}

impl<E: Engine> Graph<E> {
    pub fn new(engine: E, layout: Layout, weights: &Parts<Vec<f32>>) -> Result<Self, Error> {
        let weights = all_parts(std::array::from_fn(|index| {
            let part = &layout.parts[index];
            let buffer = engine.upload(&weights[index])?;
            Ok(Matrix::new(buffer, part.rows(), part.cols))
        }))?;
        let one = Matrix::new(engine.upload(&[1.0])?, 1, 1);
        Ok(Self {
            engine,
            layout: Arc::new(layout),
            weights,
            one,
        })
    }

    fn encoder_weight(&self, window: Window) -> View<'_, E> {
        self.weights[ENCODER].at(window)
    }

    fn decoder_weight(&self, window: Window) -> View<'_, E> {
        self.weights[DECODER].at(window)
    }

    /// Room for a flat tensor's gradient. The backward pass writes every weight's part once.
    fn blank_gradient(&self, part: usize) -> Matrix<E> {
        let part = &self.layout.parts[part];
        let mut gradient = self.engine.matrix(part.rows(), part.cols);
        self.engine
            .apply(gradient.at_mut(part.padding()), Unary::Fill(0.0));
        gradient
    }

    /// Writes a decoder layer's weight gradients, and returns its input's.
    fn linear_backward(
        &self,
        linear: Linear,
        input: View<E>,
        d_output: View<E>,
        gradient: &mut Matrix<E>,
    ) -> Matrix<E> {
        let (engine, d_weight) = (&self.engine, gradient.at_mut(linear.weight));
        engine.matmul(d_weight, d_output.t(), input, Write::Set);
        engine.sum_all_rows(gradient.at_mut(linear.bias), d_output);
        engine.product(d_output, self.decoder_weight(linear.weight), Write::Set)
    }

    /// The embeddings of a batch's words in one of the two tables.
    fn embed(&self, table: usize, bags: &Groups) -> Matrix<E> {
        self.engine.gathered(self.weights[table].view(), bags)
    }

    fn encode_for_reading(&self, sources: &Sources) -> Matrix<E> {
        let words = self.embed(SOURCE_TABLE, &sources.words.bags);
        self.encode(words, sources, Dropout::NONE).0
    }

    fn decode_for_reading(&self, batch: &Batch) -> (Matrix<E>, decoder::DecoderTape<E>) {
        self.engine.enter(|| {
            let words = self.embed(TARGET_TABLE, &batch.targets.words.bags);
            let encoded = self.encode_for_reading(&batch.sources);
            self.decode(encoded, words, batch, Dropout::NONE, 0.0)
        })
    }

    fn values(&self, matrix: &Matrix<E>) -> Result<Vec<f32>, Error> {
        let mut values = self.engine.download(&matrix.buffer)?;
        values.truncate(matrix.window.rows * matrix.window.cols);
        Ok(values)
    }
}

fn all_parts<T>([a, b, c, d]: Parts<Result<T, Error>>) -> Result<Parts<T>, Error> {
    Ok([a?, b?, c?, d?])
}

impl<E: Engine> Network for Graph<E> {
    fn weights(&self) -> Result<Weights, Error> {
        let parts = all_parts(self.weights.each_ref().map(|part| self.values(part)))?;
        Ok(self.layout.split(&parts))
    }

    fn losses(&self, batch: &Batch) -> Result<Vec<f32>, Error> {
        self.values(&self.decode_for_reading(batch).0)
    }

    fn likeliest(&self, batch: &Batch) -> Result<Vec<Option<u32>>, Error> {
        let (engine, spans) = (&self.engine, &batch.targets.spans);
        let generator = engine.pack(self.decoder_weight(self.layout.generator.weight).t());
        let kept = self.decode_for_reading(batch).1.kept;
        let mut chances = self.distribution(&kept, &generator, &batch.sources, spans);
        let (priors, rows) = (
            vec![0.0; spans.len()],
            Span::end_to_end(vec![1; spans.len()]),
        );
        let best = engine.best_tokens(chances.view_mut(), &priors, &rows, 0, 1)?;
        Ok(best.iter().map(|best| Some(best.first()?.token)).collect())
    }

    fn attention(&self, batch: &Batch) -> Result<Vec<f32>, Error> {
        self.values(&self.decode_for_reading(batch).1.kept.weights)
    }

    fn generation_logits(&self, batch: &Batch) -> Result<Vec<f32>, Error> {
        let (engine, generator) = (&self.engine, &self.layout.generator);
        let weight = engine.pack(self.decoder_weight(generator.weight).t());
        let bias = Write::Bias(self.decoder_weight(generator.bias));
        let output = self.decode_for_reading(batch).1.kept.output;
        let mut logits = engine.matrix(batch.targets.spans.len(), generator.weight.rows);
        engine.matmul_packed(logits.view_mut(), output.view(), &weight, bias);
        let logits = self.values(&logits)?;
        let rows = logits.chunks(generator.weight.rows);
        Ok(rows.map(|row| row[self.layout.vocabulary]).collect())
    }

    fn states(&self, sources: &Sources) -> Result<Vec<f32>, Error> {
        let mut states = self.values(&self.engine.enter(|| self.encode_for_reading(sources)))?;
        states.truncate(sources.packing.rows() * self.layout.memory_size);
        Ok(states)
    }

    fn search(
        &self,
        description: &Description,
        sources: &Sources,
        beam: Beam,
    ) -> Result<Vec<Vec<Finished>>, Error> {
        self.engine.enter(|| {
            let mut stepper = Stepper::new(self, description, sources, beam.allows_unknown());
            beam.run(&mut stepper, sources.count())
        })
    }

    fn learner(self: Box<Self>, settings: &TrainingSettings) -> Box<dyn Learner> {
        Box::new(learner::LstmLearner::new(*self, settings))
    }
}

#[cfg(feature = "probe")]
impl<E: Engine> Graph<E> {
    /// The encoder's forward and backward pass alone.
    pub fn encoder_pass(&self, sources: &Arc<Sources>) -> Result<(), Error> {
        let words = self.embed(SOURCE_TABLE, &sources.words.bags);
        let leaves = [&words, &self.weights[ENCODER]]
            .map(|leaf| crate::engine::node::leaf::<E>(&leaf.buffer, true));
        let mut found = self
            .tracked_encode(leaves.each_ref(), sources, Dropout::NONE)
            .backward();
        // Reading a result makes a GPU finish.
        let gradient = leaves[0].grad_remove(&mut found);
        gradient.map_or(Ok(()), |tensor| self.engine.download(&tensor).map(drop))
    }
}
