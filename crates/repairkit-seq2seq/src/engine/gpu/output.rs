//! The output distribution, with a cube for each row.

use cubecl::prelude::*;

use super::grid::{Grid, LOWEST, UNITS, exp, exponentiate, over_cube, sigmoid};

/// The token that copying each source position gives, and each row's start and length in them.
#[derive(CubeType, CubeLaunch)]
pub(super) struct Copied {
    pub spans: Box<[u32]>,
    pub tokens: Box<[u32]>,
}

#[cube]
impl Copied {
    fn len(&self, row: usize) -> usize {
        self.spans[2 * row + 1] as usize
    }

    fn token(&self, row: usize, position: usize) -> usize {
        self.tokens[self.spans[2 * row] as usize + position] as usize
    }
}

#[cube(launch)]
pub(super) fn token_loss(
    logits: &mut Grid,
    expected: &[u32],
    weights: &Grid,
    copied: &Copied,
    out: &mut Grid,
    vocabulary: usize,
    smoothing: f32,
    #[comptime] copy: bool,
) {
    let (row, unit) = (CUBE_POS, UNIT_POS as usize);
    if row >= expected.len() {
        terminate!();
    }
    let token = expected[row] as usize;
    let mut logit = f32::new(LOWEST / 2.0);
    if token < vocabulary {
        logit = logits.get(row, token);
    }
    let mut gate = 0.0f32;
    if copy {
        gate = logits.get(row, vocabulary);
    }
    sync_storage();
    let (most, total) = exponentiate(logits, row, vocabulary);
    let mut likelihood = logit - most - f32::ln(total);
    let kept = 1.0f32 - smoothing;
    let mut generated = 1.0f32;
    let mut d_weight = 0.0f32;
    if copy {
        let mut mass = 0.0f32;
        for position in range_stepped(unit, copied.len(row), UNITS) {
            mass += select(
                copied.token(row, position) == token,
                weights.get(row, position),
                0.0f32,
            );
        }
        let mass = over_cube(mass, false);
        let mass = select(mass < 1e-30f32, 1e-30f32, mass);
        let by_vocabulary = likelihood - softplus(-gate);
        let by_copying = f32::ln(mass) - softplus(gate);
        let lead = by_vocabulary - by_copying;
        generated = sigmoid(lead);
        likelihood = select(lead > 0.0f32, by_vocabulary, by_copying) + softplus(-f32::abs(lead));
        d_weight = kept * (generated - 1.0f32) / mass;
        if unit == 0 {
            logits.set(
                row,
                vocabulary,
                sigmoid(gate) - (kept * generated + smoothing),
            );
        }
    }
    for col in range_stepped(unit, vocabulary, UNITS) {
        let chance = logits.get(row, col) / total;
        let by_token = generated * (chance - select(col == token, 1.0f32, 0.0f32));
        let by_all = chance - 1.0f32 / vocabulary as f32;
        logits.set(row, col, kept * by_token + smoothing * by_all);
    }
    if unit == 0 {
        out.set(row, 0, -likelihood);
        out.set(row, 1, d_weight);
    }
}

#[cube(launch)]
pub(super) fn token_loss_backward(
    d_logits: &mut Grid,
    expected: &[u32],
    copied: &Copied,
    losses: &Grid,
    d_losses: &Grid,
    d_weights: &mut Grid,
    cols: usize,
) {
    let (row, unit) = (CUBE_POS, UNIT_POS as usize);
    if row >= expected.len() {
        terminate!();
    }
    let d_loss = d_losses.get(row, 0);
    for col in range_stepped(unit, cols, UNITS) {
        let d_logit = d_logits.get(row, col);
        d_logits.set(row, col, d_logit * d_loss);
    }
    for position in range_stepped(unit, copied.len(row), UNITS) {
        let on_token = copied.token(row, position) == expected[row] as usize;
        d_weights.set(
            row,
            position,
            select(on_token, losses.get(row, 1) * d_loss, 0.0f32),
        );
    }
}

#[cube(launch)]
pub(super) fn distribution(
    logits: &mut Grid,
    weights: &Grid,
    copied: &Copied,
    vocabulary: usize,
    rows: usize,
    cols: usize,
    #[comptime] copy: bool,
) {
    let (row, unit) = (CUBE_POS, UNIT_POS as usize);
    if row >= rows {
        terminate!();
    }
    let mut gate = 80.0f32;
    if copy {
        gate = logits.get(row, vocabulary);
    }
    sync_storage();
    let (_, total) = exponentiate(logits, row, vocabulary);
    for col in range_stepped(unit, cols, UNITS) {
        let chance = logits.get(row, col) * sigmoid(gate) / total;
        logits.set(row, col, select(col < vocabulary, chance, 0.0f32));
    }
    if copy {
        // Each unit adds only to its own columns, so no two write one place.
        for position in 0..copied.len(row) {
            let token = copied.token(row, position);
            if token % UNITS == unit {
                let chance = logits.get(row, token);
                logits.set(
                    row,
                    token,
                    chance + sigmoid(-gate) * weights.get(row, position),
                );
            }
        }
    }
}

/// Writes each row's `count` largest chances and their columns to `out`, in pairs, and zeroes them.
#[cube(launch)]
pub(super) fn best_tokens(
    chances: &mut Grid,
    out: &mut Grid,
    first: usize,
    rows: usize,
    cols: usize,
    count: usize,
) {
    let row = CUBE_POS;
    if row >= rows {
        terminate!();
    }
    let (own_chance, own_token) = own_best(&*chances, row, first, cols);
    let mut chance = own_chance;
    let mut token = own_token;
    for rank in 0..count {
        let best = over_cube(chance, true);
        // Ties go to the lowest column, which a float holds exactly.
        let winner = -over_cube(
            select(chance == best, -(token as f32), f32::new(LOWEST)),
            true,
        );
        if UNIT_POS == 0 {
            out.set(row, 2 * rank, best);
            out.set(row, 2 * rank + 1, winner);
        }
        if best > 0.0f32 && token as f32 == winner {
            chances.set(row, token, 0.0f32);
            let (next_chance, next_token) = own_best(&*chances, row, first, cols);
            chance = next_chance;
            token = next_token;
        }
    }
}

#[cube]
fn own_best(chances: &Grid, row: usize, first: usize, cols: usize) -> (f32, usize) {
    let mut best = 0.0f32;
    let mut token = cols;
    for col in range_stepped(first + UNIT_POS as usize, cols, UNITS) {
        let chance = chances.get(row, col);
        if chance > best {
            best = chance;
            token = col;
        }
    }
    (best, token)
}

#[cube]
fn softplus(x: f32) -> f32 {
    select(x > 0.0f32, x, 0.0f32) + f32::ln(1.0f32 + exp(-f32::abs(x)))
}
