//! One table, apart from the format that it is written in.

use std::collections::BTreeMap;

use repairkit_core::Protocol;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::{Section, distinct, slug};
use crate::GroupScores;
use crate::experiment::{Experiment, Repeats};

pub const ROW: Column = Column::text("row", "Row");
pub const MODEL: Column = Column::text("model", "Model");

#[derive(Debug)]
pub struct Table {
    pub section: Section,
    pub bug: String,
    pub protocol: Protocol,
    pub variant: Option<String>,
    pub subset: Option<String>,
    /// What it was measured on.
    pub caption: String,
    /// Those without any cell are not shown.
    pub columns: &'static [Column],
    /// The column that the rows are judged by.
    pub headline: Option<Column>,
    pub lines: Vec<Line>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Column {
    /// Its name in JSON and CSV.
    pub key: &'static str,
    pub title: &'static str,
    pub unit: Unit,
    /// What it means, unless the title says it all.
    pub meaning: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Text,
    Count,
    /// From 0 to 1, shown in per cent.
    Share,
    /// A difference of shares.
    Points,
    Decimals(usize),
    Probability,
}

#[derive(Clone, Debug, Default)]
pub struct Line {
    cells: BTreeMap<&'static str, Cell>,
    pub is_baseline: bool,
}

#[derive(Clone, Debug)]
pub enum Cell {
    /// What people read, and what JSON and CSV hold in its place.
    Text(String, Value),
    Number(Number),
}

#[derive(Clone, Debug, Default)]
pub struct Number {
    pub value: f64,
    pub interval: Option<[f64; 2]>,
    /// What must be said wherever it is shown.
    pub footnotes: Vec<Footnote>,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Eq, Ord, Serialize)]
pub struct Footnote {
    pub mark: char,
    pub text: &'static str,
}

/// A cell as people read it.
#[derive(Debug, Default, Serialize)]
pub struct CellText {
    pub text: String,
    pub interval: Option<[String; 2]>,
    pub marks: String,
}

impl Table {
    pub fn new(section: Section, of: &Experiment, columns: &'static [Column]) -> Self {
        Self {
            section,
            bug: of.bug.into(),
            protocol: of.protocol,
            variant: None,
            subset: None,
            caption: String::new(),
            columns,
            headline: None,
            lines: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Says which samples it is about.
    pub fn on(mut self, group: &GroupScores) -> Self {
        (self.variant, self.subset) = (group.variant.clone(), group.subset.clone());
        self.caption = match group.correct {
            0 => format!("{} bugs", group.buggy),
            correct => format!("{} bugs and {correct} correct sites", group.buggy),
        };
        self
    }

    pub fn title(&self) -> String {
        let parts = [Some(&self.bug), self.variant.as_ref(), self.subset.as_ref()];
        let parts: Vec<_> = parts.into_iter().flatten().map(String::as_str).collect();
        format!("{} ({} protocol)", parts.join(", "), self.protocol)
    }

    /// What its label and its file are called.
    pub fn slug(&self) -> String {
        let (section, protocol) = (self.section.to_string(), self.protocol.to_string());
        let within = self.variant.iter().chain(&self.subset);
        slug([&section, &protocol, &self.bug].into_iter().chain(within))
    }

    pub fn shown_columns(&self) -> Vec<Column> {
        let is_used = |column: &Column| self.lines.iter().any(|line| line.get(column).is_some());
        self.columns.iter().copied().filter(is_used).collect()
    }

    pub fn footnotes(&self) -> Vec<Footnote> {
        let mut footnotes = distinct(self.lines.iter().flat_map(Line::footnotes));
        footnotes.sort();
        footnotes
    }

    /// A line as flat fields. An interval is two more of them.
    pub fn record(&self, line: &Line) -> Vec<(String, Value)> {
        let mut fields = Vec::new();
        for column in self.columns {
            let key = column.key.to_owned();
            match line.get(column) {
                None => {}
                Some(Cell::Text(_, value)) => fields.push((key, value.clone())),
                Some(Cell::Number(it)) if column.unit == Unit::Count => {
                    fields.push((key, (it.value as u64).into()));
                }
                Some(Cell::Number(it)) => {
                    fields.push((key.clone(), it.value.into()));
                    if let Some([low, high]) = it.interval {
                        fields.push((format!("{key}_low"), low.into()));
                        fields.push((format!("{key}_high"), high.into()));
                    }
                }
            }
        }
        let footnotes = distinct(line.footnotes().map(|it| it.text));
        if !footnotes.is_empty() {
            fields.push(("footnotes".into(), footnotes.join(" ").into()));
        }
        fields
    }
}

impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let record = |line| Value::Object(self.record(line).into_iter().collect());
        let json = serde_json::json!({
            "section": self.section,
            "bug": self.bug,
            "protocol": self.protocol,
            "variant": self.variant,
            "subset": self.subset,
            "caption": self.caption,
            "headline": self.headline.map(|column| column.key),
            "rows": self.lines.iter().map(record).collect::<Vec<_>>(),
            "notes": self.notes,
        });
        json.serialize(serializer)
    }
}

