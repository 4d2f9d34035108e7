//! CodRep, by Zimin Chen and Martin Monperrus, split as SequenceR splits it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::iter::zip;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use repairkit_core::{Encoding, FrontEnd, UnknownName};

use super::LineOptions;
use super::build::{Destination, Origin, PARTS, Plan, build};
use super::change::{self, Change, Fixed, Refusal};
use super::pairs::{self, FilePair};
use crate::{Error, Manifest, Progress, Split, split};

const TEST_SET: u32 = 4;

/// How to split CodRep. The default is SequenceR's split, without Bugs2Fix.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CodRepOptions {
    /// The numbers of the data sets to train on: 1, 2, 3 and 5.
    pub training: Vec<u32>,
    /// Folders of [pairs of files](super::file_pairs) to train on as well.
    pub pairs: Vec<PathBuf>,
    /// What to test on.
    pub test: TestTasks,
    /// What validation takes from training: data sets such as `Dataset2`, or projects such as
    /// `org.apache.wicket` or `org.eclipse`. With none, it takes a seeded 5%.
    pub held_out: Vec<String>,
    /// What neither training nor validation may hold, such as the projects of another benchmark. The
    /// names are as in `held_out`.
    pub excluded: Vec<String>,
    /// The seed and the filter.
    pub lines: LineOptions,
}

/// CodRep's test split.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TestTasks {
    /// Dataset4, without its duplicates.
    #[default]
    All,
    /// The tasks of Dataset4 whose numbers a file lists, one a line.
    Listed(PathBuf),
    /// This many tasks drawn from all the data, so that training sees the test projects.
    Drawn(usize),
}

/// Reads CodRep's `Datasets` folder, or the folder that holds it, and writes a data set to `out`.
///
/// A sample's id is its task, such as `Dataset4/17`, and its project is the first three parts of its
/// package. Training loses what has the context and fix of any task of Dataset4, listed or not.
pub fn codrep(
    folder: &Path,
    java: &dyn FrontEnd,
    options: &CodRepOptions,
    out: &Path,
    progress: impl FnMut(Progress),
) -> Result<Manifest, Error> {
    let root = Some(folder.join("Datasets")).filter(|root| root.is_dir());
    let root = root.as_deref().unwrap_or(folder);
    if options.training.contains(&TEST_SET) {
        let cause = format!("Dataset{TEST_SET} is the test data, and cannot be trained on");
        return Err(Error::invalid(folder, cause));
    }
    if options.lines.takes_hunks() {
        let cause = "CodRep holds single lines, and no hunks";
        return Err(Error::invalid(folder, cause));
    }
    let mut training = Vec::new();
    for &set in &options.training {
        training.extend(tasks(root, set)?.into_iter().map(Item::Task));
    }
    for folder in &options.pairs {
        training.extend(pairs::find(folder, java)?.into_iter().map(Item::Pair));
    }

    let (test, mut changes) = (tasks(root, TEST_SET)?, Vec::new());
    match &options.test {
        TestTasks::All => {
            let to = Destination::In(Split::Test);
            changes.extend(test.into_iter().map(|task| (Item::Task(task), to)));
        }
        TestTasks::Listed(path) => {
            let listed = read_list(path, &test)?;
            changes.extend(
                test.into_iter()
                    .map(|task| match listed.contains(&task.number) {
                        true => (Item::Task(task), Destination::Listed),
                        false => (Item::Task(task), Destination::Unlisted),
                    }),
            );
        }
        &TestTasks::Drawn(count) => {
            training.extend(test.into_iter().map(Item::Task));
            let splits = split::assign(&ids(&training), 0, count, options.lines.seed);
            let mut splits = splits.into_iter();
            let drawn = training.extract_if(.., |_| splits.next() == Some(Split::Test));
            changes.extend(drawn.map(|item| (item, Destination::In(Split::Test))));
        }
    }
    let mut is_excluded =
        named(&training, &options.excluded, options, java.encoding())?.into_iter();
    let excluded = training.extract_if(.., |_| is_excluded.next() == Some(true));
    let left_out = match excluded.count() {
        0 => BTreeMap::new(),
        count => [("excluded by name", count as u64)].into(),
    };
    let splits = validation(&training, options, java.encoding())?;
    changes.extend(zip(training, splits.into_iter().map(Destination::In)));
    let plan = Plan {
        is_part: false,
        input: folder,
        changes,
        left_out,
    };
    build(plan, java, &options.lines, out, progress)
}

impl Default for CodRepOptions {
    fn default() -> Self {
        Self {
            training: vec![1, 2, 3, 5],
            pairs: Vec::new(),
            test: TestTasks::All,
            held_out: Vec::new(),
            excluded: Vec::new(),
            lines: LineOptions::default(),
        }
    }
}

enum Item<'a> {
    Task(Task<'a>),
    Pair(FilePair),
}

#[derive(Clone, Copy)]
struct Task<'a> {
    root: &'a Path,
    set: u32,
    number: u32,
}

impl Origin for Item<'_> {
    fn load(&self, options: &LineOptions, encoding: Encoding) -> Result<Change, Refusal> {
        match self {
            Self::Task(task) => task.load(encoding),
            Self::Pair(pair) => pair.load(options, encoding),
        }
    }
}

