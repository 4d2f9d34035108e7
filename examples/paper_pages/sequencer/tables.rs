//! The tables of the runs' scores.

use super::cells::{NOT_RUN, grouped, mark};
use super::data::LAST;
use super::{Blocks, Data, Result};

const PLAIN: &str = "/all/unfiltered/50/count";

pub fn all(data: &Data) -> Result<Blocks> {
    Ok(vec![
        ("table-i", table_i(data)?),
        ("table-ii", table_ii(data)?),
        ("table-iii", table_iii(data)?),
        ("last-step", last_step(data)?),
        ("defects4j", defects4j(data)?),
        ("all-lines", all_lines(data)?),
    ])
}

fn table_i(data: &Data) -> Result<String> {
    let short = |run, theirs: Option<f64>| -> Result<String> {
        let share = mean(&data.seeds(run, "/subsets/0/unfiltered/50/share")?);
        Ok(share.map_or(NOT_RUN.into(), |share| {
            let far = theirs.map_or("", |theirs| mark(100.0 * share, theirs));
            format!("{:.1}%{far}", 100.0 * share)
        }))
    };
    let golden = data.seeds("golden", PLAIN)?;
    let edits = mean(&data.seeds("golden", "/all/frequent_edits/50/count")?);
    Ok([
        "| | Paper, of 4,711 | Ours | Paper, short methods | Ours |\n|---|--:|--:|--:|--:|".into(),
        format!(
            "| Line to line, no copy | 206 | {} | 6.9% | {} |",
            hits(&data.seeds("no-copy", PLAIN)?, Some(206.0)),
            short("no-copy", Some(6.9))?
        ),
        "| Tufano et al. | | | 14.1% | not rerun |".into(),
        "| Golden model, on CodRep and Bugs2Fix | 950 (mean 859) | not rerun | 30.8% | not rerun |"
            .into(),
        format!(
            "| Golden model, on CodRep alone | 810 (mean 742) | {} | | {} |",
            hits(&golden, Some(742.0)),
            short("golden", None)?
        ),
        format!(
            "| *The most frequent training edits* | | {} | | |",
            edits.map_or(NOT_RUN.into(), grouped)
        ),
    ]
    .join("\n"))
}

fn table_ii(data: &Data) -> Result<String> {
    let no_copy = "`--repr LINE --set copy=false --set vocabulary_size=50000`";
    let rows = [
        ("No copy, beam 1", "no-copy-beam-1", no_copy, 1, 55.0),
        ("No copy, beam 50", "no-copy", "The same model", 50, 206.0),
        ("Copy", "no-context", "`--repr LINE`", 50, 826.0),
        ("Copy and context", "golden", "", 50, 950.0),
    ];
    let mut table = "| | Run | Change | Paper, best | Ours | Distinct | Unseen |\n|---|---|---|--:|--:|--:|--:|".to_owned();
    for (title, run, change, beam, theirs) in rows {
        let seeds = |group| data.seeds(run, &format!("/{group}/unfiltered/{beam}/count"));
        let ours = hits(&seeds("all")?, Some(theirs));
        table += &format!("\n| {title} | `{run}` | {change} | {theirs} | {ours} |");
        for subset in ["subsets/1", "subsets/2"] {
            let count = mean(&seeds(subset)?).map_or(String::new(), grouped);
            table += &format!(" {count} |");
        }
    }
    Ok(table)
}

