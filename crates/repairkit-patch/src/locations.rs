//! A fault localiser's ranked list.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::Error;
use crate::error::at;

/// What may stand between a file and its line.
const SEPARATORS: [char; 6] = [':', ',', ';', '\t', '@', '#'];
/// What may stand between the names of a header.
const DELIMITERS: [u8; 5] = *b",;\t|:";
/// The names of a header's columns, in lower case and without spaces or signs. The first found counts.
const FILE_NAMES: &str =
    "path filepath file filename sourcefile location class classname source name";
const LINE_NAMES: &str = "line linenumber lineno linenum linenr startline linestart";
const RANK_NAMES: &str = "rank ranking";
const SCORE_NAMES: &str = "suspiciousness suspiciousnessvalue susp score ochiai";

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

/// What a header says of the columns.
struct Header {
    delimiter: u8,
    file: usize,
    /// Without it, the file's column must hold the line too.
    line: Option<usize>,
    rank: Option<usize>,
    score: Option<usize>,
    /// Whether it names the file's column and one more, which no row of data does.
    is_certain: bool,
}

/// A row that is neither blank nor a comment.
struct Row<'a> {
    number: usize,
    text: &'a str,
    location: Option<Location>,
    /// Lower is more suspicious.
    order: Option<f64>,
}

impl LocationList {
    /// Reads a file and a line from each row, as in `FILE:LINE` or a CSV file. It fails if no row has them.
    ///
    /// Under a header, the columns are taken by name, and the rows are ordered by any rank or score.
    /// Further columns, blank lines, `#` comments and repeats are passed over. GZoltar's
    /// `shop$Cart#total():12;0.7`, TBar's `shop.Cart@12` and flacoco's `shop/Cart@-@12,0.7` all give
    /// the path `shop/Cart.java`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let invalid = |cause: String| at(path)(io::Error::new(io::ErrorKind::InvalidData, cause));
        let bytes = fs::read(path).map_err(at(path))?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed {
            return Err(invalid("is not UTF-8".into()));
        }
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let mut rows = match Header::find(&text) {
            None => plain_rows(&text).collect(),
            Some((number, title, header)) => {
                let rows = header.rows(&text, number);
                let has_none = rows.iter().all(|row| row.location.is_none());
                if header.line.is_none() && has_none && !rows.is_empty() {
                    return Err(invalid(format!(
                        "the header `{title}` does not say which columns hold the file and the line; name them `file` and `line`"
                    )));
                }
                rows
            }
        };
        let bad_rows = rows.extract_if(.., |row| row.location.is_none());
        let bad_rows = Vec::from_iter(bad_rows.map(|row| Error::BadLocation {
            path: path.to_owned(),
            line: row.number,
            text: row.text.to_owned(),
        }));
        let order = |row: &Row| row.order.unwrap_or(f64::INFINITY);
        rows.sort_by(|a, b| order(a).total_cmp(&order(b)));
        let mut seen = HashSet::new();
        let mut locations = Vec::from_iter(rows.into_iter().filter_map(|row| row.location));
        locations.retain(|location| seen.insert(location.clone()));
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

impl Header {
    /// The header with its line's number and text. A title may stand above it, and `#` before it.
    fn find(text: &str) -> Option<(usize, &str, Self)> {
        let named = (1..).zip(text.lines()).find_map(|(number, line)| {
            let header = Self::parse(line).filter(|header| header.is_certain)?;
            let is_comment = line.trim_start().starts_with('#');
            (header.line.is_some() || !is_comment).then_some((number, line, header))
        });
        named.or_else(|| {
            let first = plain_rows(text).next()?;
            let first_cell = first.text.split(DELIMITERS.map(char::from)).next()?;
            let is_header = first.location.is_none() && !first_cell.contains('.');
            let header = Self::parse(first.text).filter(|_| is_header)?;
            Some((first.number, first.text, header))
        })
    }

