//! What a GPU does at its limits.

mod failures;
mod large_launches;

use std::io::Write;
use std::sync::Arc;

use super::{Connection, adapters};

/// A real GPU, or else a software adapter. Without either, the test is skipped.
pub(crate) fn connection() -> Option<Arc<Connection>> {
    let found = adapters().first();
    if found.is_none() {
        let may_skip = std::env::var_os("REPAIRKIT_NO_SKIP").is_none();
        assert!(may_skip, "no wgpu adapter");
        // Straight to the stream, since the test harness hides what a passing test prints.
        let message = "SKIPPED: no wgpu adapter; install Mesa's Vulkan drivers";
        writeln!(std::io::stderr(), "{message}").unwrap();
    }
    found.map(|found| Connection::open(found).unwrap())
}
