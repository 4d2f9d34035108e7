//! A folder's files, each with its project and split.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use repairkit_core::{FrontEnd, Protocol};
use repairkit_files::{WalkOptions, walk};

use crate::lines::REPOSITORIES_FILE;
use crate::packages::LIST_FILE;
use crate::split::{assign, share};
use crate::{Error, PackageList, RepositoryList, SkipReason, Skipped, Split};

pub(crate) struct Corpus {
    pub files: Vec<CorpusFile>,
    pub skipped: Vec<Skipped>,
}

pub(crate) struct CorpusFile {
    pub path: PathBuf,
    /// The path inside the corpus, with `/` between its parts.
    pub name: String,
    pub project: String,
    pub split: Split,
}

impl Corpus {
    pub fn open(
        root: &Path,
        front_end: &dyn FrontEnd,
        protocol: Protocol,
        seed: u64,
    ) -> Result<Self, Error> {
        root.read_dir().map_err(Error::io(root))?;
        let mut found = walk(root, front_end, &WalkOptions::default())?;
        let paths = found.paths.into_iter();
        let mut files: Vec<_> = paths.map(|path| CorpusFile::new(root, path)).collect();
        let listed = listed_splits(root, front_end)?;
        match &listed {
            Some(splits) => {
                let reason =
                    SkipReason::Unsupported("is in no package of the corpus's list".into());
                let unlisted = files.extract_if(.., |file| !splits.contains_key(&file.project));
                (found.skipped).extend(unlisted.map(|file| Skipped::new(file.name, &reason)));
            }
            None => look_past_lone_folders(&mut files),
        }
        if files.is_empty() {
            let cause = format!("holds no {} file", front_end.language());
            return Err(Error::empty_corpus(root, cause));
        }
        let too_few = |units, found| Error::TooFewToSplit {
            path: root.into(),
            units,
            found,
        };
        if protocol == Protocol::Paper {
            split_by_file(&mut files, seed).map_err(|found| too_few("files", found))?;
        } else {
            let splits = listed.map_or_else(|| split_by_project(&files, seed), Ok);
            let splits = splits.map_err(|found| too_few("projects (top-level folders)", found))?;
            for file in &mut files {
                file.split = splits[&file.project];
            }
        }
        let skipped = found.skipped;
        Ok(Self { files, skipped })
    }
}

impl CorpusFile {
    fn new(root: &Path, path: PathBuf) -> Self {
        let parts = path.strip_prefix(root).unwrap_or(&path).iter();
        let parts: Vec<_> = parts.map(|part| part.to_string_lossy()).collect();
        Self {
            name: parts.join("/"),
            project: parts.first().map_or("", |first| first).into(),
            path,
            split: Split::Train,
        }
    }
}

/// The split of each project's folder, if the corpus was [fetched](crate::fetch()) or
/// [checked out](crate::check_out). It is an error if one is missing.
pub fn listed_splits(
    corpus: &Path,
    front_end: &dyn FrontEnd,
) -> Result<Option<BTreeMap<String, Split>>, Error> {
    let [packages, repositories] = [LIST_FILE, REPOSITORIES_FILE].map(|name| corpus.join(name));
    let mut splits = BTreeMap::new();
    let mut add = |list: &Path, name: &str, folder: String, split| {
        if !corpus.join(&folder).is_dir() {
            let cause = format!("{name} has not been fetched; fetch the corpus again to finish it");
            return Err(Error::invalid(list, cause));
        }
        Ok(splits.insert(folder, split))
    };
    if packages.is_file() {
        for package in PackageList::read(&packages)?.packages() {
            add(&packages, &package.spec, package.folder(), package.split)?;
        }
    } else if repositories.is_file() {
        for listed in RepositoryList::read(&repositories)?.of_language(front_end.language())? {
            add(&repositories, &listed.name, listed.folder(), listed.split)?;
        }
    } else {
        return Ok(None);
    }
    Ok(Some(splits))
}

/// Where every file is under one folder, as after unpacking an archive, the projects are inside it.
fn look_past_lone_folders(files: &mut [CorpusFile]) {
    for depth in 2.. {
        let is_inside =
            |file: &CorpusFile| file.project == files[0].project && file.name != file.project;
        if files.len() < 2 || !files.iter().all(is_inside) {
            return;
        }
        for file in &mut *files {
            file.project = Vec::from_iter(file.name.split('/').take(depth)).join("/");
        }
    }
}

/// A third for test, and a tenth of the rest for validation. Fails with the number of files.
fn split_by_file(files: &mut [CorpusFile], seed: u64) -> Result<(), usize> {
    if files.len() < 3 {
        return Err(files.len());
    }
    let names: Vec<_> = files.iter().map(|file| &file.name).collect();
    let test = share(names.len(), 3);
    let splits = assign(&names, share(names.len() - test, 10), test, seed);
    for (file, split) in files.iter_mut().zip(splits) {
        file.split = split;
    }
    Ok(())
}

/// A tenth each for validation and test. Fails with the number of projects.
fn split_by_project(files: &[CorpusFile], seed: u64) -> Result<BTreeMap<String, Split>, usize> {
    let mut projects: Vec<_> = files.iter().map(|file| &file.project).collect();
    projects.sort();
    projects.dedup();
    if projects.len() < 3 {
        return Err(projects.len());
    }
    let tenth = share(projects.len(), 10);
    let splits = assign(&projects, tenth, tenth, seed);
    Ok(projects.into_iter().cloned().zip(splits).collect())
}
