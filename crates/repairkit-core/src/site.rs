//! A place where a bug can be.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Edit, EditError, Node, NodeId, Operand, Operator, ParsedFile, Position, Role};
use crate::{Project, ProjectView, Span, Surroundings, Tokens};

/// A call, a binary expression or a line. Owned, cheap to clone, `Send` and `Sync`.
///
/// A site keeps its file alive. One built from names alone has no file, and whatever needs source
/// gives `None` for it.
#[derive(Clone, Debug)]
pub struct Site(Arc<Inner>);

/// The three kinds of site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum SiteKind {
    /// A call or `new`.
    Call,
    /// A binary expression.
    #[strum(to_string = "binary expression")]
    Binary,
    /// A line of code, or a [hunk](Site::hunk) of any number of lines.
    Line,
}

/// What a site consists of.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// A call or `new`.
    Call(Call),
    /// A binary expression.
    Binary(Binary),
    /// The line with this number, counted from 1.
    Line(u32),
    /// The whole lines with these numbers. An empty range is the place before its start.
    Hunk(Range<u32>),
}

/// The parts of `base.callee(arguments)`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Call {
    /// The object, if the callee is a member that is not computed.
    pub base: Option<Operand>,
    /// What is called. With a base, this is the property alone.
    pub callee: Operand,
    /// The arguments. The span of a spread includes its dots.
    pub arguments: Vec<Operand>,
    /// Whether it is `new callee(...)`.
    pub is_new: bool,
}

/// The parts of `left operator right`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binary {
    /// The left and the right operand.
    pub operands: [Operand; 2],
    /// The operator.
    pub operator: Operator,
    /// The operator's bytes, if the site has source.
    pub operator_span: Option<Span>,
}

#[derive(Debug)]
struct Inner {
    shape: Shape,
    origin: Option<Origin>,
}

#[derive(Debug)]
pub(crate) struct Origin {
    pub file: ParsedFile,
    pub span: Span,
    pub node: NodeId,
    pub surroundings: Surroundings,
}

impl Site {
    /// A call from names alone.
    pub fn call(base: Option<Operand>, callee: Operand, arguments: Vec<Operand>) -> Self {
        Self::from_shape(Shape::Call(Call::new(base, callee, arguments)))
    }

    /// A binary expression from names alone.
    pub fn binary(left: Operand, operator: Operator, right: Operand) -> Self {
        Self::from_shape(Shape::Binary(Binary::new(left, operator, right)))
    }

    /// A site without source.
    pub fn from_shape(shape: Shape) -> Self {
        Self::new(shape, None)
    }

    /// The site that a node is. For front ends.
    pub fn from_node(node: Node<'_>, shape: Shape, surroundings: Surroundings) -> Self {
        let origin = Origin {
            surroundings,
            ..Origin::new(node, node.span())
        };
        Self::new(shape, Some(origin))
    }

    /// Its parts.
    #[inline]
    pub fn shape(&self) -> &Shape {
        &self.0.shape
    }

    /// Its kind.
    #[inline]
    pub fn kind(&self) -> SiteKind {
        match self.shape() {
            Shape::Call(_) => SiteKind::Call,
            Shape::Binary(_) => SiteKind::Binary,
            Shape::Line(_) | Shape::Hunk(_) => SiteKind::Line,
        }
    }

    /// Its parts, if it is a call.
    #[inline]
    pub fn as_call(&self) -> Option<&Call> {
        match self.shape() {
            Shape::Call(call) => Some(call),
            _ => None,
        }
    }

    /// Its parts, if it is a binary expression.
    #[inline]
    pub fn as_binary(&self) -> Option<&Binary> {
        match self.shape() {
            Shape::Binary(binary) => Some(binary),
            _ => None,
        }
    }

    /// A call's arguments, or a binary expression's two sides. A line has none.
    #[inline]
    pub fn operands(&self) -> &[Operand] {
        match self.shape() {
            Shape::Call(call) => &call.arguments,
            Shape::Binary(binary) => &binary.operands,
            Shape::Line(_) | Shape::Hunk(_) => &[],
        }
    }

    /// A binary expression's operator.
    #[inline]
    pub fn operator(&self) -> Option<Operator> {
        Some(self.as_binary()?.operator)
    }