/// The title and meaning of each column that some of the tables show and that needs explaining.
pub fn legend(tables: &[&Table]) -> Vec<(&'static str, &'static str)> {
    let columns = tables.iter().flat_map(|table| table.shown_columns());
    let explained = columns.filter(|column| !column.meaning.is_empty());
    distinct(explained.map(|column| (column.title, column.meaning)))
}

impl Column {
    pub const fn new(key: &'static str, title: &'static str, unit: Unit) -> Self {
        Self {
            key,
            title,
            unit,
            meaning: "",
        }
    }

    pub const fn text(key: &'static str, title: &'static str) -> Self {
        Self::new(key, title, Unit::Text)
    }

    pub const fn share(key: &'static str, title: &'static str) -> Self {
        Self::new(key, title, Unit::Share)
    }

    pub const fn meaning(self, meaning: &'static str) -> Self {
        Self { meaning, ..self }
    }

    pub fn heading(&self) -> String {
        match self.unit {
            Unit::Share => format!("{} (%)", self.title),
            _ => self.title.into(),
        }
    }
}

impl Unit {
    fn format(self, value: f64) -> String {
        match self {
            Self::Text | Self::Count => format!("{value:.0}"),
            Self::Share => format!("{:.1}", 100.0 * value),
            Self::Points => format!("{:+.1}", 100.0 * value),
            Self::Decimals(places) => format!("{value:.places$}"),
            Self::Probability if value < 0.001 => "<0.001".into(),
            Self::Probability => format!("{value:.3}"),
        }
    }
}

impl Line {
    pub fn named(row: &str, model: &str) -> Self {
        let mut line = Self::default();
        line.set(ROW, Some(row)).set(MODEL, Some(model));
        line
    }

    pub fn set(&mut self, column: Column, cell: Option<impl Into<Cell>>) -> &mut Self {
        self.cells
            .extend(cell.map(|cell| (column.key, cell.into())));
        self
    }

    pub fn value(&self, column: &Column) -> Option<f64> {
        Some(self.number(column)?.value)
    }

    pub fn number(&self, column: &Column) -> Option<&Number> {
        match self.get(column)? {
            Cell::Number(number) => Some(number),
            Cell::Text(..) => None,
        }
    }

    pub fn show(&self, column: &Column) -> CellText {
        let format = |value| column.unit.format(value);
        match self.get(column) {
            None => CellText::default(),
            Some(Cell::Text(text, _)) => CellText {
                text: text.clone(),
                ..CellText::default()
            },
            Some(Cell::Number(number)) => CellText {
                text: format(number.value),
                interval: number.interval.map(|ends| ends.map(format)),
                marks: number.footnotes.iter().map(|it| it.mark).collect(),
            },
        }
    }

    fn get(&self, column: &Column) -> Option<&Cell> {
        self.cells.get(column.key)
    }

    fn footnotes(&self) -> impl Iterator<Item = Footnote> {
        self.cells.values().flat_map(|cell| match cell {
            Cell::Number(number) => number.footnotes.clone(),
            Cell::Text(..) => Vec::new(),
        })
    }
}

impl Number {
    pub fn new(value: f64, interval: Option<[f64; 2]>) -> Self {
        Self {
            value,
            interval,
            footnotes: Vec::new(),
        }
    }
}

impl From<Repeats<'_>> for Number {
    fn from(scores: Repeats) -> Self {
        Self::new(scores.mean(), scores.interval())
    }
}

impl From<Number> for Cell {
    fn from(number: Number) -> Self {
        Self::Number(number)
    }
}

impl From<f64> for Cell {
    fn from(value: f64) -> Self {
        Self::Number(Number::new(value, None))
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        (count as f64).into()
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.into(), text.into())
    }
}
