//! From what a representation decodes to what a proposer offers.

use repairkit_codec::Decoded;
use repairkit_core::Site;
use repairkit_propose::Suggestion;

/// `None` if the site has no source, or the edit does not fit.
pub fn suggestion(site: &Site, decoded: Decoded, score: f64) -> Option<Suggestion> {
    match decoded {
        Decoded::Patch(patch) => Suggestion::of_edit(site, patch.edit, patch.needs_check, score),
        Decoded::Hint(hint) => Some(Suggestion::of_hint(site, hint, score)),
        _ => None,
    }
}
