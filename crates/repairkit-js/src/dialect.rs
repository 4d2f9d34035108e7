//! Which syntax a file is read in.

use std::path::Path;

use repairkit_core::ParsedFile;
use swc_common::BytePos;
use swc_ecma_ast::EsVersion;
use swc_ecma_parser::{EsSyntax, FlowSyntax, Lexer, Parser, StringInput, Syntax, TsSyntax};

use crate::lexer::Recorder;
use crate::stack::Guard;

/// swc's position of a text's first byte.
pub(crate) const ORIGIN: u32 = 1;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    JavaScript,
    Flow,
    TypeScript,
    Tsx,
    Declarations,
}

impl Dialect {
    /// As far as the extension tells.
    pub fn of(path: &Path) -> Option<Self> {
        if ends_with(path, &[".js", ".mjs", ".cjs", ".jsx"]) || is_component(path) {
            Some(Self::JavaScript)
        } else if ends_with(path, &[".d.ts", ".d.mts", ".d.cts"]) {
            Some(Self::Declarations)
        } else if ends_with(path, &[".ts", ".mts", ".cts"]) {
            Some(Self::TypeScript)
        } else {
            ends_with(path, &[".tsx"]).then_some(Self::Tsx)
        }
    }

    pub fn or_default(path: &Path) -> Self {
        Self::of(path).unwrap_or(Self::JavaScript)
    }

    /// The field of the root node, which records a dialect that the extension does not tell.
    pub fn mark(self, path: &Path) -> &'static str {
        match self {
            _ if self == Self::or_default(path) => "",
            Self::Flow => "flow",
            Self::Tsx => "tsx",
            _ => "typescript",
        }
    }

    pub fn of_parsed(file: &ParsedFile) -> Self {
        match file.root().field() {
            "" => Self::or_default(file.path()),
            "flow" => Self::Flow,
            "tsx" => Self::Tsx,
            _ => Self::TypeScript,
        }
    }

    pub fn lexer(self, text: &str) -> Lexer<'_> {
        let syntax = match self {
            Self::JavaScript => Syntax::Es(EsSyntax {
                jsx: true,
                decorators: true,
                decorators_before_export: true,
                export_default_from: true,
                import_attributes: true,
                allow_super_outside_method: true,
                allow_return_outside_function: true,
                auto_accessors: true,
                explicit_resource_management: true,
                ..EsSyntax::default()
            }),
            Self::Flow => Syntax::Flow(FlowSyntax {
                jsx: true,
                all: true,
                enums: true,
                decorators: true,
                components: true,
                ..FlowSyntax::default()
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

pub(crate) fn is_component(path: &Path) -> bool {
    ends_with(path, &[".vue", ".svelte"])
}

/// This runs for every site, and `Path::extension` would parse the path each time.
fn ends_with(path: &Path, endings: &[&str]) -> bool {
    let name = path.as_os_str().as_encoded_bytes();
    let tail = |len| &name[name.len().saturating_sub(len)..];
    (endings.iter()).any(|ending| tail(ending.len()).eq_ignore_ascii_case(ending.as_bytes()))
}

/// Whether a comment before the code holds `@flow` or `@noflow`. Directives may stand before it.
pub(crate) fn has_flow_pragma(text: &str) -> bool {
    let mut rest = text.trim_start_matches('\u{feff}');
    loop {
        rest = rest.trim_start();
        let end = match rest.get(..2) {
            Some("/*") => "*/",
            Some("//" | "#!" | "'u" | "\"u") => "\n",
            _ => return false,
        };
        let (comment, after) = rest.split_once(end).unwrap_or((rest, ""));
        let mut words = comment.split(|c: char| c.is_whitespace() || matches!(c, '*' | '/'));
        if words.any(|word| matches!(word, "@flow" | "@noflow")) {
            return true;
        }
        rest = after;
    }
}
