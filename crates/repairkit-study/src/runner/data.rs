//! The data set of each bug and protocol, and the draw from it that its rows share.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use repairkit_core::{FrontEnd, Protocol, Sample, SiteKind};
use repairkit_corpus::{
    Content, Dataset, FetchOptions, MutateOptions, Operators, PackageList, ReadOptions, Split,
    fetch, mutate,
};
use repairkit_files::{WalkOptions, walk};
use repairkit_repair::{FrontEnds, Samples};
use repairkit_score::{NamesOnly, TrainingEdits, front_end_of};

use super::folder::{COMPARABLE_SINCE, hash, label};
use super::real_bugs::RealBugs;
use super::{Event, Report, Runner};
use crate::run::files;
use crate::{DataRecord, Error, Row, SampleSizes, Study};

/// The validation samples whose encoding is hashed.
const PROBED_SAMPLES: usize = 200;
const MEASURED_SAMPLES: usize = 30;

/// Where a study's samples come from.
pub(super) enum DataSource {
    Data(Dataset),
    /// `stamp` changes when a file of the corpus does.
    Corpus {
        folder: PathBuf,
        stamp: String,
    },
}

/// The data of one bug under one protocol.
pub(super) struct BugData {
    pub data: Dataset,
    bug: String,
    protocol: Protocol,
    real_bugs: Vec<Sample>,
    pub record: DataRecord,
}

/// The study's samples of a [`BugData`]. Each split is read when it is first needed, and then held,
/// unless it is taken whole.
pub(super) struct Draw<'a> {
    pub set: &'a BugData,
    sizes: SampleSizes,
    front_ends: &'a FrontEnds,
    front_end: &'a dyn FrontEnd,
    held: [OnceCell<Arc<[Sample]>>; 3],
    probed: OnceCell<Vec<Sample>>,
    names_only: OnceCell<NamesOnly>,
    training_edits: OnceCell<TrainingEdits>,
}

impl Runner {
    pub(super) fn origin(
        &self,
        study: &Study,
        out: &Path,
        report: Report,
    ) -> Result<DataSource, Error> {
        if let Some(data) = &study.data {
            return Ok(DataSource::Data(Dataset::open(data)?));
        }
        let folder = match &study.corpus {
            Some(folder) => folder.clone(),
            None => fetch_packages(study, out, report)?,
        };
        let front_end = self.front_ends.named(&study.language)?;
        let (language, encoding) = (front_end.language(), front_end.encoding());
        let seed = study.samples.seed;
        let mut listing = format!("{COMPARABLE_SINCE} {seed} {language} {encoding:?}\n");
        let mut paths = walk(&folder, front_end, &WalkOptions::default())?.paths;
        // A fetched corpus has its splits in a TOML file.
        let beside = fs::read_dir(&folder).map_err(Error::io(&folder))?;
        let beside = beside.flatten().map(|entry| entry.path());
        paths.extend(beside.filter(|path| {
            path.extension()
                .is_some_and(|extension| extension == "toml")
        }));
        for path in paths {
            listing += &format!("{path:?} {:?}\n", fs::read(&path).map(hash).ok());
        }
        let stamp = hash(listing);
        Ok(DataSource::Corpus { folder, stamp })
    }

    /// Enough validation samples to tell how long a representation's token lists are.
    pub(super) fn few_samples(&self, data: &Dataset, bug: &str) -> Result<Vec<Sample>, Error> {
        let mut options = ReadOptions::limited(Some(MEASURED_SAMPLES), 0);
        options.bug = Some(bug.into());
        if data.manifest().content == Content::Text {
            return Ok(Vec::new());
        }
        let front_end = front_end_of(data, &self.front_ends)?;
        Ok(data.map(Split::Validation, front_end, &options, Sample::clone)?)
    }

    /// The data set of a row. It is made unless the run folder has it for this corpus, from code
    /// that cannot have changed.
    pub(super) fn data_set(
        &self,
        study: &Study,
        origin: &DataSource,
        row: &Row,
        out: &Path,
        report: Report,
    ) -> Result<Dataset, Error> {
        let (corpus, stamp) = match origin {
            DataSource::Data(data) => return Ok(data.clone()),
            DataSource::Corpus { folder, stamp } => (folder, stamp),
        };
        let name = label(&format!("{}-{}", row.protocol, row.bug));
        let folder = out.join("data").join(name);
        let stamp_file = folder.with_extension("stamp");
        let front_end = self.front_ends.named(&study.language)?;
        let is_builtin = Operators::builtin().select(&row.bug).is_ok()
            && FrontEnds::is_builtin(front_end.language());
        let is_of_corpus = files::read(&stamp_file).is_ok_and(|kept| kept == *stamp);
        let kept = Dataset::open(&folder).ok().filter(|_| is_of_corpus);
        let is_trusted = is_builtin || self.assumes_unchanged;
        if let Some(data) = kept.clone().filter(|_| is_trusted) {
            return Ok(data);
        }
        report(Event::Mutating {
            bug: &row.bug,
            protocol: row.protocol,
        });
        let mut options = MutateOptions::new(self.operators.select(&row.bug)?);
        (options.protocol, options.seed) = (row.protocol, study.samples.seed);
        // Another process may be reading the kept one, so it is replaced only if it differs.
        if let Some(data) = kept {
            let trial = folder.with_extension("trial");
            let made = mutate(corpus, front_end, &options, &trial, |_| {})?;
            fs::remove_dir_all(&trial).map_err(Error::io(&trial))?;
            if made == *data.manifest() {
                return Ok(data);
            }
        }
        files::write(&stamp_file, "")?;
        mutate(corpus, front_end, &options, &folder, |_| {})?;
        files::write(&stamp_file, stamp)?;
        Ok(Dataset::open(folder)?)
    }
}

