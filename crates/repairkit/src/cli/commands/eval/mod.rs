mod line_text;
mod text;

use clap::Args;
use repairkit_metrics::McNemar;

use crate::cli::output::{Format, row};
use crate::cli::{Result, Toolkit, terminal};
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
        })
    }
}

fn test_headings() -> Vec<String> {
    row!["only this run", "only the other", "p"]
}

fn test_cells(test: &McNemar) -> Vec<String> {
    let p_value = match test.p_value < 1e-4 {
        true => "<0.0001".into(),
        false => format!("{:.4}", test.p_value),
    };
    row![test.only_first, test.only_second, p_value]
}
