//! A new language, Python, offered by the ordinary command line.
//!
//! ```text
//! alias python-repair='cargo run --release --example python_front_end --'
//! python-repair dataset mine path/to/repository --language python --out data
//! python-repair train data --repr EDIT --out model
//! python-repair fix app.py --line 12 --model model
//! ```

use std::collections::HashSet;
use std::process::ExitCode;

use repairkit::cli::{self, Toolkit};
use repairkit_core::{ParseError, Role, TokenKind};
use repairkit_tree_sitter::{Grammar, Kind, LanguageFn, TreeSitter};

/// What the node kinds of tree-sitter's Python grammar mean.
pub struct Python;

impl Grammar for Python {
    const LANGUAGE: &str = "python";
    const EXTENSIONS: &[&str] = &["py", "pyi"];
    const PARSER: LanguageFn = tree_sitter_python::LANGUAGE;

    fn token_kind(kind: &str, is_named: bool) -> Option<TokenKind> {
        Some(match kind {
            "comment" | "line_continuation" => return None,
            "identifier" => TokenKind::Identifier,
            "integer" | "float" => TokenKind::Number,
            "string" => TokenKind::String,
            "true" | "false" | "none" => TokenKind::Keyword,
            _ if !is_named && kind.ends_with(char::is_alphabetic) => TokenKind::Keyword,
            _ => TokenKind::Punctuation,
        })
    }

    fn role(kind: &str) -> Role {
        match kind {
            "function_definition" => Role::FUNCTION | Role::STATEMENT,
            "class_definition" => Role::CLASS | Role::STATEMENT,
            "lambda" => Role::FUNCTION,
            "parenthesized_expression" => Role::PARENTHESES,
            _ if kind.ends_with("_statement") => Role::STATEMENT,
            _ => Role::NONE,
        }
    }

    fn role_in(kind: &Kind, field: &str, ancestors: &[&Kind]) -> Role {
        let above = |levels| ancestors.iter().nth_back(levels).map_or("", |it| it.name);
        match (kind.name, field, above(0)) {
            (_, "body", "function_definition" | "lambda") => kind.role | Role::FUNCTION_BODY,
            ("keyword_separator" | "positional_separator", ..) => Role::NONE,
            (_, _, "parameters" | "lambda_parameters") => Role::PARAMETER,
            ("identifier", "name", parent) if parent != "keyword_argument" => Role::NAME,
            ("identifier" | "attribute", "left", "assignment") => Role::NAME,
            ("expression_statement", ..) if above(1) == "class_definition" => {
                Role::FIELD | Role::STATEMENT
            }
            _ => kind.role,
        }
    }

    /// The grammar's scanner overflows at some hundreds of nested blocks.
    fn check_limits(text: &str) -> Result<(), ParseError> {
        const LIMIT: usize = 300;
        let indentations: HashSet<_> = (text.lines())
            .map(|line| &line[..line.len() - line.trim_start().len()])
            .collect();
        let too_many = ParseError::limit("the number of different indentations", LIMIT);
        (indentations.len() <= LIMIT).then_some(()).ok_or(too_many)
    }
}

/// The built-in toolkit and Python.
pub fn toolkit() -> Toolkit {
    let mut toolkit = Toolkit::builtin();
    toolkit.front_ends = toolkit.front_ends.with(TreeSitter::<Python>::new());
    toolkit
}

fn main() -> ExitCode {
    cli::run(&toolkit(), std::env::args_os())
}
