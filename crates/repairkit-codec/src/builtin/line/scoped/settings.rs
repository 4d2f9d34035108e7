//! How many tokens each part of the source may take.

use serde::{Deserialize, Serialize};

/// The settings of `rk-SCOPE`, a representation for small models that can copy. All count tokens.
///
/// ```text
/// source  <IN> int area ( ) … <START_BUG> @0 return @1 w￮<field>￮<T1> @2 … <END_BUG> …
///         <SIMILAR> … <CALLEE> … <NAMES> … <PARTS> …
/// target  @3 get <+Aa> height ( ) @4
/// ```
///
/// It reads and writes as [`LineEdit`](crate::LineEdit) does. Each name also carries features, such as where it is
/// declared and its type, and a name that the source lacks is spelled from its parts. Fitting learns
/// which of the file's and the project's names to show.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ScopedEdit {
    /// The most in the whole source. A long line shrinks the other parts, and is then cut itself.
    pub limit: usize,
    /// The most of the header of the line's function.
    pub header: usize,
    /// The most before the line.
    pub before: usize,
    /// The most after the line.
    pub after: usize,
    /// The most of similar lines. What they leave goes to the code around the line.
    pub similar: usize,
    /// The most of the parameters of functions that the line calls.
    pub callees: usize,
    /// The most identifiers and literals that the other parts do not hold.
    pub names: usize,
    /// The most parts of the line's names.
    pub parts: usize,
}

impl Default for ScopedEdit {
    fn default() -> Self {
        Self {
            limit: 200,
            header: 10,
            before: 24,
            after: 12,
            similar: 36,
            callees: 10,
            names: 32,
            parts: 10,
        }
    }
}
