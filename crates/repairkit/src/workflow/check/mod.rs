//! Warnings for files and folders.

pub(crate) mod report;
mod scope;

use std::collections::BTreeSet;
use std::path::PathBuf;

use repairkit_core::{FrontEnd, SourceFile};
use repairkit_files::{SkipReason, Skipped};
use repairkit_repair::{Finding, Scanner};
use repairkit_seq2seq::Device;

pub use self::report::{Checked, Region, Replacement, Warning};
pub use self::scope::CheckOptions;
use self::scope::{Acceptance, Scope};
use super::{Error, Monitor, Result, Toolkit};

/// Is given each file that has findings, as soon as it is checked.
type Found<'a> = &'a mut dyn FnMut(&SourceFile, &[Finding]);

/// A check under way.
struct Run<'a> {
    scope: &'a Scope<'a>,
    acceptance: Acceptance,
    found: Found<'a>,
    monitor: &'a Monitor,
    report: Checked,
}

impl Toolkit {
    /// Finds likely bugs in files and folders. It runs none of their code.
    pub fn check(&self, options: &CheckOptions, monitor: &Monitor) -> Result<Checked> {
        self.check_each(options, monitor, &mut |_, _| {})
    }

    pub(crate) fn check_each(
        &self,
        options: &CheckOptions,
        monitor: &Monitor,
        found: Found,
    ) -> Result<Checked> {
        options.device.run(monitor, |device| {
            let (scope, acceptance) = options.open()?;
            let mut run = Run {
                scope: &scope,
                acceptance,
                found: &mut *found,
                monitor,
                report: Checked::default(),
            };
            let checked = monitor.unless_cancelled(run.scan_languages(self, options, device))?;
            run.skip_unread(self, &checked);
            run.finish(self)
        })
    }
}

impl Run<'_> {
    /// Gives the languages that it had a model for.
    fn scan_languages<'t>(
        &mut self,
        toolkit: &'t Toolkit,
        options: &CheckOptions,
        device: &Device,
    ) -> Result<Vec<&'t dyn FrontEnd>> {
        let mut named = (options.model.as_ref())
            .map(|name| toolkit.catalog().repairer(name, device))
            .transpose()?;
        let languages: BTreeSet<String> = match &named {
            Some(repairer) => [repairer.task().language().into()].into(),
            None => toolkit
                .models
                .iter()
                .map(|model| model.language.into())
                .collect(),
        };
        if languages.is_empty() {
            return Err(Error::usage("no model is bundled; name one with --model"));
        }
        let (scope, mut checked) = (self.scope, Vec::new());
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
                Err(repairkit_repair::Error::CannotDetect) if options.model.is_none() => continue,
                scanner => scanner?,
            };
            scanner.configure(&scope.config)?;
            scanner.threshold = options.threshold.unwrap_or(scanner.threshold);
            let unsaved = scope.unsaved.filter(|_| files > 0);
            match unsaved.map(|bytes| scope.parse_unsaved(bytes, front_end)) {
                Some(Ok(file)) => self.add(file.source(), scanner.file(&file)?)?,
                Some(Err(reason)) => {
                    (self.report.skipped).push(Skipped::new(&scope.paths[0], &reason))
                }
                None => self.scan(&scanner, front_end, files as u64)?,
            }
            checked.push(front_end);
        }
        Ok(checked)
    }

    fn scan(&mut self, scanner: &Scanner, front_end: &dyn FrontEnd, files: u64) -> Result<()> {
        let (monitor, mut done, mut added) = (self.monitor, 0, Ok(()));
        let entries = self.scope.entries(front_end)?;
        let entries = entries.take_while(|_| !monitor.is_cancelled());
        let scanned = scanner.entries(entries, |file, findings| {
            done += 1;
            monitor.progress("checking", done, files, "");
            if added.is_ok() {
                added = self.add(file, findings);
            }
        })?;
        self.report.skipped.extend(scanned.skipped);
        added
    }

    fn add(&mut self, file: &SourceFile, mut findings: Vec<Finding>) -> Result<()> {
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
        (report.findings).extend(findings.iter().map(|finding| Warning::new(file, finding)));
        if !findings.is_empty() {
            (self.found)(file, &findings);
        }
        Ok(())
    }

    /// Counts the files that were named, and that no model was there for.
    fn skip_unread(&mut self, toolkit: &Toolkit, checked: &[&dyn FrontEnd]) {
        let scope = self.scope;
        let is_file = |path: &PathBuf| scope.unsaved.is_some() || path.is_file();
        let is_unread = |path: &&PathBuf| {
            let was_read = is_file(path) && checked.iter().any(|front_end| front_end.accepts(path));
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

    fn finish(self, toolkit: &Toolkit) -> Result<Checked> {
        let report = &self.report;
        if report.files == 0 && !report.skipped.is_empty() {
            let lines = (report.skipped.iter())
                .map(|file| format!("{}: {}", file.path.escape_debug(), file.reason));
            return Err(SkipReason::Unsupported(Vec::from_iter(lines).join("\n")).into());
        }
        if let Acceptance::Write(baseline) = &self.acceptance {
            baseline.save()?;
        }
        if report.files == 0 {
            self.explain_no_file(toolkit)?;
        }
        Ok(self.report)
    }

    fn explain_no_file(&self, toolkit: &Toolkit) -> Result<()> {
        let mut reasons = Vec::new();
        for front_end in toolkit.front_ends.iter() {
            for (count, why) in self.scope.passed_over(front_end)? {
                reasons.extend((count > 0).then(|| format!("passed over {count}: {why}")));
            }
        }
        let reasons = match reasons.is_empty() {
            true => "none of a known language lies outside hidden folders and node_modules".into(),
            false => reasons.join("\n"),
        };
        self.monitor
            .note(format!("found no file to check\n{reasons}"));
        Ok(())
    }
}
