mod report;
mod sarif;
mod text;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::Args;
use repairkit_core::FrontEnd;
use repairkit_corpus::{Skipped, WalkOptions, walk_all};
use repairkit_repair::{Error, Repairer, Scanner};
use repairkit_seq2seq::{Device, DeviceChoice};

use self::report::{Report, Warning};
use crate::cli::device::{DeviceParser, on_device, tell_unless_cpu};
use crate::cli::meter::Meter;
use crate::cli::options;
use crate::cli::output::{Format, Style, note};
use crate::cli::{Result, Status, Toolkit};

/// Find likely bugs in files and folders
#[derive(Args)]
#[command(after_help = "Examples:
  repairkit check src
  repairkit check . --threshold 0.9 --format sarif > repairkit.sarif

A comment that holds repairkit-ignore silences its line, or the next if it stands alone.
The exit status is 0 without findings, 1 with findings, and 2 for an error.")]
pub struct Check {
    /// Source files, and folders to look in
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A model's folder, or bundled:NAME [default: the bundled model of each file's language]
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
    /// Report what has a confidence above this, from 0 to 1 [default: the model's]
    #[arg(long, value_name = "P", value_parser = options::confidence)]
    threshold: Option<f64>,
    /// Also check what .gitignore and .ignore files name
    #[arg(long)]
    no_ignore: bool,
    /// Where the model runs; most projects are too little work to repay starting a GPU
    #[arg(long, default_value = "cpu", value_parser = DeviceParser)]
    device: DeviceChoice,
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

        let (mut report, mut checked) = (Report::default(), Vec::new());
        for language in &languages {
            let front_end = toolkit.front_ends.named(language)?;
            let files = walk_all(&self.paths, front_end, &self.walk())?.count();
            let repairer = match named.take() {
                Some(repairer) => repairer,
                None if files == 0 => continue,
                None => toolkit.bundled(language, device)?,
            };
            match self.scanner(&repairer, front_end) {
                // Such a bundled model serves `fix --line`, and must not spoil a mixed folder.
                Err(Error::CannotDetect) if self.model.is_none() => continue,
                scanner => self.scan(&scanner?, files, style, &mut report)?,
            }
            checked.push(front_end);
        }
        report.skipped.extend(self.unread(toolkit, &checked));
        self.finish(&report, style)
    }

    fn walk(&self) -> WalkOptions {
        let mut walk = WalkOptions::default();
        walk.honours_gitignore = !self.no_ignore;
        walk
    }

    fn scanner<'a>(
        &self,
        repairer: &'a Repairer,
        front_end: &'a dyn FrontEnd,
    ) -> std::result::Result<Scanner<'a>, Error> {
        let mut scanner = repairer.scanner(front_end)?;
        scanner.threshold = self.threshold.unwrap_or(scanner.threshold);
        scanner.walk = self.walk();
        Ok(scanner)
    }

    /// Text is printed as it is found. The other formats are one document, which has to wait.
    fn scan(
        &self,
        scanner: &Scanner,
        files: usize,
        style: Style,
        report: &mut Report,
    ) -> Result<()> {
        let (mut meter, mut done) = (Meter::new("checking", files as u64), 0);
        let mut printed = Ok(());
        let scanned = scanner.paths(&self.paths, |file, findings| {
            done += 1;
            meter.show(done, files as u64, "");
            report.warnings += findings.len() as u64;
            if style != Style::Text {
                (report.findings).extend(findings.iter().map(|it| Warning::new(file, it)));
            } else if printed.is_ok() && !findings.is_empty() {
                let print = || Format::Text.print(&(), |out| text::write(out, file, &findings));
                printed = meter.suspend(print);
            }
        })?;
        report.files += scanned.files;
        report.lines += scanned.lines;
        report.skipped.extend(scanned.skipped);
        printed
    }

    /// The files that were named, and that no model was there for.
    fn unread(&self, toolkit: &Toolkit, checked: &[&dyn FrontEnd]) -> Vec<Skipped> {
        let is_unread = |path: &&PathBuf| {
            let was_read = path.is_file() && checked.iter().any(|it| it.accepts(path));
            !was_read && !path.is_dir()
        };
        let skipped = |path: &PathBuf| {
            let language = toolkit.front_ends.for_path(path).map(FrontEnd::language);
            let reason = match language {
                _ if !path.is_file() => "is not a regular file".into(),
                Ok(language) => format!("is {language}, which the model does not check"),
                Err(_) => "has an extension of no known language".into(),
            };
            Skipped::new(path, &repairkit_corpus::SkipReason::Unsupported(reason))
        };
        self.paths.iter().filter(is_unread).map(skipped).collect()
    }

    fn finish(&self, report: &Report, style: Style) -> Result {
        let is_named = |it: &Skipped| self.paths.iter().any(|path| path == Path::new(&it.path));
        let lines = (report.skipped.iter()).map(|it| format!("{}: {}", it.path, it.reason));
        if report.files == 0 && report.skipped.iter().any(is_named) {
            return Err(lines.collect::<Vec<_>>().join("\nerror: ").into());
        }
        match style {
            Style::Text => lines.for_each(|line| note(format!("skipped {line}"))),
            Style::Json => Format::Json.print(report, |_| Ok(()))?,
            Style::Sarif => Format::Json.print(&sarif::log(report), |_| Ok(()))?,
        }
        if style == Style::Text {
            note(report.summary());
        }
        Ok(match report.warnings {
            0 => Status::Success,
            _ => Status::Negative,
        })
    }
}
