//! Running swc on a whole file.

use std::path::Path;

use repairkit_core::{ParseError, ParsedFile, SourceFile};
use swc_common::{BytePos, Spanned};
use swc_ecma_ast::{EsVersion, Program};
use swc_ecma_parser::error::{Error, SyntaxError};
use swc_ecma_parser::{EsSyntax, Lexer, Parser, StringInput, Syntax, TsSyntax};

use crate::lexer::Recorder;
use crate::lower::Lowering;
use crate::stack::{Guard, guarded};

/// Whether swc alone parses the file: no tokens, no tree of ours, and no guard against depth.
///
/// This is the yardstick of this repository's benchmarks, and no part of the stable API. Give it
/// only files that [`JavaScript`](crate::JavaScript) has parsed, and a large stack.
#[doc(hidden)]
pub fn bare_parse(source: &SourceFile) -> bool {
    let mut parser = Parser::new_from(Dialect::or_default(source.path()).lexer(source.text()));
    std::hint::black_box(parser.parse_program()).is_ok() && parser.take_errors().is_empty()
}

/// swc's position of a text's first byte.
pub(crate) const ORIGIN: u32 = 1;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    JavaScript,
    TypeScript,
    Tsx,
    Declarations,
}

impl Dialect {
    pub fn of(path: &Path) -> Option<Self> {
        // This runs for every site, and `Path::extension` would parse the path each time.
        let name = path.as_os_str().as_encoded_bytes();
        let ends_with = |endings: &[&str]| {
            let tail = |len| &name[name.len().saturating_sub(len)..];
            endings
                .iter()
                .any(|ending| tail(ending.len()).eq_ignore_ascii_case(ending.as_bytes()))
        };
        if ends_with(&[".js", ".mjs", ".cjs", ".jsx"]) {
            Some(Self::JavaScript)
        } else if ends_with(&[".d.ts", ".d.mts", ".d.cts"]) {
            Some(Self::Declarations)
        } else if ends_with(&[".ts", ".mts", ".cts"]) {
            Some(Self::TypeScript)
        } else {
            ends_with(&[".tsx"]).then_some(Self::Tsx)
        }
    }

    pub fn or_default(path: &Path) -> Self {
        Self::of(path).unwrap_or(Self::JavaScript)
    }

    pub fn lexer(self, text: &str) -> Lexer<'_> {
        let syntax = match self {
            Self::JavaScript => Syntax::Es(EsSyntax {
                jsx: true,
                decorators: true,
                decorators_before_export: true,
                import_attributes: true,
                allow_super_outside_method: true,
                allow_return_outside_function: true,
                auto_accessors: true,
                explicit_resource_management: true,
                ..EsSyntax::default()
            }),
            _ => Syntax::Typescript(TsSyntax {
                tsx: self == Self::Tsx,
                dts: self == Self::Declarations,
                decorators: true,
                ..TsSyntax::default()
            }),
        };
        // Positions go on counting the byte-order mark, which must not hide a shebang.
        let code = text.strip_prefix('\u{feff}').unwrap_or(text);
        let end = ORIGIN + text.len() as u32;
        let input = StringInput::new(code, BytePos(end - code.len() as u32), BytePos(end));
        Lexer::new(syntax, EsVersion::latest(), input, None)
    }

    pub fn parser<'a>(self, text: &'a str, guard: &'a Guard) -> Parser<Recorder<'a>> {
        Parser::new_from(Recorder::new(self.lexer(text), guard, text.len()))
    }
}

pub(crate) fn file(source: SourceFile) -> Result<ParsedFile, ParseError> {
    let text = source.text();
    let parsed = guarded(text.len(), |guard| {
        let mut parser = Dialect::or_default(source.path()).parser(text, guard);
        let program = program(&mut parser)?;
        let (tree, names) = Lowering::new(ORIGIN, text.len(), guard).program(&program, text.len());
        Ok((parser.input().iter().tokens(text, ORIGIN, &names), tree))
    })?;
    match parsed {
        Ok((tokens, tree)) => Ok(ParsedFile::new(source, tokens, tree)),
        Err(errors) => Err(first_error(&source, errors)),
    }
}

/// What `read` makes of swc's own tree, which has the types and import lists that ours lacks.
pub(crate) fn read_program<T: Send>(
    source: &SourceFile,
    read: impl Fn(&Program) -> T + Sync,
) -> Option<T> {
    let found = guarded(source.text().len(), |guard| {
        let mut parser = Dialect::or_default(source.path()).parser(source.text(), guard);
        program(&mut parser).ok().as_ref().map(&read)
    });
    found.ok()?
}

pub(crate) fn error_count(source: &SourceFile) -> usize {
    let count = guarded(source.text().len(), |guard| {
        let mut parser = Dialect::or_default(source.path()).parser(source.text(), guard);
        program(&mut parser).map_or_else(|errors| errors.len(), |_| 0)
    });
    count.unwrap_or(1)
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
