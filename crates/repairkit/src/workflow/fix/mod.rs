//! Patches for a file, with or without its buggy line.

mod options;
mod report;
mod scan;

use std::cell::LazyCell;
use std::collections::hash_map::{Entry, HashMap};
use std::path::{Path, PathBuf};

use repairkit_core::{FrontEnd, ParsedFile};
use repairkit_locate::Sources;
use repairkit_patch::{Event, Patch, Validation};
use repairkit_propose::{Meter, Request, Suggestion, rank};
use repairkit_repair::Named;
use repairkit_search::{Judged, judge};
use repairkit_seq2seq::Device;

pub use self::options::{FixOptions, Lines};
pub use self::report::{Fixed, Hint, Unpatched};
use super::commands::note_unpatched;
use super::locate::read_locations;
use super::model::note_usage;
use super::{Error, Monitor, Result, Toolkit};

/// Patches for a line, unless the model rewrites whole lines and so has many to offer.
const DEFAULT_TOP: usize = 5;

/// Suggestions, and their patches' verdicts if there is a command.
struct Tried {
    suggestions: Vec<Suggestion>,
    /// Only findings have them.
    confidences: Vec<f64>,
    patches: Vec<Patch>,
    judged: Option<Judged>,
    stopped_at_first: bool,
}

/// One call of the workflow.
#[derive(Clone, Copy)]
struct Fixer<'a> {
    options: &'a FixOptions,
    toolkit: &'a Toolkit,
    device: &'a Device,
    monitor: &'a Monitor,
    meter: &'a Meter,
}

/// The named model, or else each language's bundled one, opened once.
#[derive(Default)]
struct Models {
    open: HashMap<Option<&'static str>, Named>,
    /// The output of the failing tests, if the model reads it.
    failure: Option<String>,
}

impl Toolkit {
    /// Ranked patches for some lines, or else for what [`check`](Self::check) reports of a file.
    /// With a build or test command, each is tried. It changes none of the project's files.
    pub fn fix(&self, options: &FixOptions, monitor: &Monitor) -> Result<Fixed> {
        options.check()?;
        options.device.run(monitor, |device| {
            let meter = &Meter::default();
            let tried = Fixer {
                options,
                toolkit: self,
                device,
                monitor,
                meter,
            }
            .find();
            let mut fixed = Fixed::new(monitor.unless_cancelled(tried)?, options, monitor)?;
            fixed.usage = meter.usage();
            note_usage(fixed.usage, monitor);
            Ok(fixed)
        })
    }
}

impl Fixer<'_> {
    fn find(self) -> Result<Tried> {
        let (options, mut models) = (self.options, Models::default());
        // A model that is named serves every language.
        if !options.is_scan()
            && options.model.model.is_some()
            && self.model(&mut models, "")?.proposer().reads_failure()
        {
            models.failure = self.validation().failure()?;
        }
        let suggestions = match (&options.file, &options.locations) {
            (Some(path), _) if options.is_scan() => return self.scan(&mut models, path),
            (Some(path), _) => {
                self.at_lines(&mut models, &self.toolkit.parse(path)?, &options.line)?
            }
            (None, Some(list)) => self.at_locations(&mut models, list)?,
            (None, None) => return Err(Error::usage("name a file or --locations")),
        };
        self.tried(suggestions, options.first)
    }

    fn at_lines(
        self,
        models: &mut Models,
        &(ref file, front_end): &(ParsedFile, &dyn FrontEnd),
        ranges: &[Lines],
    ) -> Result<Vec<Suggestion>> {
        self.monitor.unless_cancelled(Ok(()))?;
        let failure = models.failure.clone();
        let proposer = self.model(models, front_end.language())?.proposer();
        let top = (self.options.top.or(proposer.beam())).unwrap_or(DEFAULT_TOP);
        let suggest = |lines: &Lines| {
            let mut request = match *lines {
                Lines::One(line) => Request::line(file, line, front_end)?,
                Lines::Range(first, last) => {
                    Request::hunk(file, first..last.saturating_add(1), front_end)?
                }
            };
            (request.top, request.failure) = (top, failure.clone());
            request.meter = self.meter.clone();
            proposer.suggest(&request)
        };
        let lists: std::result::Result<Vec<_>, _> = ranges.iter().map(suggest).collect();
        Ok(rank::by_score(lists?, top))
    }

    fn at_locations(self, models: &mut Models, list: &Path) -> Result<Vec<Suggestion>> {
        let (toolkit, mut files) = (self.toolkit, HashMap::new());
        let sources =
            LazyCell::new(|| Sources::new(self.options.folder(), toolkit.front_ends.iter()));
        // A class's file is named from its source root, which may lie anywhere in the project.
        let in_project = |path: PathBuf| -> Result<PathBuf> {
            let Some(Ok(sources)) = (!path.exists()).then(|| &*sources) else {
                return Ok(path);
            };
            let file = sources.resolve(&path, Path::new(""))?;
            Ok(file.map_or(path, |file| sources.path(file)))
        };
        let lists = read_locations(list, self.monitor)?
            .into_iter()
            .map(|location| {
                let file = match files.entry(in_project(location.path)?) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => {
                        let parsed = toolkit.parse(entry.key())?;
                        entry.insert(parsed)
                    }
                };
                self.at_lines(models, file, &[Lines::One(location.line)])
            });
        let (found, failures) = rank::by_location(lists)?;
        failures
            .iter()
            .for_each(|error| self.monitor.note(format!("skipped {error}")));
        Ok(found)
    }

    fn tried(self, suggestions: Vec<Suggestion>, stop_at_first: bool) -> Result<Tried> {
        let patches: Vec<_> = suggestions
            .iter()
            .filter_map(Suggestion::patch)
            .cloned()
            .collect();
        let (mut validation, monitor) = (self.validation(), self.monitor);
        validation.stop_at_first = stop_at_first;
        let progress = |event: Event<'_>| match event {
            Event::Tried(index, outcome) => {
                monitor.note(format!("patch {}/{}: {outcome}", index + 1, patches.len()))
            }
            Event::TestsAlreadyPass => {
                monitor.note("the tests do not show the bug, so no patch can be recommended")
            }
            event => note_unpatched(event, monitor),
        };
        let can_try =
            !patches.is_empty() && (validation.build.is_some() || validation.test.is_some());
        let judged = can_try.then(|| {
            judge(
                &patches,
                &validation,
                self.toolkit.front_ends.iter(),
                progress,
            )
        });
        Ok(Tried {
            judged: judged.transpose()?,
            confidences: Vec::new(),
            stopped_at_first: stop_at_first,
            suggestions,
            patches,
        })
    }

    fn validation(self) -> Validation {
        self.options
            .commands
            .validation(self.options.folder(), self.monitor)
    }

    fn model<'m>(self, models: &'m mut Models, language: &'static str) -> Result<&'m Named> {
        let model = &self.options.model;
        Ok(
            match models.open.entry(model.model.is_none().then_some(language)) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(match self.options.is_scan() {
                    true => model.open(self.toolkit, language, self.device, self.monitor)?,
                    false => {
                        model.open_for_lines(self.toolkit, language, self.device, self.monitor)?
                    }
                }),
            },
        )
    }
}
