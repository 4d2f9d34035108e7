//! What the model holds.

use std::borrow::Cow;

use crate::{Node, Parameter, Role, Span};

/// A declared name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Name {
    /// How it is spelled.
    pub text: String,
    /// What it names.
    pub kind: Kind,
    /// Its type, or what it returns, without type arguments. An array's ends in `[]`.
    pub type_name: Option<String>,
    /// A function's parameters, with types as [`type_name`](Self::type_name) has them.
    pub parameters: Option<Vec<Parameter>>,
    /// Whether it cannot be assigned to. Only JavaScript's `const` is known to be so.
    pub is_constant: bool,
    /// Where the file spells it. It is empty for a name of another file.
    pub span: Span,
    /// Where it can stand without a receiver.
    pub reach: Span,
    /// The function that it is a variable of.
    pub(super) function: Option<Span>,
    /// The class that it is a member of.
    pub(super) owner: Option<String>,
}

/// A place that gives a variable or a property a value. Unlike a [`Name`], it may be an assignment.
#[derive(Debug)]
#[non_exhaustive]
pub struct Definition<'a> {
    /// What gets the value.
    pub name: Cow<'a, str>,
    /// One word, such as `parameter`, `counter` or `assigned`.
    pub kind: &'static str,
    /// Its bytes, with those of the value.
    pub span: Span,
    /// The function that it holds in, or the file. Blocks do not count.
    pub reach: Span,
    /// Whether the name is used after a dot.
    pub is_property: bool,
    /// The expression that is given.
    pub value: Option<Node<'a>>,
    /// The types that annotations and comments give it, the surest first.
    pub types: Vec<String>,
}

/// What a name is declared as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A variable of a function.
    Local,
    /// A parameter.
    Parameter,
    /// A variable outside any function or class.
    Global,
    /// A field or an enum's constant.
    Field,
    /// A function or method.
    Function,
    /// A class, interface, enum or type.
    Class,
    /// Whatever an import binds.
    Import,
}

impl Name {
    /// Whether a class of the file declares it as a field or a method.
    pub fn is_member(&self) -> bool {
        self.owner.is_some()
    }
}

impl Kind {
    /// Whether it holds a value, and is not code or a type.
    pub fn is_variable(self) -> bool {
        matches!(
            self,
            Self::Local | Self::Parameter | Self::Global | Self::Field
        )
    }
}

impl<'a> Definition<'a> {
    /// A variable's, with no value or type yet. It reaches as far as the function around `node`.
    pub fn new(node: Node<'a>, name: impl Into<Cow<'a, str>>, kind: &'static str) -> Self {
        let function = node.enclosing(Role::FUNCTION);
        Self {
            name: name.into(),
            kind,
            span: node.span(),
            reach: function.map_or(node.file().span(), Node::span),
            is_property: false,
            value: None,
            types: Vec::new(),
        }
    }
}

/// A written type as [`Name::type_name`] has it.
pub(super) fn plain_type(written: &str) -> Option<String> {
    let is_in_name = |c: char| c.is_alphanumeric() || "_$.".contains(c);
    let name = written.split(|c| !is_in_name(c)).next()?;
    let brackets = if written.ends_with("[]") { "[]" } else { "" };
    (!name.is_empty() && name != "var").then(|| [name, brackets].concat())
}
