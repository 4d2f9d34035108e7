use clap::{Args, CommandFactory};
use clap_complete::Shell;
use serde_json::json;

use crate::cli::output::Format;
use crate::cli::{Arguments, Result};

/// Print a script that lets a shell complete commands and flags
#[derive(Args)]
#[command(after_help = "Examples:
  repairkit completions bash > ~/.local/share/bash-completion/completions/repairkit
  repairkit completions fish > ~/.config/fish/completions/repairkit.fish")]
pub struct Completions {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn run(self, format: Format) -> Result {
        // The generator panics if it cannot write, as into a closed pipe.
        let (mut command, mut script) = (Arguments::command(), Vec::new());
        clap_complete::generate(self.shell, &mut command, "repairkit", &mut script);
        let script = String::from_utf8(script)?;
        format.print(&json!({ "script": script }), |out| write!(out, "{script}"))
    }
}
