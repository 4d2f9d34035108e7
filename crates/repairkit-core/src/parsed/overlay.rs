//! One subtree laid over a parsed file, and where that moves the bytes, tokens and nodes after it.

use std::sync::OnceLock;

use crate::tree::NodeData;
use crate::{ParsedFile, SourceFile, Span, Token};

pub(crate) struct Overlay {
    pub under: ParsedFile,
    pub text: String,
    pub bytes: Swap,
    pub tokens: Swap,
    pub nodes: Swap,
    pub source: OnceLock<SourceFile>,
}

/// The run `start..old_end` of a sequence, replaced by `start..new_end`.
#[derive(Clone, Copy)]
pub(crate) struct Swap {
    pub start: u32,
    pub old_end: u32,
    pub new_end: u32,
}

impl Overlay {
    /// The text of a span that crosses neither edge of the overlay.
    pub fn piece(&self, span: Span) -> Option<&str> {
        let Swap { start, new_end, .. } = self.bytes;
        if span.is_empty() || span.end <= start {
            Some(self.under.borrow(span))
        } else if span.start >= new_end {
            let [start, end] = [span.start, span.end].map(|at| self.bytes.old_index(at));
            Some(self.under.borrow(Span::new(start, end)))
        } else if Span::new(start, new_end).contains(span) {
            let own = Span::new(span.start - start, span.end - start);
            Some(self.text.get(own.range()).unwrap_or(""))
        } else {
            None
        }
    }

    pub fn token(&self, index: u32, own: &[Token]) -> Token {
        if index < self.tokens.start {
            self.under.token(index)
        } else if index < self.tokens.new_end {
            own[(index - self.tokens.start) as usize]
        } else {
            let token = self.under.token(self.tokens.old_index(index));
            Token {
                span: self.moved(token.span),
                ..token
            }
        }
    }

    pub fn data(&self, index: u32, own: &[NodeData]) -> NodeData {
        let nodes = self.nodes;
        if index < nodes.start {
            let mut node = self.under.data(index);
            let is_ancestor = node.end > nodes.start;
            if is_ancestor {
                node.end = nodes.new_index(node.end);
                node.span.end = self.bytes.new_index(node.span.end);
            }
            node
        } else if index < nodes.new_end {
            own[(index - nodes.start) as usize]
        } else {
            let mut node = self.under.data(nodes.old_index(index));
            node.span = self.moved(node.span);
            node.end = nodes.new_index(node.end);
            if node.parent >= nodes.old_end {
                node.parent = nodes.new_index(node.parent);
            }
            node
        }
    }

    fn moved(&self, span: Span) -> Span {
        let [start, end] = [span.start, span.end].map(|at| self.bytes.new_index(at));
        Span::new(start, end)
    }
}

impl Swap {
    pub fn new(start: u32, old_end: u32, len: usize) -> Self {
        Self {
            start,
            old_end,
            new_end: start + len as u32,
        }
    }

    /// Where an index past the run has moved to.
    pub fn new_index(self, old: u32) -> u32 {
        old.wrapping_sub(self.old_end).wrapping_add(self.new_end)
    }

    /// Where an index past the run came from.
    pub fn old_index(self, new: u32) -> u32 {
        new.wrapping_sub(self.new_end).wrapping_add(self.old_end)
    }
}
