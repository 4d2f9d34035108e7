#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod grammar;
mod library;
mod member;
mod outline;
mod packages;
mod probes;
mod semantics;
mod strict;

use std::path::Path;
use std::sync::Arc;

use repairkit_core::{
    Edit, EditCheck, FrontEnd, ModuleSystem, ParseError, ParsedFile, Probed, SourceFile,
};

use crate::grammar::PARSER;

/// The front end for `.java` files, up to Java 25.
///
/// Node kinds and fields have tree-sitter's names. The body of an anonymous class has the role
/// `CLASS`, and enum constants and initialiser blocks have the role `FIELD`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Java;

impl FrontEnd for Java {
    fn language(&self) -> &'static str {
        PARSER.language()
    }

    fn accepts(&self, path: &Path) -> bool {
        PARSER.accepts(path)
    }

    fn parse(&self, source: SourceFile) -> Result<ParsedFile, ParseError> {
        PARSER.parse(source)
    }

    /// For many edits of one file, [`edit_check`](FrontEnd::edit_check) is much faster.
    fn syntax_errors(&self, source: &SourceFile) -> usize {
        PARSER.syntax_errors(source)
    }

    fn edit_check(&self, source: &SourceFile) -> EditCheck<'_> {
        PARSER.edit_check(source)
    }

    /// Within a member of a class, it also refuses most of what only javac's parser would.
    fn check_locally(&self, file: &ParsedFile, edit: &Edit) -> Option<bool> {
        member::check(file, edit)
    }

    fn module_system(&self) -> Option<Arc<dyn ModuleSystem>> {
        Some(Arc::new(packages::Packages))
    }

    fn probed(&self, file: &ParsedFile, first: u32, watched: &[u32]) -> Option<Probed> {
        probes::insert(file, first, watched)
    }

    fn reparse(&self, file: &ParsedFile, edit: &Edit) -> Result<ParsedFile, ParseError> {
        match member::reparse(file, edit) {
            Some(edited) => Ok(edited),
            None => self.parse(SourceFile::edited(file, edit)?),
        }
    }
}
