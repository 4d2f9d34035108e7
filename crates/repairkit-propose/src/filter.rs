//! Which of a proposer's changes may be offered. Suggesting and evaluating both ask here.

use std::sync::OnceLock;

use rayon::prelude::*;
use repairkit_core::{Edit, EditCheck, FrontEnd, ParsedFile, SiteKind};
use rustc_hash::FxHashSet;

use crate::{Change, Suggestion};

/// Drops repeats, and patches after which a file has more syntax errors.
pub struct Filter<'a> {
    file: ParsedFile,
    front_end: &'a dyn FrontEnd,
    /// Making it parses the file, so it waits for the first patch that needs it.
    check: OnceLock<EditCheck<'a>>,
}

impl<'a> Filter<'a> {
    /// For the suggestions of one file.
    pub fn new(file: &ParsedFile, front_end: &'a dyn FrontEnd) -> Self {
        Self {
            file: file.clone(),
            front_end,
            check: OnceLock::new(),
        }
    }

    /// The indices of the first `top` that are distinct and parse. No later one is parsed.
    pub fn admit(&self, ranked: &[Suggestion], top: usize) -> Vec<usize> {
        let mut seen = FxHashSet::default();
        let is_new = |&index: &usize| match &ranked[index].change {
            Change::Patch(patch) => seen.insert((patch.line(), patch.end_line(), patch.new_line())),
            Change::Hint(hint) => seen.insert((ranked[index].span().start, 0, hint.text.clone())),
        };
        let distinct: Vec<usize> = (0..ranked.len()).filter(is_new).collect();
        let (mut admitted, mut rest) = (Vec::new(), &distinct[..]);
        while admitted.len() < top && !rest.is_empty() {
            let (next, later) = rest.split_at(rest.len().min(top - admitted.len()));
            let next = next.par_iter().copied();
            admitted.par_extend(next.filter(|&index| self.parses(&ranked[index])));
            rest = later;
        }
        admitted
    }

    /// Whether a suggestion adds no syntax error.
    pub fn parses(&self, suggestion: &Suggestion) -> bool {
        let Some(patch) = suggestion.patch().filter(|_| suggestion.needs_check) else {
            return true;
        };
        let (site, edit) = (&suggestion.site, patch.edit());
        self.allows(edit)
            && (site.kind() == SiteKind::Line || self.front_end.edited(site, edit).is_ok())
    }

    /// Whether an edit adds no syntax error, and no character that the file's encoding lacks.
    pub fn allows(&self, edit: &Edit) -> bool {
        let source = self.file.source();
        let in_whole_file = || self.check.get_or_init(|| self.front_end.edit_check(source))(edit);
        source.encoding().encode(&edit.replacement).is_some()
            && (self.front_end.check_locally(&self.file, edit)).unwrap_or_else(in_whole_file)
    }
}
