//! Streaming a split's samples.

use std::path::PathBuf;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use repairkit_core::{DiskFiles, FrontEnd, Project, Sample, SourceFile, UnknownName};

use super::Only;
use super::clones::Clones;
use super::record::{FileRecord, SampleRecord};
use crate::ordered::map_batches;
use crate::{Content, Dataset, Error, Split, TextPair};

/// Which of a split's samples to read. The default is all of them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// At most this many, drawn evenly from the whole split. A mutant stays with its correct site,
    /// but for the last under an odd limit.
    pub limit: Option<usize>,
    /// Fixes that draw.
    pub seed: u64,
    /// Only those of this bug.
    pub bug: Option<String>,
    /// Only those that are all of these. Counting them for a limit takes a pass over the split's file.
    pub only: Vec<Only>,
    /// A folder with each mined project's git repository under the project's name. A sample's file
    /// then has its [`Project`](repairkit_core::Project), as that was before the sample's commit.
    pub clones: Option<PathBuf>,
    /// The corpora that bugs were planted in. A sample's file then has the files around it there as its project.
    pub corpora: Vec<PathBuf>,
}

impl ReadOptions {
    /// At most `limit` samples, if there is a limit.
    pub fn limited(limit: Option<usize>, seed: u64) -> Self {
        Self {
            limit,
            seed,
            ..Self::default()
        }
    }

    fn wants(&self, file: &FileRecord, sample: &SampleRecord<'_>) -> bool {
        let is_of_bug = |wanted: &String| wanted.eq_ignore_ascii_case(&sample.bug);
        self.bug.as_ref().is_none_or(is_of_bug)
            && self.only.iter().all(|only| only.holds(file, sample))
    }
}

impl Dataset {
    /// Maps each sample of a split, in parallel, and returns the results in the data set's order.
    ///
    /// A sample keeps its parsed file alive, so return what you need from it and not the sample.
    pub fn map<T: Send>(
        &self,
        split: Split,
        front_end: &dyn FrontEnd,
        options: &ReadOptions,
        map: impl Fn(&Sample) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        let mut results = Vec::new();
        self.stream(split, front_end, options, map, |result| {
            results.push(result);
            Ok::<_, Error>(())
        })?;
        Ok(results)
    }

    /// As [`map`](Self::map), in bounded memory: `sink` takes each result in turn on the caller's
    /// thread, and stops the reading by returning an error.
    pub fn stream<T: Send, E: From<Error>>(
        &self,
        split: Split,
        front_end: &dyn FrontEnd,
        options: &ReadOptions,
        map: impl Fn(&Sample) -> T + Sync,
        mut sink: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        self.expect(Content::Sites)?;
        let wanted = front_end.language();
        if let Some(language) = &self.manifest.language
            && language != wanted
        {
            let cause = format!("holds {language}, but is being read as {wanted}");
            return Err(Error::invalid(&self.folder, cause).into());
        }
        let path = self.path(split);
        let mut draw = self.draw(split, options)?;
        let clones = (options.clones.as_deref()).map(|folder| Clones::new(folder, front_end));
        let mut corpora = Vec::new();
        for folder in &options.corpora {
            folder.read_dir().map_err(Error::io(folder))?;
            let files = DiskFiles::new(folder).with_encoding(front_end.encoding());
            corpora.push((folder, Project::new(files, front_end)));
        }
        let batches = self.files(split)?.map(|batch| {
            let mut files = batch?;
            for file in &mut files {
                let mut samples = std::mem::take(&mut file.samples);
                samples.retain(|sample| options.wants(file, sample) && draw.takes_next());
                file.samples = samples;
            }
            files.retain(|file| !file.samples.is_empty());
            Ok(files)
        });
        let mut room = options.limit.unwrap_or(usize::MAX);
        let work = |file: FileRecord| {
            let project = clones.as_ref().map_or(Ok(None), |all| all.before(&file))?;
            let corpus = (corpora.iter()).find(|(folder, _)| folder.join(&file.path).is_file());
            if corpus.is_none() && !corpora.is_empty() && file.commit.is_none() {
                let cause = format!("{} is in none of the given corpora", file.path);
                return Err(Error::invalid(&path, cause));
            }
            let project = project.or(corpus.map(|(_, project)| project.clone()));
            let name = file.path.clone();
            let results = map_file(file, project, front_end, &map);
            results.map_err(|cause| Error::invalid(&path, format!("{name}: {cause}")))
        };
        map_batches(batches, work, |results| {
            results?.into_iter().take(room).try_for_each(|result| {
                room -= 1;
                sink(result)
            })
        })
    }

