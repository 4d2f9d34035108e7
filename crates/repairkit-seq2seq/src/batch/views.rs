//! A batch as an architecture outside this crate reads it, sequence by sequence.

use super::{Batch, Sources, Targets};

impl Batch {
    /// What the encoder reads.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// What the decoder should write.
    pub fn targets(&self) -> &Targets {
        &self.targets
    }
}

impl Sources {
    /// How many there are.
    pub fn count(&self) -> usize {
        self.spans.len()
    }

    /// For each token of a source, the rows of the source's table that add up to its embedding.
    pub fn embedding_rows(&self, source: usize) -> impl Iterator<Item = &[u32]> {
        self.packing.rows_of(source).map(|row| self.words.bag(row))
    }

    /// For each token of a source, the target token that copying it gives. One that the target
    /// vocabulary lacks has a number past it, which holds for this source alone.
    pub fn copied(&self, source: usize) -> &[u32] {
        &self.copied[self.spans[source].range()]
    }
}

impl Targets {
    /// How many there are.
    pub fn count(&self) -> usize {
        self.packing.sequences()
    }

    /// How many rows they have together.
    pub fn rows(&self) -> usize {
        self.packing.rows()
    }

    /// A target's rows, in the order of its tokens.
    pub fn rows_of(&self, target: usize) -> impl Iterator<Item = usize> {
        self.packing.rows_of(target)
    }

    /// The index of a target's source.
    pub fn source_of(&self, target: usize) -> usize {
        self.sources[self.packing.ranks[target]]
    }

    /// The row of the target's table that the decoder is fed: that of the token before.
    pub fn input(&self, row: usize) -> u32 {
        self.words.bag(row)[0]
    }

    /// The token that the decoder should write.
    pub fn expected(&self, row: usize) -> u32 {
        self.expected[row]
    }
}
