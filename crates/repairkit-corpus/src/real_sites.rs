//! Real fixes that swap two operands or change an operator, as samples of calls and binary expressions.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use repairkit_core::{
    Dismissal, Edit, FrontEnd, MutationOperator, Sample, Site, SiteKind, Span, TokenRef,
};

use crate::dataset::{DatasetWriter, FileRecord, SampleRecord};
use crate::lines::texts;
use crate::operators::are_nearly_equal;
use crate::{
    BugCounts, Content, Dataset, Error, Manifest, Operators, Progress, ReadOptions, Split,
    SplitCounts, SwappedArguments, SwappedOperands, WrongOperator,
};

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
    mut progress: impl FnMut(Progress),
) -> Result<Manifest, Error> {
    if data.manifest().site_kinds != [SiteKind::Line] {
        return Err(Error::invalid(data.folder(), "holds no fixes of lines"));
    }
    if out.canonicalize().ok() == data.folder().canonicalize().ok() {
        return Err(Error::invalid(out, "is the data set that is being read"));
    }
    let (writer, mut manifest) = (DatasetWriter::new(out)?, Manifest::new(Content::Sites));
    manifest.language = Some(front_end.language().into());
    manifest.site_kinds = vec![SiteKind::Call, SiteKind::Binary];
    let total = Split::ALL
        .map(|split| data.len(split) as usize)
        .iter()
        .sum();
    let (mut done, mut seen) = (0, BTreeSet::new());
    for split in Split::ALL {
        let (mut file, mut counts) = (writer.split(split)?, SplitCounts::default());
        let mut bugs: BTreeMap<_, _> = (Operators::builtin().iter())
            .map(|operator| {
                (
                    operator.name().to_owned(),
                    BugCounts::new(operator.name(), Some(VARIANT)),
                )
            })
            .collect();
        let find = |sample: &Sample| Some((SiteFix::of(sample, front_end)?, sample.clone()));
        let write = |found: Option<(SiteFix, Sample)>| {
            done += 1;
            progress(Progress { done, total });
            let Some(((fix, sample), bug)) =
                found.and_then(|found| Some(bugs.get_mut(found.0.bug)?).map(|bug| (found, bug)))
            else {
                return Ok(());
            };
            let is_new = seen.insert([&fix.buggy, &fix.fixed].map(|site| texts(site).join(" ")));
            if let Some(why) = fix.refusal(front_end).or((!is_new).then_some("duplicate")) {
                *bug.left_out.entry(why.into()).or_default() += 1;
                return Ok(());
            }
            (bug.buggy, bug.correct) = (bug.buggy + 1, bug.correct + 1);
            (counts.samples, counts.files) = (counts.samples + 2, counts.files + 1);
            file.write_record(&fix.record(sample))
        };
        if data.len(split) > 0 {
            data.stream(split, front_end, &ReadOptions::default(), find, write)?;
        }
        counts.bugs = bugs.into_values().collect();
        manifest.splits.insert(split, file.finish(counts)?);
    }
    if manifest.splits.values().all(|split| split.samples == 0) {
        return Err(Error::EmptyCorpus {
            path: data.folder().into(),
            cause: "none of its fixes only swaps two operands or changes an operator".into(),
        });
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
        let above = std::iter::once(node).chain(node.ancestors()).take(LEVELS);
        above
            .filter_map(|node| front_end.site_at(node))
            .find_map(|site| {
                let count = site.operands().len().min(MOST_OPERANDS);
                let swap: &'static str = match site.kind() {
                    SiteKind::Call => SwappedArguments.name(),
                    _ => SwappedOperands.name(),
                };
                let places =
                    (0..count).flat_map(|second| (0..second).map(move |first| (first, second)));
                let swaps = places.map(|(first, second)| (swap, site.swap(first, second)));
                let operator = symbol
                    .parse()
                    .ok()
                    .map(|operator| (WrongOperator.name(), site.with_operator(operator)));
                operator.into_iter().chain(swaps).find_map(|(bug, splice)| {
                    let edit = splice.ok()?.edit;
                    let fixed = lines
                        .contains(edit.span)
                        .then(|| front_end.edited(&site, &edit).ok())??;
                    let result = fixed.file()?.tokens(edit.resize(lines)).map(|it| it.text);
                    result.eq(new.iter().copied()).then(|| Self {
                        bug,
                        buggy: site.clone(),
                        fixed: fixed.clone(),
                        edit,
                    })
                })
            })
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
        let source = self.buggy.file().map(|it| it.source());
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
