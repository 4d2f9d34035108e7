//! A front end for files that are not saved as UTF-8.

use std::path::Path;
use std::sync::Arc;

use crate::{Edit, EditCheck, EditedSiteError, Encoding, FrontEnd, ModuleSystem, Node};
use crate::{ParseError, ParsedFile, Site, SourceFile};

/// A front end whose files are read, and written back, in this encoding. It is the same in all else.
pub(crate) struct WithEncoding(pub Arc<dyn FrontEnd>, pub Encoding);

impl FrontEnd for WithEncoding {
    fn encoding(&self) -> Encoding {
        self.1
    }

    fn language(&self) -> &'static str {
        self.0.language()
    }

    fn accepts(&self, path: &Path) -> bool {
        self.0.accepts(path)
    }

    fn parse(&self, source: SourceFile) -> Result<ParsedFile, ParseError> {
        self.0.parse(source)
    }

    fn syntax_errors(&self, source: &SourceFile) -> usize {
        self.0.syntax_errors(source)
    }

    fn edit_check(&self, source: &SourceFile) -> EditCheck<'_> {
        self.0.edit_check(source)
    }

    fn check_locally(&self, file: &ParsedFile, edit: &Edit) -> Option<bool> {
        self.0.check_locally(file, edit)
    }

    fn dismissal(&self, site: &Site, changed: &Site) -> Option<crate::Dismissal> {
        self.0.dismissal(site, changed)
    }

    fn module_system(&self) -> Option<Arc<dyn ModuleSystem>> {
        self.0.module_system()
    }

    fn probed(&self, file: &ParsedFile, first: u32, watched: &[u32]) -> Option<crate::Probed> {
        self.0.probed(file, first, watched)
    }

    fn site_at(&self, node: Node<'_>) -> Option<Site> {
        self.0.site_at(node)
    }

    fn sites(&self, file: &ParsedFile) -> Vec<Site> {
        self.0.sites(file)
    }

    fn for_each_site(&self, file: &ParsedFile, visit: &mut dyn FnMut(Site)) {
        self.0.for_each_site(file, visit);
    }

    fn reparse(&self, file: &ParsedFile, edit: &Edit) -> Result<ParsedFile, ParseError> {
        self.0.reparse(file, edit)
    }

    fn edited(&self, site: &Site, edit: &Edit) -> Result<Site, EditedSiteError> {
        self.0.edited(site, edit)
    }
}
