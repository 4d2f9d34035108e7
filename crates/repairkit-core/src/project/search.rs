//! Follows a name through imports, aliases, re-exports and supertypes to its declarations.

use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, LazyLock};

use super::table::Module;
use super::visible::Visible;
use crate::{Binds, Declaration, DeclarationKind as Kind, Outline, Reference};

/// The most references that are followed one inside another, which bounds the recursion.
const MAX_NESTED: usize = 24;
/// The most references that one query follows, since cycles can branch.
const MAX_STEPS: usize = 50_000;

static FILE: LazyLock<Declaration> = LazyLock::new(|| Declaration::new("", Kind::Module));

/// A declaration of a file, or the file itself.
#[derive(Clone)]
pub(super) struct Item {
    pub module: Arc<Module>,
    /// An index into the outline's declarations followed by its exports, then one for each level
    /// of members.
    indices: Vec<usize>,
}

/// One query.
pub(super) struct Search<'a> {
    visible: &'a Visible,
    /// The references being followed. To meet one again is to have gone round a cycle.
    open: Vec<(Item, Reference)>,
    steps: usize,
}

impl Item {
    pub fn file(module: Arc<Module>) -> Self {
        let indices = Vec::new();
        Self { module, indices }
    }

    pub fn declaration(&self) -> &Declaration {
        let (outline, Some((&first, rest))) = (&self.module.outline, self.indices.split_first())
        else {
            return &FILE;
        };
        let top = (outline.declarations.get(first))
            .unwrap_or_else(|| &outline.exports[first - outline.declarations.len()]);
        rest.iter().fold(top, |owner, &index| &owner.members[index])
    }

    fn is_file(&self) -> bool {
        self.indices.is_empty()
    }

    fn id(&self) -> (*const Module, Vec<usize>) {
        (Arc::as_ptr(&self.module), self.indices.clone())
    }

    fn parent(&self) -> Option<Item> {
        let (module, indices) = (self.module.clone(), self.indices.split_last()?.1.to_vec());
        Some(Item { module, indices })
    }

    /// Its own members, or a file's exports, that pass a test.
    fn children(&self, test: impl Fn(&Declaration) -> bool) -> Vec<Item> {
        let outline = &self.module.outline;
        match self.is_file() {
            true => self.pick(
                outline.declarations.iter().chain(&outline.exports),
                |child| child.is_exported && test(child),
            ),
            false => self.pick(&self.declaration().members, test),
        }
    }

    fn pick<'a>(
        &self,
        children: impl IntoIterator<Item = &'a Declaration>,
        test: impl Fn(&Declaration) -> bool,
    ) -> Vec<Item> {
        let child = |(index, _)| Item {
            module: self.module.clone(),
            indices: [&self.indices[..], &[index]].concat(),
        };
        let children = children.into_iter().enumerate();
        children
            .filter(|(_, child)| test(child))
            .map(child)
            .collect()
    }

    /// What it takes further members from.
    fn bases(&self) -> Vec<Reference> {
        if self.is_file() {
            return self.module.outline.reexports.clone();
        }
        let declaration = self.declaration();
        let own_type =
            (declaration.type_name.iter()).filter(|_| declaration.kind == Kind::Variable);
        let types = own_type.chain(&declaration.supertypes);
        types.filter_map(|text| reference_in(text)).collect()
    }
}

impl<'a> Search<'a> {
    pub fn new(visible: &'a Visible) -> Self {
        Self {
            visible,
            open: Vec::new(),
            steps: 0,
        }
    }

    /// What a reference means where `from` is declared.
    pub fn resolve(&mut self, from: &Item, reference: &Reference) -> Vec<Item> {
        let is_cycle =
            |(item, open): &(Item, Reference)| open == reference && item.id() == from.id();
        self.steps += 1;
        if self.steps > MAX_STEPS || self.open.len() >= MAX_NESTED || self.open.iter().any(is_cycle)
        {
            return Vec::new();
        }
        self.open.push((from.clone(), reference.clone()));
        let (mut found, path) = match (&reference.module, &reference.path[..]) {
            (Some(module), path) => (self.module(from, Some(module), path.first()), path),
            (None, [name, rest @ ..]) => (self.in_scope(from, name), rest),
            (None, []) => (Vec::new(), &[][..]),
        };
        for (index, name) in path.iter().enumerate() {
            let members = self.member(&found, name);
            let is_default = index == 0 && reference.module.is_some() && name == Outline::DEFAULT;
            if !(is_default && members.is_empty()) {
                found = members;
            }
        }
        self.open.pop();
        found
    }

    /// The members with a name, own ones first.
    pub fn member(&mut self, owners: &[Item], name: &str) -> Vec<Item> {
        let found = self.members(owners, Some(name));
        found.into_iter().map(|(_, item)| item).collect()
    }

    /// All members or those with a name, each under the name that its owner gives it.
    pub fn members(&mut self, owners: &[Item], name: Option<&str>) -> Vec<(String, Item)> {
        let (mut found, mut hidden) = (Vec::new(), HashSet::new());
        self.visit_owners(owners, |owner, is_base| {
            let mut own = owner.children(|member| {
                name.is_none_or(|name| name == member.name)
                    && !is_signature(member)
                    && member.name != Outline::WHOLE
                    && !(is_base && owner.is_file() && member.name == Outline::DEFAULT)
            });
            // A class overrides a method by its signature, and a file overrides an export by name.
            let key = |item: &Item| {
                let member = item.declaration();
                let parameters = member.parameters.iter().filter(|_| !owner.is_file());
                let types: Vec<_> = parameters
                    .map(|parameter| parameter.type_name.clone())
                    .collect();
                (member.name.clone(), types)
            };
            own.retain(|item| !is_base || !hidden.contains(&key(item)));
            hidden.extend(own.iter().map(key));
            let is_done = name.is_some() && owner.is_file() && !own.is_empty();
            found.extend(own);
            is_done
        });
        let named = |item: Item| {
            let name = item.declaration().name.clone();
            let targets = self.targets(item).into_iter();
            targets.map(move |item| (name.clone(), item))
        };
        let mut seen = HashSet::new();
        (found.into_iter().flat_map(named))
            .filter(|(name, item)| seen.insert((name.clone(), item.id())))
            .collect()
    }

