//! Ctrl-C as a request to stop, for work that has something to save or tidy up.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use super::Status;

/// Set while nobody is watching and once a stop is asked for. Ctrl-C then ends the process at once.
static STOP: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    // This fails only in a program that has a handler of its own, which then stays in charge.
    let _ = ctrlc::set_handler(|| {
        if STOP.swap(true, Ordering::SeqCst) {
            std::process::exit(Status::Interrupted as i32);
        }
    });
    Arc::new(AtomicBool::new(true))
});

/// While it lives, the first Ctrl-C only sets a flag.
pub struct Watch(());

impl Watch {
    pub fn start() -> Self {
        STOP.store(false, Ordering::SeqCst);
        Self(())
    }

    pub fn flag(&self) -> Arc<AtomicBool> {
        STOP.clone()
    }

    pub fn is_interrupted(&self) -> bool {
        STOP.load(Ordering::SeqCst)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        STOP.store(true, Ordering::SeqCst);
    }
}
