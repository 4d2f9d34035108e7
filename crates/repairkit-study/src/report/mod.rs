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
mod html;
mod latex;
mod paired;
mod plot;
mod published;
mod real_bugs;
mod representations;
mod save;
mod scores;
mod section;
mod table;
mod text;

use std::borrow::Cow;
use std::fmt;

use repairkit_score::SampleRanks;
use serde::Serialize;

use self::about::About;
pub use self::additions::Additions;
pub use self::plot::{line_plot, overview};
pub use self::section::Section;
use self::table::Table;
pub use crate::experiment::OtherSystem;
use crate::experiment::{Experiment, distinct};
use crate::{Error, Run};

/// A run's results as tables. It displays as its [scores](Section::Scores), and serialises whole.
#[derive(Debug, Serialize)]
pub struct Report<'a> {
    #[serde(flatten)]
    about: About,
    tables: Vec<Table>,
    #[serde(skip)]
    run: Option<Cow<'a, Run>>,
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
        Ok(Self::new(About::of(run), tables, Some(run)))
    }

    /// The scores and paired tests of one system outside any study. `ranks` is how it and the
    /// baselines did on each sample, as an evaluation gives it.
    pub fn of_evaluation(
        system: &str,
        scores: &repairkit_score::Report,
        ranks: &[SampleRanks],
    ) -> Result<Self, Error> {
        let mut tables = Vec::new();
        for of_bug in OtherSystem::by_bug(system, scores, ranks) {
            let experiment = Experiment::alone(&of_bug);
            tables.extend(scores::tables(&experiment));
            tables.extend(paired::tables(&experiment)?);
        }
        let about = About::of_evaluation(system, scores.samples);
        Ok(Self::new(about, tables, None))
    }

    fn new(about: About, mut tables: Vec<Table>, run: Option<&'a Run>) -> Self {
        tables.retain(|table| !table.lines.is_empty());
        tables.sort_by_key(|table| table.section);
        let run = run.map(Cow::Borrowed);
        Self { about, tables, run }
    }

    /// The same, with its own copy of the run.
    pub fn into_owned(self) -> Report<'static> {
        let Self { about, tables, run } = self;
        let run = run.map(|run| Cow::Owned(run.into_owned()));
        Report { about, tables, run }
    }

    /// Some sections as aligned plain text.
    pub fn text(&self, sections: &[Section]) -> String {
        text::render(self, sections)
    }

    /// The tables of one section as one CSV table, in which shares run from 0 to 1.
    pub fn csv(&self, section: Section) -> Result<String, Error> {
        csv::render(&self.tables(section)).map_err(|error| Error::Render(error.to_string()))
    }

    /// Every table, for `\input` in a document that loads `booktabs` and `graphicx`.
    pub fn latex(&self) -> String {
        latex::render(self)
    }

    /// One page that needs no other file, with learning curves and sample predictions too.
    pub fn html(&self) -> Result<String, Error> {
        html::report(self)
    }

    fn experiments(&self) -> Vec<Experiment<'_>> {
        let run = self.run.as_deref();
        run.map_or_else(Vec::new, |run| Experiment::all(run, &[]))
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

/// Words joined by hyphens, which any file system and LaTeX's labels take.
fn slug(parts: impl IntoIterator<Item: AsRef<str>>) -> String {
    let text = Vec::from_iter(parts.into_iter().map(|part| part.as_ref().to_lowercase())).join(" ");
    let words = text.split(|character: char| !character.is_ascii_alphanumeric());
    let words = words.filter(|word| !word.is_empty());
    Vec::from_iter(words).join("-").chars().take(150).collect()
}
