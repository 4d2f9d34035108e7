//! The Java front end: text to the tokens and tree of [`repairkit_core`], through tree-sitter.
//!
//! Java offers line sites. A file with syntax errors still parses, and what could not be understood
//! has the role [`ERROR`](repairkit_core::Role::ERROR). [`FrontEnd::edit_check`] tells quickly
//! whether an edit adds errors.
//!
//! ```
//! use repairkit_core::{Edit, FrontEnd, Site, SourceFile};
//! use repairkit_java::Java;
//!
//! let text = "class Box {\n  int area() {\n    return w + h; // wrong\n  }\n}\n";
//! let source = SourceFile::new("Box.java", text)?;
//! let site = Site::line(&Java.parse(source.clone())?, 3)?;
//! assert_eq!(site.text(), Some("return w + h;"));
//! assert_eq!(site.function().and_then(|method| method.name()), Some("area"));
//!
//! let allows = Java.edit_check(&source);
//! let line = site.span().expect("a line has source");
//! assert!(allows(&Edit::new(line, "return w * h;")));
//! assert!(!allows(&Edit::new(line, "return w * ;")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod grammar;
mod member;
mod outline;
mod packages;
mod strict;

use std::path::Path;
use std::sync::Arc;

use repairkit_core::{Edit, EditCheck, FrontEnd, ModuleSystem, ParseError, ParsedFile, SourceFile};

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

    fn reparse(&self, file: &ParsedFile, edit: &Edit) -> Result<ParsedFile, ParseError> {
        match member::reparse(file, edit) {
            Some(edited) => Ok(edited),
            None => self.parse(SourceFile::edited(file, edit)?),
        }
    }
}
