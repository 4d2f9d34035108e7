//! Every kernel with more cubes than one axis of a launch holds, against the processor.

use super::connection;
use crate::engine::cpu::{Cpu, Vectors};
use crate::engine::gpu::Gpu;
use crate::engine::gpu::grid::{SIDE, UNITS};
use crate::engine::gpu::launch::MAX_CUBES;
use crate::engine::*;

/// Odd, so that the launch's two lines of cubes hold a spare one.
const ROWS: usize = MAX_CUBES + 2;
/// Source positions of each row.
const POSITIONS: usize = 3;

/// Runs a generic function on both devices, and compares the matrices that it returns.
macro_rules! agree {
    ($($name:ident),*) => {
        mod agree {$(
            #[test]
            fn $name() {
                super::compare(super::$name, super::$name);
            }
        )*}
    };
}

agree!(
    elementwise,
    sums,
    products,
    cells,
    recurrence,
    attention,
    spread,
    loss,
    best_tokens,
    update
);

fn compare(on_cpu: fn(&Cpu) -> Vec<Matrix<Cpu>>, on_gpu: fn(&Gpu) -> Vec<Matrix<Gpu>>) {
    let Some(gpu) = connection().map(Gpu::new) else {
        return;
    };
    let cpu = Cpu::new(Vectors::widest());
    for (result, (expected, found)) in on_cpu(&cpu).iter().zip(on_gpu(&gpu)).enumerate() {
        let expected = cpu.download(&expected.buffer).unwrap();
        let found = gpu.download(&found.buffer).unwrap();
        assert_eq!(expected.len(), found.len());
        for (index, (expected, found)) in expected.iter().zip(&found).enumerate() {
            let is_close = (expected - found).abs() < 1e-4 * (1.0 + expected.abs());
            assert!(is_close, "result {result}[{index}]: {found} for {expected}");
        }
    }
}

/// Values from 0.1 to 1.1.
fn filled<E: Engine>(engine: &E, rows: usize, cols: usize, seed: u32) -> Matrix<E> {
    let value = |index| 0.1 + Dropout::hash(index as u32 ^ seed << 27) as f32 / u32::MAX as f32;
    let values: Vec<f32> = (0..rows * cols).map(value).collect();
    Matrix::new(engine.upload(&values).unwrap(), rows, cols)
}

/// Each row reads one of five sources, whose tokens are all among the first five.
fn sources() -> (Vec<Span>, Vec<u32>) {
    let spans = Span::end_to_end([POSITIONS; 5]).into_iter().cycle();
    let tokens = (0..5 * POSITIONS as u32).map(|position| position % 5);
    (spans.take(ROWS).collect(), tokens.collect())
}

fn elementwise<E: Engine>(engine: &E) -> Vec<Matrix<E>> {
    let mut values = filled(engine, ROWS, UNITS, 1);
    let other = filled(engine, ROWS, UNITS, 2);
    engine.apply(values.view_mut(), Unary::Tanh);
    engine.dropout(values.view_mut(), Dropout { rate: 0.2, seed: 3 });
    engine.combine(values.view_mut(), other.view(), Binary::Add);
    vec![values]
}

fn sums<E: Engine>(engine: &E) -> Vec<Matrix<E>> {
    let groups = Groups::singles((0..ROWS).map(|row| row % 7));
    let gathered = engine.gathered(filled(engine, 7, UNITS, 1).view(), &groups);
    let (mut columns, mut squares) = (engine.matrix(1, ROWS * SIDE), engine.matrix(ROWS, 1));
    engine.sum_all_rows(columns.view_mut(), filled(engine, 2, ROWS * SIDE, 2).view());
    engine.sum_squares(squares.view_mut(), filled(engine, ROWS, 2, 3).view());
    vec![gathered, columns, squares]
}

fn products<E: Engine>(engine: &E) -> Vec<Matrix<E>> {
    let (left, right) = (filled(engine, 1, 2, 1), filled(engine, 2, ROWS * SIDE, 2));
    let mut out = filled(engine, 1, ROWS * SIDE, 3);
    engine.matmul(out.view_mut(), left.view(), right.view(), Write::Add);
    vec![out]
}

/// A software adapter's buffers are too small for this many gates, so it is left to real GPUs.
fn cells<E: Engine>(engine: &E) -> Vec<Matrix<E>> {
    let fits = connection().unwrap().buffer_limit() >= 4 * ROWS * UNITS;
    let size = if fits { UNITS } else { 1 };
    let [mut gates, mut state, mut previous, mut output] =
        [4, 2, 2, 1].map(|widths| filled(engine, ROWS, widths * size, widths as u32));
    engine.cell(
        gates.view_mut(),
        state.view_mut(),
        previous.view_mut(),
        output.view_mut(),
    );
    engine.cell_backward(
        gates.view_mut(),
        state.view_mut(),
        previous.view(),
        output.view(),
    );
    vec![gates, state]
}

