//! A parsed file, and an edited view of one that shares everything the edit left alone.

mod node;
mod overlay;
mod tokens;

use std::any::Any;
use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub use self::node::Node;
use self::overlay::{Overlay, Swap};
pub use self::tokens::Tokens;
use crate::semantic::{ByRoles, Semantics};
use crate::tree::NodeData;
use crate::{NodeId, Position, Project, Role, SourceFile, Span, Token, TokenRef, Tree};

/// A file with its tokens and tree, shared by all its sites. Cheap to clone.
///
/// An edited file is an [overlay](Self::overlay): one subtree laid over the original. It reads
/// exactly like the edited text parsed afresh, and costs only as much as that subtree.
#[derive(Clone)]
pub struct ParsedFile(Arc<Inner>);

struct Inner {
    tokens: Vec<Token>,
    nodes: Vec<NodeData>,
    layer: Layer,
    semantics: &'static dyn Semantics,
    memos: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
}

enum Layer {
    Whole(SourceFile),
    Overlay(Overlay),
}

impl ParsedFile {
    /// Joins a file with its tokens, which are in source order and never empty, and its tree.
    pub fn new(source: SourceFile, tokens: Vec<Token>, tree: Tree) -> Self {
        Self::with_semantics(source, tokens, tree, &ByRoles)
    }

    /// The same, for a front end that knows more of its names than their roles tell.
    pub fn with_semantics(
        source: SourceFile,
        tokens: Vec<Token>,
        tree: Tree,
        semantics: &'static dyn Semantics,
    ) -> Self {
        Self::from_layer(Layer::Whole(source), tokens, tree.nodes, semantics)
    }

    /// The file of `node`, with that node's text replaced by `text`. For front ends.
    ///
    /// The spans of `tokens` and `tree` count from the start of `text`, and the tree's root spans
    /// all of it. The caller has made sure that the rest of the file parses as it did.
    pub fn overlay(node: Node<'_>, text: String, mut tokens: Vec<Token>, tree: Tree) -> Self {
        let (under, old, mut nodes) = (node.file(), node.data, tree.nodes);
        let replaced = under.tokens(old.span).indices;
        let first = node.id().0;
        let place = |span: Span| Span::new(span.start + old.span.start, span.end + old.span.start);
        for token in &mut tokens {
            token.span = place(token.span);
        }
        for node in &mut nodes {
            node.span = place(node.span);
            node.parent += first;
            node.end += first;
        }
        nodes[0].parent = old.parent;
        let layer = Layer::Overlay(Overlay {
            under: under.clone(),
            bytes: Swap::new(old.span.start, old.span.end, text.len()),
            tokens: Swap::new(replaced.start, replaced.end, tokens.len()),
            nodes: Swap::new(first, old.end, nodes.len()),
            text,
            source: OnceLock::new(),
        });
        Self::from_layer(layer, tokens, nodes, under.semantics())
    }

    fn from_layer(
        layer: Layer,
        tokens: Vec<Token>,
        nodes: Vec<NodeData>,
        semantics: &'static dyn Semantics,
    ) -> Self {
        Self(Arc::new(Inner {
            tokens,
            nodes,
            layer,
            semantics,
            memos: Mutex::default(),
        }))
    }

