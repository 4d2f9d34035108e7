use std::ops::Range;

/// Lays sequences out by time step, longest first, so that the sequences still running at a step
/// are a prefix of the batch and padding takes neither memory nor work.
pub(crate) struct Packing {
    /// The rows of each time step.
    pub steps: Vec<Range<usize>>,
    /// Each sequence's place within a step.
    pub ranks: Vec<usize>,
    pub lengths: Vec<usize>,
}

impl Packing {
    pub fn new(lengths: Vec<usize>) -> Self {
        let mut order: Vec<usize> = (0..lengths.len()).collect();
        order.sort_by_key(|&sequence| std::cmp::Reverse(lengths[sequence]));
        let mut ranks = vec![0; order.len()];
        for (rank, &sequence) in order.iter().enumerate() {
            ranks[sequence] = rank;
        }
        let mut end = 0;
        let step = |time: usize| {
            let start = end;
            end += order.partition_point(|&sequence| lengths[sequence] > time);
            start..end
        };
        let steps = (0..lengths.iter().copied().max().unwrap_or(0))
            .map(step)
            .collect();
        Self {
            steps,
            ranks,
            lengths,
        }
    }

    pub fn sequences(&self) -> usize {
        self.lengths.len()
    }

    pub fn rows(&self) -> usize {
        self.steps.last().map_or(0, |step| step.end)
    }

    pub fn rows_of(&self, sequence: usize) -> impl Iterator<Item = usize> {
        let rank = self.ranks[sequence];
        self.steps[..self.lengths[sequence]]
            .iter()
            .map(move |step| step.start + rank)
    }

    /// Every row, sequence after sequence.
    pub fn rows_by_sequence(&self) -> impl Iterator<Item = usize> {
        (0..self.sequences()).flat_map(|sequence| self.rows_of(sequence))
    }

    /// Moves values given sequence after sequence to their rows.
    pub fn pack<T: Copy>(&self, values: &[T]) -> Vec<T> {
        let mut packed = values.to_vec();
        for (row, &value) in self.rows_by_sequence().zip(values) {
            packed[row] = value;
        }
        packed
    }
}
