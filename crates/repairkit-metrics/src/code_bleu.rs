use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use crate::bleu::ORDER;
use crate::{Bleu, BleuStats, Error, Metric, Signature};

/// A keyword counts as this many other tokens.
const KEYWORD_WEIGHT: usize = 5;

/// CodeBLEU (Ren et al., 2020) or one of its parts, over a corpus, from 0 to 100.
///
/// Published figures come from the authors' program. Where that departs from their paper, this
/// follows the program: the weighted match is a recall, and subtrees are not clipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CodeBleu {
    /// The mean of the four parts, or of those that the references have something for.
    Total,
    /// [`Bleu::Plain`].
    Ngrams,
    /// The geometric mean of the recall of 1- to 4-grams. Among 1-grams, a keyword counts five times.
    WeightedNgrams,
    /// The share of the references' subtrees that the candidates have.
    Syntax,
    /// The share of the references' data flow that the candidates have.
    DataFlow,
}

/// What CodeBLEU reads of a piece of code. `repairkit-score` gets it from a parser.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Code {
    /// Its tokens.
    pub tokens: Vec<String>,
    /// Those of them that are keywords.
    pub keywords: HashSet<String>,
    /// A hash of the shape of each subtree, without names and values.
    pub subtrees: Vec<u64>,
    /// Each name or literal that gets or gives a value, in source order.
    pub data_flow: Vec<Flow>,
}

/// Where one occurrence of a name gets its value from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Flow {
    /// The name, or the text of a literal.
    pub name: String,
    /// Whether it is assigned to here, and not declared or read.
    pub is_assigned: bool,
    /// The names and literals that its value is made from. A name that is read has itself.
    pub sources: Vec<String>,
}

/// One sample's counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CodeBleuStats {
    bleu: BleuStats,
    weighted: [Recall; ORDER],
    syntax: Recall,
    data_flow: Recall,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Recall {
    matched: usize,
    wanted: usize,
}

impl CodeBleuStats {
    /// Counts what `candidate` has of `reference`.
    pub fn new(reference: &Code, candidate: &Code) -> Self {
        let weight = |gram: &&[String]| match gram {
            [token] if reference.keywords.contains(token) => KEYWORD_WEIGHT,
            _ => 1,
        };
        let ngrams = |n: usize| {
            let [wanted, given] = [reference, candidate].map(|code| code.tokens.windows(n + 1));
            Recall::clipped(wanted, given, weight)
        };
        let shapes: HashSet<_> = candidate.subtrees.iter().collect();
        let shared = (reference.subtrees.iter()).filter(|shape| shapes.contains(shape));
        Self {
            bleu: BleuStats::new(&reference.tokens, &candidate.tokens),
            weighted: std::array::from_fn(ngrams),
            syntax: Recall {
                matched: shared.count(),
                wanted: reference.subtrees.len(),
            },
            data_flow: Recall::clipped(anonymous(reference), anonymous(candidate), |_| 1),
        }
    }
}

impl Metric for CodeBleu {
    type Sample = CodeBleuStats;

    fn value(&self, samples: &[CodeBleuStats]) -> Result<f64, Error> {
        if samples.is_empty() {
            return Err(Error::undefined("CodeBLEU", "samples"));
        }
        let recall = |part: &dyn Fn(&CodeBleuStats) -> Recall| {
            let counts = samples.iter().map(part);
            let (matched, wanted) = counts.fold((0, 0), |sum, next| {
                (sum.0 + next.matched, sum.1 + next.wanted)
            });
            (wanted > 0).then(|| 100.0 * matched as f64 / wanted as f64)
        };
        let undefined = |missing| Error::undefined("a part of CodeBLEU", missing);
        match self {
            Self::Total => {
                let parts = [
                    Self::Ngrams,
                    Self::WeightedNgrams,
                    Self::Syntax,
                    Self::DataFlow,
                ];
                let values = Vec::from_iter(parts.iter().flat_map(|part| part.value(samples)));
                Ok(values.iter().sum::<f64>() / values.len() as f64)
            }
            Self::Ngrams => Bleu::Plain.value(&Vec::from_iter(samples.iter().map(|s| s.bleu))),
            Self::WeightedNgrams => {
                let recalls = (0..ORDER).map(|n| recall(&|s| s.weighted[n]).unwrap_or(0.0));
                Ok(recalls.product::<f64>().powf(1.0 / ORDER as f64))
            }
            Self::Syntax => recall(&|s| s.syntax).ok_or(undefined("subtrees")),
            Self::DataFlow => recall(&|s| s.data_flow).ok_or(undefined("flows of data")),
        }
    }

