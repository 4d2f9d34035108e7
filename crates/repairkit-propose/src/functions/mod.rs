//! Whole functions as the unit of repair, with feedback.

mod parts;
pub(crate) mod reply;

use std::collections::BTreeMap;
use std::path::Path;

use repairkit_core::{FrontEnd, NodeId, ParsedFile};
use serde::Serialize;

use crate::{Error, Meter};

/// A proposer of whole functions. A search asks it from threads of its own.
pub trait Rewriter: Sync {
    /// Replies, best first. Each holds the functions that it changes, whole, as plain code or in
    /// Markdown's code blocks. With none, the search goes on to other functions.
    fn rewrite(&self, request: &FunctionRequest) -> Result<Vec<String>, Error>;

    /// How many requests it may be asked at once.
    fn concurrency(&self) -> usize {
        1
    }
}

/// Suspect functions and the failure. It serialises to what an outside program reads. No text of
/// one that a search makes holds a value from the environment.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct FunctionRequest {
    /// No other request of the search has it.
    pub id: String,
    /// The most suspicious first.
    pub functions: Vec<Function>,
    /// The first of the failing tests.
    pub failures: Vec<FailingTest>,
    /// The earlier replies of this conversation, oldest first.
    pub attempts: Vec<Rejected>,
    /// How many other conversations about these functions came before this one.
    pub sample: usize,
    /// Counts what a server spends on the search.
    #[serde(skip)]
    pub meter: Meter,
}

/// A named function or method. Where a line lies in none that is short enough, it is a statement or a field.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Function {
    /// Its file, relative to the project.
    pub path: String,
    /// As its front end names it.
    pub language: &'static str,
    /// A statement or a field has none.
    pub name: Option<String>,
    /// Its first line, from 1.
    pub line: u32,
    /// Its last line.
    pub end_line: u32,
    /// Those lines, joined by LF.
    pub text: String,
    /// The numbers of the lines that are suspected most, in that order.
    pub suspicious_lines: Vec<u32>,
    /// For some of its lines, the last values that a failing test had them read, as `name = value`.
    pub values: BTreeMap<u32, Vec<String>>,
    #[serde(skip)]
    file: ParsedFile,
    #[serde(skip)]
    node: NodeId,
}

/// A test that fails.
#[derive(Clone, Debug, Serialize)]
pub struct FailingTest {
    /// Its name.
    pub name: String,
    /// Its code, if that was found.
    pub source: Option<String>,
    /// Its error, with the expected and the actual value and the project's stack frames.
    pub failure: String,
}

/// A reply that did not mend the bug.
#[derive(Clone, Debug, Serialize)]
pub struct Rejected {
    /// As it was given.
    pub reply: String,
    /// Why not, such as the compiler's error or a test's failure.
    pub reason: String,
}

impl Function {
    /// The one that holds a line. `path` is that of the file within its project.
    pub fn around(
        file: &ParsedFile,
        line: u32,
        path: &Path,
        front_end: &dyn FrontEnd,
    ) -> Option<Self> {
        let node = parts::around(file, line)?;
        let (numbers, lines) = parts::lines(node);
        Some(Self {
            path: path.display().to_string(),
            language: front_end.language(),
            name: parts::function_name(node).map(Into::into),
            text: Vec::from_iter(lines.lines()).join("\n"),
            suspicious_lines: Vec::new(),
            values: BTreeMap::new(),
            file: file.clone(),
            node: node.id(),
            line: numbers.start,
            end_line: numbers.end - 1,
        })
        .filter(|function| function.text.len() <= 2 * parts::MOST_BYTES)
    }

    /// Its file.
    pub fn file(&self) -> &ParsedFile {
        &self.file
    }
}
