//! Source files that are not saved as UTF-8.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

/// A character encoding, by any label of the WHATWG Encoding Standard. The default is UTF-8.
///
/// ```
/// let latin: repairkit_core::Encoding = "ISO-8859-1".parse()?;
/// assert_eq!(latin.encode("é").as_deref(), Some(&[0xe9][..]));
/// assert_eq!(latin.encode("π"), None);
/// # Ok::<(), repairkit_core::UnknownEncoding>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(pub(crate) &'static encoding_rs::Encoding);

/// A label that names no encoding.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown encoding `{0}`; some labels are utf-8, iso-8859-1, utf-16 and shift_jis")]
pub struct UnknownEncoding(String);

impl Encoding {
    /// UTF-8.
    pub const UTF_8: Self = Self(UTF_8);

    /// The bytes of a text, unless it has a character that the encoding lacks.
    pub fn encode(self, text: &str) -> Option<Cow<'_, [u8]>> {
        // The standard defines no encoder for UTF-16.
        let units = text.encode_utf16();
        if self.0 == UTF_16LE {
            return Some(units.flat_map(u16::to_le_bytes).collect());
        }
        if self.0 == UTF_16BE {
            return Some(units.flat_map(u16::to_be_bytes).collect());
        }
        let (bytes, _, has_unmappable) = self.0.encode(text);
        (!has_unmappable).then_some(bytes)
    }

    /// Whether ASCII text has the same bytes in it, which git needs to take a file for text.
    pub fn is_ascii_compatible(self) -> bool {
        self.0.is_ascii_compatible()
    }
}

impl Default for Encoding {
    fn default() -> Self {
        Self::UTF_8
    }
}

impl FromStr for Encoding {
    type Err = UnknownEncoding;

    fn from_str(label: &str) -> Result<Self, UnknownEncoding> {
        let found = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        found.map(Self).ok_or_else(|| UnknownEncoding(label.into()))
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.name())
    }
}
