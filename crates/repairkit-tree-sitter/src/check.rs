//! Counts syntax errors, before and after an edit.

use std::ops::Range;
use std::sync::OnceLock;

use repairkit_core::{Edit, ParseError, SourceFile};
use tree_sitter::{InputEdit, Point, Tree};

use crate::grammar::Tables;
use crate::parser;

/// A file parsed once, against which many edits are checked by incremental parsing.
pub(crate) struct SyntaxCheck<'a> {
    grammar: &'a Tables,
    source: SourceFile,
    tree: Tree,
    /// The number of syntax errors in the unedited file.
    pub errors: usize,
    unclosed: OnceLock<[isize; 3]>,
}

impl<'a> SyntaxCheck<'a> {
    /// Parses the unedited file.
    pub fn new(grammar: &'a Tables, source: &SourceFile) -> Result<Self, ParseError> {
        let tree = parser::parse(grammar, source.text(), None)?;
        Ok(Self {
            grammar,
            source: source.clone(),
            errors: count_errors(&tree),
            unclosed: OnceLock::new(),
            tree,
        })
    }

    /// Whether the edit fits the file and leaves it with no more errors than it has.
    pub fn allows(&self, edit: &Edit) -> bool {
        let Ok((text, old)) = self.edited(edit) else {
            return false;
        };
        if self.errors == 0 {
            return parser::parse_clean(self.grammar, &text, Some(&old)).is_some();
        }
        parser::parse(self.grammar, &text, Some(&old)).is_ok_and(|tree| {
            count_errors(&tree) <= self.errors && self.keeps_brackets(edit, &text, &tree)
        })
    }

    /// Recovery can hide a new error inside an old one, so brackets are counted too.
    fn keeps_brackets(&self, edit: &Edit, text: &str, tree: &Tree) -> bool {
        let old = self.source.text();
        let whole = self
            .unclosed
            .get_or_init(|| unclosed(&self.tree, old, 0..old.len()));
        let removed = unclosed(&self.tree, old, edit.span.range());
        let added = unclosed(tree, text, edit.resize(edit.span).range());
        (0..3).all(|kind| (whole[kind] - removed[kind] + added[kind]).abs() <= whole[kind].abs())
    }

    /// The edited text, and the tree with the edited part marked.
    fn edited(&self, edit: &Edit) -> Result<(String, Tree), ParseError> {
        let old = self.source.text();
        let new = edit.apply(old)?;
        let (start, old_end) = (edit.span.start as usize, edit.span.end as usize);
        let start_position = Point {
            row: self.source.position(edit.span.start).line as usize - 1,
            column: last_line_length(&old[..start]),
        };
        let mut tree = self.tree.clone();
        tree.edit(&InputEdit {
            start_byte: start,
            old_end_byte: old_end,
            new_end_byte: start + edit.replacement.len(),
            start_position,
            old_end_position: after(start_position, &old[start..old_end]),
            new_end_position: after(start_position, &edit.replacement),
        });
        Ok((new, tree))
    }
}

/// For each kind of bracket, how many more open than close in a range, outside strings and comments.
fn unclosed(tree: &Tree, text: &str, range: Range<usize>) -> [isize; 3] {
    let is_token = |at: &usize| {
        let node = tree.root_node().descendant_for_byte_range(*at, at + 1);
        node.is_some_and(|token| token.byte_range().len() == 1 && !token.is_named())
    };
    let count = |bracket: u8| {
        let places = range.clone().filter(|&at| text.as_bytes()[at] == bracket);
        places.filter(is_token).count() as isize
    };
    [b"()", b"[]", b"{}"].map(|&[open, close]| count(open) - count(close))
}

/// Where `text` ends if it begins at `start`.
fn after(start: Point, text: &str) -> Point {
    match text.matches('\n').count() {
        0 => Point::new(start.row, start.column + text.len()),
        rows => Point::new(start.row + rows, last_line_length(text)),
    }
}

fn last_line_length(text: &str) -> usize {
    text.rsplit('\n').next().map_or(0, str::len)
}

/// Stretches of text that were skipped, and tokens that had to be assumed.
fn count_errors(tree: &Tree) -> usize {
    let mut cursor = tree.walk();
    let mut count = 0;
    loop {
        let node = cursor.node();
        count += usize::from(node.is_error() || node.is_missing());
        if node.has_error() && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                // An assumed token can be one that the tree hides.
                return count.max(usize::from(tree.root_node().has_error()));
            }
        }
    }
}
