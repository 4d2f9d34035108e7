//! Telling, without a compiler, that a patch leaves a name undeclared.

use repairkit_core::semantic::{Kind, Name, Scope, Semantics};
use repairkit_core::{Node, Site, Span, TokenKind, TokenRef};
use rustc_hash::FxHashSet;

/// Finds the patches of a line or a hunk that use a name out of scope, or take away a declaration that
/// other lines need. Where a name could come from elsewhere, as from a superclass, it doubts nothing.
pub struct UndeclaredNames<'a> {
    scope: Scope,
    semantics: &'static dyn Semantics,
    /// The names that the line uses, and those that the file uses and does not declare.
    known: FxHashSet<&'a str>,
    /// The line's declarations that other lines use.
    needed: Vec<String>,
    may_inherit: bool,
}

impl<'a> UndeclaredNames<'a> {
    /// For the patches of a site with source.
    pub fn new(site: &'a Site) -> Option<Self> {
        let (file, span, scope) = (site.file()?, site.span()?, Scope::of(site)?);
        let uses: Vec<_> = file.root().subtree().filter(|it| it.is_use()).collect();
        let name_of = |node: &Node<'a>| Some(node.tokens().next()?.text);
        let is_free = |text: &str| scope.named(text).all(|it| it.reach.is_empty());
        let known = uses.iter().filter_map(|node| {
            name_of(node).filter(|text| span.contains(node.span()) || is_free(text))
        });
        let is_needed = |name: &&Name| {
            let is_elsewhere =
                |it: &&Node<'_>| name.reach.contains(it.span()) && !span.contains(it.span());
            let mut others = uses.iter().filter(is_elsewhere);
            let namesakes = scope.named(&name.text);
            namesakes.filter(|it| it.reach.contains(name.reach)).count() == 1
                && others.any(|it| name_of(it) == Some(&name.text))
        };
        let own = scope.declared().iter().filter(|it| span.contains(it.span));
        Some(Self {
            known: known.collect(),
            needed: own.filter(is_needed).map(|it| it.text.clone()).collect(),
            may_inherit: file.semantics().may_inherit(file),
            semantics: file.semantics(),
            scope,
        })
    }

    /// Whether the site as a patch leaves it has such a fault.
    pub fn are_in(&self, patched: &Site) -> bool {
        let Some((file, tokens)) = patched.file().zip(patched.tokens()) else {
            return false;
        };
        let is_doubted = |it: &TokenRef<'_>| {
            it.kind == TokenKind::Identifier
                && self.doubts(it.text)
                && file.covering(it.span).is_use()
        };
        // The patch may declare the name itself. Finding that out reads the whole file.
        let is_declared = |span: Span, text| {
            Scope::of(patched).is_some_and(|scope| {
                scope.named(text).any(|it| {
                    it.span == span
                        || it.reach.contains(span)
                            && patched.span().is_some_and(|own| own.contains(it.span))
                })
            })
        };
        (self.needed.iter()).any(|name| tokens.clone().all(|it| it.text != name))
            || tokens
                .filter(is_doubted)
                .any(|it| !is_declared(it.span, it.text))
    }

    fn doubts(&self, text: &str) -> bool {
        let is_type = text.starts_with(char::is_uppercase) && text.contains(char::is_lowercase);
        let is_of_other_function =
            (self.scope.named(text)).any(|it| matches!(it.kind, Kind::Local | Kind::Parameter));
        !self.semantics.is_global(text)
            && !self.known.contains(text)
            && self.scope.visible(text).is_none()
            && (is_of_other_function || !(is_type || self.may_inherit))
    }
}
