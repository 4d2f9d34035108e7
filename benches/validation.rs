//! Candidates tried a second: `repair`'s search against the plain validation of `fix`.
//!
//! Both try the same candidates of the bundled model for the buggy line of each program, and both
//! times include all their preparation. Name `cart`, or programs of `examples/java`, to run those alone.

use std::error::Error;
use std::time::{Duration, Instant};

use repairkit::benchmark::{Benchmark, Row};
use repairkit::cli::Toolkit;
use repairkit::locate::{Localisers, Sources, Tracing};
use repairkit::patch::{Patch, Status, Validation, validate};
use repairkit::propose::{Candidate, OpenOptions, Proposer, Request};
use repairkit::search::{Event, Search};
use repairkit::seq2seq::Device;

const CANDIDATES: usize = 200;
/// The search is timed so often, in turn with and without confinement, and the best counts.
const ROUNDS: usize = 3;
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
    let catalog = toolkit.catalog();
    let mut named: Vec<_> = std::env::args().skip(1).collect();
    named.retain(|word| !word.starts_with('-'));
    let mut rows = Benchmark::read("examples/java/bugs.jsonl")?.rows;
    rows.push(serde_json::from_str(CART)?);
    rows.retain(|row| named.is_empty() || named.contains(&row.id));

    println!(
        "program     candidates  plain, a second  search, a second  ratio  other verdicts  of unconfined"
    );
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

    let mut unconfined = validation.clone();
    unconfined.confinement.is_off = true;
    let (mut fast, mut free, mut tried) = (0.0_f64, 0.0_f64, Vec::new());
    for _ in 0..ROUNDS {
        free = free.max(search(row, &unconfined, &sources, &prepared)?.0);
        let rate;
        (rate, tried) = search(row, &validation, &sources, &prepared)?;
        fast = fast.max(rate);
    }
    if tried.is_empty() {
        println!("{:11} its buggy line is not suspected", row.id);
        return Ok(());
    }
    let (patches, verdicts): (Vec<_>, Vec<_>) = tried.into_iter().unzip();

    let start = Instant::now();
    let outcomes = validate(&patches, &validation, |_| {})?.outcomes;
    let plain = patches.len() as f64 / start.elapsed().as_secs_f64();
    let differing = outcomes
        .iter()
        .zip(verdicts)
        .filter(|(a, b)| a.status != *b)
        .count();
    let (name, count, ratio) = (&row.id, patches.len(), fast / plain);
    let share = fast / free;
    println!(
        "{name:11} {count:10}  {plain:15.2}  {fast:16.2}  {ratio:5.1}  {differing:14}  {share:13.3}"
    );
    Ok(())
}

type Tried = Vec<(Patch, Status)>;

/// The candidates a second, and each with its verdict.
fn search(
    row: &Row,
    validation: &Validation,
    sources: &Sources,
    prepared: &Prepared,
) -> Result<(f64, Tried), Box<dyn Error>> {
    let start = Instant::now();
    let traced = Tracing::new(validation.clone()).run(sources, |_| {})?;
    let mut suspects = Localisers::builtin().rank(&traced.run, sources)?;
    suspects.retain(|suspect| suspect.file == row.file && suspect.line == row.line);
    let (mut search, mut tried) = (Search::new(validation.clone()), Vec::new());
    (search.wanted, search.budget) = (usize::MAX, Duration::MAX);
    search.run(&traced, &suspects, sources, prepared, |event| {
        if let Event::Tried(repair, status) = event {
            tried.push((repair.patch.clone(), status));
        }
    })?;
    Ok((tried.len() as f64 / start.elapsed().as_secs_f64(), tried))
}
