//! A module's decoder as the scorer of a beam search.

use burn::tensor::Device;

use super::inputs::indices;
use super::network::ModuleNetwork;
use super::{Dropout, EncoderDecoder, Rows, SourceBatch};
use crate::Error;
use crate::network::{Description, Sources};
use repairkit_sequence::beam::{Best, Continuation, Prefix, Scorer};
use repairkit_sequence::vocabulary::UNKNOWN;

/// Each source that is still going gets as many rows as the one with the most prefixes, so that
/// its hypotheses share one copy of its memory.
pub(super) struct Stepper<'a, M: EncoderDecoder> {
    module: &'a M,
    device: Device,
    description: &'a Description,
    sources: &'a Sources,
    allows_unknown: bool,
    /// It is absent only while it is being replaced.
    memory: Option<M::Memory>,
    /// The source of each row of the memory.
    remembered: Vec<usize>,
    cache: M::Cache,
    /// The cache's row for each prefix of the last step.
    rows: Vec<usize>,
}

impl<'a, M: EncoderDecoder> Stepper<'a, M> {
    pub fn new(
        network: &'a ModuleNetwork<M>,
        description: &'a Description,
        sources: &'a Sources,
        allows_unknown: bool,
    ) -> Self {
        let (module, device) = (&network.module, network.weights.device());
        let all: Vec<usize> = (0..sources.count()).collect();
        let batch = SourceBatch::new(sources, &all, &device);
        Self {
            memory: Some(module.encode(&batch, &mut Dropout::off())),
            cache: M::Cache::default(),
            rows: all.clone(),
            remembered: all,
            module,
            device,
            description,
            sources,
            allows_unknown,
        }
    }

    /// Drops the memory of the sources that have ended.
    fn remember(&mut self, going: Vec<usize>) -> M::Memory {
        let memory = self.memory.take().expect("each step puts it back");
        if going == self.remembered {
            return memory;
        }
        let kept = going
            .iter()
            .map(|source| self.remembered.partition_point(|other| other < source));
        let kept = indices(kept, [going.len()], &self.device);
        self.remembered = going;
        memory.select_rows(&kept)
    }
}

impl<M: EncoderDecoder> Scorer for Stepper<'_, M> {
    fn continuations(
        &mut self,
        prefixes: &[Prefix],
        count: usize,
    ) -> Result<Vec<Vec<Continuation>>, Error> {
        let runs: Vec<&[Prefix]> = prefixes.chunk_by(|a, b| a.source == b.source).collect();
        let width = runs.iter().map(|run| run.len()).max().unwrap_or(0);
        let grid = || runs.iter().flat_map(|run| run.iter().cycle().take(width));
        let size = runs.len() * width;
        let memory = self.remember(runs.iter().map(|run| run[0].source).collect());
        let parents = grid().map(|prefix| self.rows[prefix.parent]);
        let parents = indices(parents, [size], &self.device);
        self.cache = std::mem::take(&mut self.cache).select_rows(&parents);
        let inputs = grid().map(|prefix| self.description.target_row(prefix.token) as usize);
        let inputs = indices(inputs, [size, 1], &self.device);
        let output = (self.module).decode(&memory, inputs, &mut self.cache, &mut Dropout::off());
        let all = output.probabilities();
        self.memory = Some(memory);

        self.rows.clear();
        let (mut probabilities, mut found) = (Vec::new(), Vec::new());
        for (index, run) in runs.iter().enumerate() {
            let mut best = Best::new(count);
            for (row, prefix) in (index * width..).zip(*run) {
                all.of_row(row, self.sources.copied(prefix.source), &mut probabilities);
                if !self.allows_unknown {
                    probabilities[UNKNOWN as usize] = 0.0;
                }
                let mut floor = best.floor(prefix.score);
                for (token, &probability) in (0..).zip(&probabilities) {
                    if probability > floor {
                        best.offer(self.rows.len(), token, prefix.score + probability.ln());
                        floor = best.floor(prefix.score);
                    }
                }
                self.rows.push(row);
            }
            found.push(best.finish());
        }
        Ok(found)
    }
}
