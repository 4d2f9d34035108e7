//! What a language must tell about its imports.

use std::path::{Path, PathBuf};

use crate::{Files, Outline, ParsedFile, SourceFile};

/// How a language's files declare names and find each other. A front end offers one through
/// [`FrontEnd::module_system`](crate::FrontEnd::module_system).
///
/// `folder` and `package` are those of the file that asks.
pub trait ModuleSystem: Send + Sync {
    /// A file's imports and declarations, unless it does not parse.
    fn outline(&self, source: &SourceFile) -> Option<Outline>;

    /// The same for a file that is parsed already. This default parses its text again.
    fn outline_parsed(&self, file: &ParsedFile) -> Option<Outline> {
        self.outline(file.source())
    }

    /// A whole file, for [`ProjectView::nearby`](crate::ProjectView::nearby). By default no file has any nearby.
    fn parse(&self, _source: SourceFile) -> Option<ParsedFile> {
        None
    }

    /// The file that an import's module names, or the files of a package.
    fn resolve(
        &self,
        files: &dyn Files,
        folder: &Path,
        package: &str,
        module: &str,
    ) -> Vec<PathBuf>;

    /// The language's files in the same folder or package. The file that asks may be among them.
    fn siblings(&self, files: &dyn Files, folder: &Path, package: &str) -> Vec<PathBuf>;

    /// Whether a file can use what its siblings declare without importing it.
    fn sees_siblings(&self) -> bool {
        false
    }

    /// Whether a file of a package is worth parsing in search of a name.
    fn may_declare(&self, _path: &Path, _name: &str) -> bool {
        true
    }

    /// Whether two files are forms of one, such as a source and what it compiles to. Either would
    /// give away a fix to the other.
    fn is_same_module(&self, a: &Path, b: &Path) -> bool {
        a == b
    }
}
