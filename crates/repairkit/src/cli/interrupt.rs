//! Ctrl-C, SIGTERM and SIGHUP as a request to stop, for work that has something to save or tidy up.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError, Weak};

use super::Status;

static WATCHES: Mutex<Vec<Weak<AtomicBool>>> = Mutex::new(Vec::new());

/// While it lives, the first Ctrl-C only sets its flag. Any other ends the process at once.
pub struct Watch(Arc<AtomicBool>);

impl Watch {
    pub fn start() -> Self {
        handle();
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

/// From now on, a signal that ends the process first removes what is half written.
pub fn handle() {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        // SAFETY: ignoring a signal installs no code.
        #[cfg(unix)]
        let ignore_hangup = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
        #[cfg(unix)]
        let is_under_nohup = ignore_hangup() == libc::SIG_IGN;
        // This fails only in a program that has a handler of its own, which then stays in charge.
        _ = ctrlc::set_handler(interrupt);
        #[cfg(unix)]
        if is_under_nohup {
            ignore_hangup();
        }
    });
}

fn interrupt() {
    let flags: Vec<_> = watches().drain(..).filter_map(|it| it.upgrade()).collect();
    if flags.is_empty() {
        repairkit_atomic::discard_all(|| std::process::exit(Status::Interrupted as i32));
    }
    for flag in flags {
        flag.store(true, Ordering::SeqCst);
    }
}

fn watches() -> MutexGuard<'static, Vec<Weak<AtomicBool>>> {
    WATCHES.lock().unwrap_or_else(PoisonError::into_inner)
}
