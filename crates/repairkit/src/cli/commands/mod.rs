//! One file for each command.

mod benchmark;
mod dataset;
mod embed;
mod encode;
mod eval;
mod fetch;
mod fix;
mod predict;
mod score;
mod train;

use clap::Subcommand;

use super::output::Format;
use super::{Result, Toolkit};

#[derive(Subcommand)]
pub enum Command {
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
}

#[derive(Subcommand)]
pub enum Corpus {
    Fetch(fetch::Fetch),
}

impl Command {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        match self {
            Self::Fix(command) => command.run(toolkit, format),
            Self::Encode(command) => command.run(toolkit, format),
            Self::Corpus(Corpus::Fetch(command)) => command.run(format),
            Self::Dataset(command) => command.run(toolkit, format),
            Self::Embed(command) => command.run(toolkit, format),
            Self::Train(command) => command.run(toolkit, format),
            Self::Eval(command) => command.run(toolkit, format),
            Self::Benchmark(command) => command.run(toolkit, format),
            Self::Predict(command) => command.run(format),
            Self::Score(command) => command.run(format),
        }
    }
}
