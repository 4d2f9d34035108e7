use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use repairkit_core::{Site, TokenKind};

use crate::run::WHOLE_COMMAND;
use crate::{Clue, Error, Localiser, Sources, Suspect, TestRun};

/// The weight of a file that a failing test's file is named after.
const SAME_FILE_NAME: f64 = 1.0;
/// The weight of a word that a failing test's name shares with one line alone. It falls to 0 for
/// a word of every line.
const RAREST_WORD: f64 = 1.5;
/// Shorter words turn up inside others by chance.
const SHORTEST_WORD: usize = 4;

/// Favours the files and lines that failing tests are named after.
#[derive(Clone, Copy, Debug, Default)]
pub struct TestNames;

impl Localiser for TestNames {
    fn clues(
        &self,
        run: &TestRun,
        sources: &Sources,
        suspects: &[Suspect],
    ) -> Result<Vec<Clue>, Error> {
        let names: String = run
            .failing()
            .filter(|test| test.name != WHOLE_COMMAND)
            .map(|test| test.name.to_lowercase() + " ")
            .collect();
        let subjects: BTreeSet<_> = (run.failing())
            .filter_map(|test| test.file.as_deref().map(subject))
            .collect();
        let shared: Vec<_> = (suspects.iter())
            .map(|suspect| shared_words(suspect, sources, &names))
            .collect();
        let mut counts = HashMap::<&str, usize>::new();
        for word in shared.iter().flatten() {
            *counts.entry(word).or_default() += 1;
        }
        let mut clues = Vec::new();
        for (suspect, words) in suspects.iter().zip(&shared) {
            if subjects.contains(&subject(&suspect.file)) {
                clues.push(suspect.clue(SAME_FILE_NAME, "its file is named like the test's"));
            }
            if let Some(word) = words.iter().min_by_key(|word| counts[word.as_str()]) {
                let spread = (counts[word.as_str()] as f64).ln() / (suspects.len() as f64).ln();
                if spread < 1.0 {
                    let reason = format!("the test's name has `{word}`");
                    clues.push(suspect.clue(RAREST_WORD * (1.0 - spread), reason));
                }
            }
        }
        Ok(clues)
    }
}

/// The names in a line, and that of its function, which `text` holds.
fn shared_words(suspect: &Suspect, sources: &Sources, text: &str) -> BTreeSet<String> {
    let site =
        (sources.parse(&suspect.file)).and_then(|parsed| Site::line(&parsed.0, suspect.line).ok());
    let Some(site) = site else {
        return BTreeSet::new();
    };
    let tokens = site.tokens().into_iter().flatten();
    let names =
        tokens.filter(|token| matches!(token.kind, TokenKind::Identifier | TokenKind::String));
    (names
        .map(|it| it.text)
        .chain(site.function().and_then(|it| it.name())))
    .map(|name| name.trim_matches(|it: char| !it.is_alphanumeric()))
    .filter(|name| name.len() >= SHORTEST_WORD && text.contains(&name.to_lowercase()))
    .map(String::from)
    .collect()
}

/// `cart` for `cart.js`, `cart.test.js` and `CartTest.java`.
fn subject(file: &Path) -> String {
    let name = file.file_prefix().unwrap_or_default().to_string_lossy();
    let name = name.to_lowercase().replace(['-', '_'], "");
    let marks = ["tests", "test", "spec"];
    let strip = |mark| name.strip_suffix(mark).or(name.strip_prefix(mark));
    marks.into_iter().find_map(strip).unwrap_or(&name).into()
}
