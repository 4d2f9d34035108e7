use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;
use repairkit_core::{Node, Role, Site, TokenKind};

use crate::run::WHOLE_COMMAND;
use crate::{Clue, Error, Localiser, Sources, Suspect, TestRun};

/// The weight of a file that a failing test's file is named after.
const SAME_FILE_NAME: f64 = 1.5;
/// The weight of a word that a failing test's name shares with one line alone, and with the name of
/// its function. It falls to 0 for a word of every line.
const RAREST_WORD: [f64; 2] = [2.3, 1.5];
/// A word of three letters or more, also within a name such as `parseHTTPHeader`.
static WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("[A-Z]?[a-z]{2,}|[A-Z]{3,}\\b").expect("it is valid"));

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
        let named = run.failing().filter(|test| test.name != WHOLE_COMMAND);
        let names: BTreeSet<_> = named
            .flat_map(|test| words(test.method().unwrap_or(&test.name)))
            .collect();
        let files = run.failing().filter_map(|test| test.file.as_deref());
        let subjects: BTreeSet<_> = files.map(subject).collect();
        let shared_by = |suspect| {
            sources
                .site(suspect)
                .map_or_else(Default::default, |site| shared_words(&site, &names))
        };
        let shared: Vec<_> = suspects.iter().map(shared_by).collect();
        let mut counts = HashMap::<&str, usize>::new();
        for word in shared
            .iter()
            .flat_map(|[line, function]| line.union(function))
        {
            *counts.entry(word).or_default() += 1;
        }
        let mut clues = Vec::new();
        for (suspect, words) in suspects.iter().zip(&shared) {
            if subjects.contains(&subject(&suspect.file)) {
                clues.push(suspect.clue(SAME_FILE_NAME, "its file is named like the test's"));
            }
            for ((words, weight), owner) in
                words.iter().zip(RAREST_WORD).zip(["it", "its function"])
            {
                if let Some(word) = words.iter().min_by_key(|word| counts[word.as_str()]) {
                    let spread =
                        (counts[word.as_str()] as f64).ln() / (suspects.len() as f64).ln_1p();
                    let reason = format!("{owner} shares `{word}` with the test's name");
                    clues.push(suspect.clue(weight * (1.0 - spread), reason));
                }
            }
        }
        Ok(clues)
    }
}

/// Those of `names` that a line has, and those that the name of its function has.
fn shared_words(site: &Site, names: &BTreeSet<String>) -> [BTreeSet<String>; 2] {
    let tokens = site.tokens().into_iter().flatten();
    let code =
        tokens.filter(|token| !matches!(token.kind, TokenKind::Keyword | TokenKind::Punctuation));
    let around = site.function().into_iter().flat_map(Node::upwards);
    let function = around
        .filter(|node| node.has(Role::FUNCTION))
        .find_map(Node::name);
    [
        code.map(|token| token.text).collect(),
        Vec::from_iter(function),
    ]
    .map(|texts| {
        texts
            .into_iter()
            .flat_map(words)
            .filter(|word| names.contains(word))
            .collect()
    })
}

/// In lower case, and without the `s` of a plural.
fn words(text: &str) -> impl Iterator<Item = String> {
    let found = WORD
        .find_iter(text)
        .map(|word| word.as_str())
        .filter(|word| word.len() > 2);
    found.map(|word| {
        word.strip_suffix('s')
            .filter(|stem| !stem.ends_with('s'))
            .unwrap_or(word)
            .to_lowercase()
    })
}

/// `cart` for `cart.js`, `cart.test.js` and `CartTest.java`.
fn subject(file: &Path) -> String {
    let name = file.file_prefix().unwrap_or_default().to_string_lossy();
    let name = name.to_lowercase().replace(['-', '_'], "");
    let marks = ["tests", "test", "spec"];
    let strip = |mark| name.strip_suffix(mark).or(name.strip_prefix(mark));
    marks.into_iter().find_map(strip).unwrap_or(&name).into()
}
