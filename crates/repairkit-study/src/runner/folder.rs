//! Setting up a run folder: its data sets, and a place for each row.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use repairkit_atomic::Lock;
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use super::data::BugData;
use super::{Report, Runner, real_bugs};
use crate::run::{Index, Listed, files};
use crate::{Error, Row, Run, Study};

/// The earliest release whose data sets and rows are made as this one's are. A release that changes
/// what a row measures puts its own number here, so that no table mixes the two.
pub(super) const COMPARABLE_SINCE: &str = "0.1.0";
/// The longest part of a folder's name that is there for a person to read.
const LONGEST_LABEL: usize = 80;

impl Runner {
    /// Makes what the rows need, and lists them in `run.json`.
    pub(super) fn prepare(
        &self,
        study: &Study,
        out: &Path,
        report: Report,
    ) -> Result<(Run, Vec<BugData>), Error> {
        let planner = self.planner(study)?;
        let planned = planner.rows()?;
        let read = |path| real_bugs::read(path, &planner.known);
        let real_bugs = study.real_bugs.as_deref().map(read).transpose()?;
        let study = claim(study, out)?;
        let _lock = lock(out)?;
        let origin = self.origin(&study, out, report)?;
        let mut sets: Vec<BugData> = Vec::new();
        let mut keys = BTreeMap::new();
        let mut rows = Vec::new();
        for row in planned {
            let known = sets.iter().position(|set| set.serves(&row));
            let index = known.unwrap_or(sets.len());
            if known.is_none() {
                let data = self.data_set(&study, &origin, &row, out, report)?;
                sets.push(BugData::new(data, &row, real_bugs.as_ref(), out));
            }
            let key = key(&row, &study, &sets[index], &keys);
            let folder = format!("{}-{key}", label(&row.id));
            keys.insert(row.id.clone(), key);
            rows.push(Listed { folder, row });
        }
        files::write_versioned(&out.join(files::INDEX), &Index { study, rows })?;
        Ok((Run::open(out)?, sets))
    }
}

/// Makes `out` the folder of this study, unless it holds something else. Gives the study with
/// paths that hold from any working folder.
pub(crate) fn claim(study: &Study, out: &Path) -> Result<Study, Error> {
    let mut study = study.clone();
    for path in study.paths() {
        *path = fs::canonicalize(&*path).map_err(Error::io(path))?;
    }
    if study.corpus.is_none() && study.data.is_none() && study.packages.is_none() {
        let cause = format!("the study `{}` needs a corpus or a data set", study.name);
        return Err(Error::Study(cause));
    }
    fs::create_dir_all(out).map_err(Error::io(out))?;
    // Another process may be about to write the index, from a hidden file.
    let is_visible = |entry: fs::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
    let entries = fs::read_dir(out).map_err(Error::io(out))?;
    let has_files = entries.flatten().any(is_visible);
    let path = out.join(files::INDEX);
    if has_files && !path.exists() {
        return Err(Error::Occupied(out.into()));
    }
    let _lock = lock(out)?;
    if !path.exists() {
        let (study, rows) = (study.clone(), Vec::new());
        files::write_versioned(&path, &Index { study, rows })?;
    } else if files::read_versioned::<Index>(&path)?.study.name != study.name {
        return Err(Error::Occupied(out.into()));
    }
    Ok(study)
}

/// Waits until no other process works in a folder, and keeps them out while the result lives.
pub(super) fn lock(folder: &Path) -> Result<Lock, Error> {
    Lock::wait(folder.join(".lock")).map_err(Error::io(folder))
}

pub(super) fn hash(bytes: impl AsRef<[u8]>) -> String {
    format!("{:016x}", xxh3_64(bytes.as_ref()))
}

/// Text as part of a file name.
pub(super) fn label(text: &str) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '-' };
    text.chars().map(plain).take(LONGEST_LABEL).collect()
}

/// A hash of all that a row's results depend on, so a change to any of it names another folder.
fn key(row: &Row, study: &Study, set: &BugData, keys: &BTreeMap<String, String>) -> String {
    let among: Vec<_> = row.among.iter().map(|id| keys.get(id)).collect();
    let mut recipe = json!({
        "release": COMPARABLE_SINCE,
        "id": row.id,
        "protocol": row.protocol,
        "representations": [row.source, row.target],
        "embedding": row.embedding,
        "settings": row.settings,
        "among": among,
        "samples": study.samples,
        "data": set.record.fingerprints,
        "real_bugs": set.record.real_bugs,
    });
    // These are left out where they do not apply, so that earlier rows keep their folders.
    if row.model.is_some() || row.from.is_some() {
        recipe["given"] = json!([row.model, row.model_name, row.from]);
    }
    if let Some(name) = &row.trainable {
        recipe["trainable"] = json!(name);
    }
    if set.has_lines() {
        recipe["candidates"] = json!("filtered");
    }
    // A consumer's build may turn on serde_json's `preserve_order`.
    recipe.sort_all_objects();
    hash(recipe.to_string())
}
