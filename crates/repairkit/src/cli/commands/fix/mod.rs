mod report;
mod validate;

use std::collections::HashSet;
use std::collections::hash_map::{Entry, HashMap};
use std::path::{Path, PathBuf};

use clap::Args;
use repairkit_core::SiteKind;
use repairkit_patch::{Location, Patch};
use repairkit_repair::{Finding, Repairer, Suggestion};
use repairkit_seq2seq::{Device, DeviceChoice};

use self::report::Report;
use self::validate::Checks;
use crate::cli::device::{DeviceParser, on_device, tell_unless_cpu};
use crate::cli::options;
use crate::cli::output::{Format, note};
use crate::cli::{Result, Status, Toolkit};

/// Patches for a line, unless the model rewrites whole lines and so has many to offer.
const DEFAULT_TOP: usize = 5;

/// Print patches for a file, as unified diffs
#[derive(Args)]
#[command(after_help = "Examples:
  repairkit fix app.js
  repairkit fix app.js --line 12 --test 'npm test' --apply

The exit status is 0 with a patch, 1 with none or with none that passes, and 2 for an error.")]
pub struct Fix {
    /// A source file
    #[arg(required_unless_present = "locations")]
    file: Option<PathBuf>,
    /// Rank changes to this line; can be repeated [default: patch what `check` reports]
    #[arg(long, value_name = "N")]
    line: Vec<u32>,
    /// A fault localiser's ranked list, with FILE:LINE on each line
    #[arg(long, value_name = "FILE", conflicts_with_all = ["file", "line"])]
    locations: Option<PathBuf>,
    /// The model's folder [default: the bundled model of the file's language]
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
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

/// Opens each language's model once.
struct Models<'a> {
    toolkit: &'a Toolkit,
    device: &'a Device,
    open: HashMap<&'static str, Repairer>,
}

impl Fix {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        on_device(self.device, |device| self.run_on(device, toolkit, format))
    }

    fn run_on(&self, device: &Device, toolkit: &Toolkit, format: Format) -> Result {
        tell_unless_cpu(self.device, device);
        let mut models = Models {
            toolkit,
            device,
            open: HashMap::new(),
        };
        let is_scan = self.line.is_empty() && self.locations.is_none();
        let (suggestions, confidences) = match (&self.file, &self.locations) {
            (Some(path), _) if is_scan => (self.findings(&mut models, path)?.into_iter())
                .map(|it| (it.suggestion, it.confidence))
                .unzip(),
            (Some(path), _) => (self.at_lines(&mut models, path, &self.line)?, Vec::new()),
            (None, Some(list)) => (self.at_locations(&mut models, list)?, Vec::new()),
            (None, None) => return Err("name a file or --locations".into()),
        };
        let patches: Vec<Patch> = suggestions
            .iter()
            .filter_map(Suggestion::patch)
            .cloned()
            .collect();
        let validated = match self.checks.run(&patches) {
            Err(repairkit_patch::Error::Cancelled) => return Ok(Status::Interrupted),
            validated => validated?,
        };
        // Findings are separate bugs, so they make one patch. Candidates for a line are rivals.
        let chosen = match &validated {
            Some(validated) => validated.best().map(|best| patches[best].clone()),
            None if is_scan => Patch::combine(&patches)?,
            None => patches.first().cloned(),
        };

        let mut report = Report::new(&suggestions, &confidences, validated.as_ref());
        let applied = chosen
            .as_ref()
            .filter(|_| self.apply)
            .map(Patch::apply)
            .transpose();
        report.applied = matches!(applied, Ok(Some(())));
        report.diff = chosen.as_ref().map(Patch::diff);
        format.print(&report, |out| {
            report.write(out, is_scan && validated.is_none())
        })?;
        applied?;
        match &chosen {
            Some(patch) if self.apply => note(format!("patched {}", patch.path().display())),
            Some(_) => {}
            None if !patches.is_empty() => note("no patch passed"),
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

    fn at_lines(&self, models: &mut Models, path: &Path, lines: &[u32]) -> Result<Vec<Suggestion>> {
        let (file, front_end) = models.toolkit.parse(path)?;
        let repairer = models.get(self.model.as_deref(), front_end.language())?;
        let suggester = repairer.suggester(file, front_end)?;
        let writes_lines = repairer.task().covers(SiteKind::Line);
        let beam = repairer.model().settings().search.n_best;
        let top = self
            .top
            .unwrap_or(if writes_lines { beam } else { DEFAULT_TOP });
        let mut found = Vec::new();
        for &line in lines {
            found.extend(suggester.at_line(line, top)?);
        }
        found.sort_by(|a, b| b.score.total_cmp(&a.score));
        distinct(&mut found);
        found.truncate(top);
        Ok(found)
    }

    /// What `check` reports, ranked by confidence.
    fn findings(&self, models: &mut Models, path: &Path) -> Result<Vec<Finding>> {
        let (file, front_end) = models.toolkit.parse(path)?;
        let repairer = models.get(self.model.as_deref(), front_end.language())?;
        let mut scanner = repairer.scanner(front_end)?;
        scanner.threshold = self.threshold.unwrap_or(scanner.threshold);
        let mut found = scanner.file(&file)?;
        found.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        found.truncate(self.top.unwrap_or(usize::MAX));
        Ok(found)
    }

    /// The localiser's order decides, and one bad location does not lose the others.
    fn at_locations(&self, models: &mut Models, list: &Path) -> Result<Vec<Suggestion>> {
        let locations = Location::read_list(list)?;
        let (mut found, mut failures) = (Vec::new(), Vec::new());
        for location in &locations {
            match self.at_lines(models, &location.path, &[location.line]) {
                Ok(suggestions) => found.extend(suggestions),
                Err(error) => failures.push(error),
            }
        }
        if failures.len() == locations.len() {
            return Err(failures.swap_remove(0));
        }
        failures
            .iter()
            .for_each(|error| note(format!("skipped {error}")));
        distinct(&mut found);
        Ok(found)
    }
}

impl Models<'_> {
    fn get(&mut self, folder: Option<&Path>, language: &'static str) -> Result<&Repairer> {
        Ok(match self.open.entry(language) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(match folder {
                Some(folder) => self.toolkit.repairer(folder, self.device)?,
                None => self.toolkit.bundled(language, self.device)?,
            }),
        })
    }
}

/// A site that reaches over several lines gives the same patches for each of them.
fn distinct(suggestions: &mut Vec<Suggestion>) {
    let mut seen = HashSet::new();
    suggestions.retain(|it| {
        it.patch()
            .is_none_or(|it| seen.insert((it.path().to_owned(), it.edit().clone())))
    });
}
