//! A fault localiser's ranked list.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::error::at;

/// What may stand between a file and its line.
const SEPARATORS: [char; 6] = [':', ',', ';', '\t', '@', '#'];

/// A suspicious line.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Location {
    /// The file, as the list names it. A Java class gives its file's path below the source root.
    pub path: PathBuf,
    /// The line, counted from 1.
    pub line: u32,
}

/// A list of suspicious lines, and the rows that could not be read.
#[derive(Debug)]
#[non_exhaustive]
pub struct LocationList {
    /// Most suspicious first.
    pub locations: Vec<Location>,
    /// An [`Error::BadLocation`] for each row that names no line.
    pub bad_rows: Vec<Error>,
}

impl LocationList {
    /// Reads a file and a line from each row, as in `FILE:LINE` or a CSV file. It fails if no row has them.
    ///
    /// A header, further columns, blank lines, `#` comments and repeats are passed over. GZoltar's
    /// `shop$Cart#total():12;0.7`, TBar's `shop.Cart@12` and flacoco's `shop/Cart@-@12,0.7` all give
    /// the path `shop/Cart.java`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let text = fs::read_to_string(path).map_err(at(path))?;
        let rows = text.trim_start_matches('\u{feff}').lines();
        let rows = (1..).zip(rows.flat_map(|line| line.split('\r')).map(str::trim));
        let rows = rows.filter(|(_, row)| !row.is_empty() && !row.starts_with('#'));
        let (mut locations, mut bad_rows, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for (index, (line, row)) in rows.enumerate() {
            let has_columns = row.contains([',', ';', '\t', ':']);
            match Location::parse(row) {
                Some(found) => locations.extend(seen.insert(found.clone()).then_some(found)),
                None if index == 0 && has_columns && !row.contains('.') => {}
                None => bad_rows.push(Error::BadLocation {
                    path: path.to_owned(),
                    line,
                    text: row.to_owned(),
                }),
            }
        }
        if locations.is_empty() {
            let first = bad_rows.into_iter().next();
            return Err(first.unwrap_or(Error::NoLocations(path.to_owned())));
        }
        Ok(Self {
            locations,
            bad_rows,
        })
    }
}

impl Location {
    /// As [`LocationList::read`], but a row that names no line is an error.
    pub fn read_list(path: impl AsRef<Path>) -> Result<Vec<Self>, Error> {
        let list = LocationList::read(path)?;
        (list.bad_rows.into_iter().next()).map_or(Ok(list.locations), Err)
    }

    /// The path ends at the first separator that a number follows, so it may hold separators.
    fn parse(row: &str) -> Option<Self> {
        let row = row.replace('"', "").replace("@-@", "@");
        row.match_indices(SEPARATORS).find_map(|(at, _)| {
            let mut columns = row[at + 1..].trim_start().split([':', ',', ';', '\t', ' ']);
            let line = columns.next()?.parse().ok()?;
            let path = java_file(&row[..at]).unwrap_or_else(|| row[..at].into());
            (at > 0).then_some(Self { path, line })
        })
    }
}

/// The file of `package.Class$Inner`, `package/Class` or `package$Class$Inner#method(parameters)`.
fn java_file(name: &str) -> Option<PathBuf> {
    let class = match name.strip_suffix(')').and_then(|it| it.split_once('#')) {
        Some((class, _)) => class.replacen('$', ".", 1),
        None if Path::new(name).is_file() => return None,
        None => name.into(),
    };
    let parts = class.split('$').next()?.split(['.', '/']);
    let parts: Vec<_> = parts.filter(|it| !it.is_empty()).collect();
    // An extension is in lower case.
    let is_class = parts.last()?.starts_with(char::is_uppercase);
    is_class.then(|| format!("{}.java", parts.join("/")).into())
}
