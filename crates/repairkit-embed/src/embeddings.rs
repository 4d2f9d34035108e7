use std::borrow::Cow;
use std::fmt;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::Error;
use crate::matrix::{Matrix, randomise};
use crate::subwords::Subwords;

/// A vector for each token of a vocabulary.
pub struct Embeddings {
    tokens: Vec<String>,
    rows: FxHashMap<String, usize>,
    dimensions: usize,
    matrix: Vec<f32>,
    subwords: Option<(Subwords, Matrix)>,
}

/// A token near another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Neighbour<'a> {
    /// The token.
    pub token: &'a str,
    /// The cosine between the two vectors, from -1 to 1.
    pub similarity: f32,
}

impl Embeddings {
    /// The vocabulary: most frequent first after training, in the file's order after loading.
    pub fn tokens(&self) -> &[String] {
        &self.tokens
    }

    /// The length of each vector.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The vectors of [`tokens`](Self::tokens), one after another.
    pub fn matrix(&self) -> &[f32] {
        &self.matrix
    }

    /// The vector of `token`. After fastText training, an unseen token gets the mean of those of
    /// its n-grams that training saw, if there are any.
    pub fn vector(&self, token: &str) -> Option<Cow<'_, [f32]>> {
        if let Some(row) = self.rows.get(token) {
            return Some(self.matrix[row * self.dimensions..][..self.dimensions].into());
        }
        let (subwords, input) = self.subwords.as_ref()?;
        let rows = subwords.rows_of(token);
        (!rows.is_empty()).then(|| mean(input, &rows).into())
    }

    /// The cosine between the vectors of two tokens.
    pub fn similarity(&self, a: &str, b: &str) -> Result<f32, Error> {
        Ok(cosine(&self.required(a)?, &self.required(b)?))
    }

    /// The `count` other tokens most similar to `token`, the closest first.
    pub fn nearest(&self, token: &str, count: usize) -> Result<Vec<Neighbour<'_>>, Error> {
        let query = self.required(token)?;
        let vectors = self.matrix.chunks_exact(self.dimensions);
        let mut neighbours: Vec<_> = std::iter::zip(&self.tokens, vectors)
            .filter(|(other, _)| *other != token)
            .map(|(token, vector)| Neighbour {
                token,
                similarity: cosine(&query, vector),
            })
            .collect();
        neighbours.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        neighbours.truncate(count);
        Ok(neighbours)
    }

    /// An embedding table for a model's `vocabulary`: one vector after another, in that order.
    ///
    /// Tokens without a vector, such as markers, get random ones of the usual length, so that a
    /// frozen table still tells them apart.
    pub fn table(&self, vocabulary: impl IntoIterator<Item: AsRef<str>>, seed: u64) -> Vec<f32> {
        let mean_square = dot(&self.matrix, &self.matrix) / self.matrix.len() as f64;
        // A uniform draw from `-bound..bound` has a mean square of `bound² / 3`.
        let bound = (3.0 * mean_square).sqrt() as f32;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut table = Vec::new();
        for token in vocabulary {
            if let Some(vector) = self.vector(token.as_ref()) {
                table.extend_from_slice(&vector);
            } else {
                let start = table.len();
                table.resize(start + self.dimensions, 0.0);
                randomise(&mut table[start..], bound, &mut random);
            }
        }
        table
    }

    pub(crate) fn new(tokens: Vec<String>, dimensions: usize, matrix: Vec<f32>) -> Self {
        // Reversed, so that the first of two equal tokens wins, as in gensim.
        let rows = tokens.iter().cloned().zip(0..tokens.len()).rev().collect();
        Self {
            tokens,
            rows,
            dimensions,
            matrix,
            subwords: None,
        }
    }

    /// Each token's vector is the mean of its `parts`, which are rows of `input`.
    pub(crate) fn from_parts(
        tokens: Vec<String>,
        parts: &[Vec<u32>],
        input: Matrix,
        subwords: Option<Subwords>,
    ) -> Self {
        let vectors: Vec<_> = parts.iter().map(|rows| mean(&input, rows)).collect();
        let mut embeddings = Self::new(tokens, input.dimensions(), vectors.concat());
        embeddings.subwords = subwords.map(|subwords| (subwords, input));
        embeddings
    }

    fn required(&self, token: &str) -> Result<Cow<'_, [f32]>, Error> {
        self.vector(token)
            .ok_or_else(|| Error::UnknownToken(token.to_owned()))
    }
}

impl fmt::Debug for Embeddings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Embeddings")
            .field("tokens", &self.tokens.len())
            .field("dimensions", &self.dimensions)
            .finish_non_exhaustive()
    }
}

fn mean(matrix: &Matrix, rows: &[u32]) -> Vec<f32> {
    let share = 1.0 / rows.len() as f32;
    let mut mean = vec![0.0; matrix.dimensions()];
    for &row in rows {
        for (mean, value) in mean.iter_mut().zip(matrix.row(row as usize)) {
            *mean += share * value;
        }
    }
    mean
}

fn dot(a: &[f32], b: &[f32]) -> f64 {
    let products = a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b));
    products.sum()
}

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    let lengths = (dot(a, a) * dot(b, b)).sqrt();
    (dot(a, b) / lengths.max(f64::MIN_POSITIVE)) as f32
}