    /// Whether the `paper` protocol keeps it: a plain call with two arguments, or a binary
    /// expression other than `&&`, `||`, `??` and `**`, in which every part has a name.
    pub fn is_paper_site(&self) -> bool {
        let is_plain = |operand: &Operand| operand.is_named && !operand.is_optional;
        let is_kept = match self.shape() {
            Shape::Call(call) => {
                !call.is_new && is_plain(&call.callee) && call.base.iter().all(is_plain)
            }
            Shape::Binary(binary) => {
                !binary.operator.is_logical() && binary.operator != Operator::Power
            }
            Shape::Line(_) | Shape::Hunk(_) => false,
        };
        is_kept && self.operands().len() == 2 && self.operands().iter().all(is_plain)
    }

    /// Its file.
    pub fn file(&self) -> Option<&ParsedFile> {
        Some(&self.origin()?.file)
    }

    /// Its bytes, without any parentheses around it.
    #[inline]
    pub fn span(&self) -> Option<Span> {
        Some(self.origin()?.span)
    }

    /// The line and column where it starts.
    pub fn position(&self) -> Option<Position> {
        Some(self.file()?.position(self.span()?.start))
    }

    /// Its source text.
    pub fn text(&self) -> Option<&str> {
        Some(self.file()?.borrow(self.span()?))
    }

    /// The text that stands in its place once an edit inside it is made.
    pub fn text_after(&self, edit: &Edit) -> Result<String, EditError> {
        let Origin { file, span, .. } = self.origin().ok_or(EditError(edit.span))?;
        edit.apply_at(file.borrow(*span), span.start)
    }

    /// The source text of one of its operands, or of its callee or base.
    pub fn text_of(&self, operand: &Operand) -> Option<&str> {
        Some(self.file()?.borrow(operand.span?))
    }

    /// Its tokens.
    pub fn tokens(&self) -> Option<Tokens<'_>> {
        Some(self.file()?.tokens(self.span()?))
    }

    /// Its node. For a line, that is the deepest node that holds the whole line.
    pub fn node(&self) -> Option<Node<'_>> {
        self.file()?.node(self.origin()?.node)
    }

    /// The node of one of its operands, or of its callee or base.
    pub fn node_of(&self, operand: &Operand) -> Option<Node<'_>> {
        self.file()?.node(operand.node?)
    }

    /// The innermost statement or field that holds it.
    pub fn statement(&self) -> Option<Node<'_>> {
        self.node()?.enclosing(Role::STATEMENT | Role::FIELD)
    }

    /// The innermost function that holds it.
    pub fn function(&self) -> Option<Node<'_>> {
        self.node()?.enclosing(Role::FUNCTION)
    }

    /// The innermost class that holds it.
    pub fn class(&self) -> Option<Node<'_>> {
        self.node()?.enclosing(Role::CLASS)
    }

    /// What the project of its file declares.
    pub fn project(&self) -> ProjectView {
        self.file().map(ParsedFile::project).unwrap_or_default()
    }

    /// The same site as if its file had been parsed afresh: nothing is left of any edit that made
    /// it. For an edited file, that costs a copy of the whole file.
    #[must_use]
    pub fn detached(&self) -> Self {
        self.in_copy(ParsedFile::detached)
    }

    /// The same site in [a copy of its file](ParsedFile::with_project) that has a project.
    #[must_use]
    pub fn with_project(&self, project: &Project) -> Self {
        self.in_copy(|file| file.with_project(project))
    }

    fn in_copy(&self, copy: impl FnOnce(&ParsedFile) -> ParsedFile) -> Self {
        let origin = self.origin().map(|origin| Origin {
            file: copy(&origin.file),
            ..*origin
        });
        Self::new(self.shape().clone(), origin)
    }

    #[inline]
    pub(crate) fn origin(&self) -> Option<&Origin> {
        self.0.origin.as_ref()
    }

    pub(crate) fn located(node: Node<'_>, span: Span, shape: Shape) -> Self {
        Self::new(shape, Some(Origin::new(node, span)))
    }

    fn new(shape: Shape, origin: Option<Origin>) -> Self {
        Self(Arc::new(Inner { shape, origin }))
    }
}

impl Origin {
    fn new(node: Node<'_>, span: Span) -> Self {
        Self {
            file: node.file().clone(),
            span,
            node: node.id(),
            surroundings: Surroundings::default(),
        }
    }
}

impl Call {
    /// A call that is not `new`.
    pub fn new(base: Option<Operand>, callee: Operand, arguments: Vec<Operand>) -> Self {
        Self {
            base,
            callee,
            arguments,
            is_new: false,
        }
    }
}

impl Binary {
    /// A binary expression whose operator has no span yet.
    pub fn new(left: Operand, operator: Operator, right: Operand) -> Self {
        Self {
            operands: [left, right],
            operator,
            operator_span: None,
        }
    }
}
