//! Patches that only delete or disable code. They often pass weak tests, and are seldom right.

use repairkit_core::{FrontEnd, ParsedFile, Site, TokenKind};
use repairkit_patch::Patch;

/// Runs of tokens after which some code never runs, or a condition no longer decides.
const SWITCHES: [&[&str]; 8] = [
    &["if", "(", "false", ")"],
    &["if", "(", "true", ")"],
    &["while", "(", "false", ")"],
    &["false", "&&"],
    &["&&", "false"],
    &["true", "||"],
    &["||", "true"],
    &["exit", "(", "0", ")"],
];
const JUMPS: [&str; 3] = ["return", "break", "continue"];

pub(crate) fn only_disables(patch: &Patch, file: &ParsedFile, front_end: &dyn FrontEnd) -> bool {
    let Ok(old) = Site::hunk(file, patch.line()..patch.end_line() + 1) else {
        return false;
    };
    let Ok(patched) = front_end.reparse(file, patch.edit()) else {
        return false;
    };
    let length = patch.new_line().lines().count() as u32;
    let Ok(new) = Site::hunk(&patched, patch.line()..patch.line() + length) else {
        return false;
    };
    let ([old, new], [old_words, new_words]) = ([&old, &new].map(tokens), [&old, &new].map(words));
    let count =
        |code: &[&str], run: &[&str]| code.windows(run.len()).filter(|it| *it == run).count();
    let jumps_first = match &new_words[..] {
        [jump, rest @ ..] if JUMPS.contains(jump) => {
            rest.is_empty() && !old_words.iter().any(|it| JUMPS.contains(it))
                || rest == old_words && new.get(1) == Some(&";")
        }
        _ => false,
    };
    new_words.is_empty() && !old_words.is_empty()
        || jumps_first
        || SWITCHES
            .iter()
            .any(|run| count(&new, run) > count(&old, run))
}

fn tokens(site: &Site) -> Vec<&str> {
    site.tokens()
        .into_iter()
        .flatten()
        .map(|it| it.text)
        .collect()
}

fn words(site: &Site) -> Vec<&str> {
    let tokens = site.tokens().into_iter().flatten();
    let words = tokens.filter(|it| it.kind != TokenKind::Punctuation);
    words.map(|it| it.text).collect()
}

#[cfg(test)]
mod tests {
    use repairkit_core::SourceFile;
    use repairkit_js::JavaScript;

    use super::*;

    #[test]
    fn only_what_switches_code_off_counts() {
        for (old, new, expected) in [
            ("check(a);", "", true),
            ("check(a);", "// check(a);", true),
            ("check(a);", "return;", true),
            ("check(a);", "return; check(a);", true),
            ("if (a < 0) fail();", "if (false) fail();", true),
            ("if (a < 0) fail();", "if (a < 0 && false) fail();", true),
            ("check(a);", "return check(a);", false),
            ("check(a);", "if (!a) return;\ncheck(a);", false),
            ("if (a < b - 1) fail();", "if (a < b) fail();", false),
            ("continue;", "break;", false),
            ("done = true;", "done = false;", false),
        ] {
            let text = format!("function f(a, b) {{\nfor (;;) {{\n{old}\n}}\n}}\n");
            let file = JavaScript
                .parse(SourceFile::new("a.js", text).unwrap())
                .unwrap();
            let edit = file.source().replace_lines(3..4, new).unwrap();
            let patch = Patch::new(file.source(), edit).unwrap();
            assert_eq!(only_disables(&patch, &file, &JavaScript), expected, "{new}");
        }
    }
}
