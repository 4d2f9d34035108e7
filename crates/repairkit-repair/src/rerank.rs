//! A line model's hypotheses together with the edits that rules make.

use std::iter::zip;

use rayon::prelude::*;
use repairkit_codec::Input;
use repairkit_core::{Edit, FrontEnd, Role, Site};
use repairkit_propose::{Rules, UndeclaredNames};
use repairkit_seq2seq::Hypothesis;
use rustc_hash::FxHashSet;

use crate::{Error, Repairer};

/// What a hypothesis that cannot compile loses, which is enough to put it behind all others.
const CANNOT_COMPILE: f32 = 100.0;

/// A site, what the model read of it, and what it found.
pub(crate) type Searched<'a> = (&'a Site, &'a Vec<String>, &'a mut Vec<Hypothesis>);

impl Repairer {
    /// What a rule-made edit's log-likelihood is raised by, if the model ranks [such edits](Rules)
    /// with its own. It then also puts last what leaves [a name undeclared](UndeclaredNames).
    pub fn rule_bonus(&self) -> Option<f32> {
        self.rule_bonus
    }

    /// Changes that. It is saved with the model, and has an effect on lines and hunks only.
    pub fn set_rule_bonus(&mut self, bonus: Option<f32>) {
        self.rule_bonus = bonus;
        let calibration = self.calibration.take();
        self.finish(calibration);
    }

    /// Adds the rules' edits to each site's hypotheses, and sorts them so that the first `top` can compile.
    pub(crate) fn rerank<'a>(
        &self,
        mut searched: Vec<Searched<'a>>,
        front_end: &dyn FrontEnd,
        top: usize,
    ) -> Result<(), Error> {
        let Some(bonus) = self.rule_bonus else {
            return Ok(());
        };
        let ask = |(site, source, found): &mut Searched<'a>| {
            let mut targets = self.rule_targets(site, front_end);
            let made: FxHashSet<_> = targets.iter().collect();
            let mut known = FxHashSet::default();
            for hypothesis in found
                .iter_mut()
                .filter(|found| made.contains(&found.tokens))
            {
                hypothesis.score += bonus;
                known.insert(&hypothesis.tokens);
            }
            targets.retain(|target| !known.contains(target));
            (*source, targets)
        };
        let questions: Vec<_> = searched.par_iter_mut().map(ask).collect();
        let scores = self.model.try_score(&questions)?;
        let all = (searched, questions, scores).into_par_iter();
        all.for_each(|((site, _, found), (_, targets), scores)| {
            for (target, score) in zip(targets, scores) {
                let tokens = target.iter().map(|token| Some(token.as_str()));
                found.push(Hypothesis::new(tokens, score + bonus));
            }
            found.sort_by(|a, b| b.score.total_cmp(&a.score));
            self.demote_undeclared(site, found, front_end, top);
            found.sort_by(|a, b| b.score.total_cmp(&a.score));
        });
        Ok(())
    }

    /// The rules' edits that parse, as targets that the model can write.
    fn rule_targets(&self, site: &Site, front_end: &dyn FrontEnd) -> Vec<Vec<String>> {
        let longest = self.model.settings().model.max_target_tokens;
        let (codecs, input) = (self.task.codecs(), Input::new(site));
        let edits = Rules::edits(site).into_par_iter();
        let fixes = edits.filter_map(|edit| edited(site, &edit, front_end));
        let targets = fixes.filter_map(|fixed| codecs.encode_target(input, &fixed).ok());
        targets.filter(|target| target.len() <= longest).collect()
    }

    /// This is ranking, and not the [filter](repairkit_propose::Filter): the doubt may be wrong, so a
    /// doubted hypothesis stays on offer behind the others. It looks no further than the first `top` that pass.
    fn demote_undeclared(
        &self,
        site: &Site,
        found: &mut [Hypothesis],
        front_end: &dyn FrontEnd,
        top: usize,
    ) {
        let Some(undeclared) = UndeclaredNames::new(site) else {
            return;
        };
        let (mut passed, input) = (FxHashSet::default(), Input::new(site));
        for hypothesis in found {
            let decoded = self.task.codecs().decode(input, &hypothesis.tokens).ok();
            let edit = decoded.as_ref().and_then(|change| change.edit());
            let Some(patched) = edit.and_then(|edit| edited(site, edit, front_end)) else {
                continue;
            };
            if undeclared.are_in(&patched) {
                hypothesis.score -= CANNOT_COMPILE;
            } else if !has_errors(&patched) {
                passed.insert(patched.text().map(String::from));
            }
            // The site as written may be among them.
            if passed.len() > top {
                break;
            }
        }
    }
}

/// A tolerant parser would read the whole file again for an edit that does not parse.
fn edited(site: &Site, edit: &Edit, front_end: &dyn FrontEnd) -> Option<Site> {
    let may_parse = front_end.check_locally(site.file()?, edit) != Some(false);
    may_parse.then(|| front_end.edited(site, edit).ok())?
}

/// A tolerant parser gives a site whatever the edit.
fn has_errors(site: &Site) -> bool {
    let around = site.function().or_else(|| Some(site.file()?.root()));
    around.is_some_and(|scope| scope.subtree().any(|node| node.has(Role::ERROR)))
}
