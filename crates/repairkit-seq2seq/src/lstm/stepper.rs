//! The decoder as the scorer of a beam search.

use std::iter::zip;

use super::Graph;
use super::layout::TARGET_TABLE;
use super::step::{State, Step, StepWeights};
use crate::Error;
use crate::batch::{Description, Sources};
use crate::engine::{Dropout, Engine, Groups, Matrix, Span, Write};
use repairkit_sequence::beam::{Continuation, Prefix, Scorer};

pub(super) struct Stepper<'a, E: Engine> {
    graph: &'a Graph<E>,
    description: &'a Description,
    sources: &'a Sources,
    /// One copy, which all of a source's hypotheses read.
    encoded: Matrix<E>,
    state: State<E>,
    weights: StepWeights<E>,
    word_weights: E::Packed,
    generator: E::Packed,
    first_token: usize,
}

impl<'a, E: Engine> Stepper<'a, E> {
    pub fn new(
        graph: &'a Graph<E>,
        description: &'a Description,
        sources: &'a Sources,
        allow_unknown: bool,
    ) -> Self {
        let (engine, layout) = (&graph.engine, &graph.layout);
        let encoded = graph.encode_for_reading(sources);
        let owners: Vec<usize> = (0..sources.spans.len()).collect();
        Self {
            state: graph.bridge(&encoded, sources, &owners).0,
            weights: graph.step_weights(true),
            word_weights: engine.pack(graph.decoder_weight(graph.word_input()).t()),
            generator: engine.pack(graph.decoder_weight(layout.generator.weight).t()),
            // The unknown token is number 0.
            first_token: usize::from(!allow_unknown),
            graph,
            description,
            sources,
            encoded,
        }
    }
}

impl<E: Engine> Scorer for Stepper<'_, E> {
    fn continuations(
        &mut self,
        prefixes: &[Prefix],
        count: usize,
    ) -> Result<Vec<Vec<Continuation>>, Error> {
        let (graph, engine) = (self.graph, &self.graph.engine);
        let rows = 0..prefixes.len();
        let mut kept = graph.activations(rows.len(), self.sources);
        let gather = |matrices: &[Matrix<E>], groups: &Groups| -> Vec<Matrix<E>> {
            let gathered = |matrix: &Matrix<E>| engine.gathered(matrix.view(), groups);
            matrices.iter().map(gathered).collect()
        };

        let (parents, children) =
            Groups::singles(prefixes.iter().map(|prefix| prefix.parent)).transposed_sparsely();
        let parents = Groups::singles(parents.into_iter().map(|parent| parent as usize));
        let state = State {
            layers: gather(&self.state.layers, &parents),
            feed: engine.gathered(self.state.feed.view(), &parents),
        };
        let words = (self.description).target_words(prefixes.iter().map(|prefix| prefix.token));
        let (of_parents, end) = (0..parents.len(), parents.len() + words.bags.len());
        // The words' terms follow the parents', so that one pass adds up the first layer's gates.
        let mut terms = graph.per_layer(end, 4);
        graph.recur(&self.weights, &state, &mut terms, &of_parents);
        let embedded = graph.embed(TARGET_TABLE, &words.bags);
        let of_words = terms[0].rows_mut(&(of_parents.end..end));
        engine.matmul_packed(of_words, embedded.view(), &self.word_weights, Write::Set);
        let (inherited, mut both) = (children.transposed(rows.len()), Groups::new());
        for (&parent, &word) in zip(&inherited.members, &words.of_rows.members) {
            both.push([parent, of_parents.end as u32 + word]);
        }
        for (layer, (gates, terms)) in zip(&mut kept.gates, &terms).enumerate() {
            let groups = if layer == 0 { &both } else { &inherited };
            engine.sum_rows(gates.view_mut(), terms.view(), groups);
        }
        let mut layers = gather(&state.layers, &inherited);

        let spans = Vec::from_iter(
            prefixes
                .iter()
                .map(|prefix| self.sources.spans[prefix.source]),
        );
        let memory = graph.memory(&self.encoded, &spans);
        let step = Step {
            rows: &rows,
            memory,
            dropout: Dropout::NONE,
        };
        graph.advance(&self.weights, &mut layers, &mut kept, step);

        let mut scores = graph.distribution(&kept, &self.generator, self.sources, &spans);
        self.state = State {
            layers,
            feed: kept.output,
        };
        let priors: Vec<f32> = prefixes.iter().map(|prefix| prefix.score).collect();
        let runs = Span::runs(&spans);
        engine.best_tokens(scores.view_mut(), &priors, &runs, self.first_token, count)
    }
}
