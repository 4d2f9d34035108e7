//! swc's tree to the flat one, with ESTree's names and the language-neutral roles.

mod class;
mod expression;
mod jsx;
mod pattern;
mod statement;

use repairkit_core::{Role, Span, Tree, TreeBuilder};
use swc_ecma_ast::{Expr, Program};

use crate::lone::Lone;
use crate::stack::{Guard, MAX_DEPTH};

type SwcSpan = swc_common::Span;
/// ESTree's name for a kind of node.
type Kind = &'static str;

/// The field that a node fills in its parent, and the roles that this gives it.
#[derive(Clone, Copy)]
struct Place(&'static str, Role);

fn field(name: &'static str) -> Place {
    Place(name, Role::NONE)
}

impl Place {
    fn with(self, role: Role) -> Self {
        Place(self.0, self.1 | role)
    }
}

pub(crate) struct Lowering<'a> {
    tree: TreeBuilder,
    names: Vec<u32>,
    origin: u32,
    depth: usize,
    guard: &'a Guard,
}

impl<'a> Lowering<'a> {
    /// Spans will count from swc's position `origin`.
    pub fn new(origin: u32, text_len: usize, guard: &'a Guard) -> Self {
        let tree = TreeBuilder::with_capacity(text_len / 12 + 8);
        Self {
            tree,
            names: Vec::with_capacity(text_len / 16 + 4),
            origin,
            depth: 0,
            guard,
        }
    }

    /// The tree, and the offset of each identifier.
    pub fn program(
        mut self,
        program: &Program,
        field: &'static str,
        text_len: usize,
    ) -> (Tree, Vec<u32>) {
        self.tree
            .open("Program", field, Role::NONE, Span::new(0, text_len as u32));
        match program {
            Program::Module(module) => self.module_items(&module.body),
            Program::Script(script) => self.statements("body", &script.body),
        }
        (self.tree.finish(), self.names)
    }

    /// As `program`, for a file of one function or method.
    pub fn lone(mut self, lone: Lone, field: &'static str, text_len: usize) -> (Tree, Vec<u32>) {
        self.tree
            .open("Program", field, Role::NONE, Span::new(0, text_len as u32));
        match lone {
            Lone::Function(function) => self.expr(Place("body", Role::NONE), function),
            Lone::Method(method) => self.class_member(method),
        }
        (self.tree.finish(), self.names)
    }

    /// As `program`, for an expression that will stand `depth` levels down in some file.
    pub fn fragment(
        mut self,
        expr: &Expr,
        field: &'static str,
        role: Role,
        depth: usize,
    ) -> (Tree, Vec<u32>) {
        self.depth = depth;
        self.expr(Place(field, role), expr);
        (self.tree.finish(), self.names)
    }

    #[inline]
    fn node(&mut self, kind: Kind, place: Place, span: SwcSpan, children: impl FnOnce(&mut Self)) {
        if self.open(kind, place, span) {
            children(self);
            self.depth -= 1;
            self.tree.close();
        }
    }

    #[inline]
    fn open(&mut self, kind: Kind, place: Place, span: SwcSpan) -> bool {
        if self.depth >= MAX_DEPTH {
            self.guard.trip();
        }
        if self.guard.must_stop() {
            return false;
        }
        self.depth += 1;
        self.tree.open(kind, place.0, place.1, self.span(span));
        true
    }

    #[inline]
    fn leaf(&mut self, kind: Kind, place: Place, span: SwcSpan) {
        self.tree.leaf(kind, place.0, place.1, self.span(span));
    }

    #[inline]
    fn identifier(&mut self, place: Place, span: SwcSpan) {
        self.names.push(self.span(span).start);
        self.leaf("Identifier", place, span);
    }

    #[inline]
    fn span(&self, span: SwcSpan) -> Span {
        Span::new(
            span.lo.0.saturating_sub(self.origin),
            span.hi.0.saturating_sub(self.origin),
        )
    }
}
