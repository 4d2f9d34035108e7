//! Parsed files and their trees.

use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use repairkit::core::{self, Encoding, FrontEnd, NodeId, ParsedFile, Project, SourceFile};
use repairkit::corpus::SkipReason;
use repairkit::files::parse_checked;

use super::BUILTIN;
use super::pickling::{self, FileParts};
use super::site::Site;
use crate::errors::{OrRaise, exception};

/// A parsed source file.
#[pyclass(frozen, weakref, module = "repairkit")]
pub struct File(pub ParsedFile);

/// A node of a file's syntax tree.
#[pyclass(frozen, module = "repairkit")]
pub struct Node(ParsedFile, NodeId);

/// Parse a file, whose extension gives its language. With `text`, the file itself is not read.
#[pyfunction]
#[pyo3(signature = (path, text = None, *, encoding = "utf-8"))]
pub fn parse(
    py: Python<'_>,
    path: PathBuf,
    text: Option<String>,
    encoding: &str,
) -> PyResult<File> {
    let encoding: Encoding = encoding.parse().or_raise()?;
    let front_ends = BUILTIN.front_ends.clone().with_encoding(encoding);
    let front_end = front_ends.for_path(&path).or_raise()?;
    let parsed: Result<_, SkipReason> = py.detach(|| {
        let source = match text {
            Some(text) => SourceFile::new(&path, text),
            None => SourceFile::read_as(&path, encoding),
        };
        let project = Project::on_disk(front_end);
        parse_checked(source?.with_project(&project), front_end)
    });
    parsed
        .map(File)
        .map_err(|cause| exception("SourceError", format!("{}: {cause}", path.display())))
}

/// Whether both have one path and one text.
pub fn is_same_file(first: &ParsedFile, second: &ParsedFile) -> bool {
    let (first, second) = (first.source(), second.source());
    std::ptr::eq(first, second) || (first.path(), first.text()) == (second.path(), second.text())
}

pub fn front_end_of(file: &ParsedFile) -> PyResult<&'static dyn FrontEnd> {
    BUILTIN.front_ends.for_path(file.path()).or_raise()
}

#[pymethods]
impl File {
    #[getter]
    fn path(&self) -> &Path {
        self.0.path()
    }

    #[getter]
    fn text(&self) -> &str {
        self.0.source().text()
    }

    #[getter]
    fn language(&self) -> PyResult<&'static str> {
        Ok(front_end_of(&self.0)?.language())
    }

    #[getter]
    fn root(&self) -> Node {
        self.0.root().into()
    }

    /// Its binary expressions, and its calls with two or more arguments. Java has none.
    fn sites(&self) -> PyResult<Vec<Site>> {
        let sites = front_end_of(&self.0)?.sites(&self.0);
        Ok(sites.into_iter().map(Site).collect())
    }

    /// The code of one line, counted from 1.
    fn line(&self, number: u32) -> PyResult<Site> {
        core::Site::line(&self.0, number).map(Site).or_raise()
    }

    /// The whole lines from `first` to `last`. If `last` is `first - 1`, the place before `first`.
    fn hunk(&self, first: u32, last: u32) -> PyResult<Site> {
        core::Site::hunk(&self.0, first..last.saturating_add(1))
            .map(Site)
            .or_raise()
    }

    fn _parts(&self) -> FileParts {
        pickling::file_parts(&self.0)
    }

    /// A number that no other parse has while this one lives.
    fn _address(&self) -> usize {
        std::ptr::from_ref(self.0.source()).addr()
    }

    fn __repr__(&self) -> String {
        format!("<File {:?}>", self.0.path())
    }

    fn __eq__(&self, other: &Self) -> bool {
        is_same_file(&self.0, &other.0)
    }

    fn __hash__(&self) -> u32 {
        self.0.span().end
    }
}

#[pymethods]
impl Node {
    /// ESTree's name for it, or for Java tree-sitter's.
    #[getter]
    fn kind(&self) -> &'static str {
        self.get().kind()
    }

    /// Its place in its parent, such as "left".
    #[getter]
    fn field(&self) -> &'static str {
        self.get().field()
    }

    /// The name that it declares, if any.
    #[getter]
    fn name(&self) -> Option<&str> {
        self.get().name()
    }

    #[getter]
    fn text(&self) -> String {
        self.get().text().into_owned()
    }

    #[getter]
    fn tokens(&self) -> Vec<&str> {
        self.get().tokens().map(|it| it.text).collect()
    }

    #[getter]
    fn parent(&self) -> Option<Node> {
        self.get().parent().map(Into::into)
    }

    #[getter]
    fn children(&self) -> Vec<Node> {
        self.get().children().map(Into::into).collect()
    }

    /// For a function, the names of its parameters.
    #[getter]
    fn parameters(&self) -> Vec<&str> {
        self.get().parameter_names().collect()
    }

    fn __repr__(&self) -> String {
        format!("<Node {:?}>", self.get())
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.1 == other.1 && is_same_file(&self.0, &other.0)
    }

    fn __hash__(&self) -> u32 {
        self.get().span().start
    }
}

impl Node {
    fn get(&self) -> core::Node<'_> {
        self.0.node(self.1).expect("the id is of this file")
    }
}

impl From<core::Node<'_>> for Node {
    fn from(node: core::Node<'_>) -> Self {
        Self(node.file().clone(), node.id())
    }
}
