//! Launches a whole recurrence, with a cube for each sequence.

use super::Gpu;
use super::launch::cubes;
use super::lstm::{self, CellsLaunch, StepsLaunch};
use crate::engine::{Binary, Engine, Matrix, Recurrence, RecurrenceTape, View};

/// Each cube reads all the weights at every step. Past this size, a product that spreads them over
/// the whole GPU repays its launch.
pub(crate) const LARGEST_SIZE: usize = 256;
/// Steps in one launch. A display's watchdog stops long kernels, and Mesa's software adapter ends
/// a kernel's loops after 65,535 rounds.
pub(crate) const STEPS_AT_ONCE: usize = 256;

pub(super) fn forward(
    gpu: &Gpu,
    recurrence: Recurrence<Gpu>,
    tape: &mut RecurrenceTape<Gpu>,
    state: &mut Matrix<Gpu>,
    output: &mut Matrix<Gpu>,
) {
    let (size, reversed) = (recurrence.size(), recurrence.reversed);
    if size > LARGEST_SIZE {
        return recurrence.stepwise(gpu, tape, state, output);
    }
    let mut transposed = gpu.matrix(size, 4 * size);
    gpu.combine(transposed.view_mut(), recurrence.weights.t(), Binary::Copy);
    for (cells, steps) in parts(gpu, &recurrence, tape, state, output.view()) {
        let weights = transposed.view().arg();
        // SAFETY: `parts` has checked that the steps and the size lie within the windows.
        gpu.launch(cubes(state.window.rows), move |client, count, dim| unsafe {
            lstm::recur::launch_unchecked(
                client, count, dim, cells, weights, steps, size, reversed,
            );
        });
    }
}

pub(super) fn backward(
    gpu: &Gpu,
    recurrence: Recurrence<Gpu>,
    tape: &mut RecurrenceTape<Gpu>,
    d_state: Matrix<Gpu>,
    d_output: View<Gpu>,
) {
    let (size, reversed) = (recurrence.size(), !recurrence.reversed);
    if size > LARGEST_SIZE {
        return recurrence.stepwise_backward(gpu, tape, d_state, d_output);
    }
    for (cells, steps) in parts(gpu, &recurrence, tape, &d_state, d_output) {
        let weights = recurrence.weights.arg();
        // SAFETY: as in the forward pass.
        gpu.launch(
            cubes(d_state.window.rows),
            move |client, count, dim| unsafe {
                lstm::recur_backward::launch_unchecked(
                    client, count, dim, cells, weights, steps, size, reversed,
                );
            },
        );
    }
}

/// The arguments of each launch.
fn parts(
    gpu: &Gpu,
    recurrence: &Recurrence<Gpu>,
    tape: &RecurrenceTape<Gpu>,
    state: &Matrix<Gpu>,
    output: View<Gpu>,
) -> Vec<(CellsLaunch, StepsLaunch)> {
    let (steps, size, rows) = (recurrence.steps, recurrence.size(), output.window.rows);
    let views = [
        tape.gates.view(),
        state.view(),
        tape.previous.view(),
        output,
    ];
    let sequences = state.window.rows;
    let shapes = [(rows, 4), (sequences, 2), (rows, 2), (rows, 1)];
    assert!(views.map(View::shape) == shapes.map(|(rows, widths)| (rows, widths * size)));
    assert!(recurrence.weights.shape() == (4 * size, size));
    assert!(steps.is_sorted_by(|a, b| a.len() >= b.len()));
    assert!(steps.iter().all(|step| step.end <= rows));

    let lengths = (0..sequences).map(|rank| steps.partition_point(|step| step.len() > rank));
    let layout = steps.iter().map(|step| step.start).chain(lengths);
    let layout: Vec<u32> = layout.map(|number| number as u32).collect();
    let part = |first| {
        let [gates, state, previous, output] = views.map(View::arg);
        let layout = gpu.numbers(&layout);
        (
            CellsLaunch::new(gates, state, previous, output),
            StepsLaunch::new(layout, steps.len(), first, first + STEPS_AT_ONCE),
        )
    };
    (0..steps.len()).step_by(STEPS_AT_ONCE).map(part).collect()
}
