//! Telling bugs from correct code: a repairer's confidences, and the evidence that they are fitted on.

use std::iter::zip;
use std::sync::Arc;

use repairkit_codec::Input;
use repairkit_core::SiteKind::{self, Binary, Call};
use repairkit_core::{Edit, FrontEnd, ParsedFile, Sample, Site};
use repairkit_corpus::SplitCounts;
use repairkit_propose::Suggestion;
use repairkit_seq2seq::Search;

use crate::calibration::{Evidence, Guess, Repair, Rows};
use crate::predict::SearchResult;
use crate::{Assessment, Calibration, Error, Repairer, Samples};

/// Where a change is likelier than the site as written, it leads the beam, so a narrow one finds it.
const BEAM: usize = 5;

/// The sample of unchanged code is large enough for this many warnings, if the split is. With no
/// alarm in it above the threshold, the rate is then kept with 95% confidence.
const LEAST_WARNINGS: f64 = 3.0;

/// How much unchanged code to look at, and how many warnings it may get.
pub(crate) struct Budget<'a> {
    pub split: &'a SplitCounts,
    pub sites: usize,
    pub lines_per_warning: usize,
}

/// A likely bug, and its fix. It keeps its parsed file in memory.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The site and the change.
    pub suggestion: Suggestion,
    /// The name of the bug, such as `swapped-arguments`.
    pub bug: Arc<str>,
    /// From 0 to 1, as the model's [`Calibration`] defines it.
    pub confidence: f64,
}

impl Repairer {
    /// A model that was shown no correct code, or had no validation split, has none.
    pub fn calibration(&self) -> Option<&Calibration> {
        self.calibration.as_ref()
    }

    /// The confidence above which a change is reported by default.
    pub fn threshold(&self) -> Option<f64> {
        Some(self.calibration()?.threshold)
    }

    /// `None` without a [`calibration`](Self::calibration), or for a kind of change that fixed no
    /// validation bug.
    pub fn assess(&self, suggestion: &Suggestion) -> Option<Assessment> {
        let edit = suggestion.patch().map(|patch| patch.edit());
        let repair = Repair::of(&suggestion.site, edit);
        self.calibration()?.assess(repair, suggestion.score)
    }

    /// Each site's changes whose confidence is above `threshold`, most confident first.
    pub(crate) fn suspects(
        &self,
        sites: &[Site],
        threshold: f64,
    ) -> Result<Vec<Vec<Finding>>, Error> {
        let calibration = self.calibration().ok_or(Error::CannotDetect)?;
        let inputs: Vec<_> = sites.iter().map(Input::new).collect();
        let searched = self.predictor().search(&inputs, detection())?;
        let of_site = |(input, searched): (Input, SearchResult)| {
            let mut found: Vec<_> = (searched.suspicions())
                .take_while(|&(_, score)| calibration.ceiling(score) > threshold)
                .filter_map(|(tokens, score)| {
                    let decoded = self.task.change(input, &searched.as_written, tokens)?;
                    let suggestion = repairkit_score::suggestion(input.site(), decoded, score)?;
                    let Assessment { bug, confidence } = self.assess(&suggestion)?;
                    (confidence > threshold).then_some(Finding {
                        suggestion,
                        bug,
                        confidence,
                    })
                })
                .collect();
            found.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
            found
        };
        Ok(zip(inputs, searched).map(of_site).collect())
    }

    /// `None` if the samples hold no correct code, or no bug that the model fixes.
    pub(crate) fn calibrate(
        &self,
        validation: &Samples,
        real_bugs: Option<&Samples>,
        budget: &Budget,
    ) -> Result<Option<Calibration>, Error> {
        let counts = &budget.split.sites;
        let covered = |kind, count| if self.task.covers(kind) { count } else { 0 };
        let sites = (covered(Call, counts.calls) + covered(Binary, counts.binary)).max(1) as usize;
        let warnings = budget.split.lines as f64 / budget.lines_per_warning as f64;
        let longest_stride = ((warnings / LEAST_WARNINGS) as usize).max(1);
        let stride = sites.div_ceil(budget.sites).min(longest_stride);
        let evidence = Evidence {
            unchanged: self.unchanged(validation, stride)?,
            planted: self.buggy(validation)?,
            real: real_bugs.map_or(Ok(Rows::new()), |data| self.buggy(data))?,
        };
        Ok(evidence.calibration(warnings / sites as f64))
    }

