use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;

/// A way to learn embeddings. Its name parses in any letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "String")]
#[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// Predicts a token from the mean of its context (Mikolov et al., 2013).
    Cbow,
    /// Predicts the context from a token (Mikolov et al., 2013).
    SkipGram,
    /// Fits the logarithm of co-occurrence counts (Pennington et al., 2014).
    Glove,
    /// Skip-gram over character n-grams, which gives unseen tokens a vector too
    /// (Bojanowski et al., 2017).
    FastText,
}

/// How to train. Start from [`Settings::new`] and change fields.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Settings {
    /// What to train.
    pub method: Method,
    /// Length of each vector.
    pub dimensions: usize,
    /// How many tokens on each side count as context.
    pub window: usize,
    /// Rarer tokens are dropped.
    pub min_count: u64,
    /// Passes over the data.
    pub epochs: usize,
    /// The initial rate. It falls linearly, or by AdaGrad in GloVe.
    pub learning_rate: f32,
    /// Negative samples for each prediction. GloVe has none.
    pub negatives: usize,
    /// Tokens with a larger share of the corpus are thinned out; 0 keeps all. GloVe keeps all.
    pub subsample: f64,
    /// GloVe: the co-occurrence count from which a pair has full weight.
    pub x_max: f32,
    /// fastText: the shortest n-gram, in characters.
    pub min_ngram: usize,
    /// fastText: the longest n-gram, in characters.
    pub max_ngram: usize,
    /// fastText: n-grams are hashed to this many vectors at most.
    pub buckets: u32,
    /// Seed of everything random.
    pub seed: u64,
    /// With more than one, the result depends on how the threads interleave.
    pub threads: usize,
}

impl Method {
    /// Every method.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    /// The name that [`FromStr`] reads.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Settings {
    /// The defaults for `method`.
    pub fn new(method: Method) -> Self {
        let (window, epochs, learning_rate) = match method {
            Method::Glove => (20, 15, 0.05),
            _ => (10, 5, 0.025),
        };
        Self {
            method,
            dimensions: 100,
            window,
            min_count: 2,
            epochs,
            learning_rate,
            negatives: 5,
            subsample: 1e-3,
            x_max: 10.0,
            min_ngram: 3,
            max_ngram: 6,
            buckets: 2_000_000,
            seed: 0,
            threads: 1,
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let require = |name, holds: bool, expected| {
            holds.then_some(()).ok_or(Error::Setting { name, expected })
        };
        for (name, count) in [
            ("dimensions", self.dimensions),
            ("window", self.window),
            ("epochs", self.epochs),
            ("negatives", self.negatives),
            ("min_ngram", self.min_ngram),
            ("max_ngram", self.max_ngram),
            ("threads", self.threads),
        ] {
            require(name, (1..=65_536).contains(&count), "from 1 to 65536")?;
        }
        for (name, value) in [("learning_rate", self.learning_rate), ("x_max", self.x_max)] {
            require(name, value.is_finite() && value > 0.0, "a number above 0")?;
        }
        let ordered = self.min_ngram <= self.max_ngram;
        require("max_ngram", ordered, "at least `min_ngram`")?;
        require("buckets", self.buckets > 0, "at least 1")?;
        let share = (0.0..=1.0).contains(&self.subsample);
        require("subsample", share, "from 0 to 1")
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let plain = name.replace(['-', '_'], "");
        let mut methods = Self::ALL.iter().copied();
        methods
            .find(|method| method.name().eq_ignore_ascii_case(&plain))
            .ok_or_else(|| Error::UnknownMethod(name.to_owned()))
    }
}

impl TryFrom<String> for Method {
    type Error = Error;

    fn try_from(name: String) -> Result<Self, Error> {
        name.parse()
    }
}
