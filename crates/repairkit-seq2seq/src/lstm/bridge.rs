//! From the encoder's last states to the decoder's first.

use super::Graph;
use super::encoder::{last_states, share};
use super::step::State;
use crate::batch::Sources;
use crate::engine::{Binary, Engine, Groups, Matrix, Unary, Write};

pub(super) struct BridgeTape<E: Engine> {
    /// Which last state each decoder layer and sequence starts from.
    picks: Groups,
    /// The input and output for `h`, and for `c`.
    halves: [(Matrix<E>, Matrix<E>); 2],
}

impl<E: Engine> Graph<E> {
    /// The first state of sequences that read the sources numbered `owners`.
    pub(super) fn bridge(
        &self,
        encoded: &Matrix<E>,
        sources: &Sources,
        owners: &[usize],
    ) -> (State<E>, BridgeTape<E>) {
        let (engine, layout, size) = (&self.engine, &self.layout, self.layout.decoder_size);
        let (from, to) = (layout.encoder.len(), layout.decoder.len());
        let picks = Groups::singles((0..to).flat_map(|layer| {
            let first = (layer + from).saturating_sub(to) * sources.packing.sequences();
            owners.iter().map(move |source| first + source)
        }));
        let mut layers: Vec<_> = (0..to)
            .map(|_| engine.matrix(owners.len(), 2 * size))
            .collect();
        let halves = [0, 1].map(|half| {
            let input = engine.gathered(encoded.rows(&last_states(sources, from, half)), &picks);
            let mut output = input.clone();
            if let Some(linear) = layout.bridge.map(|bridge| bridge[half]) {
                let bias = Write::Bias(self.decoder_weight(linear.bias));
                output = engine.product(input.view(), self.decoder_weight(linear.weight).t(), bias);
                engine.apply(output.view_mut(), Unary::Relu);
            }
            for (layer, state) in layers.iter_mut().enumerate() {
                let first = output.rows(&share(layer, owners.len()));
                engine.combine(
                    state.view_mut().cols(share(half, size)),
                    first,
                    Binary::Copy,
                );
            }
            (input, output)
        });
        (
            State {
                layers,
                feed: engine.zeros(owners.len(), size),
            },
            BridgeTape { picks, halves },
        )
    }

    /// Writes the bridge's share of `gradient`, and the last states' rows of `d_encoded`.
    pub(super) fn bridge_backward(
        &self,
        tape: BridgeTape<E>,
        d_states: &[Matrix<E>],
        sources: &Sources,
        gradient: &mut Matrix<E>,
        d_encoded: &mut Matrix<E>,
    ) {
        let (engine, layout, size) = (&self.engine, &self.layout, self.layout.decoder_size);
        for (half, (input, output)) in tape.halves.iter().enumerate() {
            let mut d_half = engine.matrix(tape.picks.len(), size);
            for (layer, d_state) in d_states.iter().enumerate() {
                let out = d_half.rows_mut(&share(layer, d_state.window.rows));
                engine.combine(out, d_state.view().cols(share(half, size)), Binary::Copy);
            }
            if let Some(linear) = layout.bridge.map(|bridge| bridge[half]) {
                engine.combine(d_half.view_mut(), output.view(), Binary::ReluBackward);
                d_half = self.linear_backward(linear, input.view(), d_half.view(), gradient);
            }
            let rows = last_states(sources, layout.encoder.len(), half);
            let back = tape.picks.transposed(rows.len());
            engine.sum_rows(d_encoded.rows_mut(&rows), d_half.view(), &back);
        }
    }
}
