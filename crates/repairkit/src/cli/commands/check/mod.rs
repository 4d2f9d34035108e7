mod sarif;
mod text;

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::Args;
use repairkit_core::MAX_FILE_BYTES;

use crate::cli::output::{Blocking, Format, Style, note, visible};
use crate::cli::{Result, Status, Toolkit, terminal};
use crate::workflow::CheckOptions;

/// Find likely bugs in files and folders
#[derive(Args)]
#[command(after_help = "Examples:
  repairkit check src
  repairkit check --changed main
  repairkit check . --threshold 0.9 --format sarif > repairkit.sarif

A comment that holds repairkit-ignore silences its line, or the next if it stands alone.
The exit status is 0 without findings, 1 with findings, and 2 for an error.")]
pub struct Check {
    #[command(flatten)]
    options: CheckOptions,
    /// Check standard input, as if it were the file at this path
    #[arg(long, value_name = "PATH", conflicts_with = "changed")]
    stdin_filename: Option<PathBuf>,
}

impl Check {
    pub fn run(mut self, toolkit: &Toolkit, style: Style) -> Result {
        self.read_stdin()?;
        let mut printed = Ok(Status::Success);
        // Text is printed as it is found. The other formats are one document, which has to wait.
        let print = &mut |file: &_, findings: &_| {
            if style == Style::Text && printed.is_ok() {
                printed = Format::Text.print(&(), |out| text::write(out, file, findings));
            }
        };
        let checked = toolkit.check_each(&self.options, &terminal::monitor(), print)?;
        printed?;
        match style {
            Style::Json => _ = Format::Json.print(&checked, |_| Ok(()))?,
            Style::Sarif => _ = Format::Json.print(&sarif::log(&checked), |_| Ok(()))?,
            Style::Text if checked.files == 0 => {}
            Style::Text => {
                for file in &checked.skipped {
                    note(visible(format!("skipped {}: {}", file.path, file.reason)));
                }
                note(checked.summary());
            }
        }
        Ok(Status::of(checked.findings.is_empty()))
    }

    fn read_stdin(&mut self) -> Result<()> {
        let is_dash = self.options.paths == [Path::new("-")];
        match self.stdin_filename.take() {
            Some(name) if is_dash || self.options.paths.is_empty() => {
                let (mut bytes, limit) = (Vec::new(), MAX_FILE_BYTES as u64 + 1);
                Blocking(io::stdin()).take(limit).read_to_end(&mut bytes)?;
                (self.options.paths, self.options.unsaved) = (vec![name], Some(bytes));
                Ok(())
            }
            Some(_) => Err("--stdin-filename checks standard input, so it takes no PATH".into()),
            None if is_dash => Err("name the file on standard input with --stdin-filename".into()),
            None => Ok(()),
        }
    }
}
