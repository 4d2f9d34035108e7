//! Putting probes into a copy of the project, and reading their numbers as lines.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use regex_lite::Regex;
use repairkit_core::{Edit, ParsedFile, Role, Span, TokenKind};
use repairkit_patch::{Patch, Scratch};

use crate::{Error, Lines, Sources};

/// A probe of JavaScript, as a compiler or a minifier leaves it.
static CALL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^\(([\de]+)\)").expect("it is valid"));
/// Folders in which tools keep compiled code for themselves, and compile it again when its source changes.
const CACHES: [&str; 6] = [
    "node_modules",
    ".git",
    ".cache",
    ".nyc_output",
    ".tap",
    "coverage",
];
/// Java's agent keeps its clock in the place of probe 0.
const FIRST: usize = 1;

/// What each probe stands for.
#[derive(Debug, Default)]
pub(crate) struct ProbeMap {
    files: Vec<PathBuf>,
    fields: BTreeMap<PathBuf, Vec<u32>>,
    /// By number, from [`FIRST`].
    probes: Vec<Probe>,
}

#[derive(Debug)]
struct Probe {
    file: usize,
    lines: Vec<u32>,
    is_in_function: bool,
}

impl ProbeMap {
    /// Rewrites each file of a copy that a repair might change, or only those that have `watched` lines.
    pub fn insert(
        copy: &Scratch,
        sources: &Sources,
        watched: &Lines,
        cancel: &AtomicBool,
    ) -> Result<Self, Error> {
        let mut map = Self::default();
        for path in sources.files().filter(|file| {
            watched.contains_key(*file) || watched.is_empty() && sources.may_be_code(file)
        }) {
            if cancel.load(Ordering::Relaxed) {
                return Err(repairkit_patch::Error::Cancelled.into());
            }
            let Some((file, front_end)) = sources.load(path) else {
                continue;
            };
            let lines = Vec::from_iter(watched.get(path).into_iter().flatten().copied());
            let Some(probed) = front_end.probed(&file, map.len() as u32, &lines) else {
                continue;
            };
            // A link may lead out of the project, or to a file that has its probes already.
            let patch = Patch::new(file.source(), Edit::new(file.span(), probed.text))?;
            if copy.apply(&patch).is_ok() {
                map.add(path, &file, &probed.regions);
            }
        }
        Ok(map)
    }

    fn add(&mut self, path: &Path, file: &ParsedFile, regions: &[Span]) {
        let probe = |region: &Span| Probe {
            file: self.files.len(),
            lines: Vec::new(),
            is_in_function: file.covering(*region).enclosing(Role::FUNCTION).is_some(),
        };
        let mut probes: Vec<_> = regions.iter().map(probe).collect();
        let mut waiting: Vec<_> = (0..regions.len()).collect();
        waiting.sort_by_key(|&index| (std::cmp::Reverse(regions[index].start), regions[index].end));
        let (mut open, mut fields) = (Vec::<usize>::new(), Vec::new());
        let is_code = |kind, text| kind != TokenKind::Punctuation && text != "else";
        for token in file
            .tokens(file.span())
            .filter(|token| is_code(token.kind, token.text))
        {
            let at = token.span.start;
            while let Some(next) = waiting.pop_if(|next| regions[*next].start <= at) {
                open.push(next);
            }
            while open.pop_if(|last| regions[*last].end <= at).is_some() {}
            let lines = match open.last() {
                Some(&inner) => &mut probes[inner].lines,
                None if file.covering(token.span).enclosing(Role::FIELD).is_some() => &mut fields,
                None => continue,
            };
            let line = file.position(at).line;
            lines.extend((lines.last() != Some(&line)).then_some(line));
        }
        self.fields
            .extend((!fields.is_empty()).then(|| (path.into(), fields)));
        self.files.push(path.into());
        self.probes.extend(probes);
    }

    /// The lines that give a file's fields their values, where no probe can stand.
    pub fn fields(&self, file: &Path) -> &[u32] {
        self.fields.get(file).map_or(&[], Vec::as_slice)
    }

    /// One more than the highest number.
    pub fn len(&self) -> usize {
        FIRST + self.probes.len()
    }

    fn get(&self, number: u32) -> Option<&Probe> {
        self.probes.get((number as usize).checked_sub(FIRST)?)
    }

    pub fn runs_at_load(&self, number: u32) -> bool {
        self.get(number).is_some_and(|probe| !probe.is_in_function)
    }

    pub fn add_lines(&self, mut numbers: Vec<u32>, lines: &mut Lines) {
        numbers.sort_unstable();
        numbers.dedup();
        let probes: Vec<_> = numbers
            .into_iter()
            .filter_map(|number| self.get(number))
            .collect();
        for of_file in probes.chunk_by(|a, b| a.file == b.file) {
            let mut new = of_file
                .iter()
                .flat_map(|probe| &probe.lines)
                .copied()
                .collect();
            let known = lines
                .entry(self.files[of_file[0].file].clone())
                .or_default();
            known.append(&mut new);
        }
    }

    /// The lines of these probes, in their order.
    pub fn trail(&self, numbers: &[u32]) -> Vec<(PathBuf, u32)> {
        let probes = numbers.iter().filter_map(|number| self.get(*number));
        let places = probes.flat_map(|probe| {
            probe
                .lines
                .iter()
                .map(|line| (self.files[probe.file].clone(), *line))
        });
        places.collect()
    }

    /// For each source file whose probes are in a script that was written `since`, that script.
    pub fn built(&self, copy: &Scratch, since: SystemTime) -> BTreeMap<PathBuf, PathBuf> {
        let (mut built, mut folders) = (BTreeMap::new(), vec![copy.root().to_owned()]);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                let (path, Ok(metadata)) = (entry.path(), entry.metadata()) else {
                    continue;
                };
                let inside = path.strip_prefix(copy.root()).unwrap_or(&path);
                let is_script = path
                    .extension()
                    .is_some_and(|name| name.to_string_lossy().ends_with(['s', 'x']));
                if metadata.is_dir() && !CACHES.iter().any(|name| path.ends_with(name)) {
                    folders.push(path);
                } else if is_script && metadata.modified().is_ok_and(|time| time >= since) {
                    let text = fs::read_to_string(&path).unwrap_or_default();
                    let calls = text
                        .split("__covProbe")
                        .skip(1)
                        .filter_map(|rest| CALL.captures(rest));
                    let numbers = calls.filter_map(|call| call[1].parse::<f64>().ok());
                    let sources = numbers
                        .filter_map(|number| Some(&self.files[self.get(number as u32)?.file]));
                    built.extend(
                        sources
                            .filter(|source| *source != inside)
                            .map(|source| (source.clone(), inside.into())),
                    );
                }
            }
        }
        built
    }
}