impl Task<'_> {
    fn id(self) -> String {
        format!("Dataset{}/{}", self.set, self.number)
    }

    /// A task is the fixed line, an empty line and the buggy file. Its solution is a line number.
    fn load(self, encoding: Encoding) -> Result<Change, Refusal> {
        let Self { root, set, number } = self;
        let [task, solution] = ["Tasks", "Solutions"]
            .map(|part| root.join(format!("Dataset{set}/{part}/{number}.txt")));
        let line = change::read(&solution, encoding)?;
        let line = unmarked(line.text()).trim().parse();
        let line = line.map_err(|_| Refusal::malformed(&solution, "is not a line number"))?;
        let whole = change::read(&task, encoding)?;
        let parts: Vec<_> = unmarked(whole.text()).splitn(3, '\n').collect();
        let [fixed_line, "" | "\r", text] = parts[..] else {
            let reason = "is not a line, an empty line and a file";
            return Err(Refusal::malformed(&task, reason));
        };
        Ok(Change {
            file: change::named(&format!("{}.java", self.id()), text)?,
            id: self.id(),
            project: change::package_of(text),
            fixed: Fixed::Line(line, fixed_line.to_owned()),
        })
    }
}

fn tasks(root: &Path, set: u32) -> Result<Vec<Task<'_>>, Error> {
    let folder = root.join(format!("Dataset{set}/Tasks"));
    let mut numbers = BTreeSet::new();
    for entry in fs::read_dir(&folder).map_err(Error::io(&folder))? {
        let name = entry.map_err(Error::io(&folder))?.file_name();
        let stem = name.to_str().and_then(|name| name.strip_suffix(".txt"));
        numbers.extend(stem.and_then(|stem| stem.parse::<u32>().ok()));
    }
    let task = |number| Task { root, set, number };
    Ok(numbers.into_iter().map(task).collect())
}

fn read_list(path: &Path, tasks: &[Task<'_>]) -> Result<BTreeSet<u32>, Error> {
    let text = fs::read_to_string(path).map_err(Error::io(path))?;
    let existing: BTreeSet<_> = tasks.iter().map(|task| task.number).collect();
    let exists = |number: &u32| existing.contains(number);
    let number = |word: &str| {
        let cause = || format!("`{word}` is not the number of a task of Dataset{TEST_SET}");
        (word.parse().ok().filter(exists)).ok_or_else(|| Error::invalid(path, cause()))
    };
    match unmarked(&text).trim() {
        "" => Err(Error::invalid(path, "lists no task")),
        words => words.split_whitespace().map(number).collect(),
    }
}

/// For each item, whether it goes to training or validation.
fn validation(
    items: &[Item<'_>],
    options: &CodRepOptions,
    encoding: Encoding,
) -> Result<Vec<Split>, Error> {
    if options.held_out.is_empty() {
        let count = split::share(items.len(), PARTS);
        return Ok(split::assign(&ids(items), count, 0, options.lines.seed));
    }
    let to = |is_named| match is_named {
        true => Split::Validation,
        false => Split::Train,
    };
    let named = named(items, &options.held_out, options, encoding)?;
    Ok(named.into_iter().map(to).collect())
}

/// For each item, whether one of the names is that of its data set or its project.
fn named(
    items: &[Item<'_>],
    names: &[String],
    options: &CodRepOptions,
    encoding: Encoding,
) -> Result<Vec<bool>, Error> {
    let mut named = vec![false; items.len()];
    if names.is_empty() {
        return Ok(named);
    }
    let groups = |item: &Item<'_>| {
        let set = match item {
            Item::Task(task) => Some(format!("Dataset{}", task.set)),
            Item::Pair(_) => None,
        };
        let project = item.load(&options.lines, encoding).map(|it| it.project);
        set.into_iter().chain(project.ok()).collect()
    };
    let groups: Vec<Vec<String>> = items.par_iter().map(groups).collect();
    for name in names {
        let prefix = format!("{name}.").to_lowercase();
        let is_named = |group: &String| format!("{group}.").to_lowercase().starts_with(&prefix);
        if !groups.iter().flatten().any(is_named) {
            return Err(UnknownName::new("data set or project", name, largest(&groups)).into());
        }
        for (named, groups) in zip(&mut named, &groups) {
            *named |= groups.iter().any(is_named);
        }
    }
    Ok(named)
}

/// The groups worth naming in a message, since there are hundreds.
fn largest(groups: &[Vec<String>]) -> Vec<&str> {
    let mut sizes = BTreeMap::<&str, usize>::new();
    for group in groups.iter().flatten() {
        *sizes.entry(group).or_default() += 1;
    }
    let mut names: Vec<_> = sizes.keys().copied().collect();
    names.sort_by_key(|name| std::cmp::Reverse(sizes[name]));
    if names.len() > 30 {
        names.splice(30.., ["and smaller projects"]);
    }
    names
}

fn ids(items: &[Item<'_>]) -> Vec<String> {
    let id = |item: &Item<'_>| match item {
        Item::Task(task) => task.id(),
        Item::Pair(pair) => pair.id.clone(),
    };
    items.iter().map(id).collect()
}

fn unmarked(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}
