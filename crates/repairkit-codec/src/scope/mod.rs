//! The names that a line can use.
//!
//! ```
//! use repairkit_codec::scope::{Kind, Scope};
//! use repairkit_core::{FrontEnd, Site, SourceFile};
//! use repairkit_js::JavaScript;
//!
//! let text = "function a(row) {}\nfunction b(column) {\n  return row;\n}\n";
//! let file = JavaScript.parse(SourceFile::new("a.js", text)?)?;
//! let scope = Scope::of(&Site::line(&file, 3)?).expect("a line has source");
//! assert_eq!(scope.visible("column").map(|it| it.kind), Some(Kind::Parameter));
//! assert!(scope.visible("row").is_none() && scope.is_declared("row"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod declarations;
mod members;

use std::sync::Arc;

use repairkit_core::{ParsedFile, Role, Site, Span};

use self::declarations::Declarations;

/// What a file declares, as one of its sites sees it. It knows the scopes of JavaScript, TypeScript
/// and Java. In another language, a name reaches as far as the function or class that declares it.
#[derive(Clone)]
pub struct Scope {
    file: ParsedFile,
    site: Span,
    /// Of the innermost function around the site.
    function: Option<Span>,
    class: Option<String>,
    declared: Arc<Declarations>,
}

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
    /// A function's parameters.
    pub parameters: Option<Parameters>,
    /// Where the file spells it. It is empty for a name of another file.
    pub span: Span,
    /// Where it can stand without a receiver.
    pub reach: Span,
    /// The function that it is a variable of.
    function: Option<Span>,
    /// The class that it is a member of.
    owner: Option<String>,
}

/// What a function takes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameters {
    /// Each one's name and type.
    pub names: Vec<(String, Option<String>)>,
    /// Whether the last takes all the remaining arguments.
    pub has_rest: bool,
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

impl Scope {
    /// That of a site with source. A file's declarations are found once.
    pub fn of(site: &Site) -> Option<Self> {
        let (file, span) = site.file().zip(site.span())?;
        let node = file.covering(span);
        let classes = std::iter::once(node).chain(node.ancestors());
        let class = classes
            .filter(|it| it.has(Role::CLASS))
            .find_map(|it| it.name());
        Some(Self {
            file: file.clone(),
            site: span,
            function: node.enclosing(Role::FUNCTION).map(|it| it.span()),
            class: class.map(String::from),
            declared: file.memo(Declarations::of),
        })
    }

    /// All that the file declares, in scope or not.
    pub fn declared(&self) -> &[Name] {
        self.declared.all()
    }

    /// The file's declarations of a name, in scope or not.
    pub fn named<'a>(&'a self, text: &str) -> impl Iterator<Item = &'a Name> + use<'a> {
        self.declared.named(text)
    }

    /// Whether the file declares a name anywhere.
    pub fn is_declared(&self, text: &str) -> bool {
        self.named(text).next().is_some()
    }

    /// What a name without a receiver means at the site.
    pub fn visible(&self, text: &str) -> Option<&Name> {
        let found = self.named(text).filter(|name| self.reaches(name));
        found.min_by_key(|name| (name.reach.len(), !name.kind.is_variable()))
    }

    /// Whether the site can use a declaration without a receiver.
    pub fn reaches(&self, name: &Name) -> bool {
        // A nested function may run after a later declaration has.
        let is_later = name.span.start >= self.site.end && name.function == self.function;
        let is_ordered = matches!(name.kind, Kind::Local | Kind::Global);
        name.reach.start <= self.site.end
            && self.site.start < name.reach.end
            && !name.reach.is_empty()
            && !(is_ordered && is_later)
    }

    /// Whether a class's members need `this`, as in JavaScript, where types are optional too.
    pub fn is_script(&self) -> bool {
        declarations::is_script(&self.file)
    }
}