fn recurrence<E: Engine>(engine: &E) -> Vec<Matrix<E>> {
    let (rows, weights) = (ROWS + 9, filled(engine, 4, 1, 1));
    let recurrence = || Recurrence {
        weights: weights.view(),
        steps: &[0..ROWS, ROWS..ROWS + 9],
        reversed: true,
    };
    let mut tape = RecurrenceTape {
        gates: filled(engine, rows, 4, 2),
        previous: engine.matrix(rows, 2),
    };
    let (mut state, mut output) = (engine.zeros(ROWS, 2), engine.matrix(rows, 1));
    engine.recur(recurrence(), &mut tape, &mut state, &mut output);
    engine.recur_backward(
        recurrence(),
        &mut tape,
        filled(engine, ROWS, 2, 3),
        output.view(),
    );
    vec![state, output, tape.gates]
}

fn attention<E: Engine>(engine: &E) -> Vec<Matrix<E>> {
    let (states, scale) = (filled(engine, 5 * POSITIONS, 2, 1), filled(engine, 1, 1, 2));
    let (spans, query) = (sources().0, filled(engine, ROWS, 2, 3));
    let memory = || Memory {
        states: states.view(),
        spans: &spans,
        scale: scale.view(),
    };
    let (mut weights, mut context) = (engine.matrix(ROWS, POSITIONS), engine.matrix(ROWS, 2));
    engine.attend(
        memory(),
        query.view(),
        weights.view_mut(),
        context.view_mut(),
    );
    let (mut d_weights, mut d_query) = (filled(engine, ROWS, POSITIONS, 4), engine.matrix(ROWS, 3));
    let attended = Attended {
        query: query.view(),
        weights: weights.view(),
    };
    let gradients = AttentionGradients {
        d_context: context.view(),
        d_weights: d_weights.view_mut(),
        d_query: d_query.view_mut(),
    };
    engine.attend_backward(memory(), attended, gradients);
    vec![weights, context, d_weights, d_query]
}

fn spread<E: Engine>(engine: &E) -> Vec<Matrix<E>> {
    let mut out = filled(engine, ROWS, UNITS, 1);
    let readers = Groups::singles([0, 0]).transposed(1);
    let (coefficients, vectors) = (filled(engine, 2, ROWS, 2), filled(engine, 2, UNITS, 3));
    let spans = Span::end_to_end([ROWS]);
    engine.spread(
        out.view_mut(),
        &spans,
        &readers,
        coefficients.view(),
        vectors.view(),
    );
    vec![out]
}

fn loss<E: Engine>(engine: &E) -> Vec<Matrix<E>> {
    let ((spans, tokens), weights) = (sources(), filled(engine, ROWS, POSITIONS, 1));
    let expected: Vec<u32> = (0..ROWS as u32).map(|row| row % 4).collect();
    let copying = Copying {
        weights: weights.view(),
        spans: &spans,
        tokens: &tokens,
    };
    let (mut logits, mut losses) = (filled(engine, ROWS, 5, 2), engine.matrix(ROWS, 2));
    engine.token_loss(
        logits.view_mut(),
        &expected,
        0.1,
        Some(copying),
        losses.view_mut(),
    );
    let (d_losses, mut d_weights) = (filled(engine, ROWS, 1, 3), engine.matrix(ROWS, POSITIONS));
    let (source, both) = ((&spans[..], &tokens[..]), (losses.view(), d_losses.view()));
    engine.token_loss_backward(
        logits.view_mut(),
        &expected,
        source,
        both,
        d_weights.view_mut(),
    );
    vec![logits, losses, d_weights]
}

fn best_tokens<E: Engine>(engine: &E) -> Vec<Matrix<E>> {
    let ((spans, tokens), weights) = (sources(), filled(engine, ROWS, POSITIONS, 1));
    let copying = Copying {
        weights: weights.view(),
        spans: &spans,
        tokens: &tokens,
    };
    let (mut chances, mut searched) = (filled(engine, ROWS, 5, 2), filled(engine, ROWS, 5, 3));
    engine.distribution(chances.view_mut(), 4, Some(copying));
    let runs = Span::end_to_end(vec![1; ROWS]);
    let best = engine.best_tokens(searched.view_mut(), &vec![0.0; ROWS], &runs, 1, 1);
    let scores: Vec<f32> = best.unwrap().iter().map(|best| best[0].score).collect();
    vec![
        chances,
        Matrix::new(engine.upload(&scores).unwrap(), ROWS, 1),
    ]
}

fn update<E: Engine>(engine: &E) -> Vec<Matrix<E>> {
    let mut weights = filled(engine, ROWS, UNITS, 1);
    let gradient = filled(engine, ROWS, UNITS, 2);
    let (rows, norm): (Vec<u32>, _) = ((0..ROWS as u32).collect(), filled(engine, 1, 1, 3));
    let update = Update {
        gradient: gradient.view(),
        rows: &rows,
        squared_norm: norm.view(),
        gradient_scale: 1.0,
        max_norm: 5.0,
        rate: 0.5,
        rule: Rule::Sgd,
    };
    engine.update(
        weights.view_mut(),
        engine.matrix(ROWS, 0).view_mut(),
        update,
    );
    vec![weights]
}
