//! What can follow a dot, by the file's classes and by those of its project.

use super::name::{Kind, Name, plain_type};
use super::scope::Scope;
use crate::{DeclarationKind, Parameter, Span, Symbol};

impl Scope {
    /// The type of a variable in scope, or else of a field of that name.
    pub fn type_of(&self, text: &str) -> Option<&str> {
        let field =
            || (self.named(text)).find(|name| name.kind == Kind::Field && name.type_name.is_some());
        self.visible(text).or_else(field)?.type_name.as_deref()
    }

    /// What is declared to follow `receiver` and a dot. That may be `this`, a variable, a class or
    /// an imported module. Members of other files, inherited ones too, need a project.
    pub fn members(&self, receiver: &str) -> Vec<Name> {
        let is_this = matches!(receiver, "this" | "super");
        let is_inner =
            |name: &Name| matches!(name.kind, Kind::Local | Kind::Parameter | Kind::Field);
        let owner = match is_this {
            true => self.class.as_deref(),
            false if self.visible(receiver).is_some_and(is_inner) => self.type_of(receiver),
            false => self.type_of(receiver).or(Some(receiver)),
        };
        let Some(owner) = owner else {
            return Vec::new();
        };
        let own = (self.declared().iter()).filter(|name| name.owner.as_deref() == Some(owner));
        let symbols = self.file.project().lookup(owner);
        let others = symbols.iter().flat_map(|symbol| self.usable(symbol));
        own.cloned().chain(others).collect()
    }

    /// What the project's module of this name exports.
    pub fn exports(&self, module: &str) -> Vec<Name> {
        let files = self.file.project().module(module);
        files.iter().flat_map(|file| self.usable(file)).collect()
    }

    /// What a call of a name may run. Without a receiver that is what is in scope or imported.
    pub fn callees(&self, receiver: Option<&str>, text: &str) -> Vec<Name> {
        let mut found = match receiver {
            Some(receiver) => self.members(receiver),
            None => {
                let symbols = self.file.project().lookup(text);
                let others = symbols.iter().filter(|symbol| self.is_elsewhere(symbol));
                let others = others
                    .flat_map(Symbol::signatures)
                    .map(|symbol| name_of(&symbol));
                let own = self.named(text).filter(|name| self.reaches(name)).cloned();
                let has_this = self.file.semantics().has_implicit_this();
                let members = has_this.then(|| self.members("this")).into_iter().flatten();
                let inherited = members.filter(|member| member.span.is_empty());
                own.chain(others).chain(inherited).collect()
            }
        };
        if found.is_empty() && receiver == Some("this") {
            found.extend(self.named(text).cloned());
        }
        found.retain(|name| name.text == text && name.parameters.is_some());
        found
    }

    /// Those of a symbol's members that other files declare and this one may use.
    fn usable(&self, symbol: &Symbol) -> Vec<Name> {
        let mut members = symbol.members();
        members.retain(|member| {
            let declaration = member.declaration();
            let is_named = !matches!(
                declaration.kind,
                DeclarationKind::Constructor | DeclarationKind::CallSignature
            );
            declaration.is_exported && is_named && self.is_elsewhere(member)
        });
        members.iter().map(name_of).collect()
    }

    fn is_elsewhere(&self, symbol: &Symbol) -> bool {
        (self.file.project().file()).is_some_and(|own| own.path() != symbol.path())
    }
}

fn name_of(symbol: &Symbol) -> Name {
    let declaration = symbol.declaration();
    let kind = match declaration.kind {
        DeclarationKind::Function | DeclarationKind::Constructor => Kind::Function,
        DeclarationKind::Variable => Kind::Field,
        DeclarationKind::Alias => Kind::Import,
        _ => Kind::Class,
    };
    let plain = |written: &Option<String>| written.as_deref().and_then(plain_type);
    let parameters = declaration.parameters.iter().map(|parameter| Parameter {
        type_name: plain(&parameter.type_name),
        ..parameter.clone()
    });
    Name {
        text: symbol.name().into(),
        kind,
        type_name: plain(&declaration.type_name),
        parameters: (kind == Kind::Function).then(|| parameters.collect()),
        is_constant: false,
        span: Span::default(),
        reach: Span::default(),
        function: None,
        owner: None,
    }
}
