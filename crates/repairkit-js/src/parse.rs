//! Running swc on a whole file.

use repairkit_core::{ParseError, ParsedFile, SourceFile};
use swc_common::Spanned;
use swc_ecma_ast::Program;
use swc_ecma_parser::Parser;
use swc_ecma_parser::error::{Error, SyntaxError};

use crate::component::code_of;
use crate::dialect::{Dialect, ORIGIN, has_flow_pragma};
use crate::lexer::Recorder;
use crate::lone;
use crate::lower::Lowering;
use crate::semantics::Script;
use crate::stack::{Guard, guarded};

/// Whether swc alone parses the file: no tokens, no tree of ours, and no guard against depth.
///
/// This is the yardstick of this repository's benchmarks, and no part of the stable API. Give it
/// only files that [`JavaScript`](crate::JavaScript) has parsed, and a large stack.
#[doc(hidden)]
pub fn bare_parse(source: &SourceFile) -> bool {
    let (dialect, code) = code_of(source);
    let mut parser = Parser::new_from(dialect.lexer(&code));
    std::hint::black_box(parser.parse_program()).is_ok() && parser.take_errors().is_empty()
}

pub(crate) fn file(source: SourceFile) -> Result<ParsedFile, ParseError> {
    let parsed = parse(&source, |dialect, code, guard| {
        let mut parser = dialect.parser(code, guard);
        let mark = dialect.mark(source.path());
        let program = match program(&mut parser) {
            Ok(program) => program,
            Err(errors) => return lone::parse(dialect, code, mark, guard).ok_or(errors),
        };
        let lowering = Lowering::new(ORIGIN, code.len(), guard);
        let (tree, names) = lowering.program(&program, mark, code.len());
        Ok((parser.input().iter().tokens(code, ORIGIN, &names), tree))
    })?;
    match parsed {
        Ok((tokens, tree)) => Ok(ParsedFile::with_semantics(source, tokens, tree, &Script)),
        Err(errors) => Err(first_error(&source, errors)),
    }
}

/// What `read` makes of swc's own tree, which has the types and import lists that ours lacks.
pub(crate) fn read_program<T: Send>(
    source: &SourceFile,
    read: impl Fn(&Program) -> T + Sync,
) -> Option<T> {
    let found = parse(source, |dialect, code, guard| {
        Ok(read(&program(&mut dialect.parser(code, guard))?))
    });
    found.ok()?.ok()
}

pub(crate) fn error_count(source: &SourceFile) -> usize {
    let parsed = parse(source, |dialect, code, guard| {
        program(&mut dialect.parser(code, guard)).map(drop)
    });
    parsed.map_or(1, |result| {
        result.map_or_else(|errors| errors.len(), |()| 0)
    })
}

/// A file that is valid JavaScript is read as that even under `@flow`, since swc's Flow lacks some of JavaScript.
fn parse<T: Send>(
    source: &SourceFile,
    work: impl Fn(Dialect, &str, &Guard) -> Result<T, Vec<Error>> + Sync,
) -> Result<Result<T, Vec<Error>>, ParseError> {
    let (dialect, code) = code_of(source);
    guarded(code.len(), |guard| match work(dialect, &code, guard) {
        Err(_) if dialect == Dialect::JavaScript && has_flow_pragma(&code) => {
            work(Dialect::Flow, &code, guard)
        }
        parsed => parsed,
    })
}

fn program(parser: &mut Parser<Recorder<'_>>) -> Result<Program, Vec<Error>> {
    let result = parser.parse_program();
    let mut errors = parser.take_errors();
    // swc has a setting for a top-level `return` in JavaScript, but none in TypeScript.
    errors.retain(|error| *error.kind() != SyntaxError::ReturnNotAllowed);
    match result {
        Ok(program) if errors.is_empty() => return Ok(program),
        Ok(_) => {}
        Err(fatal) => errors.push(fatal),
    }
    Err(errors)
}

fn first_error(source: &SourceFile, errors: Vec<Error>) -> ParseError {
    match errors.into_iter().min_by_key(|error| error.span().lo) {
        Some(error) => ParseError::syntax(
            source.position(error.span().lo.0.saturating_sub(ORIGIN)),
            error.kind().msg(),
        ),
        None => ParseError::Parser("swc gave no reason".into()),
    }
}
