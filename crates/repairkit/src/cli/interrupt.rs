//! Ctrl-C as a request to stop, for work that has something to save or tidy up.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError, Weak};

use super::Status;

static WATCHES: Mutex<Vec<Weak<AtomicBool>>> = Mutex::new(Vec::new());

/// While it lives, the first Ctrl-C only sets its flag. Any other ends the process at once.
pub struct Watch(Arc<AtomicBool>);

impl Watch {
    pub fn start() -> Self {
        static HANDLER: Once = Once::new();
        // This fails only in a program that has a handler of its own, which then stays in charge.
        HANDLER.call_once(|| _ = ctrlc::set_handler(interrupt));
        let flag = Arc::default();
        watches().push(Arc::downgrade(&flag));
        Self(flag)
    }

    pub fn flag(&self) -> Arc<AtomicBool> {
        self.0.clone()
    }

    pub fn is_interrupted(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }
}

fn interrupt() {
    let flags: Vec<_> = watches().drain(..).filter_map(|it| it.upgrade()).collect();
    if flags.is_empty() {
        std::process::exit(Status::Interrupted as i32);
    }
    for flag in flags {
        flag.store(true, Ordering::SeqCst);
    }
}

fn watches() -> MutexGuard<'static, Vec<Weak<AtomicBool>>> {
    WATCHES.lock().unwrap_or_else(PoisonError::into_inner)
}
