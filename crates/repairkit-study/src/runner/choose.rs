//! Choosing a row's representations by the validation results of earlier rows.

use std::cmp::Ordering;

use repairkit_codec::Registry;
use repairkit_core::Protocol;

use crate::plan::place;
use crate::{Error, Results, Row, RunRow, Scored, Status};

/// What a row reads and writes.
pub(super) struct Choice {
    pub source: String,
    pub target: String,
    /// The ids of the rows that it is chosen among, best first.
    pub ranking: Vec<String>,
}

/// Failed rows take no part, and neither do lossy ones under `strict`. Of equals, the earlier wins.
pub(super) fn choose(row: &Row, rows: &[RunRow], registry: &Registry) -> Result<Choice, Error> {
    let is_lossless = |name: &String| {
        registry
            .get(name)
            .is_ok_and(|representation| representation.info().is_lossless)
    };
    let mut ranked: Vec<(&String, &Results)> = Vec::new();
    for rival in rows
        .iter()
        .filter(|rival| row.among.contains(&rival.row.id))
    {
        if rival.status == Status::Pending {
            let cause = format!("it is chosen by {}, which has not run", rival.row.id);
            return Err(Error::Study(cause));
        }
        let takes_part = |results: &&Results| {
            row.protocol == Protocol::Paper
                || (is_lossless(&results.source) && is_lossless(&results.target))
        };
        let results = rival.status.results().filter(takes_part);
        ranked.extend(results.map(|results| (&rival.row.id, results)));
    }
    ranked.sort_by(|a, b| best_first(a.1, b.1));
    let resolve = |name: &String, side: fn(&Results) -> &String| match place(name) {
        None => Ok(name.clone()),
        Some(place) => match ranked.get(place - 1) {
            Some((_, results)) => Ok(side(results).clone()),
            None => Err(Error::Study(format!(
                "`{name}` needs that many rows to choose among, and {} can take part",
                ranked.len()
            ))),
        },
    };
    Ok(Choice {
        source: resolve(&row.source, |it| &it.source)?,
        target: resolve(&row.target, |it| &it.target)?,
        ranking: ranked.iter().map(|pair| pair.0.clone()).collect(),
    })
}

pub(crate) fn best_first(a: &Results, b: &Results) -> Ordering {
    let [a, b] =
        [a, b].map(|results| merits(&results.validation).map(|merit| merit.unwrap_or(-1.0)));
    b[0].total_cmp(&a[0]).then(b[1].total_cmp(&a[1]))
}

/// What rows are ranked by, and what settles a tie.
pub(super) fn merits(validation: &Scored) -> [Option<f64>; 2] {
    let names = match validation.variants().any(|group| group.correct > 0) {
        true => ["repair_at_1_percent", "auc"],
        false => ["in_beam", "top_1"],
    };
    names.map(|name| validation.mean(name))
}
