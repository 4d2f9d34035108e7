//! Telling whether two texts are the same code.

use repairkit_core::{Edit, FrontEnd, ParsedFile, Role, TokenKind};
use xxhash_rust::xxh3::Xxh3;

/// A hash of a file's code. Spacing, line endings and comments do not change it, unless they
/// change where a statement starts or which one it lies in, as indentation does in Python.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint(u128);

impl Fingerprint {
    /// That of a parsed file, which is worked out once.
    pub fn of(file: &ParsedFile) -> Self {
        *file.memo(|file| {
            let mut hash = Xxh3::new();
            let statements = file.root().subtree().filter(|it| it.has(Role::STATEMENT));
            let mut statements = statements.map(|it| it.span()).peekable();
            let mut enclosing_ends = Vec::new();
            for token in file.tokens(file.span()) {
                while let Some(span) = statements.next_if(|span| span.start <= token.span.start) {
                    while enclosing_ends.pop_if(|end| *end <= span.start).is_some() {}
                    enclosing_ends.push(span.end);
                    hash.update(&[0xfe]);
                    hash.update(&enclosing_ends.len().to_le_bytes());
                }
                let is_text = token.kind == TokenKind::Text;
                // The indentation between JSX tags is a token too.
                if is_text && token.text.contains('\n') && token.text.trim().is_empty() {
                    continue;
                }
                token.text.lines().for_each(|line| {
                    hash.update(line.as_bytes());
                    hash.update(b"\n");
                });
                // No UTF-8 text holds this byte, or the one that starts a statement.
                hash.update(&[0xff]);
            }
            Self(hash.digest128())
        })
    }

    /// That of a file once an edit is made, if it still parses.
    pub fn after(file: &ParsedFile, edit: &Edit, front_end: &dyn FrontEnd) -> Option<Self> {
        front_end.reparse(file, edit).ok().as_ref().map(Self::of)
    }
}
