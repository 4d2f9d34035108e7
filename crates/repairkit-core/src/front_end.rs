//! What a language's parser offers.

use std::path::Path;
use std::sync::Arc;

use crate::line::code_in;
use crate::{
    Edit, EditError, Encoding, LineError, ModuleSystem, Node, ParsedFile, Position, Probed, Role,
    Shape, Site, SourceFile,
};

/// Turns one language's text into this crate's types.
///
/// A language with line sites alone needs only the four required methods.
pub trait FrontEnd: Send + Sync {
    /// The language's name in lower case, such as `javascript`.
    fn language(&self) -> &'static str;

    /// Whether a file with this path is in the language.
    fn accepts(&self, path: &Path) -> bool;

    /// Tokens and tree. A tolerant parser succeeds in spite of syntax errors.
    fn parse(&self, source: SourceFile) -> Result<ParsedFile, ParseError>;

    /// How many syntax errors a file has, so that a patch that adds some can be dropped.
    fn syntax_errors(&self, source: &SourceFile) -> usize;

    /// Tells of many edits of one file, each made alone, whether they add syntax errors.
    ///
    /// This default parses the whole file for each. An incremental parser can do better.
    fn edit_check(&self, source: &SourceFile) -> EditCheck<'_> {
        let (source, errors) = (source.clone(), self.syntax_errors(source));
        Box::new(move |edit| {
            let text = edit.apply(source.text()).ok();
            text.and_then(|text| SourceFile::new(source.path(), text).ok())
                .is_some_and(|edited| self.syntax_errors(&edited) <= errors)
        })
    }

    /// Whether an edit adds no syntax error, if the code around it is enough to tell. It is asked
    /// before [`edit_check`](Self::edit_check), so that a patch need not cost a parse of the file.
    fn check_locally(&self, _file: &ParsedFile, _edit: &Edit) -> Option<bool> {
        None
    }

    /// Why turning one call or binary expression into another is not worth a warning, if it is not.
    fn dismissal(&self, _site: &Site, _changed: &Site) -> Option<Dismissal> {
        None
    }

    /// The encoding that its files are read in. [`FrontEnds`](crate::FrontEnds) can change it.
    fn encoding(&self) -> Encoding {
        Encoding::UTF_8
    }

    /// How the language's files import from each other. Without it, a
    /// [`Project`](crate::Project) is empty.
    fn module_system(&self) -> Option<Arc<dyn ModuleSystem>> {
        None
    }

    /// The file with [probes](crate::Probes), numbered from `first`, which tell the code that a test runs, and
    /// the values that the `watched` lines read.
    /// Without them, the language's bugs are located by stack traces or by other tools' reports.
    fn probed(&self, _file: &ParsedFile, _first: u32, _watched: &[u32]) -> Option<Probed> {
        None
    }

    /// The call or binary site that a node is, whatever its number of arguments.
    fn site_at(&self, _node: Node<'_>) -> Option<Site> {
        None
    }

    /// A file's binary expressions and its calls with two or more arguments, outer ones first.
    fn sites(&self, file: &ParsedFile) -> Vec<Site> {
        let mut sites = Vec::new();
        self.for_each_site(file, &mut |site| sites.push(site));
        sites
    }

    /// As [`sites`](Self::sites), one at a time, which is cheaper if they are not kept.
    fn for_each_site(&self, file: &ParsedFile, visit: &mut dyn FnMut(Site)) {
        file.nodes_with(Role::CALL | Role::BINARY)
            // One child is the callee, so this spares building most calls that are then dropped.
            .filter(|node| node.has(Role::BINARY) || node.children().nth(2).is_some())
            .filter_map(|node| self.site_at(node))
            .filter(|site| site.operands().len() >= 2)
            .for_each(visit);
    }

    /// The file once an edit is made, equal in every way to the edited text parsed afresh.
    ///
    /// This default parses it afresh. A front end that can parse a fragment returns an
    /// [overlay](ParsedFile::overlay) where it can.
    fn reparse(&self, file: &ParsedFile, edit: &Edit) -> Result<ParsedFile, ParseError> {
        self.parse(SourceFile::edited(file, edit)?)
    }

    /// The site once an edit inside it is made, in the edited file.
    ///
    /// A line gives the line of the same number, and a hunk the lines that took its place. Any other
    /// site gives the call or binary expression that the edited text now is, looking through parentheses.
    fn edited(&self, site: &Site, edit: &Edit) -> Result<Site, EditedSiteError> {
        let origin = site.origin().ok_or(EditedSiteError::NoSource)?;
        let (file, span) = (&origin.file, origin.span);
        if !span.contains(edit.span) {
            return Err(EditedSiteError::Outside);
        }
        let file = self.reparse(file, edit)?;
        if let Shape::Line(line) = site.shape() {
            return Ok(Site::line(&file, *line)?);
        }
        if let Shape::Hunk(lines) = site.shape() {
            let new = edit.resize(span);
            let text = file.slice(new);
            // After a last line without an ending, an insertion starts with that ending.
            let ends_previous = !new.is_empty() && file.position(new.start).column > 1;
            let count = text.lines().count() as u32 - u32::from(ends_previous);
            return Ok(Site::hunk(&file, lines.start..lines.start + count)?);
        }
        let code = code_in(&file, edit.resize(span)).ok_or(EditedSiteError::NotASite)?;
        Some(file.covering(code))
            .filter(|node| node.span() == code)
            .and_then(|node| self.site_at(node.without_parentheses()))
            .ok_or(EditedSiteError::NotASite)
    }
}