    /// The pairs of a split of [imported](crate::import()) text.
    pub fn pairs(&self, split: Split, options: &ReadOptions) -> Result<Vec<TextPair>, Error> {
        self.expect(Content::Text)?;
        let mut draw = self.draw(split, options)?;
        let mut pairs = Vec::new();
        for batch in self.batches(split)? {
            pairs.extend(batch?.into_iter().filter(|_| draw.takes_next()));
        }
        Ok(pairs)
    }

    fn expect(&self, content: Content) -> Result<(), Error> {
        let cause = match self.manifest.content {
            found if found == content => return Ok(()),
            Content::Text => "holds imported tokens, not source code",
            Content::Sites => "holds source code, which needs a representation",
        };
        Err(Error::invalid(&self.folder, cause))
    }

    fn draw(&self, split: Split, options: &ReadOptions) -> Result<Draw, Error> {
        let counts = self.manifest.splits.get(&split);
        let mut bugs = Vec::from_iter(counts.iter().flat_map(|counts| &counts.bugs));
        let mut samples = self.len(split);
        if let Some(wanted) = &options.bug {
            UnknownName::find("bug", wanted, &self.manifest.bugs())?;
            bugs.retain(|counts| counts.bug.eq_ignore_ascii_case(wanted));
            samples = bugs.iter().map(|bug| bug.buggy + bug.correct).sum();
        }
        let mut correct = bugs.iter().map(|counts| counts.correct).sum();
        if !options.only.is_empty() {
            (samples, correct) = (0, 0);
            for batch in self.batches::<FileRecord>(split)? {
                for file in &batch? {
                    let all = file.samples.iter();
                    for sample in all.filter(|sample| options.wants(file, sample)) {
                        correct += u64::from(sample.correct_id.is_some());
                        samples += 1 + u64::from(sample.correct_id.is_some());
                    }
                }
            }
        }
        if samples == 0 {
            let path = self.path(split);
            return Err(Error::EmptySplit { path, split });
        }
        let records = samples.saturating_sub(correct);
        let limit = samples.min(options.limit.unwrap_or(usize::MAX) as u64);
        let wanted = (u128::from(limit) * u128::from(records)).div_ceil(samples.into()) as u64;
        Ok(Draw {
            wanted,
            left: records,
            rng: Xoshiro256PlusPlus::seed_from_u64(options.seed),
        })
    }
}

/// Chooses `wanted` of `left` records as they pass, each set being equally likely (Knuth's algorithm S).
struct Draw {
    wanted: u64,
    left: u64,
    rng: Xoshiro256PlusPlus,
}

impl Draw {
    fn takes_next(&mut self) -> bool {
        let takes = self.wanted >= self.left || self.rng.random_range(0..self.left) < self.wanted;
        self.left = self.left.saturating_sub(1);
        self.wanted = self.wanted.saturating_sub(takes.into());
        takes
    }
}

/// The result for each of a file's samples, a correct one after its mutant.
fn map_file<T: Send>(
    file: FileRecord,
    around: Option<Project>,
    front_end: &dyn FrontEnd,
    map: &(impl Fn(&Sample) -> T + Sync),
) -> Result<Vec<T>, Box<dyn std::error::Error>> {
    let mut source = SourceFile::new(&file.path, &*file.text.unwrap_or_default())?;
    if let Some(project) = &around {
        source = source.with_project(project);
    }
    let parsed = front_end.parse(source)?;
    let results = (file.samples.into_par_iter().with_min_len(256)).map(|record| {
        let (mut buggy, mut correct) = record.into_samples(&parsed, front_end)?;
        for sample in [&mut buggy].into_iter().chain(&mut correct) {
            (sample.project, sample.commit) = (file.project.clone(), file.commit.clone());
        }
        Ok([Some(map(&buggy)), correct.as_ref().map(map)])
    });
    let results = results.collect::<Result<Vec<_>, String>>()?;
    Ok(results.into_iter().flatten().flatten().collect())
}
