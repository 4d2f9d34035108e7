//! Only x86-64 has a kernel for `bf16`, so elsewhere there is no value of this type.

use super::grid::Grid;
use super::sweep::Sweep;

#[derive(Clone, Copy, Debug)]
pub(super) enum Bf16 {}

impl Bf16 {
    pub fn pairs<'a>(self, _: &'a mut [f32], _: Grid) -> Grid<'a> {
        match self {}
    }

    pub unsafe fn sweep(self, _: Sweep) {
        match self {}
    }
}