    /// The nearest constructors or call signatures.
    pub fn signatures(&mut self, item: &Item) -> Vec<Item> {
        let mut found = Vec::new();
        self.visit_owners(std::slice::from_ref(item), |owner, _| {
            found = owner.children(is_signature);
            !found.is_empty()
        });
        found
    }

    /// Every name that a file takes from others.
    pub fn imported(&mut self, file: &Item) -> Vec<(String, Item)> {
        let mut found = Vec::new();
        for import in &file.module.outline.imports {
            match &import.binds {
                Binds::Name(name) => {
                    let items = self.resolve(file, &import.target).into_iter();
                    found.extend(items.map(|item| (name.clone(), item)));
                }
                Binds::Members => {
                    let owners = self.resolve(file, &import.target);
                    found.extend(self.members(&owners, None));
                }
                Binds::Nothing => {}
            }
        }
        found
    }

    /// Visits items and their bases, nearest first and each once, until `visit` gives true.
    fn visit_owners(&mut self, items: &[Item], mut visit: impl FnMut(&Item, bool) -> bool) {
        let (mut owners, mut is_base) = (items.to_vec(), false);
        let (mut seen, mut bases) = (HashSet::new(), VecDeque::new());
        loop {
            for owner in owners.iter().filter(|owner| seen.insert(owner.id())) {
                if visit(owner, is_base) {
                    return;
                }
                bases.extend(owner.bases().into_iter().map(|base| (owner.clone(), base)));
            }
            let Some((from, base)) = bases.pop_front() else {
                return;
            };
            (owners, is_base) = (self.resolve(&from, &base), true);
        }
    }

    /// What a module, or else the siblings, give to a file that imports them whole.
    fn module(&mut self, from: &Item, module: Option<&str>, name: Option<&String>) -> Vec<Item> {
        let mut found = Vec::new();
        for module in (self.visible).modules(&from.module, module, name.map(String::as_str)) {
            let file = Item::file(module);
            let whole = file.children(|export| export.name == Outline::WHOLE);
            let outline = &file.module.outline;
            let has_more = outline.exports.len() > whole.len()
                || !outline.reexports.is_empty()
                || outline.declarations.iter().any(|it| it.is_exported);
            let keeps_file = whole.is_empty() || has_more;
            found.extend(whole.into_iter().flat_map(|item| self.targets(item)));
            found.extend(keeps_file.then_some(file));
        }
        found
    }

    /// The types of enclosing declarations come first, then the file's own names, then its imports.
    fn in_scope(&mut self, from: &Item, name: &String) -> Vec<Item> {
        let is_type = |declaration: &Declaration| {
            matches!(
                declaration.kind,
                Kind::Class | Kind::Interface | Kind::Enum | Kind::Module
            )
        };
        let nested = std::iter::successors(Some(from.clone()), Item::parent)
            .take_while(|scope| !scope.is_file())
            .map(|scope| scope.children(|member| member.name == *name && is_type(member)))
            .find(|found| !found.is_empty());
        let (file, outline) = (Item::file(from.module.clone()), &from.module.outline);
        let own =
            nested.unwrap_or_else(|| file.pick(&outline.declarations, |own| own.name == *name));
        if !own.is_empty() {
            return own
                .into_iter()
                .flat_map(|item| self.targets(item))
                .collect();
        }
        let named: Vec<_> = (outline.imports.iter())
            .filter(|import| matches!(&import.binds, Binds::Name(bound) if bound == name))
            .collect();
        let mut found = Vec::new();
        for import in &named {
            found.extend(self.resolve(&file, &import.target));
        }
        if !named.is_empty() {
            return found;
        }
        if self.visible.sees_siblings() {
            let siblings = self.module(&file, None, Some(name));
            found = self.member(&siblings, name);
        }
        for import in &outline.imports {
            if import.binds == Binds::Members && found.is_empty() {
                found = self.resolve(&file, &import.target.clone().member(name));
            }
        }
        found
    }

    /// What an alias stands for. One that leads nowhere is kept, since its name is still known.
    fn targets(&mut self, item: Item) -> Vec<Item> {
        let found = (item.declaration().target.as_ref()).map(|target| self.resolve(&item, target));
        found
            .filter(|targets| !targets.is_empty())
            .unwrap_or(vec![item])
    }
}

fn is_signature(declaration: &Declaration) -> bool {
    matches!(declaration.kind, Kind::Constructor | Kind::CallSignature)
}

/// The dotted name of a type as written, without its type arguments. An array or a union has none.
pub(super) fn reference_in(text: &str) -> Option<Reference> {
    let name = match text.split_once('<') {
        Some((name, arguments)) => arguments.ends_with('>').then_some(name)?,
        None => text,
    };
    let is_plain = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$' | '.' | '#');
    (name.chars().all(is_plain)).then(|| Reference::local(name.split('.')))
}
