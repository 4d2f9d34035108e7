//! The plots, and the figures that the paper gives beside them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use repairkit::seq2seq::Validation;
use repairkit::study::report::line_plot;
use serde::Deserialize;

use super::cells::{NOT_RUN, grouped, mark};
use super::{Blocks, Data, Result};

/// What the blocks are made from, in their order.
pub const FILES: [&str; 4] = [
    "data.json",
    "training.json",
    "copying.json",
    "operators.json",
];

#[derive(Deserialize)]
struct Split {
    samples: f64,
    distinct_tokens: f64,
    occurrences_by_rank: Vec<[f64; 2]>,
    contexts_by_length: Vec<[f64; 2]>,
    contexts_over_1000: f64,
    context_median: f64,
    fix_median: f64,
    fixes_over_30: f64,
}

#[derive(Deserialize)]
struct Splits {
    train: Split,
    test: Split,
}

#[derive(Deserialize)]
struct Training {
    validations: Vec<Validation>,
}

#[derive(Default, Deserialize)]
struct Fixes {
    by_length: BTreeMap<u32, f64>,
    distances: Vec<u32>,
}

struct Plots<'a> {
    data: &'a Data,
    files: &'a mut BTreeMap<PathBuf, String>,
}

/// The plots are added to `files`.
pub fn all(data: &Data, files: &mut BTreeMap<PathBuf, String>) -> Result<Blocks> {
    let mut plots = Plots { data, files };
    let [splits, training, copying, kinds] = FILES;
    let blocks = [
        ("data", data.file(splits)?.map(|splits| plots.data(splits))),
        (
            "training",
            data.file(training)?
                .map(|training| plots.training(training)),
        ),
        (
            "copying",
            data.file(copying)?.map(|origins| plots.copying(origins)),
        ),
        (
            "operators",
            data.file(kinds)?.map(|kinds| Ok(operators(kinds))),
        ),
    ];
    let or_not_run = |(name, block): (_, Option<Result<String>>)| {
        Ok((
            name,
            block.transpose()?.unwrap_or(format!("Ours: {NOT_RUN}.")),
        ))
    };
    blocks.into_iter().map(or_not_run).collect()
}

