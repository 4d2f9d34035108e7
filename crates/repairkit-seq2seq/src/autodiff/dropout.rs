//! Dropout that a run can repeat.

use burn::tensor::{Tensor, TensorData};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Dropout whose masks follow from the run's seed and the step's number. Outside training it does
/// nothing.
///
/// `burn::nn::Dropout` draws from one generator for the whole process, so a resumed run would differ.
pub struct Dropout {
    rate: f32,
    random: Xoshiro256PlusPlus,
}

impl Dropout {
    /// Zeroes a share of the values, and scales the others up to keep their mean.
    pub fn apply<const D: usize>(&mut self, values: Tensor<D>) -> Tensor<D> {
        if self.rate == 0.0 {
            return values;
        }
        let shape = values.shape();
        let mut draws = vec![0_u16; shape.num_elements()];
        self.random.fill_bytes(bytemuck::cast_slice_mut(&mut draws));
        let (threshold, gain) = ((self.rate * 65_536.0) as u16, 1.0 / (1.0 - self.rate));
        let factor = |draw: &u16| if *draw < threshold { 0.0 } else { gain };
        let mask = TensorData::new(draws.iter().map(factor).collect::<Vec<f32>>(), shape);
        let mask = Tensor::from_data(mask, &values.device());
        values * mask
    }

    pub(super) fn new(rate: f32, seed: u64) -> Self {
        let random = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self { rate, random }
    }

    pub(super) fn off() -> Self {
        Self::new(0.0, 0)
    }
}
