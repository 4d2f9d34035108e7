//! The library's worker threads, which a forked process does not inherit.

use std::sync::OnceLock;

use pyo3::prelude::*;

use crate::errors::exception;

/// The process that first did parallel work.
static OWNER: OnceLock<u32> = OnceLock::new();

fn has_workers() -> bool {
    *OWNER.get_or_init(std::process::id) == std::process::id()
}

/// Call before work that starts threads of its own. In a fork, those would wait for the workers for ever.
#[pyfunction]
pub fn claim_threads() -> PyResult<()> {
    let cause = r#"repairkit was used before this process was forked; start it with "spawn""#;
    match has_workers() {
        true => Ok(()),
        false => Err(exception("Error", cause.into())),
    }
}

/// Does parallel work. A fork gets one new worker, since it is itself one of several, as in a `DataLoader`.
pub fn with_workers<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    if has_workers() {
        return work();
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
    pool.expect("a thread can be started").install(work)
}