impl BugData {
    pub fn new(data: Dataset, row: &Row, real_bugs: Option<&RealBugs>, out: &Path) -> Self {
        let splits = &data.manifest().splits;
        // Baselines are fitted for each variant, and a real bug is of the most general one.
        let mut counts = splits.values().flat_map(|split| &split.bugs);
        let variant = counts.find(|counts| counts.bug == row.bug);
        let variant = variant.and_then(|counts| counts.variant.as_deref());
        let fingerprints = splits.values().map(|counts| counts.fingerprint.clone());
        Self {
            record: DataRecord {
                folder: (data.folder().strip_prefix(out).unwrap_or(data.folder())).into(),
                fingerprints: splits.keys().copied().zip(fingerprints).collect(),
                real_bugs: real_bugs.map(|bugs| bugs.hash.clone()),
            },
            real_bugs: real_bugs.map_or(Vec::new(), |bugs| bugs.of(&row.bug, variant)),
            bug: row.bug.clone(),
            protocol: row.protocol,
            data,
        }
    }

    pub fn site_kinds(&self) -> &[SiteKind] {
        &self.data.manifest().site_kinds
    }

    pub fn has_lines(&self) -> bool {
        self.site_kinds() == [SiteKind::Line]
    }

    pub fn is_text(&self) -> bool {
        self.data.manifest().content == Content::Text
    }

    pub fn serves(&self, row: &Row) -> bool {
        row.bug == self.bug && row.protocol == self.protocol
    }
}

impl<'a> Draw<'a> {
    pub fn new(
        set: &'a BugData,
        sizes: SampleSizes,
        front_ends: &'a FrontEnds,
    ) -> Result<Self, Error> {
        Ok(Self {
            front_end: front_end_of(&set.data, front_ends)?,
            held: Default::default(),
            probed: OnceCell::new(),
            names_only: OnceCell::new(),
            training_edits: OnceCell::new(),
            set,
            sizes,
            front_ends,
        })
    }

    pub fn samples(&self, split: Split) -> Result<Samples<'a>, Error> {
        let (data, options) = (&self.set.data, self.sizes.options(split, &self.set.bug));
        // Each real change has a file of its own, which is too much to hold.
        if options.limit.is_none() || split == Split::Train && self.set.data.manifest().has_hunks {
            return Ok(Samples::new(data, split, &options, self.front_ends)?);
        }
        let read = || Ok(self.read(split, &options)?.into());
        Ok(self.hold(once(&self.held[split as usize], read)?.clone()))
    }

    pub fn has_builtin_language(&self) -> bool {
        FrontEnds::is_builtin(self.front_end.language())
    }

    pub fn real_bugs(&self) -> Option<Samples<'a>> {
        let samples = &self.set.real_bugs;
        (!samples.is_empty()).then(|| self.hold(samples.as_slice().into()))
    }

    /// A few validation samples, which are quick to read.
    pub fn probed(&self) -> Result<&[Sample], Error> {
        let mut options = self.sizes.options(Split::Validation, &self.set.bug);
        options.limit = Some(PROBED_SAMPLES);
        let read = || self.read(Split::Validation, &options);
        Ok(once(&self.probed, read)?)
    }

    /// The baseline of calls and binary expressions under `strict`, fitted on the rows' samples.
    pub fn names_only(&self) -> Result<Option<&NamesOnly>, Error> {
        if self.set.protocol != Protocol::Strict || self.set.has_lines() {
            return Ok(None);
        }
        let fit = || Ok(NamesOnly::fit(&self.samples(Split::Train)?)?);
        once(&self.names_only, fit).map(Some)
    }

    /// The baseline of lines, from the rows' samples.
    pub fn training_edits(&self) -> Result<&TrainingEdits, Error> {
        let read = || Ok(TrainingEdits::read(&self.samples(Split::Train)?, || {})?);
        once(&self.training_edits, read)
    }

    fn read(&self, split: Split, options: &ReadOptions) -> Result<Vec<Sample>, Error> {
        Ok((self.set.data).map(split, self.front_end, options, Sample::clone)?)
    }

    fn hold(&self, samples: Arc<[Sample]>) -> Samples<'a> {
        Samples::held(samples, self.set.protocol, self.front_end)
    }
}

fn fetch_packages(study: &Study, out: &Path, report: Report) -> Result<PathBuf, Error> {
    let (list, folder) = (out.join("packages.toml"), out.join("corpus"));
    let packages = study.packages.clone().unwrap_or_default();
    files::write(&list, &packages.to_string())?;
    let list = PackageList::read(&list)?;
    fetch(&list, &FetchOptions::default(), &folder, |progress| {
        if !progress.is_present {
            let package = &progress.package.spec;
            report(Event::Fetching { package });
        }
    })?;
    fs::canonicalize(&folder).map_err(Error::io(&folder))
}

fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
