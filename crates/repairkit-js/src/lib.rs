#![doc = include_str!("../README.md")]

mod component;
mod dialect;
mod dismissal;
mod fragment;
mod lexer;
mod lone;
mod lower;
mod modules;
mod operand;
mod parse;
mod probes;
mod semantics;
mod site;
mod stack;
mod surroundings;

use std::path::Path;
use std::sync::Arc;

use repairkit_core::{
    Dismissal, Edit, EditCheck, FrontEnd, ModuleSystem, Node, ParseError, ParsedFile, Probed, Site,
    SourceFile,
};

pub use parse::bare_parse;
pub use stack::MAX_DEPTH;

/// The front end for `.js .mjs .cjs .jsx .ts .mts .cts .tsx`, and the scripts of `.vue` and `.svelte`.
///
/// The extension chooses the dialect, and any other is read as JavaScript with JSX. A file that
/// starts with an `@flow` comment may be Flow. A file with a syntax error is refused, but one that
/// is a lone method, or a function without a name, is read.
#[derive(Clone, Copy, Debug, Default)]
pub struct JavaScript;

impl FrontEnd for JavaScript {
    fn language(&self) -> &'static str {
        "javascript"
    }

    fn accepts(&self, path: &Path) -> bool {
        dialect::Dialect::of(path).is_some()
    }

    fn parse(&self, source: SourceFile) -> Result<ParsedFile, ParseError> {
        parse::file(source)
    }

    fn syntax_errors(&self, source: &SourceFile) -> usize {
        parse::error_count(source)
    }

    /// A program must stay one, and so cannot become a lone method.
    fn edit_check(&self, source: &SourceFile) -> EditCheck<'_> {
        let (source, errors) = (source.clone(), parse::error_count(source));
        let is_lone = errors > 0 && parse::file(source.clone()).is_ok();
        Box::new(move |edit| {
            let text = edit.apply(source.text()).ok();
            match text.and_then(|text| SourceFile::new(source.path(), text).ok()) {
                Some(edited) if is_lone => parse::file(edited).is_ok(),
                Some(edited) => parse::error_count(&edited) <= errors,
                None => false,
            }
        })
    }

    fn check_locally(&self, file: &ParsedFile, edit: &Edit) -> Option<bool> {
        fragment::overlay(file, edit).map(|_| true)
    }

    fn dismissal(&self, site: &Site, changed: &Site) -> Option<Dismissal> {
        dismissal::of(site, changed)
    }

    fn module_system(&self) -> Option<Arc<dyn ModuleSystem>> {
        Some(Arc::new(modules::Modules))
    }

    fn site_at(&self, node: Node<'_>) -> Option<Site> {
        site::at(node)
    }

    fn probed(&self, file: &ParsedFile, first: u32, watched: &[u32]) -> Option<Probed> {
        probes::insert(file, first, watched)
    }

    fn reparse(&self, file: &ParsedFile, edit: &Edit) -> Result<ParsedFile, ParseError> {
        match fragment::overlay(file, edit) {
            Some(edited) => Ok(edited),
            None => parse::file(SourceFile::edited(file, edit)?),
        }
    }
}