fn table_iii(data: &Data) -> Result<String> {
    let golden = mean(&data.seeds("golden", PLAIN)?);
    let their_golden: f64 = data.published[0][3].parse()?;
    let mut table = "| Row | Run | Change | Paper: mean ± SD, best | Against row 0 | Ours | Against `golden` |\n\
        |---|---|---|--:|--:|--:|--:|"
        .to_owned();
    for cells in &data.published {
        let [row, run, change, their_mean, deviation, best] = &cells[..] else {
            return Err(format!("table-iii.csv has the row {cells:?}").into());
        };
        let (seeds, theirs) = (data.seeds(run, PLAIN)?, their_mean.parse::<f64>().ok());
        let ratios = [
            theirs.map(|theirs| theirs / their_golden),
            mean(&seeds).zip(golden).map(|(ours, golden)| ours / golden),
        ];
        let [their_change, our_change] = ratios.map(|ratio| {
            ratio.map_or(String::new(), |ratio| {
                format!("{:+.0}%", 100.0 * (ratio - 1.0))
            })
        });
        let paper = match theirs {
            Some(_) => format!("{their_mean} ± {deviation}, {}", grouped(best.parse()?)),
            None => "out of memory".into(),
        };
        let run = format!("`{run}`");
        // Ours all lack Bugs2Fix, so only row 5a compares by its count, and the others by their change.
        let [run, their_change, ours, our_change] = match row.as_str() {
            "0" => ["".into(), "".into(), "not rerun".into(), "".into()],
            "5a" => [run, their_change, hits(&seeds, theirs), "".into()],
            "5b" if seeds.is_empty() => [run, their_change, "not rerun".into(), our_change],
            _ => {
                let far = ratios[1]
                    .zip(ratios[0])
                    .map_or("", |(ours, theirs)| mark(ours, theirs));
                [run, their_change, hits(&seeds, None), our_change + far]
            }
        };
        table += &format!(
            "\n| {row} | {run} | {change} | {paper} | {their_change} | {ours} | {our_change} |"
        );
    }
    Ok(table)
}

fn last_step(data: &Data) -> Result<String> {
    if !data.runs.keys().any(|name| name.ends_with(LAST)) {
        return Ok("No run has been tested both ways.".to_owned());
    }
    let mut table = "| Run | Seed | Best validation | Last step |\n|---|--:|--:|--:|".to_owned();
    for (name, seeds) in &data.runs {
        let Some(run) = name.strip_suffix(LAST) else {
            continue;
        };
        for seed in seeds.keys() {
            let count = |run: &str| data.runs.get(run)?.get(seed)?.pointer(PLAIN)?.as_f64();
            let [best, last] = [run, name].map(count);
            let (best, last) = (best.zip(last))
                .ok_or_else(|| format!("seed {seed} needs both {run} and {name}"))?;
            let [best, last] = [best, last].map(grouped);
            table += &format!("\n| `{run}` | {seed} | {best} | {last} |");
        }
    }
    Ok(table)
}

fn defects4j(data: &Data) -> Result<String> {
    let all = hits(&data.seeds("defects4j", PLAIN)?, Some(9.0));
    let tried = hits(&data.seeds("defects4j-tried", PLAIN)?, Some(13.0));
    let unseen = hits(&data.seeds("defects4j-unseen", PLAIN)?, None);
    Ok(format!(
        "| Bugs | Run | Paper | Ours |\n|---|---|--:|--:|\n\
        | With the developer's line, of 75 | `defects4j` | 9 | {all} |\n\
        | Of the 58 that the paper has patches for, with Spoon's printing undone | `defects4j-tried` | 13 | {tried} |\n\
        | Of the 55 whose pair of lines CodRep lacks | `defects4j-unseen` | | {unseen} |\n\
        | With a patch that compiles, passes the tests, is correct | | 53, 19, 14 | {NOT_RUN} |"
    ))
}

fn all_lines(data: &Data) -> Result<String> {
    let mut table = "| Run | Top-1 | Top-10 | Top-50 |\n|---|--:|--:|--:|".to_owned();
    for run in ["all-lines-golden", "all-lines-no-context"] {
        table += &format!("\n| `{run}` |");
        for top in [1, 10, 50] {
            let seeds = data.seeds(run, &format!("/all/unfiltered/{top}/count"))?;
            table += &format!(" {} |", hits(&seeds, None));
        }
    }
    Ok(table)
}

/// The mean over seeds, and their range if there are several.
fn hits(seeds: &[f64], theirs: Option<f64>) -> String {
    let Some(ours) = mean(seeds) else {
        return NOT_RUN.into();
    };
    let cell = grouped(ours) + theirs.map_or("", |theirs| mark(ours, theirs));
    let end = |pick: fn(f64, f64) -> f64| grouped(seeds.iter().copied().fold(ours, pick));
    match seeds.len() {
        1 => cell,
        count => format!(
            "{cell} ({count} seeds: {} to {})",
            end(f64::min),
            end(f64::max)
        ),
    }
}

fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}
