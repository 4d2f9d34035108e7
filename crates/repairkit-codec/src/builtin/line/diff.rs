//! A minimal diff of two lines' tokens. Models are trained on its choices, so they must not change.

use std::ops::Range;

/// Past this many cells of the table, all between the common ends is one hunk.
const MAX_TABLE: usize = 1 << 18;

/// Tokens of the old line, and the tokens of the new line that replace them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// The changes in rising order. Those with at most `join` unchanged tokens between them are one.
pub(super) fn hunks(old: &[&str], new: &[&str], join: usize) -> Vec<Hunk> {
    let mut hunks = Vec::<Hunk>::new();
    let (mut i, mut j) = (0, 0);
    for (next_i, next_j) in kept(old, new).into_iter().chain([(old.len(), new.len())]) {
        match hunks.last_mut() {
            _ if (i, j) == (next_i, next_j) => {}
            Some(last) if i - last.old.end <= join => {
                (last.old.end, last.new.end) = (next_i, next_j)
            }
            _ => hunks.push(Hunk {
                old: i..next_i,
                new: j..next_j,
            }),
        }
        (i, j) = (next_i + 1, next_j + 1);
    }
    hunks
}

/// The places in both lines of a longest common subsequence. The common start is taken first.
pub(super) fn kept(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let backwards = old[start..].iter().rev().zip(new[start..].iter().rev());
    let end = backwards.take_while(|(a, b)| a == b).count();
    let (old_end, new_end) = (old.len() - end, new.len() - end);
    let middle = common(&old[start..old_end], &new[start..new_end]);
    ((0..start).map(|i| (i, i)))
        .chain(middle.into_iter().map(|(i, j)| (start + i, start + j)))
        .chain((0..end).map(|i| (old_end + i, new_end + i)))
        .collect()
}

/// For each new line, the old line that it is or that it edits. The order of lines stays.
pub(super) fn origins(old: &[Vec<&str>], new: &[&[&str]]) -> Vec<Option<usize>> {
    if old.len() == new.len() && (old.len() == 1 || old == new) {
        return (0..old.len()).map(Some).collect();
    }
    let mut origins = vec![None; new.len()];
    if old.len().saturating_mul(new.len()) > MAX_TABLE {
        return origins;
    }
    // The pairing with the most likeness. Lines that share under half their tokens are not paired.
    let likeness = |i: usize, j: usize| {
        let share = 200 * kept(&old[i], new[j]).len() / (old[i].len() + new[j].len());
        if share < 50 { 0 } else { share * share }
    };
    let mut best = vec![vec![0; new.len() + 1]; old.len() + 1];
    for i in (0..old.len()).rev() {
        for j in (0..new.len()).rev() {
            let paired = best[i + 1][j + 1] + likeness(i, j);
            best[i][j] = paired.max(best[i + 1][j]).max(best[i][j + 1]);
        }
    }
    let (mut i, mut j) = (0, 0);
    while best[i][j] > 0 {
        let likeness = likeness(i, j);
        if likeness > 0 && best[i][j] == best[i + 1][j + 1] + likeness {
            origins[j] = Some(i);
            (i, j) = (i + 1, j + 1);
        } else if best[i][j] == best[i + 1][j] {
            i += 1;
        } else {
            j += 1;
        }
    }
    origins
}

fn common(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    if !(1..=MAX_TABLE).contains(&old.len().saturating_mul(new.len())) {
        return pairs;
    }
    let cell = |i: usize, j: usize| i * (new.len() + 1) + j;
    let mut longest = vec![0u16; cell(old.len() + 1, 0)];
    for i in (0..old.len()).rev() {
        for j in (0..new.len()).rev() {
            longest[cell(i, j)] = match old[i] == new[j] {
                true => longest[cell(i + 1, j + 1)] + 1,
                false => longest[cell(i + 1, j)].max(longest[cell(i, j + 1)]),
            };
        }
    }
    let (mut i, mut j) = (0, 0);
    while i < old.len() && j < new.len() {
        if old[i] == new[j] {
            pairs.push((i, j));
            (i, j) = (i + 1, j + 1);
        } else if longest[cell(i + 1, j)] >= longest[cell(i, j + 1)] {
            i += 1;
        } else {
            j += 1;
        }
    }
    pairs
}
