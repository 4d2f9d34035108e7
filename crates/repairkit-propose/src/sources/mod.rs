//! Sources of candidates that need no model. Each builds edits from what the file, the language's
//! library and the failing test have to offer.

mod conditions;
mod expressions;
mod ingredients;
mod literals;
mod members;
mod statements;
mod types;

use std::rc::Rc;

use repairkit_core::{Edit, Site};
use rustc_hash::FxHashSet;

pub(crate) use self::ingredients::Ingredient;
use self::ingredients::Place;
use crate::{Candidate, Error, Proposer, Request, Rules};

/// One way to make candidates. Alone, it is a proposer that gives them in the order of their making.
/// A [`Ranker`](crate::Ranker) orders those of all sources.
///
/// ```
/// use repairkit_core::{FrontEnd, SourceFile};
/// use repairkit_js::JavaScript;
/// use repairkit_propose::{Proposer, Request, Source};
///
/// let code = "function f(a, b) {\n  if (b.isOpen()) b.close();\n  if (a) a.close();\n}\n";
/// let file = JavaScript.parse(SourceFile::new("a.js", code)?)?;
/// let found = Source::Conditions.propose(&Request::line(&file, 3, &JavaScript)?)?;
/// assert!(found.iter().any(|it| it.text.trim() == "if (a && a.isOpen()) a.close();"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// The plain edits of [`Rules`].
    Rules,
    /// A further term in a condition, a guard or a default.
    Conditions,
    /// Another expression, a call around or after one, or a further argument, as in similar code.
    Expressions,
    /// An inserted statement, as in similar code.
    Statements,
    /// Another member of the same standard class, or of the file.
    Members,
    /// Strings and numbers of the failure and the file, and changes to regular expressions.
    Literals,
}

/// An edit, and how it was made.
pub(crate) struct Draft {
    pub edit: Edit,
    /// Its form, such as `and-after`.
    pub template: &'static str,
    pub ingredient: Option<Rc<Ingredient>>,
}

impl Source {
    /// All of them.
    pub const ALL: &[Self] = &[
        Self::Rules,
        Self::Conditions,
        Self::Expressions,
        Self::Statements,
        Self::Members,
        Self::Literals,
    ];

    /// What `--model` calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rules => Rules::NAME,
            Self::Conditions => "rk-conditions",
            Self::Expressions => "rk-expressions",
            Self::Statements => "rk-statements",
            Self::Members => "rk-members",
            Self::Literals => "rk-literals",
        }
    }

    /// The drafts of each of some sources.
    pub(crate) fn drafts(sources: &[Self], request: &Request) -> Vec<(Self, Vec<Draft>)> {
        let Ok(hunk) = Site::hunk(request.file(), request.lines()) else {
            return Vec::new();
        };
        let Some(place) = Place::new(&hunk, request) else {
            return Vec::new();
        };
        let of = |source: Self| match source {
            Self::Rules => Vec::from_iter(
                (Rules::edits(&hunk).into_iter()).map(|edit| Draft::plain("rule", edit)),
            ),
            Self::Conditions => conditions::drafts(&place),
            Self::Expressions => expressions::drafts(&place),
            Self::Statements => statements::drafts(&place),
            Self::Members => members::drafts(&place),
            Self::Literals => literals::drafts(&place),
        };
        sources.iter().map(|&source| (source, of(source))).collect()
    }
}

impl Proposer for Source {
    fn propose(&self, request: &Request) -> Result<Vec<Candidate>, Error> {
        let drafts = Self::drafts(&[*self], request)
            .into_iter()
            .flat_map(|of| of.1);
        let mut seen = FxHashSet::default();
        let texts = drafts.filter_map(|draft| request.text_after(&draft.edit));
        Ok((texts
            .filter(|text| seen.insert(text.clone()))
            .map(Candidate::new))
        .collect())
    }

    fn fingerprint(&self) -> Option<String> {
        Some(format!("{} {}", self.name(), env!("CARGO_PKG_VERSION")))
    }
}

impl Draft {
    fn new(template: &'static str, edit: Edit, ingredient: &Rc<Ingredient>) -> Self {
        Self {
            ingredient: Some(ingredient.clone()),
            ..Self::plain(template, edit)
        }
    }

    fn plain(template: &'static str, edit: Edit) -> Self {
        Self {
            edit,
            template,
            ingredient: None,
        }
    }
}
