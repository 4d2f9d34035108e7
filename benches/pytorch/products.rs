//! Matrix products alone: ours, PyTorch's, and on a GPU Burn's.

use repairkit_seq2seq::probe::{self, Shape};

use crate::hardware::Hardware;
use crate::{Outcome, ROUNDS, job};

/// The product whose rate stands for the most that a device can do.
pub const SQUARE: Shape = [1536; 3];

/// The square, and then what `sequencer` has at length 200: a decoder step, a step of a search, an
/// input projection and a weight gradient.
const GPU_SHAPES: [Shape; 5] = [
    SQUARE,
    [32, 256, 1024],
    [3200, 256, 1024],
    [6432, 256, 512],
    [512, 6432, 256],
];

pub fn compare(hardware: Hardware) -> Outcome<()> {
    let device = hardware.device()?;
    let (shapes, repeats) = match hardware {
        Hardware::Gpu => (&GPU_SHAPES[..], 100),
        Hardware::Cpu | Hardware::Avx2 => (&[SQUARE][..], 4),
    };
    let request = serde_json::to_string(&(hardware, shapes, repeats))?;
    let mut best = vec![[0.0_f64; 3]; shapes.len()];
    for _ in 0..ROUNDS {
        let peer: Vec<f64> = job::answer(hardware.python("products.py").arg(&request))?;
        for ((best, &shape), peer) in best.iter_mut().zip(shapes).zip(peer) {
            let ours = probe::product_rate(&device, shape, repeats)?;
            let burn = probe::burn_product_rate(&device, shape, repeats)?.unwrap_or(0.0);
            *best = [best[0].max(ours), best[1].max(peer), best[2].max(burn)];
        }
    }
    for ([rows, depth, cols], [ours, peer, burn]) in shapes.iter().zip(best) {
        let (ratio, rate) = (ours / peer, ours / 1e9);
        print!("product {rows} by {depth} by {cols}: {rate:.1} GFLOP/s, {ratio:.2} times PyTorch");
        match hardware {
            Hardware::Gpu => println!(", {:.2} times Burn", ours / burn),
            Hardware::Cpu | Hardware::Avx2 => println!(),
        }
    }
    Ok(())
}
