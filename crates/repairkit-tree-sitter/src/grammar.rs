//! What a grammar's node kinds mean.

use std::num::NonZeroU16;

use repairkit_core::semantic::{ByRoles, Semantics};
use repairkit_core::{ParseError, Role, Token, TokenKind};
use tree_sitter::Language;
use tree_sitter_language::LanguageFn;

/// A tree-sitter grammar, and the meaning of its node kinds.
pub trait Grammar {
    /// The language's name in lower case.
    const LANGUAGE: &'static str;
    /// The extensions of its files, without the dot.
    const EXTENSIONS: &'static [&'static str];
    /// The grammar, as its crate exports it.
    const PARSER: LanguageFn;
    /// What the roles do not tell about its names, such as block scopes and globals.
    const SEMANTICS: &'static dyn Semantics = &ByRoles;

    /// What a node of this kind is as a token when it has no children, or `None` for a comment.
    /// A [`String`](TokenKind::String) is one token even with children.
    ///
    /// Keywords and punctuation are the kinds that tree-sitter does not call named.
    fn token_kind(kind: &str, is_named: bool) -> Option<TokenKind>;

    /// Whether a named kind is only a token, and no node of the tree.
    fn is_only_token(_kind: &str) -> bool {
        false
    }

    /// The roles that a node of this kind has wherever it stands.
    fn role(kind: &str) -> Role;

    /// Its roles in a field of its parent. `ancestors` ends with that parent.
    fn role_in(kind: &Kind, _field: &str, _ancestors: &[&Kind]) -> Role {
        kind.role
    }

    /// Refuses text that the grammar cannot take. A grammar's scanner is C code, and one that
    /// runs out of room aborts the process.
    fn check_limits(_text: &str) -> Result<(), ParseError> {
        Ok(())
    }

    /// Corrects the finished tokens of `text`, for a grammar whose leaves are not quite tokens.
    fn correct_tokens(_tokens: &mut Vec<Token>, _text: &str) {}
}

/// One kind of node.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    /// Its name in the grammar.
    pub name: &'static str,
    /// What [`Grammar::role`] gave it.
    pub role: Role,
    /// Keywords and punctuation are tokens only, and comments are neither.
    pub(crate) is_node: bool,
    pub(crate) token: Option<TokenKind>,
}

/// Tables by tree-sitter's ids, because asking it for a name measures and checks a C string.
pub(crate) struct Tables {
    pub language: &'static Language,
    pub check_limits: fn(&str) -> Result<(), ParseError>,
    kinds: Vec<Kind>,
    fields: Vec<&'static str>,
}

const ERROR: Kind = Kind {
    name: "ERROR",
    role: Role::ERROR,
    is_node: true,
    token: Some(TokenKind::Punctuation),
};

impl Tables {
    pub fn new<G: Grammar>() -> Self {
        // Trees hold names for ever, and tree-sitter lends them from this one pointer.
        let language: &'static Language = Box::leak(Box::new(G::PARSER.into()));
        let kind = |id| {
            let name = language.node_kind_for_id(id).unwrap_or_default();
            let is_named = language.node_kind_is_named(id);
            let token = G::token_kind(name, is_named);
            Kind {
                name,
                role: G::role(name),
                is_node: is_named && token.is_some() && !G::is_only_token(name),
                token,
            }
        };
        let field = |id| language.field_name_for_id(id).unwrap_or_default();
        Self {
            language,
            check_limits: G::check_limits,
            kinds: (0..language.node_kind_count() as u16).map(kind).collect(),
            fields: (0..=language.field_count() as u16).map(field).collect(),
        }
    }

    pub fn kind(&self, id: u16) -> &Kind {
        self.kinds.get(usize::from(id)).unwrap_or(&ERROR)
    }

    pub fn field(&self, id: Option<NonZeroU16>) -> &'static str {
        id.map_or("", |id| self.fields[usize::from(id.get())])
    }
}
