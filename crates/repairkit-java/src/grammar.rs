//! What each node kind of tree-sitter's Java grammar means to us.

use std::sync::LazyLock;

use repairkit_core::{Role, TokenKind};
use tree_sitter::Language;

pub(crate) static LANGUAGE: LazyLock<Language> =
    LazyLock::new(|| tree_sitter_java::LANGUAGE.into());

pub(crate) static GRAMMAR: LazyLock<Grammar> = LazyLock::new(Grammar::new);

/// Tables by tree-sitter's ids, because asking it for a name measures and checks a C string.
pub(crate) struct Grammar {
    kinds: Vec<Kind>,
    fields: Vec<&'static str>,
}

#[derive(Clone, Copy)]
pub(crate) struct Kind {
    pub name: &'static str,
    /// Keywords and punctuation are tokens only, and comments are neither.
    pub is_node: bool,
    /// What it is as a token, if it has no children or is a string. A comment is none.
    pub token: Option<TokenKind>,
    /// The roles that it has wherever it stands.
    role: Role,
}

const ERROR: Kind = Kind {
    name: "ERROR",
    is_node: true,
    token: Some(TokenKind::Punctuation),
    role: Role::ERROR,
};

impl Grammar {
    pub fn kind(&self, id: u16) -> &Kind {
        self.kinds.get(usize::from(id)).unwrap_or(&ERROR)
    }

    pub fn field(&self, id: Option<std::num::NonZeroU16>) -> &'static str {
        id.map_or("", |id| self.fields[usize::from(id.get())])
    }

    fn new() -> Self {
        let kind = |id| {
            let name = LANGUAGE.node_kind_for_id(id).unwrap_or_default();
            let is_named = LANGUAGE.node_kind_is_named(id);
            let token = token_kind(name, is_named);
            Kind {
                name,
                is_node: is_named && token.is_some(),
                token,
                role: own_role(name),
            }
        };
        let field = |id| LANGUAGE.field_name_for_id(id).unwrap_or_default();
        Self {
            kinds: (0..LANGUAGE.node_kind_count() as u16).map(kind).collect(),
            fields: (0..=LANGUAGE.field_count() as u16).map(field).collect(),
        }
    }
}

impl Kind {
    /// Its roles in the given `field` of its parent. `ancestors` ends with that parent.
    pub fn role(&self, field: &str, ancestors: &[&Kind]) -> Role {
        let mut upward = ancestors.iter().rev();
        let Some(parent) = upward.next() else {
            return self.role;
        };
        let in_function = parent.role.intersects(Role::FUNCTION);
        let is_statement = || {
            let holds_statements = matches!(
                parent.name,
                "program" | "block" | "constructor_body" | "switch_block_statement_group"
            );
            holds_statements || matches!(field, "body" | "consequence" | "alternative")
        };
        match (self.name, parent.name) {
            _ if in_function && field == "body" => self.role | Role::FUNCTION_BODY,
            ("block", "class_body" | "enum_body_declarations") => Role::FIELD,
            ("block", "static_initializer") => Role::NONE,
            ("block", _) => Role::STATEMENT,
            ("class_body", "object_creation_expression" | "enum_constant") => Role::CLASS,
            // The parameters of a record's header belong to no function.
            (_, "formal_parameters") => match upward.next() {
                Some(owner) if owner.role.intersects(Role::FUNCTION) => self.role | Role::PARAMETER,
                _ => self.role,
            },
            ("identifier", "inferred_parameters") => Role::PARAMETER,
            ("identifier", "lambda_expression") => Role::PARAMETER,
            ("variable_declarator", "spread_parameter") => Role::NAME,
            ("identifier", _) if field == "name" && declares(parent) => Role::NAME,
            ("switch_expression", name) if name != "ternary_expression" && is_statement() => {
                Role::STATEMENT
            }
            _ if self.role == Role::CLASS && is_statement() => Role::CLASS | Role::STATEMENT,
            _ => self.role,
        }
    }
}

/// Whether the child in its `name` field is a new name rather than the use of one.
fn declares(kind: &Kind) -> bool {
    !matches!(
        kind.name,
        "method_invocation" | "annotation" | "marker_annotation" | "scoped_identifier"
    )
}

fn own_role(name: &str) -> Role {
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
        "field_declaration" | "constant_declaration" | "enum_constant" | "static_initializer" => {
            Role::FIELD
        }
        "local_variable_declaration"
        | "explicit_constructor_invocation"
        | "import_declaration"
        | "package_declaration" => Role::STATEMENT,
        "parenthesized_expression" => Role::PARENTHESES,
        _ if name.ends_with("_statement") => Role::STATEMENT,
        _ => Role::NONE,
    }
}

fn token_kind(name: &str, is_named: bool) -> Option<TokenKind> {
    Some(match name {
        "line_comment" | "block_comment" => return None,
        "identifier" | "type_identifier" | "underscore_pattern" => TokenKind::Identifier,
        "string_literal" | "character_literal" => TokenKind::String,
        // Outside a literal, these are pieces of a string that lies in an error.
        "\"" | "\"\"\"" | "string_fragment" | "multiline_string_fragment" | "escape_sequence" => {
            TokenKind::Text
        }
        "null_literal" | "boolean_type" | "void_type" => TokenKind::Keyword,
        "this" | "super" | "true" | "false" => TokenKind::Keyword,
        _ if name.ends_with("_literal") && name != "class_literal" => TokenKind::Number,
        _ if !is_named && name.ends_with(char::is_alphabetic) => TokenKind::Keyword,
        _ => TokenKind::Punctuation,
    })
}
