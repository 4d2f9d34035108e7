//! What each part of a description reads.

use repairkit_core::{Node, Site, Span};

use super::index::Index;
use super::term::{self, Term};

/// A site and the file around it.
pub(super) struct View<'a> {
    pub site: &'a Site,
    /// The site's node in the indexed file. Only what is around it may be read.
    pub anchor: Node<'a>,
    /// The anchor's bytes.
    pub hole: Span,
    pub index: &'a Index,
    /// The operands as written, without their parentheses.
    pub operands: Vec<(Node<'a>, Term)>,
    /// Those of the callee, if its declaration is known.
    pub parameters: &'a [(String, Term)],
    /// How many arguments come before the callee's first parameter: one in `f.call(this, x)`.
    pub shift: usize,
}

impl View<'_> {
    /// A term that stands at `at`, typed by what is declared outside the site.
    pub fn typed(&self, term: &Term, at: Span) -> Term {
        self.index.declarations.typed(term, at, self.hole)
    }

    /// The [parents](term::parent) of the site from the inside out, each with its child on the way.
    pub fn above(&self) -> impl Iterator<Item = (Node<'_>, Node<'_>)> + Clone {
        std::iter::successors(term::parent(self.anchor), |(up, _)| term::parent(*up))
    }

    /// What a call calls.
    pub fn callee(&self) -> Option<Node<'_>> {
        self.site.node()?.child("callee")
    }

    /// The parameter that an argument is passed as, and its name.
    pub fn parameter(&self, argument: usize) -> Option<&(String, Term)> {
        self.parameters.get(argument.checked_sub(self.shift)?)
    }
}
