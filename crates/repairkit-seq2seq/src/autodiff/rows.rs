//! State that a search can reorder.

use burn::tensor::{Int, Tensor};

/// Tensors whose first dimension counts sources or hypotheses.
pub trait Rows: Sized {
    /// These rows of each tensor, in this order. A row may be named many times.
    fn select_rows(self, rows: &Tensor<1, Int>) -> Self;
}

impl<const D: usize> Rows for Tensor<D> {
    fn select_rows(self, rows: &Tensor<1, Int>) -> Self {
        self.select(0, rows.clone())
    }
}

impl<T: Rows> Rows for Option<T> {
    fn select_rows(self, rows: &Tensor<1, Int>) -> Self {
        self.map(|part| part.select_rows(rows))
    }
}

impl<T: Rows> Rows for Vec<T> {
    fn select_rows(self, rows: &Tensor<1, Int>) -> Self {
        self.into_iter()
            .map(|part| part.select_rows(rows))
            .collect()
    }
}

impl<A: Rows, B: Rows> Rows for (A, B) {
    fn select_rows(self, rows: &Tensor<1, Int>) -> Self {
        (self.0.select_rows(rows), self.1.select_rows(rows))
    }
}
