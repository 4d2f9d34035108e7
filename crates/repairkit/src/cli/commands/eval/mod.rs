mod line_text;
mod text;

use clap::Args;

use crate::cli::output::Format;
use crate::cli::{Result, Status, Toolkit, terminal};
use crate::workflow::{EvalOptions, EvalReport};

/// Score a model, or another system's predictions, beside the trivial baselines
#[derive(Args)]
#[command(after_help = "Examples:
  repairkit eval data --model model --limit 5000 --out ours.jsonl
  repairkit eval data --predictions theirs.jsonl --repr WT1 --compare ours.jsonl
  repairkit eval codrep --model model --baseline --out-of 4711")]
pub struct Eval {
    #[command(flatten)]
    options: EvalOptions,
}

impl Eval {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        let evaluated = toolkit.eval(&self.options, &terminal::monitor())?;
        format.print(&evaluated, |out| match &evaluated.report {
            EvalReport::Sites {
                scores,
                comparisons,
            } => text::write(out, &evaluated, scores, comparisons),
            EvalReport::Lines {
                scores,
                comparisons,
            } => line_text::write(out, &evaluated, scores, comparisons),
        })?;
        Ok(Status::Success)
    }
}

fn p_value(p: f64) -> String {
    match p < 1e-4 {
        true => "<0.0001".into(),
        false => format!("{p:.4}"),
    }
}
