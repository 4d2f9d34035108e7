//! Keeping swc, which recurses without limit, from overflowing the stack.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use repairkit_core::ParseError;
use swc_ecma_parser::unstable::Token;

/// The deepest syntax tree that is taken. Each operator of a chain counts as a level.
pub const MAX_DEPTH: usize = 4000;

pub(crate) const TOO_DEEP: ParseError =
    ParseError::limit("the depth of nesting or of an operator chain", MAX_DEPTH);

/// Text up to this length is first tried on the caller's stack.
const SMALL_TEXT: usize = 32 << 10;
/// The most tokens read there, which bounds the depth of a tree that has to be dropped.
const SMALL_TOKENS: usize = 6000;
const SMALL_BUDGET: usize = 256 << 10;
/// Room for `MAX_DEPTH` levels of the parser's frames, which are larger when not optimised.
const LARGE_BUDGET: usize = if cfg!(debug_assertions) {
    256 << 20
} else {
    64 << 20
};
/// swc builds a chain in a loop, where no budget sees it, and drops it by recursion.
const DROP_BYTES_PER_BYTE: usize = 96;

/// Tells recursive work when it has used its share of the stack.
pub(crate) struct Guard {
    base: usize,
    budget: usize,
    pub most_tokens: usize,
    tripped: Cell<bool>,
}

/// Runs `work` on a text of `len` bytes with enough stack, or says that the text is too deep.
pub(crate) fn guarded<T: Send>(
    len: usize,
    work: impl Fn(&Guard) -> T + Sync,
) -> Result<T, ParseError> {
    let attempt = |budget, most_tokens| {
        let guard = Guard {
            base: stack_address(),
            budget,
            most_tokens,
            tripped: Cell::new(false),
        };
        // With debug assertions on, swc panics on some text that ends too early.
        let result = catch_unwind(AssertUnwindSafe(|| work(&guard)));
        let result = result.map_err(|_| ParseError::Parser("swc panicked".into()));
        (!guard.tripped.get()).then_some(result)
    };
    if len <= SMALL_TEXT
        && let Some(result) = attempt(SMALL_BUDGET, SMALL_TOKENS)
    {
        return result;
    }
    // Only the pages that are touched take memory.
    let size = LARGE_BUDGET + len * DROP_BYTES_PER_BYTE + (1 << 20);
    thread::scope(|scope| {
        let thread = thread::Builder::new()
            .stack_size(size)
            .spawn_scoped(scope, || attempt(LARGE_BUDGET, usize::MAX));
        let thread = thread.map_err(|error| ParseError::Parser(error.to_string()))?;
        thread.join().ok().flatten().unwrap_or(Err(TOO_DEEP))
    })
}

impl Guard {
    /// Whether the work must wind up. Once it must, it always must.
    #[inline]
    pub fn must_stop(&self) -> bool {
        if self.base.abs_diff(stack_address()) > self.budget {
            self.trip();
        }
        self.tripped.get()
    }

    pub fn trip(&self) {
        self.tripped.set(true);
    }
}

/// Spots long chains early. swc reads them in a loop, and `else if` in quadratic time.
#[derive(Clone, Default)]
pub(crate) struct Chains {
    /// Operators since the last separator.
    operators: usize,
    /// The length of the `else if` chain inside the innermost braces, and of those around them.
    branches: usize,
    outer_branches: Vec<usize>,
    follows_else: bool,
}

impl Chains {
    #[inline]
    pub fn is_too_long_with(&mut self, token: Token) -> bool {
        match token {
            Token::Semi | Token::Comma | Token::Eq => self.operators = 0,
            Token::LBrace | Token::TemplateHead | Token::TemplateMiddle => {
                self.operators = 0;
                self.outer_branches.push(std::mem::take(&mut self.branches));
            }
            Token::RBrace => self.branches = self.outer_branches.pop().unwrap_or(0),
            Token::If if self.follows_else => self.branches += 1,
            Token::If => self.branches = 0,
            _ => self.operators += usize::from(token == Token::Dot || token.is_bin_op()),
        }
        self.follows_else = token == Token::Else;
        // Operators between two separators need not form one chain, hence the margin.
        self.branches > MAX_DEPTH || self.operators > 25 * MAX_DEPTH
    }
}

#[inline(always)]
fn stack_address() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}
