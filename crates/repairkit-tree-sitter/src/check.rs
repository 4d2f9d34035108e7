//! Counts syntax errors, before and after an edit.

use repairkit_core::{Edit, ParseError, SourceFile};
use tree_sitter::{InputEdit, Point, Tree};

use crate::grammar::Tables;
use crate::parser;

/// A file parsed once, against which many edits are checked by incremental parsing.
pub(crate) struct SyntaxCheck<'a> {
    grammar: &'a Tables,
    source: SourceFile,
    tree: Tree,
    errors: usize,
}

impl<'a> SyntaxCheck<'a> {
    /// Parses the unedited file.
    pub fn new(grammar: &'a Tables, source: &SourceFile) -> Result<Self, ParseError> {
        let tree = parser::parse(grammar, source.text(), None)?;
        Ok(Self {
            grammar,
            source: source.clone(),
            errors: count_errors(&tree),
            tree,
        })
    }

    /// The number of syntax errors in the unedited file.
    pub fn errors(&self) -> usize {
        self.errors
    }

    /// The number of syntax errors once `edit`, and no earlier one, is made.
    ///
    /// Where there are some, recovery may count them differently from a fresh parse.
    fn errors_after(&self, edit: &Edit) -> Result<usize, ParseError> {
        let (text, old) = self.edited(edit)?;
        Ok(count_errors(&parser::parse(
            self.grammar,
            &text,
            Some(&old),
        )?))
    }

    /// Whether the edit fits the file and leaves it with no more errors than it has.
    pub fn allows(&self, edit: &Edit) -> bool {
        if self.errors > 0 {
            return self.errors_after(edit).is_ok_and(|n| n <= self.errors);
        }
        self.edited(edit)
            .is_ok_and(|(text, old)| parser::parse_clean(self.grammar, &text, Some(&old)).is_some())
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
