mod report;
mod sarif;
mod scope;
mod text;

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Args;
use repairkit_core::{FrontEnd, SourceFile};
use repairkit_corpus::{SkipReason, Skipped};
use repairkit_repair::{Error, Finding, Scanner};
use repairkit_seq2seq::{Device, DeviceChoice};

use self::report::{Report, Warning};
use self::scope::{Acceptance, Scope, ScopeOptions};
use crate::cli::device::{DeviceParser, on_device, tell_unless_cpu};
use crate::cli::meter::Meter;
use crate::cli::options;
use crate::cli::output::{Format, Style, note, visible};
use crate::cli::{Result, Status, Toolkit};

/// Find likely bugs in files and folders
#[derive(Args)]
#[command(after_help = "Examples:
  repairkit check src
  repairkit check --changed main
  repairkit check . --threshold 0.9 --format sarif > repairkit.sarif

A comment that holds repairkit-ignore silences its line, or the next if it stands alone.
The exit status is 0 without findings, 1 with findings, and 2 for an error.")]
pub struct Check {
    #[command(flatten)]
    scope: ScopeOptions,
    /// A model's folder, or bundled:NAME [default: the bundled model of each file's language]
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
    /// Report what has a confidence above this, from 0 to 1 [default: that of repairkit.toml, or the model's]
    #[arg(long, value_name = "P", value_parser = options::confidence)]
    threshold: Option<f64>,
    /// Where the model runs; most projects are too little work to repay starting a GPU
    #[arg(long, default_value = "cpu", value_parser = DeviceParser)]
    device: DeviceChoice,
}

/// A check under way.
struct Run<'a> {
    scope: &'a Scope,
    acceptance: Acceptance,
    style: Style,
    report: Report,
}

impl Check {
    pub fn run(self, toolkit: &Toolkit, style: Style) -> Result {
        on_device(self.device, |device| self.run_on(device, toolkit, style))
    }

    fn run_on(&self, device: &Device, toolkit: &Toolkit, style: Style) -> Result {
        tell_unless_cpu(self.device, device);
        let mut named = match &self.model {
            Some(folder) => Some(toolkit.catalog().repairer(folder, device)?),
            None => None,
        };
        let languages: BTreeSet<String> = match &named {
            Some(repairer) => [repairer.task().language().into()].into(),
            None => toolkit.models.iter().map(|it| it.language.into()).collect(),
        };
        if languages.is_empty() {
            return Err("no model is bundled; name one with --model".into());
        }

        let (scope, acceptance) = self.scope.open()?;
        let mut run = Run {
            scope: &scope,
            acceptance,
            style,
            report: Report::default(),
        };
        let mut checked = Vec::new();
        for language in &languages {
            let front_end = toolkit.front_ends.named(language)?;
            let files = scope.entries(front_end)?.count();
            let repairer = match named.take() {
                Some(repairer) => repairer,
                None if files == 0 => continue,
                None => toolkit.bundled(language, device)?,
            };
            let mut scanner = match repairer.scanner(front_end) {
                // Such a bundled model serves `fix --line`, and must not spoil a mixed folder.
                Err(Error::CannotDetect) if self.model.is_none() => continue,
                scanner => scanner?,
            };
            scanner.configure(&scope.config)?;
            scanner.threshold = self.threshold.unwrap_or(scanner.threshold);
            match scope.is_stdin && files > 0 {
                true => run.scan_stdin(&scanner, front_end)?,
                false => run.scan(&scanner, front_end, files as u64)?,
            }
            checked.push(front_end);
        }
        run.skip_unread(toolkit, &checked);
        run.finish(toolkit)
    }
}

