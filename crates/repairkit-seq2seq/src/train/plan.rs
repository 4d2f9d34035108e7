//! What each step does. Everything follows from the seed and the step's number, so a resumed run
//! needs no generator's state.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::network::{Batch, Description, Step};
use crate::{Decay, Pairs, Side, TrainingSettings};

/// Pairs are sorted by length within pools of this many batches. Padding is free here, so small
/// pools do: they keep a time step's rows full and still mix the batches well.
const POOL_BATCHES: usize = 8;

pub(crate) struct Plan<'a> {
    pub pairs: &'a Pairs,
    /// The pairs whose target is short enough.
    pub usable: Vec<usize>,
    epoch: Option<usize>,
    batches: Vec<Vec<usize>>,
}

impl<'a> Plan<'a> {
    pub fn new(pairs: &'a Pairs, max_target_tokens: usize) -> Self {
        let fits = |&pair: &usize| pairs.length(pair, Side::Target) <= max_target_tokens;
        Self {
            pairs,
            usable: (0..pairs.len()).filter(fits).collect(),
            epoch: None,
            batches: Vec::new(),
        }
    }

    /// The pairs of a step, which counts from 0.
    pub fn chosen(&mut self, step: usize, settings: &TrainingSettings) -> &[usize] {
        let per_epoch = self.usable.len().div_ceil(settings.batch_size);
        let epoch = step / per_epoch;
        if self.epoch.replace(epoch) != Some(epoch) {
            let mut random = generator(settings, "epoch", epoch);
            let mut order = self.usable.clone();
            order.shuffle(&mut random);
            for pool in order.chunks_mut(POOL_BATCHES * settings.batch_size) {
                pool.sort_by_key(|&pair| self.pairs.length(pair, Side::Source));
            }
            let batches = order.chunks(settings.batch_size);
            self.batches = batches.map(<[usize]>::to_vec).collect();
            self.batches.shuffle(&mut random);
        }
        &self.batches[step % per_epoch]
    }

    pub fn step(&mut self, step: usize, description: &Description) -> (Batch, Step) {
        let (settings, pairs) = (&description.settings.training, self.pairs);
        let mut random = generator(settings, "step", step);
        let seed = random.random();
        let mut hide = || random.random::<f32>() < settings.unknown_rate;
        let batch = description.batch_of(pairs, self.chosen(step, settings), &mut hide);
        let step = Step {
            number: step + 1,
            learning_rate: learning_rate(settings, step),
            seed,
        };
        (batch, step)
    }
}

fn learning_rate(settings: &TrainingSettings, step: usize) -> f32 {
    let warmth = ((step + 1) as f32 / settings.warmup_steps.max(1) as f32).min(1.0);
    let decay = match settings.decay {
        Decay::None => 1.0,
        Decay::Halving => 0.5f32.powi((10 * step / settings.steps).saturating_sub(5) as i32),
        Decay::Linear => 1.0 - step as f32 / settings.steps as f32,
    };
    settings.learning_rate * warmth * decay
}

fn generator(settings: &TrainingSettings, purpose: &str, number: usize) -> Xoshiro256PlusPlus {
    let key = format!("{purpose} {number}");
    Xoshiro256PlusPlus::seed_from_u64(xxh3_64_with_seed(key.as_bytes(), settings.seed))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Settings;

    #[test]
    fn schedules_warm_up_and_decay() {
        let reptory = Settings::reptory().training;
        let rates = [0, 14_999, 15_000, 24_999].map(|step| learning_rate(&reptory, step) / 0.001);
        assert_eq!(rates, [1.0, 1.0, 0.5, 0.0625]);
        let linear = TrainingSettings {
            steps: 8,
            warmup_steps: 2,
            decay: Decay::Linear,
            learning_rate: 1.0,
            ..reptory
        };
        assert_eq!(
            [0, 1, 4].map(|step| learning_rate(&linear, step)),
            [0.5, 0.875, 0.5]
        );
    }

    #[test]
    fn an_epoch_holds_each_usable_pair_once_in_a_new_order() {
        let pairs: Pairs = (0..50)
            .map(|n| (vec!["a"; n % 7], vec!["b"; n % 10]))
            .collect();
        let settings = TrainingSettings {
            batch_size: 4,
            ..Settings::small().training
        };
        let mut plan = Plan::new(&pairs, 8);
        let mut epoch = |first: usize| -> Vec<usize> {
            (first..first + 12)
                .flat_map(|step| plan.chosen(step, &settings).to_vec())
                .collect()
        };
        let (mut first, second) = (epoch(0), epoch(12));
        assert_ne!(first, second);
        first.sort_unstable();
        assert_eq!(first, (0..50).filter(|n| n % 10 != 9).collect::<Vec<_>>());
    }
}
