//! Candidates tried a second: `repair`'s search against the plain validation of `fix`.
//!
//! Both try the same candidates of the bundled model for the buggy line of each program, and both
//! times include all their preparation. Name `cart`, or programs of `examples/java`, to run those alone.

use std::error::Error;
use std::time::{Duration, Instant};

use repairkit::benchmark::{Benchmark, Row};
use repairkit::cli::Toolkit;
use repairkit::locate::{Localisers, Sources, Tracing};
use repairkit::patch::{Validation, validate};
use repairkit::propose::{Candidate, OpenOptions, Proposer, Request};
use repairkit::repair::Catalog;
use repairkit::search::{Event, Search};
use repairkit::seq2seq::Device;

const CANDIDATES: usize = 200;
/// Without it, the plain validation would give each endless loop 30 seconds.
const TIMEOUT: Duration = Duration::from_secs(5);
const CART: &str = r#"{"id": "cart", "project": "../cart", "file": "cart.js", "line": 17, "test": "npm test", "fix": ""}"#;

/// Answers that were made beforehand, so that the model's time is not counted.
struct Prepared(Vec<Candidate>);

impl Proposer for Prepared {
    fn propose(&self, request: &Request) -> Result<Vec<Candidate>, repairkit::propose::Error> {
        let inserts = request.lines().is_empty();
        Ok(if inserts { Vec::new() } else { self.0.clone() })
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let toolkit = Toolkit::builtin();
    let catalog = Catalog {
        representations: &toolkit.representations,
        architectures: &toolkit.architectures,
        proposers: &toolkit.proposers,
        bundled: &toolkit.models,
    };
    let named: Vec<_> = std::env::args()
        .skip(1)
        .filter(|it| !it.starts_with('-'))
        .collect();
    let mut rows = Benchmark::read("examples/java/bugs.jsonl")?.rows;
    rows.push(serde_json::from_str(CART)?);
    rows.retain(|row| named.is_empty() || named.contains(&row.id));

    println!("program     candidates  plain, a second  search, a second  ratio  other verdicts");
    for row in &rows {
        let name = if row.id == "cart" {
            "bundled:js-lines"
        } else {
            "bundled:java"
        };
        let model = catalog.open(name.as_ref(), &OpenOptions::default(), &Device::cpu())?;
        compare(row, model.proposer(), &toolkit)?;
    }
    Ok(())
}

fn compare(row: &Row, model: &dyn Proposer, toolkit: &Toolkit) -> Result<(), Box<dyn Error>> {
    let project = std::path::Path::new("examples/java").join(&row.project);
    let mut validation = Validation::new(&project, row.build.as_deref(), Some(&row.test));
    validation.timeout = Some(TIMEOUT);
    let sources = Sources::new(&project, toolkit.front_ends.iter())?;
    let (file, front_end) = sources
        .parse(&row.file)
        .ok_or("the buggy file does not parse")?;
    let mut request = Request::line(&file, row.line, front_end)?;
    request.top = CANDIDATES;
    let prepared = Prepared(model.propose(&request)?);

    let start = Instant::now();
    let traced = Tracing::new(validation.clone()).run(&sources, |_| {})?;
    let mut suspects = Localisers::builtin().rank(&traced.run, &sources)?;
    suspects.retain(|it| it.file == row.file && it.line == row.line);
    if suspects.is_empty() {
        println!("{:11} its buggy line is not suspected", row.id);
        return Ok(());
    }
    let (mut search, mut patches, mut verdicts) =
        (Search::new(validation.clone()), Vec::new(), Vec::new());
    (search.wanted, search.budget) = (usize::MAX, Duration::MAX);
    search.run(&traced, &suspects, &sources, &prepared, |event| {
        if let Event::Tried(repair, status) = event {
            patches.push(repair.patch.clone());
            verdicts.push(status);
        }
    })?;
    let fast = patches.len() as f64 / start.elapsed().as_secs_f64();

    let start = Instant::now();
    let outcomes = validate(&patches, &validation, |_| {})?.outcomes;
    let plain = patches.len() as f64 / start.elapsed().as_secs_f64();
    let differing = outcomes
        .iter()
        .zip(verdicts)
        .filter(|(a, b)| a.status != *b)
        .count();
    let (name, count, ratio) = (&row.id, patches.len(), fast / plain);
    println!("{name:11} {count:10}  {plain:15.2}  {fast:16.2}  {ratio:5.1}  {differing:14}");
    Ok(())
}
