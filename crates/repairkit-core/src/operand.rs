//! An operand, reduced to a name, a kind and a type.

use serde::{Deserialize, Serialize};

use crate::{Binding, NodeId, Span};

/// An argument, a side of a binary expression, or a call's callee or base.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Operand {
    /// An identifier; a literal's value, so a string has no quotes; or, for what has no name,
    /// `<function>`, `<object>`, `<array>` or `<expr>`.
    pub name: String,
    /// Whether the name is an identifier or a literal.
    pub kind: OperandKind,
    /// Its type, where the syntax shows it.
    pub value_type: ValueType,
    /// False if `name` stands for a kind of node, which tells `<expr>` from the string `"<expr>"`.
    pub is_named: bool,
    /// Whether it is reached through optional chaining.
    pub is_optional: bool,
    /// Its bytes, with any parentheses around it, if the site has source.
    pub span: Option<Span>,
    /// The node of that span.
    pub node: Option<NodeId>,
    /// How tightly its text holds together.
    pub binding: Binding,
}

/// Whether an operand's name is an identifier or a literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum OperandKind {
    /// `ID`, which `<expr>` is too.
    #[serde(rename = "ID")]
    Identifier,
    /// `LIT`, which `this`, `<function>`, `<object>` and `<array>` are too.
    #[serde(rename = "LIT")]
    Literal,
}

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum ValueType {
    Number,
    String,
    Boolean,
    Object,
    Function,
    Undefined,
    Null,
    Regex,
    Unknown,
}

impl Operand {
    /// A named operand without source.
    #[inline]
    pub fn new(name: impl Into<String>, kind: OperandKind, value_type: ValueType) -> Self {
        Self {
            name: name.into(),
            kind,
            value_type,
            is_named: true,
            is_optional: false,
            span: None,
            node: None,
            binding: Binding::Tight,
        }
    }

    /// An identifier. Its type is unknown unless it is `undefined`.
    pub fn identifier(name: impl Into<String>) -> Self {
        let name = name.into();
        let value_type = match name.as_str() {
            "undefined" => ValueType::Undefined,
            _ => ValueType::Unknown,
        };
        Self::new(name, OperandKind::Identifier, value_type)
    }

    /// A literal with the given value.
    pub fn literal(value: impl Into<String>, value_type: ValueType) -> Self {
        Self::new(value, OperandKind::Literal, value_type)
    }
}

impl OperandKind {
    /// `ID` or `LIT`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Identifier => "ID",
            Self::Literal => "LIT",
        }
    }
}

impl ValueType {
    /// The eight types that the paper knows. Trained models depend on this list, so it never grows.
    pub const KNOWN: [ValueType; 8] = [
        Self::Number,
        Self::String,
        Self::Boolean,
        Self::Object,
        Self::Function,
        Self::Undefined,
        Self::Null,
        Self::Regex,
    ];

    /// Its name in lower case.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

impl std::fmt::Display for OperandKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.as_str())
    }
}
