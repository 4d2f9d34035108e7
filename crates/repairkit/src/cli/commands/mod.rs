//! One file for each command.

mod benchmark;
mod check;
mod checkout;
mod completions;
mod dataset;
mod devices;
mod embed;
mod encode;
mod eval;
mod fetch;
mod fix;
mod locate;
mod mcp;
mod predict;
mod repair;
mod score;
mod study;
mod train;
mod verify;

use clap::Subcommand;

use super::output::{Format, Style};
use super::{Result, Toolkit, interrupt};

#[derive(Subcommand)]
pub enum Command {
    Repair(repair::Repair),
    Locate(locate::Locate),
    Verify(verify::Verify),
    Mcp(mcp::Mcp),
    Check(check::Check),
    Fix(fix::Fix),
    Encode(encode::Encode),
    /// Get source code to learn from
    #[command(subcommand, after_help = fetch::EXAMPLE)]
    Corpus(Corpus),
    /// Make, export and audit data sets
    #[command(subcommand, after_help = dataset::EXAMPLE)]
    Dataset(dataset::Command),
    Embed(embed::Embed),
    Train(train::Train),
    Eval(eval::Eval),
    Benchmark(benchmark::Benchmark),
    Predict(predict::Predict),
    Score(score::Score),
    /// Run controlled experiments, and report on them
    #[command(subcommand, after_help = study::EXAMPLE)]
    Study(study::Command),
    Devices(devices::Devices),
    Completions(completions::Completions),
}

#[derive(Subcommand)]
pub enum Corpus {
    Fetch(fetch::Fetch),
    Checkout(checkout::Checkout),
}

impl Command {
    pub fn run(self, toolkit: &Toolkit, style: Style) -> Result {
        let format = match style {
            Style::Text => Format::Text,
            Style::Sarif if !matches!(self, Self::Check(_)) => {
                return Err("only `check` writes SARIF; use --format text or json".into());
            }
            Style::Json | Style::Sarif => Format::Json,
        };
        if matches!(self, Self::Corpus(_) | Self::Dataset(_) | Self::Embed(_)) {
            interrupt::handle();
        }
        match self {
            Self::Repair(command) => command.run(toolkit, format),
            Self::Locate(command) => command.run(toolkit, format),
            Self::Verify(command) => command.run(toolkit, format),
            Self::Mcp(command) => command.run(toolkit),
            Self::Check(command) => command.run(toolkit, style),
            Self::Fix(command) => command.run(toolkit, format),
            Self::Encode(command) => command.run(toolkit, format),
            Self::Corpus(Corpus::Fetch(command)) => command.run(format),
            Self::Corpus(Corpus::Checkout(command)) => command.run(toolkit, format),
            Self::Dataset(command) => command.run(toolkit, format),
            Self::Embed(command) => command.run(toolkit, format),
            Self::Train(command) => command.run(toolkit, format),
            Self::Eval(command) => command.run(toolkit, format),
            Self::Benchmark(command) => command.run(toolkit, format),
            Self::Predict(command) => command.run(toolkit, format),
            Self::Score(command) => command.run(toolkit, format),
            Self::Study(command) => command.run(toolkit, format),
            Self::Devices(command) => command.run(format),
            Self::Completions(command) => command.run(format),
        }
    }
}
