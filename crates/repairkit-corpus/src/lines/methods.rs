//! Parallel files with one method on each line, as CodeXGLUE has them.

use std::collections::BTreeMap;
use std::path::Path;

use repairkit_core::{Encoding, FrontEnd};

use super::LineOptions;
use super::build::{Destination, Origin, Plan, build};
use super::change::{self, Change, Refusal};
use crate::text::{Row, split_rows};
use crate::{Error, ImportOptions, Manifest, ParallelFiles, Progress, Split};

/// Writes parallel files of methods to `out` as a data set of [whole](LineOptions::whole) methods,
/// which every representation of hunks can encode. It is split as [`import`](crate::import()) does
/// it, and test pairs that are given stay in the test split even if they repeat each other.
pub fn import_methods(
    files: &ParallelFiles,
    front_end: &dyn FrontEnd,
    options: &ImportOptions,
    out: &Path,
    progress: impl FnMut(Progress),
) -> Result<Manifest, Error> {
    let language = front_end.language();
    let place = |(row, split)| match split {
        Split::Test if options.test.is_some() => (Method { row, language }, Destination::Listed),
        _ => (Method { row, language }, Destination::In(split)),
    };
    let plan = Plan {
        input: &files.source,
        changes: split_rows(files, options)?.into_iter().map(place).collect(),
        left_out: BTreeMap::new(),
        is_part: false,
    };
    let options = LineOptions {
        seed: options.seed,
        whole: true,
        ..LineOptions::default()
    };
    build(plan, front_end, &options, out, progress)
}

struct Method<'a> {
    row: Row<'a>,
    language: &'a str,
}

impl Origin for Method<'_> {
    fn load(&self, options: &LineOptions, _: Encoding) -> Result<Change, Refusal> {
        let name = format!("{}.{}", self.row.id, self.language);
        let before = change::named(&name, format!("{}\n", self.row.source))?;
        let after = change::named(&name, format!("{}\n", self.row.target))?;
        Change::between(&self.row.id, String::new(), before, after, options)
    }

    fn place(&self) -> Option<String> {
        Some(format!("{}:{}", self.row.file.display(), self.row.line))
    }
}
