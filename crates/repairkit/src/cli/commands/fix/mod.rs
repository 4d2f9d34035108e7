mod report;
mod scan;
mod validate;

use std::cell::LazyCell;
use std::collections::hash_map::{Entry, HashMap};
use std::path::{Path, PathBuf};

use clap::Args;
use repairkit_core::{FrontEnd, ParsedFile};
use repairkit_locate::Sources;
use repairkit_patch::{Exit, Patch};
use repairkit_propose::{Request, Suggestion, rank};
use repairkit_repair::Named;
use repairkit_search::Judged;
use repairkit_seq2seq::{Device, DeviceChoice};

pub use self::report::Offer;
use self::report::Report;
use self::validate::Checks;
use crate::cli::device::{DeviceParser, on_device, tell_unless_cpu};
use crate::cli::interrupt::Watch;
use crate::cli::model::ModelOptions;
use crate::cli::options;
use crate::cli::output::{Format, note, visible};
use crate::cli::project::{locations, tell};
use crate::cli::{Result, Status, Toolkit};

/// Patches for a line, unless the model rewrites whole lines and so has many to offer.
const DEFAULT_TOP: usize = 5;

/// Print patches for a file, as unified diffs
#[derive(Args)]
#[command(after_help = "Examples:
  repairkit fix app.js
  repairkit fix app.js --line 12 --test 'npm test' --apply

Without --model, the bundled model of the file's language is used.
The exit status is 0 with a patch, 1 with none or with none that is recommended, and 2 for an error.")]
pub struct Fix {
    /// A source file
    #[arg(required_unless_present = "locations")]
    file: Option<PathBuf>,
    /// Rank changes to this line or range, where 5-4 inserts before line 5; can be repeated [default: patch what `check` reports]
    #[arg(long, value_name = "N|A-B", value_parser = lines)]
    line: Vec<Lines>,
    /// A fault localiser's ranked list, with FILE:LINE on each line
    #[arg(long, value_name = "FILE", conflicts_with_all = ["file", "line"])]
    locations: Option<PathBuf>,
    #[command(flatten)]
    model: ModelOptions,
    /// The most patches, or with --locations the most for each [default: 5 for a line, or the beam of a model of whole lines]
    #[arg(long, value_name = "K", value_parser = options::candidates())]
    top: Option<usize>,
    /// Without a line, patch what has a confidence above this, from 0 to 1 [default: the model's]
    #[arg(long, value_name = "P", value_parser = options::confidence, conflicts_with_all = ["line", "locations"])]
    threshold: Option<f64>,
    #[command(flatten)]
    checks: Checks,
    /// Write the best patch to the file; without a line or a command, write all that are shown
    #[arg(long)]
    apply: bool,
    /// Where the model runs; one file is too little work to repay starting a GPU
    #[arg(long, default_value = "cpu", value_parser = DeviceParser)]
    device: DeviceChoice,
}

#[derive(Clone, Copy)]
enum Lines {
    One(u32),
    /// The first and the last.
    Range(u32, u32),
}

/// Suggestions, and their patches' verdicts if there is a command.
struct Tried {
    suggestions: Vec<Suggestion>,
    /// Only findings have them.
    confidences: Vec<f64>,
    patches: Vec<Patch>,
    validated: Option<Judged>,
    stopped_at_first: bool,
}

/// Opens the named model once, or else each language's bundled one.
struct Models<'a> {
    toolkit: &'a Toolkit,
    device: &'a Device,
    watch: &'a Watch,
    is_scan: bool,
    open: HashMap<Option<&'static str>, Named>,
    /// The output of the failing tests, if the model reads it.
    failure: Option<String>,
}

