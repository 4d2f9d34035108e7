//! Real fixes that swap two operands or change an operator, as samples of calls and binary expressions.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use repairkit_core::{
    Dismissal, Edit, FrontEnd, MutationOperator, Sample, Site, SiteKind, Span, TokenRef,
};

use crate::dataset::{DatasetWriter, FileRecord, SampleRecord};
use crate::lines::texts;
use crate::operators::are_nearly_equal;
use crate::ordered::counter;
use crate::{BugCounts, Dataset, Error, Manifest, Operators, Progress, ReadOptions, Split};
use crate::{SwappedArguments, SwappedOperands, WrongOperator};

const VARIANT: &str = "real";
/// How far above the changed tokens their call or binary expression is looked for.
const LEVELS: usize = 4;
/// Later arguments are not tried for a swap.
const MOST_OPERANDS: usize = 8;

/// A fix of one site.
struct SiteFix {
    bug: &'static str,
    buggy: Site,
    fixed: Site,
    edit: Edit,
}

/// Writes to `out` the fixes of a data set of lines or hunks that are one of the three built-in bugs,
/// each in its split and beside its fixed site. They have the variant `real`.
///
/// A fix is left out if it keeps the behaviour, if it has been seen before, or if its operators are
/// so alike that `strict` never plants one for the other, as `==` and `===` are.
pub fn real_sites(
    data: &Dataset,
    front_end: &dyn FrontEnd,
    out: &Path,
    progress: impl FnMut(Progress),
) -> Result<Manifest, Error> {
    data.check_as_source_of(out)?;
    let writer = DatasetWriter::new(out)?;
    let kinds = [SiteKind::Call, SiteKind::Binary];
    let mut manifest = Manifest::of_sites(front_end.language(), &kinds, 0);
    let total = Split::ALL.iter().map(|&split| data.len(split) as usize);
    let (mut advance, mut seen) = (counter(total.sum(), progress), BTreeSet::new());
    let operators = Operators::builtin();
    for split in Split::ALL {
        let mut file = writer.split(split)?;
        let counts = |name| (name, BugCounts::new(name, Some(VARIANT)));
        let names = operators.iter().map(|operator| operator.name());
        let mut bugs: BTreeMap<_, _> = names.map(counts).collect();
        let find = |sample: &Sample| Some((SiteFix::of(sample, front_end)?, sample.clone()));
        let write = |found: Option<(SiteFix, Sample)>| {
            advance();
            let Some((fix, sample)) = found else {
                return Ok(());
            };
            let bug = bugs.entry(fix.bug).or_default();
            let is_new = seen.insert([&fix.buggy, &fix.fixed].map(|site| texts(site).join(" ")));
            if let Some(why) = fix.refusal(front_end).or((!is_new).then_some("duplicate")) {
                *bug.left_out.entry(why.into()).or_default() += 1;
                return Ok(());
            }
            (bug.buggy, bug.correct) = (bug.buggy + 1, bug.correct + 1);
            file.counts.samples += 2;
            file.counts.files += 1;
            file.write_record(&fix.record(sample))
        };
        if data.len(split) > 0 {
            data.stream(split, front_end, &ReadOptions::default(), find, write)?;
        }
        file.counts.bugs = bugs.into_values().collect();
        manifest.splits.insert(split, file.finish()?);
    }
    if manifest.is_empty() {
        let cause = "none of its fixes only swaps two operands or changes an operator";
        return Err(Error::empty_corpus(data.folder(), cause));
    }
    writer.commit(manifest)
}

impl SiteFix {
    fn of(sample: &Sample, front_end: &dyn FrontEnd) -> Option<Self> {
        let (file, lines) = (sample.buggy.file()?, sample.buggy.span()?);
        let (old, new) = (Vec::from_iter(sample.buggy.tokens()?), texts(&sample.fixed));
        let pairs = old.iter().zip(&new).filter(|_| old.len() == new.len());
        let changed: Vec<(&TokenRef, _)> = pairs.filter(|(old, new)| old.text != **new).collect();
        let ((first, symbol), (last, _)) = (changed.first()?, changed.last()?);
        let node = file.covering(Span::new(first.span.start, last.span.end));
        let above = node.upwards().take(LEVELS);
        for buggy in above.filter_map(|node| front_end.site_at(node)) {
            for (bug, edit) in rearrangements(&buggy, symbol) {
                if lines.contains(edit.span)
                    && let Ok(fixed) = front_end.edited(&buggy, &edit)
                    && (fixed.file()?.tokens(edit.resize(lines)).texts()).eq(new.iter().copied())
                {
                    return Some(Self {
                        bug,
                        buggy,
                        fixed,
                        edit,
                    });
                }
            }
        }
        None
    }

    fn refusal(&self, front_end: &dyn FrontEnd) -> Option<&'static str> {
        let operators = self.buggy.operator().zip(self.fixed.operator());
        if operators.is_some_and(|(old, new)| are_nearly_equal(old, new)) {
            return Some("nearly equal operator");
        }
        let dismissal = front_end.dismissal(&self.buggy, &self.fixed);
        (dismissal == Some(Dismissal::SameBehaviour)).then_some("keeps the behaviour")
    }

    fn record(self, sample: Sample) -> FileRecord {
        let source = self.buggy.file().map(|file| file.source());
        FileRecord {
            path: source.map_or_else(String::new, |source| source.path().to_string_lossy().into()),
            text: source.map(|source| source.text().into()),
            project: sample.project,
            commit: sample.commit,
            changes: None,
            samples: vec![SampleRecord {
                correct_id: Some(format!("{}:fixed", sample.id).into()),
                id: sample.id.into(),
                bug: self.bug.into(),
                variant: Some(VARIANT.into()),
                span: self.buggy.span(),
                fix: Some(self.edit),
                ..SampleRecord::default()
            }],
        }
    }
}

/// Each edit that gives a site the operator `symbol` or swaps two operands, after the bug that it mends.
fn rearrangements(site: &Site, symbol: &str) -> Vec<(&'static str, Edit)> {
    let swap = match site.kind() {
        SiteKind::Call => SwappedArguments.name(),
        _ => SwappedOperands.name(),
    };
    let mut all = Vec::new();
    if let Ok(operator) = symbol.parse() {
        all.push((WrongOperator.name(), site.with_operator(operator)));
    }
    for second in 0..site.operands().len().min(MOST_OPERANDS) {
        all.extend((0..second).map(|first| (swap, site.swap(first, second))));
    }
    all.into_iter()
        .filter_map(|(bug, splice)| Some((bug, splice.ok()?.edit)))
        .collect()
}
