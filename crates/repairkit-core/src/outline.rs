//! What a file imports and declares, as plain data.

use serde::{Deserialize, Serialize};

/// A file's imports and declarations, without the bodies of its functions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Outline {
    /// The package that the file declares, or `""`.
    pub package: String,
    /// Its imports, in source order.
    pub imports: Vec<Import>,
    /// What it declares at the top level, in source order.
    pub declarations: Vec<Declaration>,
    /// What it exports under a name that the file itself cannot use, as in `export { a as b }`.
    pub exports: Vec<Declaration>,
    /// Modules and objects all of whose members it exports too, as in `export * from "./a"`.
    pub reexports: Vec<Reference>,
}

/// One name that a file imports, or all the names of a module.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Import {
    /// What is imported.
    pub target: Reference,
    /// How the file can then name it.
    pub binds: Binds,
}

/// The names that an import adds to a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Binds {
    /// This name, for the target.
    Name(String),
    /// The name of each member of the target, as in `import java.util.*`.
    Members,
    /// None, as in `import "./setup"`.
    Nothing,
}

/// A dotted name, which starts in the file or in a module.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reference {
    /// The module, in the form that [`ModuleSystem::resolve`](crate::ModuleSystem::resolve) takes.
    pub module: Option<String>,
    /// The parts of the name. With none, the reference is to the module itself.
    pub path: Vec<String>,
}

/// A named thing. Each overload of a function is a declaration of its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Declaration {
    /// Its name.
    pub name: String,
    /// What it is.
    pub kind: DeclarationKind,
    /// Whether other files can use it under this name. For a member, whether it is not private.
    pub is_exported: bool,
    /// Whether it is a member of its class rather than of an instance.
    pub is_static: bool,
    /// The parameters of a function, constructor or call signature.
    pub parameters: Vec<Parameter>,
    /// The return type, or the type of a variable or field, as written.
    pub type_name: Option<String>,
    /// The types that it extends or implements, as written.
    pub supertypes: Vec<String>,
    /// The members that it declares itself. Those nested more than [`MAX_DEPTH`](Self::MAX_DEPTH)
    /// deep are left out.
    pub members: Vec<Declaration>,
    /// What an [alias](DeclarationKind::Alias) stands for.
    pub target: Option<Reference>,
}

/// What a declaration is, in any language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DeclarationKind {
    /// A function or method.
    Function,
    /// A constructor.
    Constructor,
    /// A member without a name that makes its type callable.
    CallSignature,
    /// A variable, constant, field or property.
    Variable,
    /// A class or record.
    Class,
    /// An interface, or a name for a type.
    Interface,
    /// An enum.
    Enum,
    /// A namespace, or a whole file.
    Module,
    /// Another name for its [`target`](Declaration::target).
    Alias,
}

/// One parameter of a function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name, or `""` for a pattern.
    pub name: String,
    /// Its type, as written.
    pub type_name: Option<String>,
    /// Whether a call can leave it out.
    pub is_optional: bool,
    /// Whether it takes all the remaining arguments.
    pub is_rest: bool,
}

impl Outline {
    /// The name of the export that stands for the module itself, as in `module.exports = f`.
    pub const WHOLE: &str = "=";
    /// The name of a default export. Where a module has none, it means the module itself.
    pub const DEFAULT: &str = "default";
}

impl Import {
    /// From its two parts.
    pub fn new(target: Reference, binds: Binds) -> Self {
        Self { target, binds }
    }
}

impl Reference {
    /// A dotted name of the file itself.
    pub fn local(path: impl IntoIterator<Item: Into<String>>) -> Self {
        let path = path.into_iter().map(Into::into).collect();
        Self { module: None, path }
    }

    /// A module itself.
    pub fn module(module: impl Into<String>) -> Self {
        let (module, path) = (Some(module.into()), Vec::new());
        Self { module, path }
    }

    /// A member of what this refers to.
    #[must_use]
    pub fn member(mut self, name: impl Into<String>) -> Self {
        self.path.push(name.into());
        self
    }
}

impl Declaration {
    /// How deep front ends nest declarations, so that copying or dropping one cannot overflow the stack.
    pub const MAX_DEPTH: usize = 8;

    /// A declaration of which nothing else is known yet.
    pub fn new(name: impl Into<String>, kind: DeclarationKind) -> Self {
        Self {
            name: name.into(),
            kind,
            is_exported: false,
            is_static: false,
            parameters: Vec::new(),
            type_name: None,
            supertypes: Vec::new(),
            members: Vec::new(),
            target: None,
        }
    }

    /// Another name for `target`.
    pub fn alias(name: impl Into<String>, target: Reference) -> Self {
        Self {
            target: Some(target),
            ..Self::new(name, DeclarationKind::Alias)
        }
    }
}

impl Parameter {
    /// A parameter that every call must give.
    pub fn new(name: impl Into<String>, type_name: Option<String>) -> Self {
        Self {
            name: name.into(),
            type_name,
            ..Self::default()
        }
    }
}