impl Fix {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        on_device(self.device, |device| self.run_on(device, toolkit, format))
    }

    fn run_on(&self, device: &Device, toolkit: &Toolkit, format: Format) -> Result {
        tell_unless_cpu(self.device, device);
        let is_scan = self.line.is_empty() && self.locations.is_none();
        let watch = Watch::start();
        let found = self.find(&mut Models {
            is_scan,
            toolkit,
            device,
            watch: &watch,
            open: HashMap::new(),
            failure: None,
        });
        // Whatever was under way has then failed or been cut short, and nothing may be written.
        if watch.is_interrupted() {
            return Ok(Status::Interrupted);
        }
        let Tried {
            suggestions,
            confidences,
            patches,
            validated,
            stopped_at_first,
        } = found?;
        // Findings are separate bugs, so they make one patch. Candidates for a line are rivals.
        let chosen = match &validated {
            Some(validated) => validated.best().map(|best| patches[best].clone()),
            None if is_scan => Patch::combine(&patches)?,
            None => patches.first().cloned(),
        };

        let mut report = Report::new(
            &suggestions,
            &confidences,
            validated.as_ref(),
            stopped_at_first,
        );
        let applied = chosen
            .as_ref()
            .filter(|_| self.apply)
            .map(Patch::apply)
            .transpose();
        report.applied = matches!(applied, Ok(Some(())));
        report.choose(chosen.as_ref());
        format.print(&report, |out| {
            report.write(out, is_scan && validated.is_none())
        })?;
        applied?;
        match &chosen {
            Some(patch) if self.apply => {
                let caveat = if self.checks.has_tests() {
                    ""
                } else {
                    "; the patch is untested"
                };
                note(format!(
                    "patched {}{caveat}",
                    visible(patch.path().display())
                ))
            }
            Some(_) => {}
            None if report.has_doubtful() => note("no patch passed without doubts"),
            None if !patches.is_empty() => {
                note("no patch passed");
                let runs = validated.iter().flat_map(|it| &it.baseline.runs);
                let mut failed = runs.filter(|it| it.exit != Exit::Passed);
                failed.next().inspect(|it| tell::end_of_output(&it.output));
            }
            None if !suggestions.is_empty() => {
                note("the model's representation is lossy, so it gives hints and no patches")
            }
            None if is_scan => {
                note("no site is suspicious enough; name a --line, or lower --threshold")
            }
            None => note("the model has no patch to offer there"),
        }
        Ok(if chosen.is_some() {
            Status::Success
        } else {
            Status::Negative
        })
    }

    fn find(&self, models: &mut Models) -> Result<Tried> {
        // A model that is named serves every language.
        if !models.is_scan
            && self.model.model.is_some()
            && models.get(&self.model, "")?.proposer().reads_failure()
        {
            models.failure = self.checks.failure(models.watch)?;
        }
        let suggestions = match (&self.file, &self.locations) {
            (Some(path), _) if models.is_scan => return self.scan(models, path),
            (Some(path), _) => self.at_lines(models, &models.toolkit.parse(path)?, &self.line)?,
            (None, Some(list)) => self.at_locations(models, list)?,
            (None, None) => return Err("name a file or --locations".into()),
        };
        self.tried(suggestions, self.checks.first, models.toolkit, models.watch)
    }

    fn at_lines(
        &self,
        models: &mut Models,
        &(ref file, front_end): &(ParsedFile, &dyn FrontEnd),
        ranges: &[Lines],
    ) -> Result<Vec<Suggestion>> {
        if models.watch.is_interrupted() {
            return Err(repairkit_propose::Error::Cancelled.into());
        }
        let failure = models.failure.clone();
        let named = models.get(&self.model, front_end.language())?;
        let top = (self.top.or(named.proposer().beam())).unwrap_or(DEFAULT_TOP);
        let suggest = |lines: &Lines| {
            let mut request = match *lines {
                Lines::One(line) => Request::line(file, line, front_end)?,
                Lines::Range(first, last) => {
                    Request::hunk(file, first..last.saturating_add(1), front_end)?
                }
            };
            (request.top, request.failure) = (top, failure.clone());
            named.proposer().suggest(&request)
        };
        let lists: std::result::Result<Vec<_>, _> = ranges.iter().map(suggest).collect();
        Ok(rank::by_score(lists?, top))
    }

    fn tried(
        &self,
        suggestions: Vec<Suggestion>,
        stop_at_first: bool,
        toolkit: &Toolkit,
        watch: &Watch,
    ) -> Result<Tried> {
        let patches: Vec<_> = suggestions
            .iter()
            .filter_map(Suggestion::patch)
            .cloned()
            .collect();
        Ok(Tried {
            validated: self.checks.run(&patches, stop_at_first, toolkit, watch)?,
            confidences: Vec::new(),
            stopped_at_first: stop_at_first,
            suggestions,
            patches,
        })
    }

    fn at_locations(&self, models: &mut Models, list: &Path) -> Result<Vec<Suggestion>> {
        let (toolkit, mut files) = (models.toolkit, HashMap::new());
        let sources =
            LazyCell::new(|| Sources::new(&self.checks.project, toolkit.front_ends.iter()));
        // A class's file is named from its source root, which may lie anywhere in the project.
        let in_project = |path: PathBuf| -> Result<PathBuf> {
            let Some(Ok(sources)) = (!path.exists()).then(|| &*sources) else {
                return Ok(path);
            };
            let file = sources.resolve(&path, Path::new(""))?;
            Ok(file.map_or(path, |file| sources.path(file)))
        };
        let lists = locations::read(list)?.into_iter().map(|location| {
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
            .for_each(|error| note(format!("skipped {error}")));
        Ok(found)
    }
}

impl Models<'_> {
    fn get(&mut self, model: &ModelOptions, language: &'static str) -> Result<&Named> {
        let open = match self.is_scan {
            true => ModelOptions::open,
            false => ModelOptions::open_for_lines,
        };
        let mut options = model.open_options();
        options.cancel = self.watch.flag();
        Ok(
            match self.open.entry(model.model.is_none().then_some(language)) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    entry.insert(open(model, self.toolkit, language, &options, self.device)?)
                }
            },
        )
    }
}

fn lines(text: &str) -> std::result::Result<Lines, &'static str> {
    let number = |text: &str| {
        text.parse()
            .map_err(|_| "expected a line such as 12, or a range such as 12-15")
    };
    match text.split_once('-') {
        Some((first, last)) => Ok(Lines::Range(number(first)?, number(last)?)),
        None => number(text).map(Lines::One),
    }
}