    fn signature(&self) -> Signature {
        let signature = Signature::new("codebleu");
        match self {
            Self::Total => signature.with("weights", "equal"),
            Self::Ngrams => signature.with("part", "ngrams"),
            Self::WeightedNgrams => signature.with("part", "weighted-ngrams"),
            Self::Syntax => signature.with("part", "syntax"),
            Self::DataFlow => signature.with("part", "data-flow"),
        }
    }
}

impl Recall {
    /// Each item that is given matches at most one that is wanted.
    fn clipped<T: Eq + Hash>(
        wanted: impl Iterator<Item = T>,
        given: impl Iterator<Item = T>,
        weight: impl Fn(&T) -> usize,
    ) -> Self {
        let mut unused = HashMap::<T, usize>::new();
        given.for_each(|item| *unused.entry(item).or_default() += 1);
        let mut recall = Self::default();
        for item in wanted {
            recall.wanted += weight(&item);
            if let Some(left @ 1..) = unused.get_mut(&item) {
                *left -= 1;
                recall.matched += weight(&item);
            }
        }
        recall
    }
}

/// The data flow with names numbered as they appear, so that renaming a variable changes nothing.
fn anonymous(code: &Code) -> impl Iterator<Item = (usize, bool, Vec<usize>)> {
    let mut numbers = HashMap::new();
    code.data_flow.iter().map(move |flow| {
        let mut number = |name| {
            let next = numbers.len();
            *numbers.entry(name).or_insert(next)
        };
        let mut sources = Vec::from_iter(flow.sources.iter().map(&mut number));
        sources.sort_unstable();
        sources.dedup();
        (number(&flow.name), flow.is_assigned, sources)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(tokens: &str, subtrees: &[u64], data_flow: &[(&str, &str)]) -> Code {
        let words = |text: &str| text.split_whitespace().map(String::from).collect();
        let flow = |&(name, sources): &(&str, &str)| Flow {
            name: name.into(),
            is_assigned: false,
            sources: words(sources),
        };
        Code {
            tokens: words(tokens),
            keywords: ["return".into()].into(),
            subtrees: subtrees.into(),
            data_flow: data_flow.iter().map(flow).collect(),
        }
    }

    fn check(metric: CodeBleu, reference: &Code, candidate: &Code, expected: f64) {
        let value = metric.value(&[CodeBleuStats::new(reference, candidate)]);
        assert!((value.unwrap() - expected).abs() < 1e-9, "{metric:?}");
    }

    #[test]
    fn a_keyword_counts_five_times() {
        let reference = code("return a + b ;", &[], &[]);
        let longer_grams = 3.0 / 4.0 * 2.0 / 3.0 / 2.0;
        for (candidate, unigrams) in [("return a + b", 8.0 / 9.0), ("a + b ;", 4.0 / 9.0)] {
            let expected = 100.0 * f64::powf(unigrams * longer_grams, 0.25);
            check(
                CodeBleu::WeightedNgrams,
                &reference,
                &code(candidate, &[], &[]),
                expected,
            );
        }
    }

    #[test]
    fn flows_are_clipped_and_nameless_and_subtrees_are_not_clipped() {
        let reference = code(
            "",
            &[1, 1, 1, 2],
            &[("a", ""), ("a", "a"), ("a", "a"), ("b", "a")],
        );
        let candidate = code("", &[1, 3], &[("x", ""), ("x", "x")]);
        check(CodeBleu::Syntax, &reference, &candidate, 75.0);
        check(CodeBleu::DataFlow, &reference, &candidate, 50.0);
        check(CodeBleu::Total, &reference, &candidate, 125.0 / 4.0);
    }

    #[test]
    fn a_reference_without_data_flow_is_scored_by_the_other_parts() {
        let reference = code("return 1 + 2 ;", &[1], &[]);
        check(CodeBleu::Total, &reference, &reference, 100.0);
        check(CodeBleu::Total, &reference, &Code::default(), 0.0);
        assert!(CodeBleu::Total.value(&[]).is_err());
    }
}