impl Run<'_> {
    fn scan(&mut self, scanner: &Scanner, front_end: &dyn FrontEnd, files: u64) -> Result<()> {
        let (mut meter, mut done, mut added) = (Meter::new("checking", files), 0, Ok(()));
        let scope = self.scope;
        let scanned = scanner.entries(scope.entries(front_end)?, |file, findings| {
            done += 1;
            meter.show(done, files, "");
            if added.is_ok() {
                added = self.add(file, findings, &meter);
            }
        })?;
        self.report.skipped.extend(scanned.skipped);
        added
    }

    fn scan_stdin(&mut self, scanner: &Scanner, front_end: &dyn FrontEnd) -> Result<()> {
        match self.scope.read_stdin(front_end) {
            Ok(file) => self.add(
                file.source(),
                scanner.file(&file)?,
                &Meter::new("checking", 1),
            )?,
            Err(reason) => self
                .report
                .skipped
                .push(Skipped::new(&self.scope.paths[0], &reason)),
        }
        Ok(())
    }

    /// Text is printed as it is found. The other formats are one document, which has to wait.
    fn add(&mut self, file: &SourceFile, mut findings: Vec<Finding>, meter: &Meter) -> Result<()> {
        let (report, path) = (&mut self.report, file.path());
        let unchanged = self.scope.take_unchanged(path, &mut findings)?;
        if let Acceptance::Write(baseline) = &mut self.acceptance {
            baseline.accept(path, &findings);
        }
        if let Acceptance::Read(baseline) | Acceptance::Write(baseline) = &self.acceptance {
            report.accepted += baseline.remove_accepted(path, &mut findings, &unchanged) as u64;
        }
        report.files += 1;
        report.lines += u64::from(file.line_count());
        report.warnings += findings.len() as u64;
        if self.style != Style::Text {
            (report.findings).extend(findings.iter().map(|it| Warning::new(file, it)));
        } else if !findings.is_empty() {
            meter.suspend(|| Format::Text.print(&(), |out| text::write(out, file, &findings)))?;
        }
        Ok(())
    }

    /// Counts the files that were named, and that no model was there for.
    fn skip_unread(&mut self, toolkit: &Toolkit, checked: &[&dyn FrontEnd]) {
        let scope = self.scope;
        let is_file = |path: &PathBuf| scope.is_stdin || path.is_file();
        let is_unread = |path: &&PathBuf| {
            let was_read = is_file(path) && checked.iter().any(|it| it.accepts(path));
            !was_read && !path.is_dir() && scope.covers(path)
        };
        let skipped = |path: &PathBuf| {
            let language = toolkit.front_ends.for_path(path).map(FrontEnd::language);
            let reason = match language {
                _ if !is_file(path) => "is not a regular file".into(),
                Ok(language) => format!("is {language}, which the model does not check"),
                Err(_) => "has an extension of no known language".into(),
            };
            Skipped::new(path, &SkipReason::Unsupported(reason))
        };
        (self.report.skipped).extend(scope.paths.iter().filter(is_unread).map(skipped));
    }

    fn finish(&self, toolkit: &Toolkit) -> Result {
        let report = &self.report;
        let lines =
            (report.skipped.iter()).map(|it| visible(format!("{}: {}", it.path, it.reason)));
        if report.files == 0 && !report.skipped.is_empty() {
            return Err(SkipReason::Unsupported(Vec::from_iter(lines).join("\n")).into());
        }
        if let Acceptance::Write(baseline) = &self.acceptance {
            baseline.save()?;
        }
        match self.style {
            Style::Text => lines.for_each(|line| note(format!("skipped {line}"))),
            Style::Json => Format::Json.print(report, |_| Ok(()))?,
            Style::Sarif => Format::Json.print(&sarif::log(report), |_| Ok(()))?,
        }
        if report.files == 0 {
            self.explain_no_file(toolkit)?;
        } else if self.style == Style::Text {
            note(report.summary());
        }
        Ok(match report.warnings {
            0 => Status::Success,
            _ => Status::Negative,
        })
    }

    fn explain_no_file(&self, toolkit: &Toolkit) -> Result<()> {
        let mut reasons = Vec::new();
        for front_end in toolkit.front_ends.iter() {
            let counts = self
                .scope
                .passed_over(front_end)?
                .into_iter()
                .filter(|it| it.0 > 0);
            reasons.extend(counts.map(|(count, why)| format!("passed over {count}: {why}")));
        }
        if reasons.is_empty() {
            reasons.push(
                "none of a known language lies outside hidden folders and node_modules".into(),
            );
        }
        note(format!("found no file to check\n{}", reasons.join("\n")));
        Ok(())
    }
}
