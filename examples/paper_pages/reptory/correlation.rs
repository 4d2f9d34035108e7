//! How alike two orders are.

/// Spearman's coefficient, with ties at their mean rank. It is undefined if one side is constant.
pub fn spearman(pairs: &[[f64; 2]]) -> Option<f64> {
    // Twice a value's distance from the middle rank: those below it, less those above.
    let rank = |side: usize, value: f64| -> f64 {
        let order = |pair: &[f64; 2]| f64::from(value.total_cmp(&pair[side]) as i8);
        pairs.iter().map(order).sum()
    };
    let ranks = Vec::from_iter(pairs.iter().map(|&[a, b]| [rank(0, a), rank(1, b)]));
    let product = |a: usize, b: usize| ranks.iter().map(|both| both[a] * both[b]).sum::<f64>();
    let coefficient = product(0, 1) / (product(0, 0) * product(1, 1)).sqrt();
    coefficient.is_finite().then_some(coefficient)
}
