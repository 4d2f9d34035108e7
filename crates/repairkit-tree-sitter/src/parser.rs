//! Calls tree-sitter.

use std::cell::RefCell;
use std::ops::ControlFlow;

use repairkit_core::ParseError;
use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use crate::grammar::Tables;

thread_local! {
    /// A parser keeps its buffers from one text to the next.
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

/// `old` is the tree of an earlier text, told of the edit since, whose unchanged parts are reused.
pub(crate) fn parse(grammar: &Tables, text: &str, old: Option<&Tree>) -> Result<Tree, ParseError> {
    run(grammar, text, old, |_| ControlFlow::Continue(()))?
        .ok_or_else(|| ParseError::Parser("tree-sitter gave no tree".to_owned()))
}

/// The tree of a text without errors. Gives up early on one, since recovery is the slow part.
pub(crate) fn parse_clean(grammar: &Tables, text: &str, old: Option<&Tree>) -> Option<Tree> {
    let tree = run(grammar, text, old, |state| match state.has_error() {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    });
    tree.ok()?.filter(|tree| !tree.root_node().has_error())
}

/// Gives no tree if `watch` breaks.
fn run(
    grammar: &Tables,
    text: &str,
    old: Option<&Tree>,
    mut watch: impl FnMut(&ParseState) -> ControlFlow<()>,
) -> Result<Option<Tree>, ParseError> {
    (grammar.check_limits)(text)?;
    PARSER.with_borrow_mut(|parser| {
        // This also discards what is left of a parse that was given up.
        (parser.set_language(grammar.language))
            .map_err(|error| ParseError::Parser(error.to_string()))?;
        let mut read = |offset, _| text.as_bytes().get(offset..).unwrap_or_default();
        let options = ParseOptions::new().progress_callback(&mut watch);
        Ok(parser.parse_with_options(&mut read, old, Some(options)))
    })
}
