//! The tables and pictures of a run: for the terminal, and as JSON, CSV, LaTeX and one HTML page.
//!
//! A report reads the run folder alone. It needs no model, corpus or device, and a run that is
//! still going reports the rows that it has.
//!
//! ```no_run
//! use repairkit_study::Run;
//! use repairkit_study::report::{Report, Section};
//!
//! let run = Run::open("runs/strict")?;
//! let report = Report::of(&run)?;
//! println!("{}", report.text(&[Section::Scores, Section::Paired]));
//! report.save("runs/strict/report")?;
//! # Ok::<(), repairkit_study::Error>(())
//! ```

mod about;
mod additions;
mod csv;
pub(crate) mod html;
mod latex;
mod other;
mod paired;
mod plot;
mod published;
mod real_bugs;
mod representations;
mod scores;
mod section;
mod system;
mod table;
mod text;

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use self::about::About;
pub use self::additions::Additions;
pub use self::other::OtherSystem;
pub use self::plot::overview;
pub use self::section::Section;
pub(crate) use self::system::Experiment;
use self::table::Table;
use crate::run::files;
use crate::{Error, Run};

/// A run's results as tables. It displays as its [scores](Section::Scores), and serialises whole.
#[derive(Debug, Serialize)]
pub struct Report<'a> {
    #[serde(flatten)]
    about: About,
    tables: Vec<Table>,
    #[serde(skip)]
    run: &'a Run,
}

impl<'a> Report<'a> {
    /// The report of a run.
    pub fn of(run: &'a Run) -> Result<Self, Error> {
        Self::with(run, &Additions::default())
    }

    /// The same, with other systems' rows and a survey's results.
    pub fn with(run: &'a Run, additions: &Additions) -> Result<Self, Error> {
        let mut tables = Vec::new();
        for experiment in Experiment::all(run, &additions.systems) {
            tables.extend(scores::tables(&experiment));
            tables.extend(paired::tables(&experiment)?);
            tables.push(representations::table(&experiment, &additions.usefulness));
            tables.extend(real_bugs::table(&experiment));
        }
        tables.retain(|table| !table.lines.is_empty());
        tables.sort_by_key(|table| table.section);
        Ok(Self {
            about: About::of(run),
            tables,
            run,
        })
    }

    /// Some sections as aligned plain text.
    pub fn text(&self, sections: &[Section]) -> String {
        text::render(self, sections)
    }

    /// The tables of one section as one CSV table, in which shares run from 0 to 1.
    pub fn csv(&self, section: Section) -> Result<String, Error> {
        csv::render(&self.tables(section)).map_err(|error| Error::Render(error.to_string()))
    }

    /// Every table, for `\input` in a document that loads `graphicx`.
    pub fn latex(&self) -> String {
        latex::render(self)
    }

    /// One page that needs no other file, with learning curves and sample predictions too.
    pub fn html(&self) -> Result<String, Error> {
        html::report(self)
    }

    /// Writes every format into a folder, and gives the paths.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<Vec<PathBuf>, Error> {
        let json = serde_json::to_string_pretty(self).map_err(|e| Error::Render(e.to_string()))?;
        let mut contents = vec![
            ("report.html".to_owned(), self.html()?),
            ("report.json".to_owned(), json + "\n"),
            ("report.tex".to_owned(), self.latex()),
            ("overview.svg".to_owned(), overview(&[self.run])?),
        ];
        for &section in Section::ALL {
            contents.push((format!("{section}.csv"), self.csv(section)?));
        }
        let write = |(name, text): (String, String)| {
            let path = folder.as_ref().join(name);
            files::write(&path, &text).map(|()| path)
        };
        contents.into_iter().map(write).collect()
    }

    fn tables(&self, section: Section) -> Vec<&Table> {
        let tables = self.tables.iter();
        tables.filter(|table| table.section == section).collect()
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text(&[Section::Scores]))
    }
}

/// The first of each value, in order.
pub(crate) fn distinct<T: PartialEq>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for value in values {
        if !seen.contains(&value) {
            seen.push(value);
        }
    }
    seen
}
