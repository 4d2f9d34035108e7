//! CodeBLEU of Java and JavaScript, from the front ends' tokens and trees.

mod data_flow;
mod subtrees;

use rayon::prelude::*;
use repairkit_core::{FrontEnd, ParsedFile, SourceFile, Span, TokenKind};
use repairkit_metrics::{Code, CodeBleu, CodeBleuStats, Metric, Score};
use serde::Serialize;

use crate::sites::Scoring;
use crate::{Error, ReportSettings};

/// The languages whose data flow is known, each with a name for a file of it.
const LANGUAGES: [(&str, &str); 2] = [("java", "Code.java"), ("javascript", "code.js")];

/// CodeBLEU with its parts, each from 0 to 100.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CodeBleuScore {
    /// The mean of the parts.
    #[serde(flatten)]
    pub total: Score,
    /// See [`CodeBleu::Ngrams`].
    pub ngrams: f64,
    /// See [`CodeBleu::WeightedNgrams`].
    pub weighted_ngrams: f64,
    /// See [`CodeBleu::Syntax`]. It is absent if no reference has a subtree.
    pub syntax: Option<f64>,
    /// See [`CodeBleu::DataFlow`]. It is absent if no reference has any.
    pub data_flow: Option<f64>,
}

/// What CodeBLEU's n-grams are made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tokeniser {
    /// The language's own tokens, so that spacing and comments make no difference.
    Lexer,
    /// Whatever white space separates, as in published figures. It suits text that is tokenised already.
    Spaces,
}

impl CodeBleuScore {
    /// Scores one candidate for each reference. Both are source text, such as a method. A candidate
    /// that the parser refuses has only its n-grams, split at white space.
    pub fn of_texts(
        references: &[impl AsRef<str> + Sync],
        candidates: &[impl AsRef<str> + Sync],
        front_end: &dyn FrontEnd,
        tokeniser: Tokeniser,
        settings: &ReportSettings,
    ) -> Result<Self, Error> {
        let language = front_end.language();
        let path = file_name(language).ok_or(Error::NoCodeBleu(language))?;
        if references.len() != candidates.len() {
            return Err(Error::Unpaired);
        }
        let words = |text: &str| text.split_whitespace().map(String::from).collect();
        let read = |text: &str| -> Result<Code, Box<dyn std::error::Error>> {
            let file = front_end.parse(SourceFile::new(path, text)?)?;
            let mut code = code_in(&file, file.span());
            if tokeniser == Tokeniser::Spaces {
                code.tokens = words(text);
            }
            Ok(code)
        };
        let count = |index: usize| {
            let reference = read(references[index].as_ref()).map_err(|cause| Error::Reference {
                number: index + 1,
                cause: cause.to_string(),
            })?;
            let text = candidates[index].as_ref();
            let candidate = read(text).unwrap_or_else(|_| Code {
                tokens: words(text),
                ..Code::default()
            });
            Ok(CodeBleuStats::new(&reference, &candidate))
        };
        let stats: Vec<Result<_, Error>> =
            (0..references.len()).into_par_iter().map(count).collect();
        let stats = stats.into_iter().collect::<Result<Vec<_>, _>>()?;
        Self::new(&stats, Scoring::new(1, settings, false), tokeniser)
    }

    pub(crate) fn new(
        stats: &[CodeBleuStats],
        scoring: Scoring,
        tokeniser: Tokeniser,
    ) -> Result<Self, Error> {
        let mut total = scoring.score(&CodeBleu::Total, stats)?;
        let tokens = match tokeniser {
            Tokeniser::Lexer => "lexer",
            Tokeniser::Spaces => "spaces",
        };
        total.signature = total.signature.with("tokens", tokens);
        Ok(Self {
            total,
            ngrams: CodeBleu::Ngrams.value(stats)?,
            weighted_ngrams: CodeBleu::WeightedNgrams.value(stats)?,
            syntax: CodeBleu::Syntax.value(stats).ok(),
            data_flow: CodeBleu::DataFlow.value(stats).ok(),
        })
    }
}

/// `None` for a language that has no CodeBLEU.
pub(crate) fn file_name(language: &str) -> Option<&'static str> {
    let known = LANGUAGES.iter().find(|(name, _)| *name == language)?;
    Some(known.1)
}

/// The tokens in a span, and the nodes that lie wholly inside it.
pub(crate) fn code_in(file: &ParsedFile, span: Span) -> Code {
    let (mut nodes, mut waiting) = (Vec::new(), vec![file.root()]);
    while let Some(node) = waiting.pop() {
        match span.contains(node.span()) {
            true => nodes.push(node),
            false => waiting.extend(node.children().filter(|part| part.span().overlaps(span))),
        }
    }
    nodes.reverse();
    // Java's specification calls these literals.
    let is_java = file.root().kind() == "program";
    let keywords = file.tokens(span).filter(|token| {
        token.kind == TokenKind::Keyword
            && !(is_java && matches!(token.text, "true" | "false" | "null"))
    });
    Code {
        tokens: file.tokens(span).texts().map(String::from).collect(),
        keywords: keywords.map(|token| token.text.into()).collect(),
        subtrees: nodes.iter().copied().flat_map(subtrees::of).collect(),
        data_flow: data_flow::of(&nodes),
    }
}
