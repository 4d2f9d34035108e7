use std::path::{Path, PathBuf};

/// Why a model could not be built, trained, stored or opened.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    /// An architecture, preset, setting or device name that does not exist.
    #[error("unknown {kind} `{name}`; the valid ones are {}", valid.join(", "))]
    Unknown {
        /// `architecture`, `preset`, `setting` or `device`.
        kind: &'static str,
        name: String,
        valid: Vec<String>,
    },
    /// The registry already has an architecture of that name.
    #[error("an architecture named `{0}` is already registered")]
    Duplicate(String),
    /// A setting is out of range, or contradicts another.
    #[error("invalid settings: {0}")]
    Settings(String),
    /// There is nothing to train on.
    #[error("no training pairs{}", match too_long {
        0 => String::new(),
        count => format!(": all {count} have a target longer than `max_target_tokens`"),
    })]
    NoPairs {
        /// How many were left out for the length of their target.
        too_long: usize,
    },
    /// Training diverged.
    #[error("the loss was not finite by step {step}; lower `learning_rate`")]
    NotFinite { step: usize },
    /// There is no GPU of the kind asked for.
    #[error("no GPU was found{}", match cfg!(feature = "wgpu") {
        true => "",
        false => ": this build lacks the `wgpu` feature",
    })]
    NoGpu,
    /// There are GPUs, and none has this number.
    #[error("there is no GPU {number}: found {found}, numbered from 0")]
    NoSuchGpu { number: usize, found: usize },
    /// There is no software adapter.
    #[error("no software adapter was found; on Linux, Mesa's Vulkan drivers have one")]
    NoSoftwareAdapter,
    /// A GPU would not open, had no room for the work, or was lost.
    #[error("the GPU ({name}) failed: {cause}")]
    Gpu { name: String, cause: String },
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    Io {
        path: PathBuf,
        cause: std::io::Error,
    },
    /// A stored file is truncated, or is not what it should be.
    #[error("{} is damaged: {cause}", path.display())]
    Damaged { path: PathBuf, cause: String },
    /// A later release wrote the file.
    #[error("{} has format version {found}, and this release reads up to {supported}", path.display())]
    NewerFormat {
        path: PathBuf,
        found: u32,
        supported: u32,
    },
    /// Saving would overwrite something that is not a model.
    #[error("{} holds something other than a model, so it is left as it is", path.display())]
    Occupied { path: PathBuf },
    /// The checkpoint belongs to another run.
    #[error("cannot resume from {}: {cause}", path.display())]
    Resume { path: PathBuf, cause: String },
}

impl Error {
    /// For `map_err`: an [`Error::Io`] about this file.
    pub fn io(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::Io {
            path: path.into(),
            cause,
        }
    }

    /// An [`Error::Damaged`].
    pub fn damaged(path: &Path, cause: impl ToString) -> Self {
        Self::Damaged {
            path: path.into(),
            cause: cause.to_string(),
        }
    }
}
