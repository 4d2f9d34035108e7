//! Is a representation's accuracy learned, or only permitted? A model that cannot copy writes the
//! tokens of its vocabulary alone. For each finished row of a study, this prints the size of that
//! vocabulary, and the share of the row's test fixes that need no other token.
//!
//! ```text
//! cargo run --release --example vocabulary_coverage -- runs/paper > vocabulary.csv
//! ```

use std::collections::HashSet;
use std::error::Error;
use std::path::Path;

use repairkit::codec::Registry;
use repairkit::core::Sample;
use repairkit::corpus::{Dataset, ReadOptions, Split};
use repairkit::js::JavaScript;
use repairkit::repair::Repairer;
use repairkit::seq2seq::{Device, Side};
use repairkit::study::Run;

/// As CSV.
pub fn run(folder: &Path) -> Result<String, Box<dyn Error>> {
    let run = Run::open(folder)?;
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(["bug", "row", "tokens", "covered"])?;
    let rows = Vec::from_iter(run.finished());
    for rows in rows.chunk_by(|a, b| a.1.data == b.1.data) {
        let data = Dataset::open(folder.join(&rows[0].1.data.folder))?;
        let tests = data.map(
            Split::Test,
            &JavaScript,
            &ReadOptions::default(),
            Sample::clone,
        )?;
        for (row, _) in rows {
            let model = row.folder.join("model");
            let repairer = Repairer::load(model, &Registry::builtin(), &Device::cpu())?;
            let known: HashSet<_> = repairer.model().vocabulary(Side::Target).iter().collect();
            let drawn: HashSet<_> = row.verdicts()?.into_iter().map(|it| it.id).collect();
            let mut covered = 0;
            for sample in tests.iter().filter(|sample| drawn.contains(&sample.id)) {
                let fix = repairer.task().target(sample)?;
                let is_known = |fix: Vec<String>| fix.iter().all(|token| known.contains(token));
                covered += usize::from(fix.is_some_and(is_known));
            }
            let share = covered as f64 / drawn.len() as f64;
            table.serialize((&row.row.bug, &row.row.name, known.len(), share))?;
        }
    }
    Ok(String::from_utf8(table.into_inner()?)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, folder] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: vocabulary_coverage RUN".into());
    };
    print!("{}", run(folder.as_ref())?);
    Ok(())
}
