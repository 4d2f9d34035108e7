//! The arguments of the kernels.

use std::ops::Range;

use super::{Engine, View, ViewMut};

/// A run of rows: the first, and how many.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }

    /// The runs of equal neighbours in `items`.
    pub fn runs<T: PartialEq>(items: &[T]) -> Vec<Self> {
        Self::end_to_end(items.chunk_by(T::eq).map(<[T]>::len))
    }

    pub fn end_to_end(lengths: impl IntoIterator<Item = usize>) -> Vec<Self> {
        let mut end = 0;
        let next = |len: usize| {
            let span = Self {
                start: end,
                len: len as u32,
            };
            end += span.len;
            span
        };
        lengths.into_iter().map(next).collect()
    }
}

/// A dropout mask that is a hash of its seed and each element's index. It is never stored, it is
/// the same on every device, and no generator is shared between runs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dropout {
    pub rate: f32,
    pub seed: u32,
}

impl Dropout {
    pub const NONE: Self = Self { rate: 0.0, seed: 0 };
    pub const MULTIPLIERS: [u32; 2] = [0x7feb_352d, 0x846c_a68b];

    /// An independent mask for one place in the network.
    pub fn at(self, place: usize) -> Self {
        Self {
            seed: Self::hash(Self::hash(self.seed) ^ place as u32),
            ..self
        }
    }

    /// An element is dropped when its hash is below this.
    pub fn threshold(self) -> u32 {
        (f64::from(self.rate) * f64::from(u32::MAX)) as u32
    }

    pub fn gain(self) -> f32 {
        1.0 / (1.0 - self.rate)
    }

    /// What each element is multiplied by, from its index.
    #[inline(always)]
    pub fn factors(self) -> impl Fn(u32) -> f32 {
        let (threshold, gain) = (self.threshold(), self.gain());
        #[inline(always)]
        move |index| {
            if Self::hash(index ^ self.seed) < threshold {
                0.0
            } else {
                gain
            }
        }
    }

    #[inline(always)]
    pub fn hash(mut bits: u32) -> u32 {
        bits = (bits ^ (bits >> 16)).wrapping_mul(Self::MULTIPLIERS[0]);
        bits = (bits ^ (bits >> 15)).wrapping_mul(Self::MULTIPLIERS[1]);
        bits ^ (bits >> 16)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Unary {
    Fill(f32),
    Tanh,
    Relu,
    Dropout(Dropout),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Binary {
    Copy,
    Add,
    /// Takes a gradient back through `tanh`, given its output.
    TanhBackward,
    /// Takes a gradient back through a rectifier, given its output.
    ReluBackward,
}

/// What a product is added to.
#[derive(Clone)]
pub(crate) enum Write<'a, E: Engine> {
    Set,
    Add,
    /// One row, for every row of the result.
    Bias(View<'a, E>),
}

impl<E: Engine> Copy for Write<'_, E> {}

/// The encoder's states, source after source.
pub(crate) struct Memory<'a, E: Engine> {
    pub states: View<'a, E>,
    /// The states that each query attends to.
    pub spans: &'a [Span],
    /// `[1, 1]`.
    pub scale: View<'a, E>,
}

pub(crate) struct Attended<'a, E: Engine> {
    pub query: View<'a, E>,
    pub weights: View<'a, E>,
}

pub(crate) struct AttentionGradients<'a, E: Engine> {
    pub d_context: View<'a, E>,
    /// Comes in as the gradient of the weights from copying, and leaves as that of `query · state`.
    pub d_weights: ViewMut<'a, E>,
    /// `[n, D + 1]`. The last column is the row's share of the scale's gradient.
    pub d_query: ViewMut<'a, E>,
}

pub(crate) struct Copying<'a, E: Engine> {
    pub weights: View<'a, E>,
    /// The source positions of each row.
    pub spans: &'a [Span],
    /// The target token that copying each source position gives.
    pub tokens: &'a [u32],
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Rule {
    Sgd,
    /// With the bias corrections `1 - βᵗ` of the two moments.
    Adam([f32; 2]),
}

impl Rule {
    pub const BETAS: [f32; 2] = [0.9, 0.999];
    pub const EPSILON: f32 = 1e-8;
}

/// A row of `moments` is twice as wide as its row of weights: first moments, then second.
pub(crate) struct Update<'a, E: Engine> {
    pub gradient: View<'a, E>,
    /// The rising row numbers that the gradient's rows belong to.
    pub rows: &'a [u32],
    /// `[1, 1]`: the sum of squares over the whole model's gradient.
    pub squared_norm: View<'a, E>,
    /// Applied to the gradient before it is clipped.
    pub gradient_scale: f32,
    pub max_norm: f32,
    pub rate: f32,
    pub rule: Rule,
}
