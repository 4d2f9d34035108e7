//! `fix` without a line.

use std::collections::BTreeSet;
use std::path::Path;

use repairkit_propose::{Suggestion, rank};
use repairkit_repair::{Baseline, Config, Error, Finding, Scanner};
use repairkit_search::Judged;

use super::{DEFAULT_TOP, Fixer, Models, Tried};
use crate::workflow::{self, Result};

/// Changes below the threshold that are put to the tests.
const UNLIKELY_TOP: usize = 50;

impl Fixer<'_> {
    /// What `check` reports. If none of that passes the tests, they also get to judge what the model doubts.
    pub(super) fn scan(self, models: &mut Models, path: &Path) -> Result<Tried> {
        let (options, (file, front_end)) = (self.options, self.toolkit.parse(path)?);
        let repairer = self.model(models, front_end.language())?.repairer();
        let repairer = repairer.ok_or(Error::CannotDetect).map_err(explain)?;
        let mut scanner = repairer.scanner(front_end).map_err(explain)?;
        let findings = |scanner: &Scanner, top: usize| -> Result<Vec<Finding>> {
            let mut found = scanner.file(&file)?;
            found.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
            found.truncate(top);
            Ok(found)
        };
        let tried = |suggestions: Vec<Suggestion>, stop_at_first| -> Result<Tried> {
            let confidence = |it| repairer.assess(it).map_or(0.0, |it| it.confidence);
            let confidences = suggestions.iter().map(confidence).collect();
            Ok(Tried {
                confidences,
                ..self.tried(suggestions, stop_at_first)?
            })
        };

        let config = Config::find(&[path])?;
        scanner.configure(&config)?;
        scanner.threshold = options.threshold.unwrap_or(scanner.threshold);
        let mut found = findings(&scanner, usize::MAX)?;
        found.retain(|_| !config.excludes(path));
        if let Some(baseline) = &config.baseline {
            Baseline::read(baseline)?.remove_accepted(path, &mut found, &[]);
        }
        found.truncate(options.top.unwrap_or(usize::MAX));
        let sure = tried(
            found.into_iter().map(|it| it.suggestion).collect(),
            options.first,
        )?;
        let has_passed = (sure.judged.as_ref()).is_some_and(|it| it.best().is_some());
        let shows_no_bug = (sure.judged.as_ref()).is_some_and(Judged::shows_no_bug);
        if has_passed
            || shows_no_bug
            || options.commands.test.is_none()
            || options.threshold.is_some()
        {
            return Ok(sure);
        }

        scanner.threshold = f64::MIN;
        let line = |it: &Finding| file.source().position(it.suggestion.span().start).line;
        let lines: BTreeSet<_> = findings(&scanner, UNLIKELY_TOP)?.iter().map(line).collect();
        let suggester = repairer.suggester(file.clone(), front_end)?;
        let lists = lines
            .into_iter()
            .filter_map(|line| suggester.at_line(line, DEFAULT_TOP).ok());
        let mut unlikely = rank::by_score(lists, usize::MAX);
        unlikely.retain(|it| {
            it.patch()
                .is_some_and(|it| sure.patches.iter().all(|known| known.edit() != it.edit()))
        });
        unlikely.truncate(
            options
                .top
                .unwrap_or(UNLIKELY_TOP)
                .saturating_sub(sure.patches.len()),
        );
        Ok(sure.followed_by(tried(unlikely, true)?))
    }
}

impl Tried {
    fn followed_by(self, mut later: Self) -> Self {
        // Tests that pass anyway are no reason to offer a change that the model doubts.
        let Some(judged) = later.judged.as_mut().filter(|it| !it.baseline.passed()) else {
            return self;
        };
        let verdicts = self.judged.into_iter().flat_map(|judged| judged.verdicts);
        judged.verdicts.splice(..0, verdicts);
        later.suggestions.splice(..0, self.suggestions);
        later.confidences.splice(..0, self.confidences);
        later.patches.splice(..0, self.patches);
        later
    }
}

fn explain(error: Error) -> workflow::Error {
    match error {
        Error::CannotDetect => workflow::Error::usage(
            "this model cannot tell where a bug is; name its --line, or let `repairkit repair --test CMD` find it",
        ),
        error => error.into(),
    }
}
