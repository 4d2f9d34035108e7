//! Many planted bugs that imitate a few real ones, to pre-train on.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use repairkit_core::{FrontEnd, Sample, Site, SiteKind};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::replant::Lines;
use super::template::{Hunk, Template, templates};
use crate::dataset::{DatasetWriter, FileLine, SampleRecord};
use crate::ordered::counter;
use crate::{BugCounts, Dataset, Error, Manifest, Progress, ReadOptions, Split};

const BUG: &str = "imitated";
/// Templates that are tried for each bug that is wanted. Most fit no line of a given file.
const ATTEMPTS: usize = 6;
/// Lines further than this from the real bug are left alone, which bounds the time for a file.
const REACH: u32 = 400;

/// How many bugs to plant.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ImitateOptions {
    /// The most files to plant in, which are a seeded sample. The default is all.
    pub files: Option<usize>,
    /// The most bugs for one file. The default is 16.
    pub per_file: usize,
    /// Fixes every draw.
    pub seed: u64,
}

impl Default for ImitateOptions {
    fn default() -> Self {
        Self {
            files: None,
            per_file: 16,
            seed: 0,
        }
    }
}

/// Undoes the fixes of a data set's training split on other lines of its files, and writes these
/// bugs to `out` as a training split. No other split is read or written.
pub fn imitate(
    data: &Dataset,
    front_end: &dyn FrontEnd,
    options: &ImitateOptions,
    out: &Path,
    progress: impl FnMut(Progress),
) -> Result<Manifest, Error> {
    data.check_as_source_of(out)?;
    if data.manifest().has_hunks {
        let cause = "holds hunks, and only fixes of single lines can be imitated";
        return Err(Error::invalid(data.folder(), cause));
    }
    let writer = DatasetWriter::new(out)?;
    let fixes = data.len(Split::Train) as usize;
    let total = fixes + options.files.map_or(fixes, |files| files.min(fixes));
    let mut advance = counter(total, progress);

    let mut hunks = BTreeSet::new();
    let all = ReadOptions::default();
    data.stream(Split::Train, front_end, &all, Hunk::of, |hunk| {
        hunks.extend(hunk);
        advance();
        Ok::<_, Error>(())
    })?;
    let templates = templates(&hunks);

    let mut file = writer.split(Split::Train)?;
    let chosen = ReadOptions::limited(options.files, options.seed);
    let work = |sample: &Sample| plant(sample, &templates, front_end, options);
    data.stream(Split::Train, front_end, &chosen, work, |planted| {
        advance();
        let Some((line, samples, lines)) = planted else {
            return Ok(());
        };
        file.counts.files += 1;
        file.counts.lines += u64::from(lines);
        file.counts.samples += samples.len() as u64;
        file.write_file(&line, &samples)
    })?;
    if file.counts.samples == 0 {
        let cause = "none of its fixes can be undone on another line";
        return Err(Error::empty_corpus(data.folder(), cause));
    }
    file.counts.bugs.push(BugCounts {
        buggy: file.counts.samples,
        ..BugCounts::new(BUG, None)
    });

    let mut manifest = Manifest::of_sites(front_end.language(), &[SiteKind::Line], options.seed);
    manifest.splits.insert(Split::Train, file.finish()?);
    for split in [Split::Validation, Split::Test] {
        let empty = writer.split(split)?.finish()?;
        manifest.splits.insert(split, empty);
    }
    writer.commit(manifest)
}

/// A real sample's file with its planted samples, and its number of lines.
fn plant(
    real: &Sample,
    templates: &[Template],
    front_end: &dyn FrontEnd,
    options: &ImitateOptions,
) -> Option<(FileLine, Vec<Range<usize>>, u32)> {
    let (file, real_line) = (real.buggy.file()?, real.buggy.lines()?.start);
    let source = file.source();
    let near = real_line.saturating_sub(REACH)..=source.line_count().min(real_line + REACH);
    let others = near.filter(|&line| line != real_line);
    let sites: Vec<_> = (others.filter_map(|line| Site::line(file, line).ok())).collect();
    let (lines, allows) = (Lines::new(&sites), front_end.edit_check(source));

    let seed = xxh3_64_with_seed(real.id.as_bytes(), options.seed);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let project = real.project.as_deref().unwrap_or_default();
    let mut json = FileLine::new(&file.path().to_string_lossy(), project, source.text());
    let (mut samples, mut broken) = (Vec::new(), BTreeSet::new());
    for _ in 0..options.per_file.saturating_mul(ATTEMPTS) {
        if samples.len() == options.per_file {
            break;
        }
        let Some((site, edit)) = lines.plant(templates.choose(&mut rng)?, &mut rng) else {
            continue;
        };
        let line = site.lines()?.start;
        if broken.contains(&line) || !allows(&edit) || front_end.edited(site, &edit).is_err() {
            continue;
        }
        broken.insert(line);
        samples.push(json.push(&SampleRecord {
            id: format!("{}/{line}", real.id).into(),
            bug: BUG.into(),
            line: Some(line),
            edit: Some(edit),
            ..SampleRecord::default()
        }));
    }
    Some((json, samples, source.line_count()))
}
