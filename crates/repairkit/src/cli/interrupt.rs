//! Ctrl-C, SIGTERM and SIGHUP as a request to stop, for work that has something to save or tidy up.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Once, Weak};

use parking_lot::Mutex;

use super::{Caller, Status};

static WATCHES: Watches = Watches::new();

/// The flags of the watches that an interruption would set.
pub struct Watches(Mutex<Vec<Weak<AtomicBool>>>);

/// While `flag` lives, the first Ctrl-C only sets it. Any other ends the process at once.
pub fn watch(flag: &Arc<AtomicBool>) {
    handle();
    match Caller::current() {
        Some(caller) => caller.watch(flag),
        None => WATCHES.add(flag),
    }
}

/// From now on, a signal that ends the process first removes what is half written.
pub fn handle() {
    static HANDLER: Once = Once::new();
    if Caller::current().is_some() {
        return;
    }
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
    if !WATCHES.interrupt() {
        repairkit_atomic::discard_all(|| std::process::exit(Status::Interrupted as i32));
    }
}

impl Watches {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub fn add(&self, flag: &Arc<AtomicBool>) {
        self.0.lock().push(Arc::downgrade(flag));
    }

    /// Sets the flag of each watch that lives and has not been interrupted yet, and says if there was one.
    pub fn interrupt(&self) -> bool {
        let watches = std::mem::take(&mut *self.0.lock());
        let flags = Vec::from_iter(watches.iter().filter_map(Weak::upgrade));
        for flag in &flags {
            flag.store(true, Ordering::SeqCst);
        }
        !flags.is_empty()
    }
}
