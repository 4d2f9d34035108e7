//! What a representation can ask of a file's project.

use std::any::Any;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::search::{Item, Search, reference_in};
use super::visible::Visible;
use crate::{Declaration, DeclarationKind, Outline, ParsedFile};

/// A [`Project`](crate::Project) as one of its files sees it. Without one, every answer is empty.
///
/// Whatever leads back to that file finds the text in hand, never the project's copy, which may
/// hold the fix. A file that cannot be read or parsed is passed over.
#[derive(Clone, Default)]
pub struct ProjectView(Option<Arc<Visible>>);

/// A declaration or a whole file, found through a [`ProjectView`].
#[derive(Clone)]
pub struct Symbol {
    visible: Arc<Visible>,
    name: String,
    item: Item,
}

impl ParsedFile {
    /// What the file's project declares. The first call outlines this file, and each mutant is a
    /// file of its own.
    pub fn project(&self) -> ProjectView {
        ProjectView::clone(&self.memo(|file| ProjectView(Visible::from(file).map(Arc::new))))
    }
}

impl ProjectView {
    /// The file itself.
    pub fn file(&self) -> Option<Symbol> {
        let visible = self.0.clone()?;
        let (name, item) = (String::new(), Item::file(visible.own.clone()));
        Some(Symbol {
            visible,
            name,
            item,
        })
    }

    /// The declarations of a name such as `pad` or `util.pad` at the top level of the file, be it
    /// the file's own or imported. Overloads give several. Local variables are not considered.
    pub fn lookup(&self, name: &str) -> Vec<Symbol> {
        self.ask(|file| file.lookup(name))
    }

    /// All that the file's imports bind, each under the name that the file uses.
    pub fn imported(&self) -> Vec<Symbol> {
        self.ask(|file| file.named(file.search().imported(&file.item)))
    }

    /// The files of a module, named as an import of this file would name it.
    pub fn module(&self, module: &str) -> Vec<Symbol> {
        self.ask(|file| file.files(Some(module)))
    }

    /// The other files of its folder or package. This parses them all.
    pub fn siblings(&self) -> Vec<Symbol> {
        self.ask(|file| {
            let mut siblings = file.files(None);
            siblings.retain(|sibling| sibling.path() != file.path());
            siblings
        })
    }

    /// What `gather` makes of each nearby file: up to 30 siblings, and up to 30 that this file imports
    /// by a relative path. Neighbours share the results, of which there is one for each type, so
    /// `gather` must not capture anything that varies.
    pub fn nearby<T: Any + Send + Sync>(&self, gather: impl Fn(&ParsedFile) -> T) -> Vec<Arc<T>> {
        (self.0.as_ref()).map_or_else(Vec::new, |visible| visible.nearby(gather))
    }

    fn ask(&self, query: impl FnOnce(&Symbol) -> Vec<Symbol>) -> Vec<Symbol> {
        self.file().as_ref().map(query).unwrap_or_default()
    }
}

impl Symbol {
    /// The name that it was found under, which an import or export may have changed.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its declaration. That of a whole file is an empty [`Module`](DeclarationKind::Module).
    pub fn declaration(&self) -> &Declaration {
        self.item.declaration()
    }

    /// The [real path](crate::Files::real_path) of its file.
    pub fn path(&self) -> &Path {
        &self.item.module.path
    }

    /// The outline of its file.
    pub fn outline(&self) -> &Outline {
        &self.item.module.outline
    }

    /// What can follow it and a dot: a file's exports, or the members of a type or of a variable's
    /// type. Inherited ones come last, and private ones are included.
    pub fn members(&self) -> Vec<Symbol> {
        self.named((self.search()).members(std::slice::from_ref(&self.item), None))
    }

    /// Those of its [`members`](Self::members) that have a name. This parses fewer files.
    pub fn member(&self, name: &str) -> Vec<Symbol> {
        self.named((self.search()).members(std::slice::from_ref(&self.item), Some(name)))
    }

    /// What a call to it runs: a function itself, or constructors, or a type's call signatures.
    pub fn signatures(&self) -> Vec<Symbol> {
        match self.declaration().kind {
            DeclarationKind::Function => vec![self.clone()],
            _ => self.all_named(&self.name, self.search().signatures(&self.item)),
        }
    }

    /// What a name means where this is declared, such as its [type](Declaration::type_name).
    /// Type arguments are ignored.
    pub fn lookup(&self, name: &str) -> Vec<Symbol> {
        let reference = reference_in(name).unwrap_or_default();
        let name = reference.path.last().map_or("", String::as_str);
        self.all_named(name, self.search().resolve(&self.item, &reference))
    }

    fn files(&self, module: Option<&str>) -> Vec<Symbol> {
        let modules = self.visible.modules(&self.item.module, module, None);
        self.all_named("", modules.into_iter().map(Item::file).collect())
    }

    fn search(&self) -> Search<'_> {
        Search::new(&self.visible)
    }

    fn all_named(&self, name: &str, items: Vec<Item>) -> Vec<Symbol> {
        self.named(items.into_iter().map(|item| (name.to_owned(), item)))
    }

    fn named(&self, items: impl IntoIterator<Item = (String, Item)>) -> Vec<Symbol> {
        let symbol = |(name, item)| Symbol {
            visible: self.visible.clone(),
            name,
            item,
        };
        items.into_iter().map(symbol).collect()
    }
}

impl fmt::Debug for ProjectView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ProjectView").field(&self.file()).finish()
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Symbol({:?} in {:?})", self.name, self.path())
    }
}
