//! The names that one place in a file can use.

use std::sync::Arc;

use super::model::Model;
use super::name::{Kind, Name};
use crate::{Node, ParsedFile, Role, Site, Span};

/// What a file declares, as one place in it sees it.
#[derive(Clone)]
pub struct Scope {
    pub(super) file: ParsedFile,
    site: Span,
    /// Of the innermost function around the site.
    function: Option<Span>,
    pub(super) class: Option<String>,
    model: Arc<Model>,
}

impl Scope {
    /// That of a site with source. A file's declarations are found once.
    pub fn of(site: &Site) -> Option<Self> {
        Some(Self::at(site.file()?, site.span()?))
    }

    /// That of any bytes of a file.
    pub fn at(file: &ParsedFile, span: Span) -> Self {
        let node = file.covering(span);
        let mut classes = node.upwards().filter(|above| above.has(Role::CLASS));
        Self {
            file: file.clone(),
            site: span,
            function: node
                .enclosing(Role::FUNCTION)
                .map(|function| function.span()),
            class: classes.find_map(Node::name).map(String::from),
            model: file.memo(Model::of),
        }
    }

    /// All that the file declares, in scope or not.
    pub fn declared(&self) -> &[Name] {
        &self.model.names
    }

    /// The file's declarations of a name, in scope or not.
    pub fn named<'a>(&'a self, text: &str) -> impl Iterator<Item = &'a Name> + use<'a> {
        let places = self.model.places.get(text).into_iter().flatten();
        places.map(|&place| &self.model.names[place])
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

    /// Whether the innermost declaration around the site, earlier or later, forbids assigning to a name.
    pub fn is_constant(&self, text: &str) -> bool {
        let around = self
            .named(text)
            .filter(|name| name.reach.contains(self.site));
        (around.min_by_key(|name| name.reach.len())).is_some_and(|it| it.is_constant)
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
}

impl Node<'_> {
    /// Whether it is a name that is looked up in scope.
    pub fn is_use(self) -> bool {
        let before = || Some(self.file().token_before(self.span().start)?.text);
        self.kind().eq_ignore_ascii_case("identifier")
            && self.file().semantics().is_use(self)
            && !matches!(self.field(), "key" | "label")
            && !matches!(before(), Some("." | "?." | "::" | "break" | "continue"))
    }
}