/// Whether an edit fits a file and leaves it with no more syntax errors than it has.
pub type EditCheck<'a> = Box<dyn Fn(&Edit) -> bool + Send + Sync + 'a>;

/// Why a change is not worth a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dismissal {
    /// The code would do the same, as `b === a` does for `a === b`.
    SameBehaviour,
    /// It goes against a style that the code keeps, such as writing `0 <= index`.
    AgainstStyle,
    /// It needs new parentheses, so it is more than one slip. The strict protocol never plants such a bug.
    NeedsParentheses,
}

/// Why text cannot be parsed. The caller knows the path and adds it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseError {
    /// The first syntax error.
    #[error("syntax error at line {}, column {}: {message}", .position.line, .position.column)]
    #[non_exhaustive]
    Syntax {
        /// Where it is.
        position: Position,
        /// What the parser says.
        message: String,
    },
    /// The text passes one of the parser's limits.
    #[error("{what} passes the limit of {limit}")]
    #[non_exhaustive]
    Limit {
        /// What there is too much of.
        what: &'static str,
        /// The most that is taken.
        limit: usize,
    },
    /// The edit to be made first does not fit the text.
    #[error(transparent)]
    Edit(#[from] EditError),
    /// The parser itself failed.
    #[error("the parser failed: {0}")]
    Parser(String),
}

/// Why an edit does not give a site.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EditedSiteError {
    /// The site was built from names alone.
    #[error("the site has no source text")]
    NoSource,
    /// The edit reaches outside the site.
    #[error("the edit reaches outside the site")]
    Outside,
    /// The edited file does not parse.
    #[error(transparent)]
    Parse(#[from] ParseError),
    /// The edited line holds no code.
    #[error(transparent)]
    Line(#[from] LineError),
    /// The edited text is not one call or binary expression.
    #[error("the edited text is not one call or binary expression")]
    NotASite,
}

impl ParseError {
    /// A [syntax error](Self::Syntax).
    pub fn syntax(position: Position, message: impl Into<String>) -> Self {
        let message = message.into();
        Self::Syntax { position, message }
    }

    /// A [limit](Self::Limit) that the text passes.
    pub const fn limit(what: &'static str, limit: usize) -> Self {
        Self::Limit { what, limit }
    }
}

impl SourceFile {
    /// The text of a parsed file once an edit is made, ready to be parsed afresh. It keeps its project.
    pub fn edited(file: &ParsedFile, edit: &Edit) -> Result<SourceFile, ParseError> {
        let text = edit.apply(&file.slice(file.span()))?;
        let too_large = ParseError::limit("the size in bytes", crate::MAX_FILE_BYTES);
        let mut source = SourceFile::new(file.path(), text).map_err(|_| too_large)?;
        source.project = file.attached_project().cloned();
        Ok(source)
    }
}
