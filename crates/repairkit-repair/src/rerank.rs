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
    pub(crate) fn rerank(
        &self,
        sites: &[(&Site, &[String])],
        mut found: Vec<&mut Vec<Hypothesis>>,
        front_end: &dyn FrontEnd,
        top: usize,
    ) -> Result<(), Error> {
        let Some(bonus) = self.rule_bonus else {
            return Ok(());
        };
        let ask = |(&(site, source), found): (&(&Site, _), &mut &mut Vec<Hypothesis>)| {
            let mut targets = self.rule_targets(site, front_end);
            let made: FxHashSet<_> = targets.iter().collect();
            let mut known = FxHashSet::default();
            for hypothesis in found
                .iter_mut()
                .filter(|hypothesis| made.contains(&hypothesis.tokens))
            {
                hypothesis.score += bonus;
                known.insert(&hypothesis.tokens);
            }
            targets.retain(|target| !known.contains(target));
            (source, targets)
        };
        let questions: Vec<(&[String], _)> = (sites, &mut found).into_par_iter().map(ask).collect();
        let scores = self.model.try_score(&questions)?;
        (sites, found, questions, scores).into_par_iter().for_each(
            |(&(site, _), found, (_, targets), scores)| {
                found.extend(zip(targets, scores).map(|(target, score)| {
                    Hypothesis::new(
                        target.iter().map(|token| Some(token.as_str())),
                        score + bonus,
                    )
                }));
                found.sort_by(|a, b| b.score.total_cmp(&a.score));
                self.demote_undeclared(site, found, front_end, top);
                found.sort_by(|a, b| b.score.total_cmp(&a.score));
            },
        );
        Ok(())
    }

    /// The rules' edits that parse, as targets that the model can write.
    fn rule_targets(&self, site: &Site, front_end: &dyn FrontEnd) -> Vec<Vec<String>> {
        let longest = self.model.settings().model.max_target_tokens;
        let targets = Rules::edits(site).into_par_iter().filter_map(|edit| {
            let fixed = edited(site, &edit, front_end)?;
            self.task
                .codecs()
                .encode_target(Input::new(site), &fixed)
                .ok()
        });
        targets.filter(|target| target.len() <= longest).collect()
    }

    /// Looks no further than the first `top` that pass.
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
            let edit = decoded.as_ref().and_then(|it| it.edit());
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
