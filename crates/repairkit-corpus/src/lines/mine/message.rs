//! What a commit's message says of it.

/// Words of a subject that speak of a bug.
const FIXES: &str =
    "fix fixes fixed fixing bugfix hotfix bug bugs crash regression npe broken incorrect wrong";
/// Words that speak of mending something other than behaviour.
const CHORES: &str = "lint linter linting eslint jshint tslint checkstyle style styles format formatting whitespace \
    indentation typo typos spelling doc docs documentation javadoc javadocs jsdoc comment comments readme \
    test tests import imports type types typing typings warning warnings version build";

/// The rule of Bugs2Fix.
pub(super) fn names_a_fixed_bug(message: &str) -> bool {
    let message = message.to_lowercase();
    let has_any = |words: &[&str]| words.iter().any(|word| message.contains(word));
    has_any(&["fix", "solve"]) && has_any(&["bug", "issue", "problem", "error"])
}

/// Whether the subject speaks of a bug or a later line starts with "fixes", and the subject names no chore.
pub(super) fn is_fix(message: &str) -> bool {
    let subject = words(subject(message));
    let has_any = |list: &str| {
        list.split_whitespace()
            .any(|word| subject.iter().any(|written| written == word))
    };
    let closes_an_issue = |line| words(line).first().is_some_and(|word| word == "fixes");
    (has_any(FIXES) || message.lines().any(closes_an_issue))
        && !has_any(CHORES)
        && !is_revert(message)
}

pub(super) fn is_revert(message: &str) -> bool {
    (words(subject(message)).first()).is_some_and(|word| word.starts_with("revert"))
}

/// The hashes in the sentence that `git revert` writes.
pub(super) fn reverted(message: &str) -> impl Iterator<Item = &str> {
    let rests = message.split("This reverts commit ").skip(1);
    rests.filter_map(|rest| rest.split(|c: char| !c.is_ascii_hexdigit()).next())
}

/// Whether the subject is a version number, or has one beside a word for releasing.
pub(super) fn is_version_bump(message: &str) -> bool {
    let subject = subject(message).to_lowercase();
    let is_version = |word: &str| {
        let number = word.trim_start_matches('v');
        number.starts_with(|c: char| c.is_ascii_digit())
            && number.trim_end_matches('.').contains('.')
    };
    let has_any = |parts: &[&str]| parts.iter().any(|part| subject.contains(part));
    let has_version = subject.split_whitespace().any(is_version);
    has_any(&[
        "maven-release-plugin",
        "bump version",
        "version bump",
        "bump the version",
    ]) || has_version
        && (!subject.contains(' ') || has_any(&["bump", "release", "version"]) && !is_fix(message))
}

fn subject(message: &str) -> &str {
    message.trim_start().lines().next().unwrap_or("").trim()
}

fn words(line: &str) -> Vec<String> {
    let words = line.split(|c: char| !c.is_alphanumeric());
    let words = words.filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fix_is_told_by_whole_words() {
        for message in [
            "Fix off-by-one",
            "fix(parser): keep a last line",
            "Avoid a crash",
            "Check the length\n\nFixes #12",
        ] {
            assert!(is_fix(message), "{message}");
        }
        for message in [
            "",
            "Add a prefix",
            "Fix a typo",
            "fix: lint",
            "Revert \"Fix it\"",
            "Add debug output",
        ] {
            assert!(!is_fix(message), "{message}");
        }
    }

    #[test]
    fn a_bump_needs_a_version() {
        for message in [
            "1.2.3",
            "v4.0.0-rc.1\n\nNotes",
            "chore(release): 2.1",
            "Bump version",
        ] {
            assert!(is_version_bump(message), "{message}");
        }
        for message in [
            "Release the lock",
            "Support HTTP 1.1",
            "Fix a crash in release 2.1",
        ] {
            assert!(!is_version_bump(message), "{message}");
        }
    }
}
