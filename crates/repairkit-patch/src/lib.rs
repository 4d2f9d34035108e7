//! Turns edits into unified diffs, applies them, and validates them with a build and tests.