    fn parse(line: &str) -> Option<Self> {
        let count = |delimiter: &u8| line.bytes().filter(|byte| byte == delimiter).count();
        let delimiter = DELIMITERS.into_iter().rev().max_by_key(count)?;
        let plain = |name: &str| {
            name.to_lowercase()
                .replace(|it: char| !it.is_alphanumeric(), "")
        };
        let names = Vec::from_iter(line.split(char::from(delimiter)).map(plain));
        let column = |known: &str| {
            (known.split(' ')).find_map(|known| names.iter().position(|name| name == known))
        };
        let [file, line, rank, score] =
            [FILE_NAMES, LINE_NAMES, RANK_NAMES, SCORE_NAMES].map(column);
        // Two columns in another language can only be the file and the line.
        let is_pair = names.len() == 2 && file.or(rank).or(score).is_none();
        (names.len() > 1).then_some(Self {
            is_certain: file.is_some() && line.or(rank).or(score).is_some(),
            file: file.or((0..).find(|it| ![line, rank, score].contains(&Some(*it))))?,
            line: line.or(is_pair.then_some(1)),
            delimiter,
            rank,
            score,
        })
    }

    /// The rows after the header's own line.
    fn rows<'a>(&self, text: &'a str, own_line: usize) -> Vec<Row<'a>> {
        let head = text.split_inclusive('\n').take(own_line);
        let offset: usize = head.map(str::len).sum();
        let (mut start, mut number) = (offset, own_line + 1);
        let mut reader = csv::ReaderBuilder::new();
        reader
            .has_headers(false)
            .flexible(true)
            .delimiter(self.delimiter);
        let mut reader = reader.from_reader(&text.as_bytes()[offset..]);
        let (mut rows, mut cells) = (Vec::new(), csv::StringRecord::new());
        // Valid text in memory cannot fail to be read.
        while reader.read_record(&mut cells).unwrap_or(false) {
            let end = offset + reader.position().byte() as usize;
            let whole = &text[start..end];
            let blank_lines = whole.len() - whole.trim_start_matches('\n').len();
            let is_blank = cells.iter().all(|cell| cell.trim().is_empty());
            if !is_blank && !whole.trim_start().starts_with('#') {
                rows.push(self.row(number + blank_lines, whole.trim(), &cells));
            }
            (start, number) = (end, number + whole.matches('\n').count());
        }
        rows
    }

    fn row<'a>(&self, number: usize, text: &'a str, cells: &csv::StringRecord) -> Row<'a> {
        let cell = |column: Option<usize>| Some(cells.get(column?)?.trim().trim_matches('"'));
        let value = |column| cell(column)?.replace(',', ".").parse::<f64>().ok();
        // A table with an empty cell is often saved with `12.0` for 12.
        let line =
            cell(self.line).and_then(|line| line.strip_suffix(".0").unwrap_or(line).parse().ok());
        let location = cell(Some(self.file)).and_then(|file| {
            Location::parse(file)
                .filter(|_| !self.is_certain || line.is_none())
                .or_else(|| Location::new(file, line?))
        });
        let order = match self.rank {
            Some(_) => value(self.rank),
            None => value(self.score).map(|score| -score),
        };
        Row {
            number,
            text,
            location,
            order: order.filter(|order| !order.is_nan()),
        }
    }
}

fn plain_rows(text: &str) -> impl Iterator<Item = Row<'_>> {
    let lines = (1..).zip(text.lines().map(str::trim));
    let rows = lines.filter(|(_, text)| !text.is_empty() && !text.starts_with('#'));
    rows.map(|(number, text)| Row {
        location: Location::parse(text),
        order: None,
        number,
        text,
    })
}

impl Location {
    /// The path ends at the first separator that a number follows, so it may hold separators.
    fn parse(row: &str) -> Option<Self> {
        let row = row.replace('"', "").replace("@-@", "@");
        row.match_indices(SEPARATORS).find_map(|(at, _)| {
            let mut columns = row[at + 1..].trim_start().split([':', ',', ';', '\t', ' ']);
            Self::new(&row[..at], columns.next()?.parse().ok()?)
        })
    }

    fn new(file: &str, line: u32) -> Option<Self> {
        let file = file.trim_end();
        let path = java_file(file).unwrap_or_else(|| file.into());
        (!file.is_empty()).then_some(Self { path, line })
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
