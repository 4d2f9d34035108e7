//! A decoder's cache, which a search reorders and extends in one copy.

use burn::tensor::{Int, Tensor};

use super::{Operand, groups, kernels, operation};
use crate::autodiff::Rows;
use crate::engine::{Binary, Engine, Window};

/// A vector for each step that each hypothesis has taken, such as a layer's keys.
#[derive(Default)]
pub struct History {
    /// `[hypotheses, steps, size]`.
    steps: Option<Tensor<3>>,
    /// The rows that were selected since the last step.
    selected: Option<Tensor<1, Int>>,
}

impl History {
    /// How many steps it holds.
    pub fn steps(&self) -> usize {
        self.steps.as_ref().map_or(0, |steps| steps.dims()[1])
    }

    /// Adds `new`, which is `[hypotheses, steps, size]`, and gives all the steps so far.
    pub fn append(&mut self, new: Tensor<3>) -> Tensor<3> {
        let all = match (self.steps.take(), self.selected.take()) {
            (None, _) => new,
            (Some(old), None) => Tensor::cat(vec![old, new], 1),
            (Some(old), Some(rows)) => fused(&old, &rows, &new)
                .unwrap_or_else(|| Tensor::cat(vec![old.select(0, rows), new], 1)),
        };
        self.steps.insert(all).clone()
    }
}

impl Rows for History {
    fn select_rows(self, rows: &Tensor<1, Int>) -> Self {
        let selected = match self.selected {
            Some(earlier) => earlier.select(0, rows.clone()),
            None => rows.clone(),
        };
        Self {
            selected: Some(selected),
            ..self
        }
    }
}

fn fused(old: &Tensor<3>, rows: &Tensor<1, Int>, new: &Tensor<3>) -> Option<Tensor<3>> {
    let ([parents, steps, size], [hypotheses, more, _]) = (old.dims(), new.dims());
    assert_eq!(
        new.dims(),
        [rows.dims()[0], more, size],
        "a history's new steps"
    );
    let cpu = kernels().filter(|_| !old.is_autodiff() && !new.is_autodiff())?;
    let (old, new) = (Operand::of(old)?.matrix, Operand::of(new)?.matrix);
    let rows = groups(rows)?;
    let (kept, end) = (steps * size, (steps + more) * size);
    let mut all = cpu.matrix(hypotheses, end);
    let old = old.at(Window::dense(old.window.offset, parents, kept));
    let new = new.at(Window::dense(new.window.offset, hypotheses, end - kept));
    cpu.sum_rows(all.view_mut().cols(0..kept), old, &rows);
    cpu.combine(all.view_mut().cols(kept..end), new, Binary::Copy);
    Some(operation([], all, [hypotheses, steps + more, size], |_| []))
}
