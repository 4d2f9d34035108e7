//! Reading a file's tree.

use std::borrow::Cow;
use std::fmt;
use std::iter::successors;

use crate::tree::NodeData;
use crate::{NodeId, ParsedFile, Role, Span, TokenKind, TokenRef, Tokens};

/// One node of a [`ParsedFile`]'s tree. No method recurses, so depth is harmless.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub(crate) file: &'a ParsedFile,
    pub(crate) index: u32,
    pub(crate) data: NodeData,
}

impl<'a> Node<'a> {
    /// Its place in the file's pre-order.
    #[inline]
    pub fn id(self) -> NodeId {
        NodeId(self.index)
    }

    /// The file it belongs to.
    #[inline]
    pub fn file(self) -> &'a ParsedFile {
        self.file
    }

    /// Its kind: an ESTree name for JavaScript, tree-sitter's for Java.
    #[inline]
    pub fn kind(self) -> &'static str {
        self.data.kind
    }

    /// Its place in its parent, such as `"left"` or `"arguments"`, or `""`.
    #[inline]
    pub fn field(self) -> &'static str {
        self.data.field
    }

    /// All its roles.
    #[inline]
    pub fn role(self) -> Role {
        self.data.role
    }

    /// Whether it has any of the given roles.
    #[inline]
    pub fn has(self, role: Role) -> bool {
        self.data.role.intersects(role)
    }

    /// Its bytes.
    #[inline]
    pub fn span(self) -> Span {
        self.data.span
    }

    /// Its source text.
    #[inline]
    pub fn text(self) -> Cow<'a, str> {
        self.file.slice(self.span())
    }

    /// Its tokens.
    pub fn tokens(self) -> Tokens<'a> {
        self.file.tokens(self.span())
    }

    /// Its parent, unless it is the root.
    #[inline]
    pub fn parent(self) -> Option<Node<'a>> {
        (self.index > 0).then(|| self.file.node_at(self.data.parent))
    }

    /// Its parent, grandparent and so on up to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Node<'a>> {
        successors(self.parent(), |node| node.parent())
    }

    /// Itself, and then its ancestors.
    pub fn upwards(self) -> impl Iterator<Item = Node<'a>> {
        successors(Some(self), |node| node.parent())
    }

    /// Its children in source order.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = Node<'a>> {
        let (file, mut next, end) = (self.file, self.index + 1, self.data.end);
        std::iter::from_fn(move || {
            let child = (next < end).then(|| file.node_at(next))?;
            next = child.data.end;
            Some(child)
        })
    }

    /// Its first child in the given field.
    #[inline]
    pub fn child(self, field: &str) -> Option<Node<'a>> {
        self.children().find(|child| child.field() == field)
    }

    /// Whether it has no children.
    #[inline]
    pub fn is_leaf(self) -> bool {
        self.data.end == self.index + 1
    }

    /// Itself and all its descendants, in pre-order.
    #[inline]
    pub fn subtree(self) -> impl ExactSizeIterator<Item = Node<'a>> {
        let file = self.file;
        (self.index..self.data.end).map(move |index| file.node_at(index))
    }

    /// The descendants with one of the given roles that lie in no other such descendant.
    ///
    /// With `FUNCTION | FIELD | CLASS`, those are the members of a class.
    pub fn outermost(self, role: Role) -> impl Iterator<Item = Node<'a>> {
        let (file, mut next, end) = (self.file, self.index + 1, self.data.end);
        std::iter::from_fn(move || {
            let found = (next..end)
                .map(|index| file.node_at(index))
                .find(|node| node.has(role))?;
            next = found.data.end;
            Some(found)
        })
    }

    /// Itself or its nearest ancestor with one of the given roles.
    pub fn enclosing(self, role: Role) -> Option<Node<'a>> {
        self.upwards().find(|node| node.has(role))
    }

    /// The expression inside any number of parentheses.
    #[inline]
    pub fn without_parentheses(mut self) -> Node<'a> {
        while self.has(Role::PARENTHESES) && !self.is_leaf() {
            self = self.file.node_at(self.index + 1);
        }
        self
    }

    /// The token after its first child, which is the operator of a binary expression or an assignment.
    pub fn infix(self) -> Option<&'a str> {
        let rest = Span::new(self.children().next()?.span().end, self.span().end);
        Some(self.file.tokens(rest).next()?.text)
    }

    /// The name it declares. A function without one takes the name that it is assigned to.
    pub fn name(self) -> Option<&'a str> {
        let assigned = || {
            let parent = self.parent().filter(|_| self.has(Role::FUNCTION))?;
            let mut earlier = parent.children().take(3);
            let name = earlier.find(|child| child.index < self.index && child.has(Role::NAME));
            name.filter(|_| !parent.has(Role::FUNCTION | Role::CLASS))
        };
        let own = self.children().find(|child| child.has(Role::NAME));
        Some(own.or_else(assigned)?.tokens().next_back()?.text)
    }

    /// A function's body.
    pub fn body(self) -> Option<Node<'a>> {
        self.children().find(|child| child.has(Role::FUNCTION_BODY))
    }

    /// A function's parameters.
    pub fn parameters(self) -> impl Iterator<Item = Node<'a>> {
        // A function in a decorator has parameters and a body of its own.
        (self.outermost(Role::PARAMETER | Role::FUNCTION_BODY | Role::FUNCTION))
            .take_while(|node| !node.has(Role::FUNCTION_BODY))
            .filter(|node| node.has(Role::PARAMETER))
    }

    /// The name of each of a function's parameters. A pattern gives its first identifier, or `""`.
    pub fn parameter_names(self) -> impl Iterator<Item = &'a str> {
        self.parameters().map(|parameter| {
            let is_identifier = |token: &TokenRef| token.kind == TokenKind::Identifier;
            let first = || Some(parameter.tokens().find(is_identifier)?.text);
            parameter.name().or_else(first).unwrap_or("")
        })
    }

    /// In an edited file whose edit lies inside this node, the node that it replaced.
    /// It shows a mutant's fix, so only an index that hides the node may use it, as [`Node::elsewhere`] does.
    #[doc(hidden)]
    pub fn replaced(self) -> Option<Node<'a>> {
        let (file, span) = self.file.before_edit(self.span())?;
        let node = file.covering(span);
        let is_in_place = node.span() == span && node.index == self.index;
        (is_in_place && node.field() == self.field()).then_some(node)
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{:?}", self.kind(), self.span().range())
    }
}
