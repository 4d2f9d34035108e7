//! How bugs are named.

/// `BUG` or `BUG/VARIANT`, as saved models and flags spell it.
pub fn bug_name(bug: &str, variant: Option<&str>) -> String {
    variant.map_or_else(|| bug.to_owned(), |variant| format!("{bug}/{variant}"))
}
