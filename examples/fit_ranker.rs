//! Fits a ranker to the bundled models on the training splits of some data sets of real fixes, and
//! shows what each source of candidates adds on their validation splits.
//!
//! ```text
//! cargo run --release --example fit_ranker -- weights.tsv data-js data-java
//! ```
//!
//! The models must not have been trained on those fixes. docs/proposers.md says how to mine them.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;

use repairkit::core::{FrontEnd, Sample};
use repairkit::corpus::{Dataset, ReadOptions, Split};
use repairkit::propose::{Candidate, Ranked, RankedFix, Ranker, Request, SharedProposer, Source};
use repairkit::repair::{Merged, Samples};
use repairkit::seq2seq::Device;
use repairkit::workflow::Toolkit;

const TOPS: [usize; 4] = [1, 10, 50, 500];

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A fix with the model's candidates for it.
struct Asked<'a> {
    request: Request<'a>,
    prior: Vec<Candidate>,
    fix: String,
}

fn bundled(toolkit: &Toolkit, language: &str) -> Result<SharedProposer> {
    let open = |name: &str| toolkit.catalog().repairer(name.as_ref(), &Device::cpu());
    Ok(match language {
        "java" => Box::new(open("bundled:java")?),
        _ => Box::new(Merged::new(open("bundled:js-lines")?, open("bundled:js")?)?),
    })
}

fn ask<'a>(
    ranked: &Ranked<SharedProposer>,
    sample: &Sample,
    front_end: &'a dyn FrontEnd,
) -> Option<Asked<'a>> {
    let request = Request::new(&sample.buggy.detached(), front_end).ok()?;
    let fix = Request::new(&sample.fixed, front_end)
        .ok()?
        .text()
        .to_owned();
    // With its lines given, a deletion is no riddle.
    let prior = ranked.prior(&request).ok().filter(|_| !fix.is_empty())?;
    Some(Asked {
        request,
        prior,
        fix,
    })
}

/// What `map` makes of each fix of a split.
fn each<T: Send>(
    toolkit: &Toolkit,
    data: &Path,
    split: Split,
    map: impl Fn(Asked) -> T + Sync,
) -> Result<Vec<T>> {
    let (data, mut all) = (Dataset::open(data)?, Vec::new());
    let samples = Samples::new(&data, split, &ReadOptions::default(), &toolkit.front_ends)?;
    let front_end = samples.front_end();
    let ranked = Ranked {
        model: bundled(toolkit, front_end.language())?,
        ranker: Ranker::bundled(),
    };
    let keep = |made| {
        all.extend(made);
        Ok(())
    };
    samples.stream(|sample| ask(&ranked, sample, front_end).map(&map), keep)?;
    Ok(all)
}

/// The fix's place in each order, from 0.
fn places(
    ranker: &Ranker,
    Asked {
        request,
        prior,
        fix,
    }: &Asked,
) -> Vec<(String, Option<usize>)> {
    let unspaced = |text: &str| text.replace(char::is_whitespace, "");
    let place = |all: &[Candidate]| {
        all.iter()
            .position(|it| unspaced(&it.text) == unspaced(fix))
    };
    let with = |keeps: &dyn Fn(&Source) -> bool| {
        let mut ranker = ranker.clone();
        ranker.sources.retain(keeps);
        place(&ranker.rank(request, prior))
    };
    let mut rows = vec![
        ("the model".into(), place(prior)),
        ("the model, ranked".into(), with(&|_| false)),
        ("with all sources".into(), with(&|_| true)),
    ];
    let without = |gone: &Source| (format!("without {}", gone.name()), with(&|it| it != gone));
    rows.extend(Source::ALL.iter().map(without));
    rows
}

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args_os());
    let [_, out, sets @ ..] = &arguments[..] else {
        return Err("usage: fit_ranker OUT DATA...".into());
    };
    let (toolkit, mut fixes) = (Toolkit::builtin(), Vec::new());
    for data in sets {
        let describe = |it: Asked| RankedFix::new(&it.request, &it.prior, &it.fix);
        fixes.extend(each(&toolkit, data.as_ref(), Split::Train, describe)?);
    }
    let ranker = Ranker::fit(&fixes);
    std::fs::write(out, ranker.to_string())?;
    println!(
        "fitted on {} fixes; hits in the first {TOPS:?}",
        fixes.len()
    );

    for data in sets {
        let measure = |it: Asked| (it.request.lines().len().min(2), places(&ranker, &it));
        let mut table = BTreeMap::<_, (usize, [usize; 4])>::new();
        for (lines, rows) in each(&toolkit, data.as_ref(), Split::Validation, measure)? {
            for (name, place) in rows {
                let (count, hits) = table.entry((lines, name)).or_default();
                *count += 1;
                for (hits, top) in hits.iter_mut().zip(TOPS) {
                    *hits += usize::from(place.is_some_and(|place| place < top));
                }
            }
        }
        for ((lines, name), (count, hits)) in table {
            let kind = ["insertions", "of one line", "of several lines"][lines];
            println!("{}, {count} {kind}, {name}: {hits:?}", data.display());
        }
    }
    Ok(())
}
