//! What a report shows besides its run, and the copies of it that the run folder keeps.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::OtherSystem;
use crate::run::files;
use crate::survey::{Survey, Usefulness};
use crate::{Error, Run, Runner};

/// A folder for each system, with its predictions.
const OTHERS: &str = "others";
const REPRESENTATION: &str = "representation.txt";
const USEFULNESS: &str = "usefulness.jsonl";

/// What a report shows besides the run itself. Start from the default and change fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Additions {
    /// Other systems, each of which becomes a row.
    pub systems: Vec<OtherSystem>,
    /// The results of a [survey](crate::survey).
    pub usefulness: Vec<Usefulness>,
}

impl Additions {
    /// Adds files of predictions and of a survey's answers to those that the run folder has kept, and
    /// keeps them too. New answers replace the old, and so does a system of the same name.
    pub fn update(
        runner: &Runner,
        run: &Run,
        predictions: &[PathBuf],
        representation: Option<&str>,
        answers: &[PathBuf],
    ) -> Result<Self, Error> {
        let (mut systems, others) = (BTreeMap::new(), run.folder.join(OTHERS));
        for path in predictions {
            let judged = OtherSystem::read(runner, run, path, representation)?;
            let name = path.file_stem().unwrap_or_default().to_owned();
            if systems.insert(name, (Some(path), judged)).is_some() {
                let cause = "has the name of another file of predictions";
                return Err(Error::invalid(path, cause));
            }
        }
        for entry in fs::read_dir(&others).into_iter().flatten().flatten() {
            if !systems.contains_key(&entry.file_name())
                && entry.path().join(REPRESENTATION).exists()
            {
                systems.insert(entry.file_name(), (None, kept(runner, run, &entry.path())?));
            }
        }
        let kept_answers = run.folder.join(USEFULNESS);
        let usefulness = match answers {
            [] if kept_answers.exists() => {
                let kept = files::read_lines(&kept_answers)?.into_iter();
                match Survey::of(run) {
                    Ok(survey) => kept.filter(|mean| survey.still_asks(mean)).collect(),
                    Err(_) => Vec::new(),
                }
            }
            [] => Vec::new(),
            _ => {
                let usefulness = Survey::of(run)?.read_answers(answers)?.usefulness;
                files::write_lines(&kept_answers, &usefulness)?;
                usefulness
            }
        };
        for (name, (path, judged)) in &systems {
            if let Some((path, system)) = path.zip(judged.first()) {
                let folder = others.join(name);
                files::write(&copy_in(&folder), &files::read(path)?)?;
                files::write(&folder.join(REPRESENTATION), &system.representation)?;
            }
        }
        Ok(Self {
            systems: systems.into_values().flat_map(|it| it.1).collect(),
            usefulness,
        })
    }
}

fn kept(runner: &Runner, run: &Run, folder: &Path) -> Result<Vec<OtherSystem>, Error> {
    let representation = files::read(&folder.join(REPRESENTATION))?;
    let read = OtherSystem::read(runner, run, &copy_in(folder), Some(representation.trim()));
    let advice = "delete this folder to drop its row";
    read.map_err(|cause| Error::invalid(folder, format!("{cause}; {advice}")))
}

/// The file's stem names the system.
fn copy_in(folder: &Path) -> PathBuf {
    folder
        .join(folder.file_name().unwrap_or_default())
        .with_added_extension("jsonl")
}
