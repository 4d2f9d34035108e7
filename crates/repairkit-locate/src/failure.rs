//! What a person or a model needs to know of one failing test.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;
use repairkit_core::{Node, ParsedFile, Role, Site, TokenKind};
use serde::Serialize;

use crate::{Sources, Test, TestRun};

/// How JUnit, TestNG and AssertJ word a comparison that has no fields for its values.
static COMPARISONS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r"(?s)expected: ?<(?<expected>.*)> but was: ?<(?<actual>.*)>",
        r"(?s)expected \[(?<expected>.*)\] but found \[(?<actual>.*)\]",
        r"(?s)expected: (?<expected>.*)\n but was: (?<actual>.*)",
    ]
    .map(|pattern| Regex::new(pattern).expect("it is valid"))
});

/// One failing test.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Failure {
    /// The test's name.
    #[serde(rename = "name")]
    pub test: String,
    /// The file that defines it, relative to the project.
    pub file: Option<PathBuf>,
    /// Its code.
    pub source: Option<String>,
    /// Its error, without the stack trace.
    pub message: String,
    /// The whole value that a comparison wanted.
    pub expected: Option<String>,
    /// The whole value that it got.
    pub actual: Option<String>,
    /// The places in the project that its stack trace names, innermost first.
    pub frames: Vec<Frame>,
}

/// A line in a stack trace.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Frame {
    /// Its file, relative to the project.
    pub path: PathBuf,
    /// Its number, from 1.
    pub line: u32,
}

impl TestRun {
    /// Describes each test that failed.
    pub fn failures(&self, sources: &Sources) -> Vec<Failure> {
        let describe = |test| Failure::new(test, sources);
        self.failing().map(describe).collect()
    }
}

impl Failure {
    pub(crate) fn new(test: &Test, sources: &Sources) -> Self {
        let message = test.message();
        let worded = || {
            let found = COMPARISONS
                .iter()
                .find_map(|form| form.captures(&message))?;
            Some(["expected", "actual"].map(|name| found[name].to_owned()))
        };
        let compared = test.compared.clone().or_else(worded);
        let (expected, actual) = compared.map(Into::<(_, _)>::into).unzip();
        let frame = |(path, line): &(PathBuf, u32)| Frame {
            path: path.clone(),
            line: *line,
        };
        let compiled_from = |file: &Path| sources.find(&file.with_extension("ts"));
        let file = (test.file.as_deref()).map(|file| {
            sources
                .find(file)
                .or_else(|| compiled_from(file))
                .unwrap_or(file)
        });
        let parsed = file.and_then(|file| sources.parse(file));
        Self {
            test: test.name.clone(),
            file: file.map(Into::into),
            source: parsed.and_then(|(file, _)| source_of(test, &file)),
            frames: test.frames.iter().map(frame).collect(),
            message,
            expected,
            actual,
        }
    }
}

/// A transpiler may shift the lines of a stack trace, so the test's name counts first.
fn source_of(test: &Test, file: &ParsedFile) -> Option<String> {
    let in_file = (test.frames.iter()).rfind(|frame| Some(&frame.0) == test.file.as_ref());
    let site = in_file.and_then(|frame| Site::line(file, frame.1).ok());
    let function = site.as_ref().and_then(Site::function);
    let holds_frame =
        |node: &Node| function.is_some_and(|inner| node.span().contains(inner.span()));
    let named = (file.root().subtree())
        .filter_map(|node| Some((title(node, test)?.len(), holds_frame(&node), node)))
        .max_by_key(|(length, holds_frame, _)| (*holds_frame, *length));
    let node = named.map(|found| found.2).or(function)?;
    let whole = node.parent().filter(|parent| parent.has(Role::CALL));
    let node = whole.filter(|_| node.has(Role::FUNCTION)).unwrap_or(node);
    let start = file.source().position(node.span().start);
    let line = file.slice(file.source().line_span(start.line)?);
    let indentation = &line[..line.len() - line.trim_start().len()];
    Some(format!("{indentation}{}", node.text()))
}

/// The end of a test's name, if a node declares a test so: as a method, or as a call with a title and a function.
fn title<'a>(node: Node<'a>, test: &Test) -> Option<&'a str> {
    if node.has(Role::CALL) && node.children().any(|child| child.has(Role::FUNCTION)) {
        let token = node.child("arguments")?.tokens().find(|token| {
            matches!(token.kind, TokenKind::String | TokenKind::Text) && token.text.len() > 1
        })?;
        let title = token.text.trim_matches(['"', '\'', '`']);
        return test.name.ends_with(title).then_some(title);
    }
    (node.has(Role::FUNCTION).then(|| node.name())?).filter(|own| Some(*own) == test.method())
}
