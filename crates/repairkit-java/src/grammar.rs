//! What each node kind of tree-sitter's Java grammar means to us.

use std::sync::LazyLock;

use repairkit_core::semantic::Semantics;
use repairkit_core::{Role, Span, Token, TokenKind};
use repairkit_tree_sitter::{Grammar, Kind, LanguageFn, TreeSitter};

use crate::semantics::JavaSemantics;

pub(crate) static PARSER: LazyLock<TreeSitter<JavaGrammar>> = LazyLock::new(TreeSitter::new);

pub(crate) struct JavaGrammar;

impl Grammar for JavaGrammar {
    const LANGUAGE: &str = "java";
    const EXTENSIONS: &[&str] = &["java"];
    const PARSER: LanguageFn = tree_sitter_java_orchard::LANGUAGE;
    const SEMANTICS: &dyn Semantics = &JavaSemantics;

    fn token_kind(name: &str, is_named: bool) -> Option<TokenKind> {
        Some(match name {
            "line_comment" | "block_comment" => return None,
            "identifier" | "type_identifier" | "underscore_pattern" => TokenKind::Identifier,
            "string_literal" | "character_literal" => TokenKind::String,
            "modifier" | "visibility" => TokenKind::Keyword,
            "null_literal" | "boolean_type" | "void_type" => TokenKind::Keyword,
            "this" | "super" | "true" | "false" => TokenKind::Keyword,
            _ if name.ends_with("_literal") && name != "class_literal" => TokenKind::Number,
            _ if !is_named && name.ends_with(char::is_alphabetic) => TokenKind::Keyword,
            _ => TokenKind::Punctuation,
        })
    }

    fn is_only_token(name: &str) -> bool {
        matches!(name, "modifier" | "visibility")
    }

    fn role(name: &str) -> Role {
        match name {
            "class_declaration"
            | "interface_declaration"
            | "enum_declaration"
            | "record_declaration"
            | "annotation_type_declaration" => Role::CLASS,
            "method_declaration"
            | "constructor_declaration"
            | "compact_constructor_declaration"
            | "annotation_type_element_declaration"
            | "lambda_expression" => Role::FUNCTION,
            "field_declaration"
            | "constant_declaration"
            | "enum_constant"
            | "static_initializer" => Role::FIELD,
            "local_variable_declaration"
            | "explicit_constructor_invocation"
            | "import_declaration"
            | "package_declaration" => Role::STATEMENT,
            "parenthesized_expression" => Role::PARENTHESES,
            _ if name.ends_with("_statement") => Role::STATEMENT,
            _ => Role::NONE,
        }
    }

    fn role_in(kind: &Kind, field: &str, ancestors: &[&Kind]) -> Role {
        let mut upward = ancestors.iter().rev();
        let Some(parent) = upward.next() else {
            return kind.role;
        };
        let in_function = parent.role.intersects(Role::FUNCTION);
        let is_statement = || {
            let holds_statements = matches!(
                parent.name,
                "program" | "block" | "constructor_body" | "switch_block_statement_group"
            );
            holds_statements || matches!(field, "body" | "consequence" | "alternative")
        };
        match (kind.name, parent.name) {
            _ if in_function && field == "body" => kind.role | Role::FUNCTION_BODY,
            ("block", "class_body" | "enum_body_declarations") => Role::FIELD,
            ("block", "static_initializer") => Role::NONE,
            ("block", _) => Role::STATEMENT,
            ("class_body", "object_creation_expression" | "enum_constant") => Role::CLASS,
            // The parameters of a record's header belong to no function.
            (_, "formal_parameters") => match upward.next() {
                Some(owner) if owner.role.intersects(Role::FUNCTION) => kind.role | Role::PARAMETER,
                _ => kind.role,
            },
            ("identifier", "inferred_parameters") => Role::PARAMETER,
            ("identifier", "lambda_expression") => Role::PARAMETER,
            ("variable_declarator", "spread_parameter") => Role::NAME,
            ("identifier", _) if field == "name" && declares(parent) => Role::NAME,
            ("switch_expression", name) if name != "ternary_expression" && is_statement() => {
                Role::STATEMENT
            }
            _ if kind.role == Role::CLASS && is_statement() => Role::CLASS | Role::STATEMENT,
            _ => kind.role,
        }
    }

    /// `@interface` is one keyword, and a string that lies in an error has no node.
    fn correct_tokens(tokens: &mut Vec<Token>, text: &str) {
        let starts = tokens.iter().map(|token| token.span.start);
        let ends = [0].into_iter().chain(tokens.iter().map(|it| it.span.end));
        let gaps = ends.zip(starts.chain([text.len() as u32])).map(Span::from);
        let strings: Vec<_> = gaps.flat_map(|gap| strings_in(text, gap)).collect();
        if !strings.is_empty() {
            tokens.extend(strings);
            tokens.sort_by_key(|it| it.span);
        }
        tokens.dedup_by(|next, first| {
            let joined = Span::new(first.span.start, next.span.end);
            let is_keyword = text.get(joined.range()) == Some("@interface");
            if is_keyword {
                (first.kind, first.span) = (TokenKind::Keyword, joined);
            }
            is_keyword
        });
    }
}

/// Those of a gap between tokens, which otherwise holds white space and comments.
fn strings_in(text: &str, gap: Span) -> impl Iterator<Item = Token> {
    let mut rest = text.get(gap.range()).unwrap_or_default();
    std::iter::from_fn(move || {
        loop {
            rest = &rest[rest.find(['/', '"'])?..];
            let Some(quote) = ["\"\"\"", "\""]
                .into_iter()
                .find(|quote| rest.starts_with(quote))
            else {
                let end = if rest.starts_with("/*") { "*/" } else { "\n" };
                rest = rest.get(2..)?.split_once(end)?.1;
                continue;
            };
            let start = gap.end - rest.len() as u32;
            rest = &rest[quote.len()..];
            while !rest.starts_with(quote) {
                let skipped = 1 + usize::from(rest.starts_with('\\'));
                rest = &rest[rest.char_indices().nth(skipped)?.0..];
            }
            rest = &rest[quote.len()..];
            let span = Span::new(start, gap.end - rest.len() as u32);
            return Some(Token {
                kind: TokenKind::String,
                span,
            });
        }
    })
}

/// Whether the child in its `name` field is a new name rather than the use of one.
fn declares(kind: &Kind) -> bool {
    !matches!(
        kind.name,
        "method_invocation" | "annotation" | "marker_annotation" | "scoped_identifier"
    )
}