    /// What its language says about names.
    #[inline]
    pub fn semantics(&self) -> &'static dyn Semantics {
        self.0.semantics
    }

    /// The file's path.
    pub fn path(&self) -> &Path {
        match &self.0.layer {
            Layer::Whole(source) => source.path(),
            Layer::Overlay(overlay) => overlay.under.path(),
        }
    }

    /// The whole text. An edited file builds it on first use, so prefer [`slice`](Self::slice).
    #[inline]
    pub fn source(&self) -> &SourceFile {
        match &self.0.layer {
            Layer::Whole(source) => source,
            Layer::Overlay(overlay) => overlay.source.get_or_init(|| self.copy_source()),
        }
    }

    /// The span of the whole text.
    pub fn span(&self) -> Span {
        match &self.0.layer {
            Layer::Whole(source) => Span::new(0, source.text().len() as u32),
            Layer::Overlay(overlay) => {
                Span::new(0, overlay.bytes.new_index(overlay.under.span().end))
            }
        }
    }

    /// The text of a span, which is empty if the span does not fit the file.
    #[inline]
    pub fn slice(&self, span: Span) -> Cow<'_, str> {
        match &self.0.layer {
            Layer::Overlay(overlay) if overlay.piece(span).is_none() => {
                let Swap { start, new_end, .. } = overlay.bytes;
                let middle = Span::new(span.start.max(start), span.end.min(new_end));
                let before = Span::new(span.start.min(start), start);
                let after = Span::new(new_end, span.end.max(new_end));
                let parts = [before, middle, after].map(|part| self.slice(part));
                Cow::Owned(parts.concat())
            }
            _ => Cow::Borrowed(self.borrow(span)),
        }
    }

    /// The line and column of a byte offset.
    pub fn position(&self, offset: u32) -> Position {
        match &self.0.layer {
            Layer::Overlay(overlay) if offset <= overlay.bytes.new_end => {
                let start = overlay.bytes.start.min(offset);
                let mut position = overlay.under.position(start);
                for character in self.borrow(Span::new(start, offset)).chars() {
                    position.column += 1;
                    if character == '\n' {
                        (position.line, position.column) = (position.line + 1, 1);
                    }
                }
                position
            }
            _ => self.source().position(offset),
        }
    }

    /// The tokens that overlap a span.
    pub fn tokens(&self, span: Span) -> Tokens<'_> {
        let count = self.token_count();
        let first = partition_point(0, count, |i| self.token(i).span.end <= span.start);
        // Most spans are short, so look close by before searching the rest of the file.
        let near = count.min(first.saturating_add(span.len()));
        let end = partition_point(first, near, |i| self.token(i).span.start < span.end);
        Tokens {
            file: self,
            indices: first..end,
            within: span,
        }
    }

    /// The last token before a byte offset.
    pub fn token_before(&self, offset: u32) -> Option<TokenRef<'_>> {
        self.tokens(Span::new(0, offset)).next_back()
    }

    /// The tokens from a byte offset on.
    pub fn tokens_from(&self, offset: u32) -> Tokens<'_> {
        self.tokens(Span::new(offset, self.span().end))
    }

    /// The root of the tree.
    pub fn root(&self) -> Node<'_> {
        self.node_at(0)
    }

    /// The nodes that have one of the given roles, in pre-order.
    pub fn nodes_with(&self, role: Role) -> impl Iterator<Item = Node<'_>> {
        self.root().subtree().filter(move |node| node.has(role))
    }

    /// The node with an id that this file gave out.
    pub fn node(&self, id: NodeId) -> Option<Node<'_>> {
        (id.0 < self.node_count()).then(|| self.node_at(id.0))
    }

    /// The deepest node that holds all of `span`, or else the root.
    pub fn covering(&self, span: Span) -> Node<'_> {
        let after = partition_point(1, self.node_count(), |i| {
            self.data(i).span.start <= span.start
        });
        let last = self.node_at(after - 1);
        last.upwards()
            .find(|node| node.span().contains(span))
            .unwrap_or_else(|| self.root())
    }

    /// A value that is worked out once for this file, such as an index of its names. There is one
    /// for each type. `make` may ask for memos of other types, and the value must not hold the file.
    ///
    /// Each mutant is a file of its own. [`Node::elsewhere`] shares one value among them.
    pub fn memo<T: Any + Send + Sync>(&self, make: impl FnOnce(&Self) -> T) -> Arc<T> {
        let mut memos = self.0.memos.lock().unwrap_or_else(PoisonError::into_inner);
        let known = memos.iter().find_map(|memo| memo.clone().downcast().ok());
        let cell: Arc<OnceLock<Arc<T>>> = known.unwrap_or_else(|| {
            let cell = Arc::new(OnceLock::new());
            memos.push(cell.clone());
            cell
        });
        drop(memos);
        cell.get_or_init(|| Arc::new(make(self))).clone()
    }

    /// The same file as one of a project. This copies its tokens and tree, which
    /// [`SourceFile::with_project`] before parsing does not.
    #[must_use]
    pub fn with_project(&self, project: &Project) -> Self {
        self.copy_with(self.source().clone().with_project(project))
    }

    pub(crate) fn attached_project(&self) -> Option<&Project> {
        match &self.0.layer {
            Layer::Whole(source) => source.project.as_ref(),
            Layer::Overlay(overlay) => overlay.under.attached_project(),
        }
    }

    /// The same text, tokens and tree, with no file under them.
    pub(crate) fn detached(&self) -> Self {
        match self.0.layer {
            Layer::Whole(_) => self.clone(),
            Layer::Overlay(_) => self.copy_with(self.copy_source()),
        }
    }

    fn copy_source(&self) -> SourceFile {
        let text = self.slice(self.span()).into_owned();
        SourceFile::unchecked(self.path().into(), text, self.attached_project().cloned())
    }

    fn copy_with(&self, source: SourceFile) -> Self {
        let tokens = (0..self.token_count()).map(|index| self.token(index));
        let nodes = (0..self.node_count())
            .map(|index| self.data(index))
            .collect();
        Self::with_semantics(source, tokens.collect(), Tree { nodes }, self.semantics())
    }

    /// For an overlay that differs from the file under it only inside `span`, that file and the
    /// span there.
    pub(crate) fn before_edit(&self, span: Span) -> Option<(&Self, Span)> {
        let Layer::Overlay(Overlay { under, bytes, .. }) = &self.0.layer else {
            return None;
        };
        let old = Span::new(span.start, bytes.old_index(span.end));
        let ends = |span: Span, end: u32| {
            [
                Span::new(bytes.start.min(span.start), span.start),
                Span::new(span.end, end.max(span.end)),
            ]
        };
        let is_same = old.start <= old.end
            && under.span().contains(old)
            && ends(span, bytes.new_end).map(|end| self.slice(end))
                == ends(old, bytes.old_end).map(|end| under.slice(end));
        is_same.then_some((under, old))
    }

    /// As `slice`, but a span across an overlay's edge has the whole text built.
    #[inline]
    pub(crate) fn borrow(&self, span: Span) -> &str {
        let piece = match &self.0.layer {
            Layer::Whole(_) => None,
            Layer::Overlay(overlay) => overlay.piece(span),
        };
        piece.unwrap_or_else(|| self.source().text().get(span.range()).unwrap_or(""))
    }

    pub(crate) fn byte(&self, offset: u32) -> Option<u8> {
        match &self.0.layer {
            Layer::Whole(source) => source.text().as_bytes().get(offset as usize).copied(),
            Layer::Overlay(Overlay {
                under, bytes, text, ..
            }) => match offset {
                _ if offset < bytes.start => under.byte(offset),
                _ if offset >= bytes.new_end => under.byte(bytes.old_index(offset)),
                _ => Some(text.as_bytes()[(offset - bytes.start) as usize]),
            },
        }
    }

    #[inline]
    pub(crate) fn token(&self, index: u32) -> Token {
        match &self.0.layer {
            Layer::Whole(_) => self.0.tokens[index as usize],
            Layer::Overlay(overlay) => overlay.token(index, &self.0.tokens),
        }
    }

    #[inline]
    pub(crate) fn node_at(&self, index: u32) -> Node<'_> {
        Node {
            file: self,
            index,
            data: self.data(index),
        }
    }

    #[inline]
    pub(crate) fn data(&self, index: u32) -> NodeData {
        match &self.0.layer {
            Layer::Whole(_) => self.0.nodes[index as usize],
            Layer::Overlay(overlay) => overlay.data(index, &self.0.nodes),
        }
    }

    fn token_count(&self) -> u32 {
        match &self.0.layer {
            Layer::Whole(_) => self.0.tokens.len() as u32,
            Layer::Overlay(overlay) => overlay.tokens.new_index(overlay.under.token_count()),
        }
    }

    fn node_count(&self) -> u32 {
        self.data(0).end
    }
}

/// The first index in `low..high` for which `is_before` is false.
fn partition_point(mut low: u32, mut high: u32, is_before: impl Fn(u32) -> bool) -> u32 {
    while low < high {
        let middle = low + (high - low) / 2;
        if is_before(middle) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}

impl fmt::Debug for ParsedFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, nodes) = (self.path(), self.node_count());
        write!(f, "ParsedFile({path:?}, {nodes} nodes)")
    }
}
