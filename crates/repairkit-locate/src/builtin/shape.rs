use std::collections::HashMap;

use repairkit_core::{Site, TokenKind};

use crate::{Clue, Error, Localiser, Sources, Suspect, TestRun};

/// A line's likelihood grows with this power of its characters of code, and of the suspects in its function.
const POWER: f64 = 0.6;
/// Such a line counts as much as one that nothing is known of.
const NEUTRAL_LENGTH: f64 = 30.0;
const NEUTRAL_FUNCTION: f64 = 10.0;
const SIGNATURE: f64 = -1.1;
const REGEX: f64 = 1.5;
const ARITHMETIC: f64 = 0.7;
const OPERATORS: [&str; 6] = ["+", "-", "<", ">", "<=", ">="];

/// Favours long lines, those of long functions, and those with arithmetic or a regular expression, over signatures.
///
/// That holds in every project, so its clues give no reason.
#[derive(Clone, Copy, Debug, Default)]
pub struct CodeShape;

impl Localiser for CodeShape {
    fn clues(
        &self,
        _: &TestRun,
        sources: &Sources,
        suspects: &[Suspect],
    ) -> Result<Vec<Clue>, Error> {
        let with_site = |suspect| Some((suspect, sources.site(suspect)?));
        let sites: Vec<_> = suspects.iter().filter_map(with_site).collect();
        let mut sizes = HashMap::<_, f64>::new();
        for (suspect, site) in &sites {
            if let Some(function) = site.function() {
                *sizes.entry((&suspect.file, function.id())).or_default() += 1.0;
            }
        }
        let clue = |(suspect, site): &(&Suspect, Site)| {
            let size = site
                .function()
                .map_or(1.0, |function| sizes[&(&suspect.file, function.id())]);
            suspect.clue(
                POWER * (size / NEUTRAL_FUNCTION).ln() + line_weight(site),
                "",
            )
        };
        Ok(sites.iter().map(clue).collect())
    }
}

fn line_weight(site: &Site) -> f64 {
    let tokens: Vec<_> = site.tokens().into_iter().flatten().collect();
    let length: usize = tokens.iter().map(|token| token.text.chars().count()).sum();
    let opens_body = site
        .function()
        .and_then(|function| function.body())
        .is_some_and(|body| {
            tokens
                .last()
                .is_some_and(|last| last.span.start == body.span().start && last.text == "{")
        });
    let features = [
        (
            SIGNATURE,
            opens_body || tokens.first().is_some_and(|first| first.text == "@"),
        ),
        (
            REGEX,
            tokens.iter().any(|token| token.kind == TokenKind::Regex),
        ),
        (
            ARITHMETIC,
            tokens.iter().any(|token| OPERATORS.contains(&token.text)),
        ),
    ];
    let present = features.iter().filter(|feature| feature.1);
    POWER * (length as f64 / NEUTRAL_LENGTH).ln() + present.map(|feature| feature.0).sum::<f64>()
}
