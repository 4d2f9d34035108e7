//! The vocabulary that repairkit's crates share: source files, syntax trees, sites and edits.
//!
//! A [`FrontEnd`] turns a [`SourceFile`] into a [`ParsedFile`]: its tokens and one flat tree.
//! A [`Site`] is a call, a binary expression or a line of such a file, and a change to it is an
//! [`Edit`]. A [`MutationOperator`] plants a bug at a site, which gives a [`Sample`].
//! A file that is given its [`Project`] can ask what other files declare.
//! This crate holds no parser, so code that reads sites works for every language.
//!
//! ```
//! use repairkit_core::{Edit, Operand, Operator, Site, SourceFile, Span, ValueType};
//!
//! let file = SourceFile::new("rows.js", "if (rowCount < 10) grow();\n")?;
//! let edit = Edit::new(Span::new(13, 14), "<=");
//! assert_eq!(edit.apply(file.text())?, "if (rowCount <= 10) grow();\n");
//! assert_eq!(file.position(edit.span.start).column, 14);
//!
//! // Published data sets give names without source text. Those are sites too.
//! let ten = Operand::literal("10", ValueType::Number);
//! let site = Site::binary(Operand::identifier("rowCount"), Operator::Less, ten);
//! assert!(site.is_paper_site());
//! assert_eq!(site.text(), None);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod edit;
mod elsewhere;
mod encoding;
mod front_end;
mod line;
mod mutation;
mod node;
mod operand;
mod operator;
mod outline;
mod overlay;
mod parsed;
mod project;
mod sample;
mod site;
mod source;
mod splice;
mod token;
mod tree;

pub use edit::{Edit, EditError, Span};
pub use elsewhere::Elsewhere;
pub use encoding::{Encoding, UnknownEncoding, WithEncoding};
pub use front_end::{EditCheck, EditedSiteError, FrontEnd, ParseError};
pub use line::LineError;
pub use mutation::{LeftOut, Mutation, MutationContext, MutationOperator};
pub use node::Node;
pub use operand::{Operand, OperandKind, ValueType};
pub use operator::Operator;
pub use outline::{Binds, Declaration, DeclarationKind, Import, Outline, Parameter, Reference};
pub use parsed::ParsedFile;
pub use project::{
    DiskFiles, Files, MemoryFiles, ModuleSystem, Project, ProjectView, Projects, Symbol,
};
pub use sample::{Commit, Protocol, Sample, UnknownName};
pub use site::{Binary, Call, Shape, Site, SiteKind};
pub use source::{MAX_FILE_BYTES, Position, SourceError, SourceFile};
pub use splice::{Binding, Slot, Splice, SpliceError, Surroundings};
pub use token::{Token, TokenKind, TokenRef, Tokens};
pub use tree::{NodeId, Role, Tree, TreeBuilder};
