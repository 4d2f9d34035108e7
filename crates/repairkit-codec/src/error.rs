use repairkit_atomic::NewerFormat;
use repairkit_core::{SiteKind, SpliceError, UnknownName};

/// Why a representation cannot be found or restored, or a site encoded, or tokens decoded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    /// The registry has no representation of that name.
    #[error(transparent)]
    Unknown(#[from] UnknownName),
    /// The registry already has a representation of that name, in some letter case.
    #[error("a representation named `{0}` is already registered")]
    Duplicate(String),
    /// The representation was given a kind of site that it has no format for.
    #[error("{name} does not apply to a {kind}; it applies to: {}", list(.valid))]
    #[non_exhaustive]
    NotApplicable {
        name: String,
        kind: SiteKind,
        valid: Vec<SiteKind>,
    },
    /// The representation was asked for by name, for a kind of site that it has no format for.
    #[error("{name} does not apply to a {kind}; these do: {}", list(.valid))]
    #[non_exhaustive]
    WrongChoice {
        name: String,
        kind: SiteKind,
        valid: Vec<String>,
    },
    /// The line representation of this name was given a hunk, and does not claim hunks.
    #[error("{0} takes single lines only, and was given a hunk")]
    NoHunks(String),
    /// The representation reads source text, and the site was built from names alone.
    #[error("the representation does not apply to a site without source text")]
    NeedsSource,
    /// The target representation has no tokens for this fix.
    #[error("the representation cannot express the fix: {0}")]
    Inexpressible(String),
    /// The tokens describe no change to this site.
    #[error("the tokens do not decode: {0}")]
    Undecodable(String),
    /// The tokens describe a change that cannot be made where the site stands.
    #[error("the decoded change cannot be made: {0}")]
    Splice(#[from] SpliceError),
    /// Saved state is damaged.
    #[error("the saved representation is damaged: {0}")]
    State(#[from] serde_json::Error),
    /// Saved state comes from a later release.
    #[error("the saved representation's {0}")]
    NewerFormat(#[from] NewerFormat),
    /// An error of a representation that is defined elsewhere.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

fn list(items: &[impl ToString]) -> String {
    match items {
        [] => "none".to_owned(),
        _ => Vec::from_iter(items.iter().map(ToString::to_string)).join(", "),
    }
}

impl Error {
    pub(crate) fn undecodable(reason: impl Into<String>) -> Self {
        Self::Undecodable(reason.into())
    }
}
