use std::path::PathBuf;

use clap::Args;
use repairkit_corpus::Dataset;
use repairkit_repair::{Samples, Task};
use serde_json::json;

use crate::cli::output::{Format, note, row, table};
use crate::cli::{Result, Toolkit};
use crate::workflow::{Representations, Selection};

/// Write a data set as parallel text and JSON Lines, for another system to learn from
#[derive(Args)]
#[command(after_help = "Example:\n  repairkit dataset export data --repr WT1 --out text")]
pub struct Export {
    /// A data set of source code
    data: PathBuf,
    #[command(flatten)]
    representations: Representations,
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    selection: Selection,
    /// Seed of --limit, which holds for each split
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Export {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        let data = Dataset::open(&self.data)?;
        let pair = toolkit.pair(self.representations.names(&data), &data, &self.selection)?;
        // `eval --predictions` fits on the whole split too, and must get the same tokens.
        let training = Samples::training(&data, &toolkit.front_ends)?;
        let task = Task::for_encoding(&pair, &training)?;
        let name = match [task.codecs().source(), task.codecs().target()].map(|it| &it.name) {
            [source, target] if source == target => source.clone(),
            [source, target] => format!("{source} to {target}"),
        };
        let (front_end, options) = (training.front_end(), self.selection.options(self.seed));
        let splits = data.export(front_end, &name, &options, &self.out, |sample| {
            task.encode(sample).ok()?
        })?;

        note(format!("saved {}", self.out.display()));
        let mut rows = vec![row!["split", "samples", "left out"]];
        for (split, counts) in &splits {
            rows.push(row![split, counts.samples, counts.left_out]);
        }
        let json = json!({ "representation": name, "splits": splits });
        format.print(&json, |out| table(out, 1, &rows))
    }
}
