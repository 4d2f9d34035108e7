//! The flat syntax tree, as a front end builds it. [`Node`](crate::Node) reads it.

use std::ops::BitOr;

use crate::Span;

/// A node's place in its file's pre-order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub(crate) u32);

/// What a node means in any language. Roles combine with `|`, since a node can have several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Role(u16);

impl Role {
    /// No role.
    pub const NONE: Role = Role(0);
    /// A statement or a declaration that stands where one can. A function's body is not one.
    pub const STATEMENT: Role = Role(1);
    /// A function, method, constructor or lambda.
    pub const FUNCTION: Role = Role(1 << 1);
    /// The body of a function, and a child of it: a block with its braces, or an expression.
    pub const FUNCTION_BODY: Role = Role(1 << 2);
    /// A class, interface, enum or record, named or not.
    pub const CLASS: Role = Role(1 << 3);
    /// A class's field or initialiser block.
    pub const FIELD: Role = Role(1 << 4);
    /// One parameter: a child or grandchild of its function.
    pub const PARAMETER: Role = Role(1 << 5);
    /// A node whose last token is the name that its parent declares or assigns to.
    pub const NAME: Role = Role(1 << 6);
    /// A call or `new`, for a front end that offers call sites.
    pub const CALL: Role = Role(1 << 7);
    /// A binary expression, for a front end that offers binary sites.
    pub const BINARY: Role = Role(1 << 8);
    /// Parentheses around one expression, which is the only child.
    pub const PARENTHESES: Role = Role(1 << 9);
    /// Text that a tolerant parser could not make sense of.
    pub const ERROR: Role = Role(1 << 10);

    /// Whether the two share a role.
    pub const fn intersects(self, other: Role) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Role {
    type Output = Role;

    fn bitor(self, other: Role) -> Role {
        Role(self.0 | other.0)
    }
}

/// The nodes of one file or fragment, in pre-order.
#[derive(Clone, Debug)]
pub struct Tree {
    pub(crate) nodes: Vec<NodeData>,
}

/// Builds a [`Tree`] from a walk that opens and closes each node.
///
/// There is one root. Children come in source order, and lie inside their parent's span.
#[derive(Debug, Default)]
pub struct TreeBuilder {
    nodes: Vec<NodeData>,
    open: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct NodeData {
    pub kind: &'static str,
    pub field: &'static str,
    pub role: Role,
    pub span: Span,
    /// The root is its own parent.
    pub parent: u32,
    /// One past the last descendant.
    pub end: u32,
}

impl TreeBuilder {
    /// A builder with room for `nodes` nodes.
    pub fn with_capacity(nodes: usize) -> Self {
        Self {
            nodes: Vec::with_capacity(nodes),
            open: Vec::new(),
        }
    }

    /// Starts a child of the node that is open. `field` is its place there, or `""`.
    #[inline]
    pub fn open(&mut self, kind: &'static str, field: &'static str, role: Role, span: Span) {
        let index = self.nodes.len() as u32;
        self.leaf(kind, field, role, span);
        self.open.push(index);
    }

    /// Ends the node that was opened last.
    #[inline]
    pub fn close(&mut self) {
        if let Some(index) = self.open.pop() {
            self.nodes[index as usize].end = self.nodes.len() as u32;
        }
    }

    /// Adds a node without children.
    #[inline]
    pub fn leaf(&mut self, kind: &'static str, field: &'static str, role: Role, span: Span) {
        let parent = self.open.last().copied().unwrap_or(0);
        let end = self.nodes.len() as u32 + 1;
        self.nodes.push(NodeData {
            kind,
            field,
            role,
            span,
            parent,
            end,
        });
    }

    /// Closes what is still open. A builder that was given no node yields an empty root.
    pub fn finish(mut self) -> Tree {
        if self.nodes.is_empty() {
            self.leaf("", "", Role::NONE, Span::default());
        }
        while !self.open.is_empty() {
            self.close();
        }
        Tree { nodes: self.nodes }
    }
}
