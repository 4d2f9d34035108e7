//! Progress on standard error: a bar on a terminal, and otherwise a plain line now and then.

use std::time::{Duration, Instant};

use indicatif::{FormattedDuration, ProgressBar, ProgressFinish, ProgressStyle};
use parking_lot::Mutex;

use super::output::{note, visible};
use super::{Caller, interrupt};
use crate::workflow::{Event, Monitor};

const BETWEEN_LINES: Duration = Duration::from_secs(15);

/// A process has one standard error, and so one bar.
static METER: Mutex<Option<Meter>> = Mutex::new(None);

/// Shows events, or passes them to the [`Caller`] of this thread. Ctrl-C ends its work at once.
pub fn monitor() -> Monitor {
    match Caller::current() {
        Some(caller) => Monitor::new(move |event| caller.tell(event)),
        None => Monitor::new(show),
    }
}

/// The same for work that the first Ctrl-C only cancels, for as long as the monitor lives.
pub fn cancellable_monitor() -> Monitor {
    let monitor = monitor();
    interrupt::watch(&monitor.flag());
    monitor
}

/// Hides the bar while something is printed.
pub fn suspend<T>(print: impl FnOnce() -> T) -> T {
    let bar = METER.lock().as_ref().map(|meter| meter.bar.clone());
    bar.unwrap_or_else(ProgressBar::hidden).suspend(print)
}

/// Removes the bar.
pub fn clear() {
    METER.lock().take();
}

fn show(event: Event<'_>) {
    match event {
        Event::Note(text) => note(text),
        Event::Progress {
            what,
            done,
            total,
            detail,
        } => {
            let mut current = METER.lock();
            current.take_if(|meter| meter.what != what || done < meter.bar.position());
            let line = current
                .get_or_insert_with(|| Meter::new(what, done))
                .show(done, total, detail);
            drop(current);
            line.into_iter().for_each(note);
        }
    }
}

struct Meter {
    what: &'static str,
    bar: ProgressBar,
    /// When the first position was shown, and what it was.
    start: (Instant, u64),
    last_line: Instant,
}

impl Meter {
    fn new(what: &'static str, done: u64) -> Self {
        let style = ProgressStyle::with_template("{prefix} [{bar:28}] {pos}/{len}  {msg}");
        let style = style.expect("the template is valid").progress_chars("=> ");
        let bar = ProgressBar::new(done).with_style(style).with_prefix(what);
        Self {
            what,
            bar: bar.with_finish(ProgressFinish::AndClear),
            start: (Instant::now(), done),
            last_line: Instant::now(),
        }
    }

    /// Moves the bar. Where none can be drawn, it gives a line to print when one is due.
    fn show(&mut self, done: u64, total: u64, detail: &str) -> Option<String> {
        let (started, first) = self.start;
        let share_left =
            total.saturating_sub(done) as f64 / done.saturating_sub(first).max(1) as f64;
        let left = FormattedDuration(started.elapsed().mul_f64(share_left));
        let message = format!("{}{left} left", visible(detail));
        self.bar.set_length(total);
        self.bar.set_position(done);
        self.bar.set_message(message.clone());
        (self.bar.is_hidden() && self.last_line.elapsed() >= BETWEEN_LINES).then(|| {
            self.last_line = Instant::now();
            format!("{} {done}/{total}  {message}", self.what)
        })
    }
}
