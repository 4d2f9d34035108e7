//! SequenceR's fourth question: which repair operators has the model learned? This sorts its exact
//! fixes into the kinds of the paper's case studies. It prints their counts as JSON, and one fix of
//! each kind to standard error.
//!
//! ```text
//! cargo run --release --example sequencer_operators -- data model > docs/results/sequencer/operators.json
//! ```

use std::collections::BTreeMap;
use std::error::Error;
use std::iter::zip;
use std::path::Path;

use repairkit::codec::Registry;
use repairkit::core::{Sample, Site};
use repairkit::corpus::{Dataset, ReadOptions, Split};
use repairkit::java::Java;
use repairkit::repair::{FrontEnds, Repairer, Samples};
use repairkit::seq2seq::{Device, Search};

type Fixes = BTreeMap<&'static str, Vec<String>>;

/// The lines before and after each exact fix in a plain beam of 50, by its kind.
pub fn run(data: &Path, repairer: &Repairer) -> Result<Fixes, Box<dyn Error>> {
    let (data, java) = (Dataset::open(data)?, FrontEnds::new().with(Java));
    let test = Samples::new(&data, Split::Test, &ReadOptions::default(), &java)?;
    let mut fixes = Fixes::new();
    test.batches(|batch| {
        for (sample, found) in zip(&batch, repairer.predict(&batch, Search::new(50))?) {
            let fix = repairer.task().target(sample)?;
            if fix.is_some_and(|fix| found.candidates.contains(&fix)) {
                let Sample { buggy, fixed, .. } = sample;
                let [old, new] = [buggy, fixed].map(|line| line.text().unwrap_or_default());
                let of_kind = fixes.entry(kind(&tokens(buggy), &tokens(fixed)));
                of_kind.or_default().push(format!("- {old}\n+ {new}"));
            }
        }
        Ok(())
    })?;
    Ok(fixes)
}

/// What stands between the lines' common start and their common end tells the kind.
pub fn kind(old: &[&str], new: &[&str]) -> &'static str {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let backwards = old[start..].iter().rev().zip(new[start..].iter().rev());
    let end = backwards.take_while(|(a, b)| a == b).count();
    let next = old.get(old.len() - end);
    match (&old[start..old.len() - end], &new[start..new.len() - end]) {
        ([], ["+" | "-", "1"]) | (["+" | "-", "1"], []) => "off by one",
        (["<"], ["<="]) | (["<="], ["<"]) | ([">"], [">="]) | ([">="], [">"]) => "off by one",
        (["break" | "continue" | "return"], ["break" | "continue" | "return"]) => "keyword",
        ([_], [_]) if next == Some(&"(") => "method call",
        ([] | [_], ["(", ")"] | [_, "(", ")"]) => "field access to method call",
        _ if old.contains(&"if") => "if condition",
        _ => "other",
    }
}

fn tokens(line: &Site) -> Vec<&str> {
    let tokens = line.tokens().into_iter().flatten();
    tokens.map(|token| token.text).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, data, model] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: sequencer_operators DATA MODEL".into());
    };
    let repairer = Repairer::load(model, &Registry::builtin(), &Device::auto())?;
    let mut counts = BTreeMap::new();
    for (kind, fixes) in run(data.as_ref(), &repairer)? {
        eprintln!("{kind}, such as\n{}\n", fixes[0]);
        counts.insert(kind, fixes.len());
    }
    println!("{}", serde_json::to_string(&counts)?);
    Ok(())
}
