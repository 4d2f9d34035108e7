//! A module's decoder as the scorer of a beam search.

use burn::tensor::Device;

use super::choice::Chances;
use super::inputs::indices;
use super::network::ModuleNetwork;
use super::{Dropout, EncoderDecoder, Rows, SourceBatch};
use crate::Error;
use crate::engine::Span;
use crate::engine::cpu::Cpu;
use crate::network::{Description, Sources};
use repairkit_sequence::beam::{Continuation, Prefix, Scorer};

/// Each source that is still going gets as many rows as the one with the most prefixes, so that
/// its hypotheses share one copy of its memory.
pub(super) struct Stepper<'a, M: EncoderDecoder> {
    module: &'a M,
    cpu: &'a Cpu,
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
            cpu: network.cpu(),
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
        self.memory = Some(memory);

        let rows_of = |(index, run): (usize, &&[Prefix])| index * width..index * width + run.len();
        self.rows = runs.iter().enumerate().flat_map(rows_of).collect();
        let spans = Vec::from_iter(
            prefixes
                .iter()
                .map(|prefix| self.sources.spans[prefix.source]),
        );
        let priors: Vec<f32> = prefixes.iter().map(|prefix| prefix.score).collect();
        // The unknown token is number 0.
        let first_token = usize::from(!self.allows_unknown);
        let chances = Chances::new(self.cpu, output, &self.rows, &spans, self.sources);
        chances.best(&priors, &Span::runs(&spans), first_token, count)
    }
}
