//! Progress on standard error: a bar on a terminal, and otherwise a plain line now and then.

use std::fmt::Display;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{
    FormattedDuration, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle,
};

use super::Caller;
use super::interrupt::Watch;
use super::output::note;
use crate::workflow::{Event, Monitor};

const BETWEEN_LINES: Duration = Duration::from_secs(15);

/// Shows a workflow's events, or passes them to the [`Caller`] of the thread that made it.
#[derive(Clone)]
pub struct Terminal {
    caller: Option<Caller>,
    meter: Arc<Mutex<Option<Meter>>>,
}

impl Terminal {
    pub fn new() -> Self {
        Self {
            caller: Caller::current(),
            meter: Arc::default(),
        }
    }

    /// For work that Ctrl-C may end at once.
    pub fn monitor(&self) -> Monitor {
        let terminal = self.clone();
        Monitor::new(move |event| terminal.show(event))
    }

    /// For work that the first Ctrl-C only cancels, for as long as the monitor lives.
    pub fn watching(&self, watch: &Watch) -> Monitor {
        self.monitor().cancelled_by(watch.flag())
    }

    /// Hides the bar while something is printed.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        match &*self.meter() {
            Some(meter) => meter.suspend(print),
            None => print(),
        }
    }

    /// Removes the bar.
    pub fn clear(&self) {
        self.meter().take();
    }

    fn show(&self, event: Event<'_>) {
        match (event, &self.caller) {
            (Event::Note(text), Some(caller)) => caller.note(text),
            (Event::Note(text), None) => self.suspend(|| note(text)),
            (
                Event::Progress {
                    what, done, total, ..
                },
                Some(caller),
            ) => caller.progress(what, done, total),
            (
                Event::Progress {
                    what,
                    done,
                    total,
                    detail,
                },
                None,
            ) => {
                let mut meter = self.meter();
                meter.take_if(|meter| meter.what != what);
                (meter.get_or_insert_with(|| Meter::new(what, total))).show(done, total, detail);
            }
        }
    }

    fn meter(&self) -> MutexGuard<'_, Option<Meter>> {
        self.meter.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Meter {
    what: &'static str,
    bar: ProgressBar,
    /// When the first position was shown, and what it was.
    start: Option<(Instant, u64)>,
    last_line: Instant,
    caller: Option<Caller>,
}

impl Meter {
    pub fn new(what: &'static str, total: u64) -> Self {
        let style = ProgressStyle::with_template("{prefix} [{bar:28}] {pos}/{len}  {msg}");
        let style = style.expect("the template is valid").progress_chars("=> ");
        let bar = ProgressBar::new(total).with_style(style).with_prefix(what);
        let caller = Caller::current();
        if caller.is_some() {
            bar.set_draw_target(ProgressDrawTarget::hidden());
        }
        Self {
            what,
            caller,
            bar: bar.with_finish(ProgressFinish::AndClear),
            start: None,
            last_line: Instant::now(),
        }
    }

    pub fn show(&mut self, done: u64, total: u64, detail: impl Display) {
        if let Some(caller) = &self.caller {
            return caller.progress(self.what, done, total);
        }
        let (started, first) = *self.start.get_or_insert_with(|| (Instant::now(), done));
        let share_left =
            total.saturating_sub(done) as f64 / done.saturating_sub(first).max(1) as f64;
        let left = FormattedDuration(started.elapsed().mul_f64(share_left));
        let message = format!("{detail}{left} left");
        if !self.bar.is_hidden() {
            self.bar.set_length(total);
            self.bar.set_position(done);
            self.bar.set_message(message);
        } else if self.last_line.elapsed() >= BETWEEN_LINES {
            self.last_line = Instant::now();
            note(format!("{} {done}/{total}  {message}", self.bar.prefix()));
        }
    }

    /// Counts one more item. There may be millions, so most are only counted.
    pub fn tick(&mut self) {
        self.bar.inc(1);
        let done = self.bar.position();
        if done % 1024 == 1 {
            self.show(done, self.bar.length().unwrap_or(0).max(done), "");
        }
    }

    /// Prints a line that stays, above the bar.
    pub fn note(&self, message: impl Display) {
        self.suspend(|| note(message));
    }

    /// Hides the bar while something is printed.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }
}