impl Plots<'_> {
    fn data(&mut self, Splits { train, test }: Splits) -> Result<String> {
        let share = |count: f64, split: &Split| 100.0 * count / split.samples;
        let table = beside(&[
            ("Training samples", 35_578.0, train.samples),
            ("Their distinct tokens", 567_304.0, train.distinct_tokens),
            (
                "Median tokens of a context, in CodRep's training tasks",
                372.0,
                train.context_median,
            ),
            ("The same in the test tasks", 411.0, test.context_median),
            (
                "Training contexts over 1,000 tokens, in percent",
                14.0,
                share(train.contexts_over_1000, &train),
            ),
            ("Median tokens of a fixed line", 6.0, train.fix_median),
            (
                "Lines of at most 30 tokens, in percent",
                99.0,
                100.0 - share(train.fixes_over_30, &train),
            ),
        ]);
        let by_rank = train.occurrences_by_rank.iter();
        let by_rank = vec![(
            "training",
            by_rank.map(|point| point.map(f64::log10)).collect(),
        )];
        let axes = ["Rank of a token (log 10)", "Occurrences (log 10)"];
        let vocabulary = self.add(5, "Vocabulary", axes, by_rank)?;

        let by_length = [("training", &train), ("test", &test)].map(|(name, split)| {
            let bins = split.contexts_by_length.iter();
            (
                name,
                bins.map(|&[end, count]| [end - 50.0, share(count, split)])
                    .collect(),
            )
        });
        let axes = ["Tokens before truncation, in bins of 100", "Samples (%)"];
        let lengths = self.add(6, "Length of the context", axes, by_length.into())?;
        Ok(format!("{table}\n\n{vocabulary}\n{lengths}"))
    }

    fn training(&mut self, Training { validations }: Training) -> Result<String> {
        let curve = |loss: fn(&Validation) -> f32| {
            let point = |at: &Validation| [at.step as f64, f64::from(loss(at)).exp()];
            validations.iter().map(point).collect()
        };
        let curves = vec![
            ("training", curve(|at| at.training_loss)),
            ("validation", curve(|at| at.loss)),
        ];
        let best = validations.iter().min_by(|a, b| a.loss.total_cmp(&b.loss));
        let best = best.ok_or("training.json has no validations")?;
        let (perplexity, step) = (best.loss.exp(), grouped(best.step as f64));
        let plot = self.add(8, "Perplexity", ["Step", "Perplexity of a token"], curves)?;
        let accuracy = self.accuracy(&validations)?;
        Ok(format!(
            "Ours is lowest at step {step}, with {perplexity:.2}. {accuracy}\n{plot}"
        ))
    }

    fn accuracy(&mut self, validations: &[Validation]) -> Result<String> {
        let point = |at: &Validation| Some([at.step as f64, 100.0 * f64::from(at.token_accuracy?)]);
        let curve = Vec::from_iter(validations.iter().filter_map(point));
        let Some(&[step, accuracy]) = curve.iter().max_by(|a, b| a[1].total_cmp(&b[1])) else {
            return Ok(format!("Our token accuracy: {NOT_RUN}.\n"));
        };
        let axes = ["Step", "Tokens predicted right (%)"];
        let plot = self.add(7, "Token accuracy", axes, vec![("validation", curve)])?;
        let step = grouped(step);
        Ok(format!(
            "Our token accuracy is highest at step {step}, with {accuracy:.1}%.\n\n{plot}"
        ))
    }

    fn copying(&mut self, mut origins: BTreeMap<String, Fixes>) -> Result<String> {
        let count = |fixes: &Fixes| fixes.by_length.values().fold(0.0, |sum, count| sum + count);
        let total: f64 = origins.values().map(count).sum();
        let mut table = "| Farthest token from | Paper, of 950 | Ours, of TOTAL | Paper's distance | Ours |\n|---|--:|--:|--:|--:|"
            .replace("TOTAL", &grouped(total));
        let mut series = Vec::new();
        for (origin, theirs, their_distance) in [
            ("vocabulary", 216.0, ""),
            ("line", 641.0, ""),
            ("method", 87.0, "9, 49, 122"),
            ("class", 7.0, "25, not given, 241"),
        ] {
            let mut fixes = origins.remove(origin).unwrap_or_default();
            let [their_share, share] = [theirs / 9.5, 100.0 * count(&fixes) / total];
            let ours = format!(
                "{} ({share:.1}%{})",
                grouped(count(&fixes)),
                mark(share, their_share)
            );
            fixes.distances.sort();
            let within = |percent: usize| {
                let place = (fixes.distances.len() * percent)
                    .div_ceil(100)
                    .checked_sub(1)?;
                Some(fixes.distances[place].to_string())
            };
            let distance = Vec::from_iter([50, 90, 100].into_iter().filter_map(within)).join(", ");
            table += &format!(
                "\n| The {origin} | {theirs} ({their_share:.1}%) | {ours} | {their_distance} | {distance} |"
            );
            let of_length = |length| fixes.by_length.get(&length).copied().unwrap_or(0.0);
            let points = (1..=40).map(|length| [length.into(), of_length(length)]);
            series.push((origin, points.collect()));
        }
        let axes = ["Tokens of the fixed line, up to 40", "Exact fixes"];
        let plot = self.add(9, "Where a fix's farthest token is from", axes, series)?;
        Ok(format!("{table}\n\n{plot}"))
    }

    /// Gives the Markdown that shows it.
    fn add(
        &mut self,
        number: u32,
        title: &str,
        axes: [&str; 2],
        series: Vec<(&str, Vec<[f64; 2]>)>,
    ) -> Result<String> {
        let (name, title) = (
            format!("figure-{number}.svg"),
            format!("Figure {number}: {title}"),
        );
        let plot = line_plot(&title, axes, series)?;
        self.files.insert(self.data.folder.join(&name), plot);
        Ok(format!("![{title}](results/sequencer/{name})"))
    }
}

fn operators(kinds: BTreeMap<String, f64>) -> String {
    let mut kinds = Vec::from_iter(kinds);
    kinds.sort_by(|a, b| b.1.total_cmp(&a.1));
    let row = |(kind, count): &(String, f64)| format!("\n| {kind} | {} |", grouped(*count));
    "| Kind | Our exact fixes |\n|---|--:|".to_owned() + &String::from_iter(kinds.iter().map(row))
}

fn beside(rows: &[(&str, f64, f64)]) -> String {
    let row = |&(title, theirs, ours): &(&str, f64, f64)| {
        format!(
            "\n| {title} | {} | {}{} |",
            grouped(theirs),
            grouped(ours),
            mark(ours, theirs)
        )
    };
    "| | Paper | Ours |\n|---|--:|--:|".to_owned() + &String::from_iter(rows.iter().map(row))
}
