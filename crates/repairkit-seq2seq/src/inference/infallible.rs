//! The same questions without a `Result`, for the processor, where they cannot fail.

use crate::{Error, Hypothesis, Model, Pairs, Search};

/// Each of these panics if a GPU fails, where its `try_` twin returns [`Error::Gpu`].
impl Model {
    /// As [`try_predict`](Self::try_predict).
    pub fn predict<T: AsRef<str>>(
        &self,
        sources: &[impl AsRef<[T]>],
        search: Search,
    ) -> Vec<Vec<Hypothesis>> {
        or_panic(self.try_predict(sources, search))
    }

    /// As [`try_choose`](Self::try_choose).
    pub fn choose<T: AsRef<str>>(
        &self,
        sources: &[impl AsRef<[T]>],
        search: Search,
    ) -> Vec<Vec<Hypothesis>> {
        or_panic(self.try_choose(sources, search))
    }

    /// As [`try_score`](Self::try_score).
    pub fn score<T, S, C>(&self, sources: &[(S, Vec<C>)]) -> Vec<Vec<f32>>
    where
        T: AsRef<str>,
        S: AsRef<[T]>,
        C: AsRef<[T]>,
    {
        or_panic(self.try_score(sources))
    }

    /// As [`try_loss`](Self::try_loss).
    pub fn loss(&self, pairs: &Pairs) -> Option<f32> {
        or_panic(self.try_loss(pairs))
    }

    /// As [`try_token_accuracy`](Self::try_token_accuracy).
    pub fn token_accuracy(&self, pairs: &Pairs) -> Option<f32> {
        or_panic(self.try_token_accuracy(pairs))
    }

    /// As [`try_attention`](Self::try_attention).
    pub fn attention<T: AsRef<str>>(&self, source: &[T], target: &[T]) -> Vec<Vec<f32>> {
        or_panic(self.try_attention(source, target))
    }

    /// As [`try_copy_weights`](Self::try_copy_weights).
    pub fn copy_weights<T: AsRef<str>>(&self, source: &[T], target: &[T]) -> Vec<f32> {
        or_panic(self.try_copy_weights(source, target))
    }

    /// As [`try_encode`](Self::try_encode).
    pub fn encode<T: AsRef<str>>(&self, source: &[T]) -> Vec<Vec<f32>> {
        or_panic(self.try_encode(source))
    }
}

pub(crate) fn or_panic<T>(result: Result<T, Error>) -> T {
    result.unwrap_or_else(|error| panic!("{error}"))
}
