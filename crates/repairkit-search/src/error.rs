/// Why a search could not go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error(transparent)]
    Validation(#[from] repairkit_patch::Error),
    #[error(transparent)]
    Locate(#[from] repairkit_locate::Error),
    /// The proposer failed for every line that it was asked about.
    #[error(transparent)]
    Proposer(#[from] repairkit_propose::Error),
}

impl Error {
    /// Whether the validation's flag has cancelled the work.
    pub fn is_cancelled(&self) -> bool {
        use repairkit_patch::Error::Cancelled;
        matches!(
            self,
            Self::Validation(Cancelled)
                | Self::Locate(repairkit_locate::Error::Validation(Cancelled))
        )
    }
}
