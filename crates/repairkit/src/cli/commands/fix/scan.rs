//! `fix` without a line.

use std::collections::BTreeSet;
use std::path::Path;

use repairkit_propose::{Suggestion, rank};
use repairkit_repair::{Baseline, Config, Error, Finding, Scanner};
use repairkit_search::Judged;

use super::{DEFAULT_TOP, Fix, Models, Tried};
use crate::cli::Result;

/// Changes below the threshold that are put to the tests.
const DOUBTFUL_TOP: usize = 50;

impl Fix {
    /// What `check` reports. If none of that passes the tests, they also get to judge what the model doubts.
    pub(super) fn scan(&self, models: &mut Models, path: &Path) -> Result<Tried> {
        let (toolkit, watch) = (models.toolkit, models.watch);
        let (file, front_end) = toolkit.parse(path)?;
        let repairer = models.get(&self.model, front_end.language())?.repairer();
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
                ..self.tried(suggestions, stop_at_first, toolkit, watch)?
            })
        };

        let config = Config::find(&[path])?;
        scanner.configure(&config)?;
        scanner.threshold = self.threshold.unwrap_or(scanner.threshold);
        let mut found = findings(&scanner, usize::MAX)?;
        found.retain(|_| !config.excludes(path));
        if let Some(baseline) = &config.baseline {
            Baseline::read(baseline)?.remove_accepted(path, &mut found, &[]);
        }
        found.truncate(self.top.unwrap_or(usize::MAX));
        let sure = tried(
            found.into_iter().map(|it| it.suggestion).collect(),
            self.checks.first,
        )?;
        let has_passed = (sure.validated.as_ref()).is_some_and(|it| it.best().is_some());
        let shows_no_bug = (sure.validated.as_ref()).is_some_and(Judged::shows_no_bug);
        if has_passed || shows_no_bug || !self.checks.has_tests() || self.threshold.is_some() {
            return Ok(sure);
        }

        scanner.threshold = f64::MIN;
        let line = |it: &Finding| file.source().position(it.suggestion.span().start).line;
        let lines: BTreeSet<_> = findings(&scanner, DOUBTFUL_TOP)?.iter().map(line).collect();
        let suggester = repairer.suggester(file.clone(), front_end)?;
        let lists = lines
            .into_iter()
            .filter_map(|line| suggester.at_line(line, DEFAULT_TOP).ok());
        let mut doubtful = rank::by_score(lists, usize::MAX);
        doubtful.retain(|it| {
            it.patch()
                .is_some_and(|it| sure.patches.iter().all(|known| known.edit() != it.edit()))
        });
        doubtful.truncate(
            self.top
                .unwrap_or(DOUBTFUL_TOP)
                .saturating_sub(sure.patches.len()),
        );
        Ok(sure.followed_by(tried(doubtful, true)?))
    }
}

impl Tried {
    fn followed_by(self, mut later: Self) -> Self {
        // Tests that pass anyway are no reason to offer a change that the model doubts.
        let Some(validated) = later.validated.as_mut().filter(|it| !it.baseline.passed()) else {
            return self;
        };
        let verdicts = self
            .validated
            .into_iter()
            .flat_map(|judged| judged.verdicts);
        validated.verdicts.splice(..0, verdicts);
        later.suggestions.splice(..0, self.suggestions);
        later.confidences.splice(..0, self.confidences);
        later.patches.splice(..0, self.patches);
        later
    }
}

fn explain(error: Error) -> String {
    match error {
        Error::CannotDetect => "this model cannot tell where a bug is; name its --line, \
            or let `repairkit repair --test CMD` find it"
            .into(),
        _ => error.to_string(),
    }
}