    /// The data set's correct samples lack repeated sites, which a user's code has. So the
    /// unchanged sites are taken from the samples' files: one in every `stride`.
    fn unchanged(&self, validation: &Samples, stride: usize) -> Result<Vec<Vec<Guess>>, Error> {
        let (mut all, mut last, mut seen) = (Vec::new(), None::<ParsedFile>, 0);
        validation.batches(|samples| {
            let mut unchanged = Vec::new();
            let correct = samples.iter().filter(|sample| sample.is_correct);
            for file in correct.filter_map(|sample| sample.buggy.file()) {
                if last.as_ref().is_some_and(|last| last.path() == file.path()) {
                    continue;
                }
                last = Some(file.clone());
                for site in validation.front_end().sites(file) {
                    if self.task.covers(site.kind()) {
                        unchanged.extend((seen % stride == 0).then_some(site));
                        seen += 1;
                    }
                }
            }
            let unchanged: Vec<_> = unchanged.iter().map(|site| (site, None)).collect();
            all.extend(self.guesses(&unchanged, validation.front_end())?);
            Ok(())
        })?;
        Ok(all)
    }

    fn buggy(&self, bugs: &Samples) -> Result<Rows, Error> {
        let mut rows = Rows::new();
        bugs.batches(|mut samples| {
            samples.retain(|sample| !sample.is_correct && self.task.covers(sample.buggy.kind()));
            let sites = Vec::from_iter(samples.iter().map(|bug| (&bug.buggy, Some(bug))));
            for (sample, guesses) in zip(&samples, self.guesses(&sites, bugs.front_end())?) {
                let row = (sample.bug.clone(), sample.variant.clone());
                rows.entry(row).or_default().push(guesses);
            }
            Ok(())
        })?;
        Ok(rows)
    }

    fn guesses(
        &self,
        sites: &[(&Site, Option<&Sample>)],
        front_end: &dyn FrontEnd,
    ) -> Result<Vec<Vec<Guess>>, Error> {
        let (task, codecs) = (&self.task, self.task.codecs());
        let inputs: Vec<_> = sites.iter().map(|(site, _)| Input::new(site)).collect();
        let searched = self.predictor().search(&inputs, detection())?;
        let all = zip(sites, searched).map(|(&(site, bug), searched)| {
            let mut guesses = Vec::<Guess>::new();
            for (tokens, score) in searched.suspicions() {
                let Some(decoded) = task.change(Input::new(site), &searched.as_written, tokens)
                else {
                    continue;
                };
                let repair = Repair::of(site, decoded.edit());
                // Nothing with a lower score is ever reported, so it is spared the parse.
                if guesses.iter().all(|better| better.repair != repair)
                    && !(score > 0.0 && is_dismissed(site, decoded.edit(), front_end))
                {
                    let is_right = bug.is_some_and(|sample| codecs.repairs(sample, tokens));
                    guesses.push(Guess {
                        repair,
                        score,
                        is_right,
                    });
                }
            }
            guesses
        });
        Ok(all.collect())
    }
}

/// Whether a change is not worth a warning, whatever the model thinks of it.
pub(crate) fn is_dismissed(site: &Site, edit: Option<&Edit>, front_end: &dyn FrontEnd) -> bool {
    let edit = edit.filter(|_| site.kind() != SiteKind::Line);
    let changed = edit.and_then(|edit| front_end.edited(site, edit).ok());
    changed.is_some_and(|changed| front_end.dismissal(site, &changed).is_some())
}

fn detection() -> Search {
    let mut search = Search::new(BEAM);
    search.allow_unknown = false;
    search
}
