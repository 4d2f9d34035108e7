#![doc = include_str!("../README.md")]

mod edit;
mod elsewhere;
mod encoding;
mod front_end;
mod front_ends;
mod hint;
mod line;
mod mutation;
mod node;
mod operand;
mod operator;
mod outline;
mod overlay;
mod parsed;
mod precedence;
mod project;
mod registry;
mod sample;
pub mod semantic;
mod site;
mod source;
mod span;
mod splice;
mod token;
mod tree;
mod unknown;

pub use edit::{Edit, EditError};
pub use elsewhere::Elsewhere;
pub use encoding::{Encoding, UnknownEncoding, WithEncoding};
pub use front_end::{Dismissal, EditCheck, EditedSiteError, FrontEnd, ParseError};
pub use front_ends::{FrontEnds, UnknownLanguage};
pub use hint::Hint;
pub use line::LineError;
pub use mutation::{LeftOut, Mutation, MutationContext, MutationOperator};
pub use node::Node;
pub use operand::{Operand, OperandKind, ValueType};
pub use operator::Operator;
pub use outline::{Binds, Declaration, DeclarationKind, Import, Outline, Parameter, Reference};
pub use parsed::ParsedFile;
pub use precedence::{Binding, Slot, Surroundings};
pub use project::{
    DiskFiles, Files, MemoryFiles, ModuleSystem, Project, ProjectView, Projects, Symbol,
};
pub use registry::ByName;
pub use sample::{Commit, Protocol, Sample};
pub use site::{Binary, Call, Shape, Site, SiteKind};
pub use source::{MAX_FILE_BYTES, Position, SourceError, SourceFile};
pub use span::Span;
pub use splice::{Splice, SpliceError};
pub use token::{Token, TokenKind, TokenRef, Tokens};
pub use tree::{NodeId, Role, Tree, TreeBuilder};
pub use unknown::UnknownName;
