use std::iter::repeat;
use std::path::PathBuf;

use clap::Args;
use repairkit_corpus::{join_tokens, read_all_token_lines};
use repairkit_score::Prediction;
use repairkit_seq2seq::{Device, DeviceChoice};
use serde_json::json;

use crate::cli::output::{Format, note};
use crate::cli::{Result, Toolkit, terminal};
use crate::workflow::device::{DeviceParser, on_device};
use crate::workflow::samples::search;

const LINES_AT_ONCE: usize = 4096;

/// Print a model's best outputs for each line of tokens
#[derive(Args)]
#[command(
    after_help = "Example:\n  repairkit predict sources.txt --model model --n-best 5 > predictions.txt"
)]
pub struct Predict {
    /// One input on each line, with spaces between its tokens
    file: PathBuf,
    /// A model's folder, or bundled:NAME
    #[arg(long, value_name = "MODEL")]
    model: PathBuf,
    /// Lines printed for each input; they are blank where the search finds fewer outputs
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = crate::workflow::values::candidates)]
    n_best: usize,
    /// The beam's width, which grows to --n-best [default: the model's]
    #[arg(long, value_name = "K", value_parser = crate::workflow::values::candidates)]
    beam: Option<usize>,
    /// Where the model runs
    #[arg(long, default_value = "auto", value_parser = DeviceParser)]
    device: DeviceChoice,
}

impl Predict {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        on_device(Some(self.device), &terminal::monitor(), |device| {
            self.run_on(device, toolkit, format)
        })
    }

    fn run_on(&self, device: &Device, toolkit: &Toolkit, format: Format) -> Result {
        let sources = read_all_token_lines(&self.file)?;
        let model = toolkit.catalog().model(&self.model, device)?;
        note(format!("device: {}", model.device()));
        let mut search = search(&model, self.beam);
        search.n_best = self.n_best;

        let mut count_line = terminal::monitor().counter("predicting", sources.len() as u64);
        let mut predictions = Vec::new();
        for lines in sources.chunks(LINES_AT_ONCE) {
            for found in model.try_predict(lines, search)? {
                let line = predictions.len() + 1;
                predictions.push(Prediction::from_hypotheses(line.to_string(), found));
                count_line();
            }
        }
        format.print(&json!({ "predictions": predictions }), |out| {
            for prediction in &predictions {
                let lines = prediction.candidates.iter().map(join_tokens);
                for line in lines.chain(repeat(String::new())).take(self.n_best) {
                    writeln!(out, "{line}")?;
                }
            }
            Ok(())
        })
    }
}
