//! A fault localiser's ranked list.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::error::at;

const GZOLTAR_HEADER: &str = "name;suspiciousness_value";

/// A suspicious line.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Location {
    /// The file, as the list names it.
    pub path: PathBuf,
    /// The line, counted from 1.
    pub line: u32,
}

impl Location {
    /// Reads `FILE:LINE` or `FILE,LINE` from each line of a list, most suspicious first.
    ///
    /// Further columns, such as a score, are ignored, as are blank lines, `#` comments and repeats.
    /// GZoltar's `org.shop$Cart#total():12;0.7` gives the path `org/shop/Cart.java`.
    pub fn read_list(path: impl AsRef<Path>) -> Result<Vec<Self>, Error> {
        let path = path.as_ref();
        let text = fs::read_to_string(path).map_err(at(path))?;
        let rows = text.trim_start_matches('\u{feff}').lines().map(str::trim);
        let mut locations = (1..)
            .zip(rows)
            .filter(|(_, row)| !row.is_empty() && !row.starts_with('#') && *row != GZOLTAR_HEADER)
            .map(|(line, row)| {
                Self::parse(row).ok_or_else(|| Error::BadLocation {
                    path: path.to_owned(),
                    line,
                    text: row.to_owned(),
                })
            })
            .collect::<Result<Vec<_>, _>>()?;
        let mut seen = HashSet::new();
        locations.retain(|location| seen.insert(location.clone()));
        if locations.is_empty() {
            return Err(Error::NoLocations(path.to_owned()));
        }
        Ok(locations)
    }

    /// The path ends at the first separator that a number follows, so it may hold separators.
    fn parse(row: &str) -> Option<Self> {
        row.match_indices([':', ',', '\t']).find_map(|(at, _)| {
            let mut columns = row[at + 1..].trim_start().split([':', ',', ';', '\t', ' ']);
            let line = columns.next()?.parse().ok()?;
            let path = java_file(&row[..at]).unwrap_or_else(|| row[..at].into());
            (at > 0).then_some(Self { path, line })
        })
    }
}

/// The file of a method that is written `package$Class$Inner#method(parameters)`.
fn java_file(method: &str) -> Option<PathBuf> {
    let mut names = method.strip_suffix(')')?.split_once('#')?.0.split('$');
    let (package, class) = (names.next()?, names.next()?);
    Some(Path::new(&package.replace('.', "/")).join(format!("{class}.java")))
}
