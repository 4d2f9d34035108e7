//! What the user is told of the unpatched project.

use repairkit_patch::Event;

use crate::cli::output::{note, visible};

const LINES_SHOWN: usize = 20;

pub fn baseline(event: Event<'_>) {
    match event {
        Event::PassedOver(path) => note(format!(
            "the copy lacks {}, which could not be read or has vanished",
            path.display()
        )),
        Event::Baseline(run) => note(format!("before any patch, {run}")),
        Event::Denied(denial) => note(format!("by their output, {denial}")),
        Event::TestsAlreadyPass => {
            note("the tests do not show the bug, so no patch can be recommended")
        }
        _ => {}
    }
}

/// The tests may fail for a cause that no patch can mend, such as a missing module.
pub fn end_of_output(output: &str) {
    let plain = anstream::adapter::strip_str(output).to_string();
    let lines: Vec<_> = plain.trim_end().lines().collect();
    if !lines.is_empty() {
        note("without a patch, the output of the tests ends:");
    }
    for line in &lines[lines.len().saturating_sub(LINES_SHOWN)..] {
        note(format!(
            "    {}",
            visible(&line[..line.floor_char_boundary(300)])
        ));
    }
}
