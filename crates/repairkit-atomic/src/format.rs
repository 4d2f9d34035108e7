//! Stored JSON that says which version of its format it is in.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// A format of JSON objects, which start with their version.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// Stored as `format`, beside `version`. A format without a name has `format_version` alone.
    pub name: Option<&'static str>,
    /// The version that is written, and the latest that is read.
    pub version: u32,
    /// What messages call it, such as `a baseline`.
    pub description: &'static str,
}

/// Why JSON is not of a format. The message reads on from a file's name and a colon.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum FormatError {
    #[error("is not {description}: {cause}")]
    Damaged {
        description: &'static str,
        cause: serde_json::Error,
    },
    #[error("is a {found}, not {description}")]
    Other {
        description: &'static str,
        found: String,
    },
    #[error(transparent)]
    Newer(#[from] NewerFormat),
}

/// Something was stored by a later release.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("format version {found} is newer than {supported}, the latest that this release reads")]
pub struct NewerFormat {
    /// The version stored.
    pub found: u32,
    /// The latest that can be read.
    pub supported: u32,
}

#[derive(Serialize, Deserialize)]
struct NamedHeader {
    format: String,
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct UnnamedHeader {
    format_version: u32,
}

impl NewerFormat {
    /// Refuses a version above the supported one.
    pub fn check(found: u32, supported: u32) -> Result<(), Self> {
        match found > supported {
            true => Err(Self { found, supported }),
            false => Ok(()),
        }
    }
}

impl Format {
    /// Reads the version first, so that a newer file is refused as such whatever else has changed.
    /// A byte-order mark is passed over.
    pub fn parse<T: DeserializeOwned>(&self, json: &[u8]) -> Result<T, FormatError> {
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let description = self.description;
        let damaged = |cause| FormatError::Damaged { description, cause };
        let version = if let Some(name) = self.name {
            let header: NamedHeader = serde_json::from_slice(json).map_err(damaged)?;
            if header.format != name {
                let found = header.format;
                return Err(FormatError::Other { description, found });
            }
            header.version
        } else {
            let header: UnnamedHeader = serde_json::from_slice(json).map_err(damaged)?;
            header.format_version
        };
        NewerFormat::check(version, self.version)?;
        serde_json::from_slice(json).map_err(damaged)
    }

    /// The keys of `content`, after those that say its format.
    pub fn stamp(&self, content: impl Serialize) -> impl Serialize {
        #[derive(Serialize)]
        struct Stamped<T> {
            #[serde(flatten)]
            named: Option<NamedHeader>,
            #[serde(flatten)]
            unnamed: Option<UnnamedHeader>,
            #[serde(flatten)]
            content: T,
        }
        let named = self.name.map(|name| NamedHeader {
            format: name.into(),
            version: self.version,
        });
        let unnamed = self.name.is_none().then_some(UnnamedHeader {
            format_version: self.version,
        });
        Stamped {
            named,
            unnamed,
            content,
        }
    }
}
