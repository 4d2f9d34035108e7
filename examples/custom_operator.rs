//! A new kind of bug, offered by the ordinary command line.
//!
//! ```text
//! cargo run --release --example custom_operator -- \
//!     dataset mutate corpus --bug flipped-comparison --out data
//! ```

use std::error::Error;
use std::process::ExitCode;

use repairkit::cli::{self, Toolkit};
use repairkit_core::{LeftOut, Mutation, MutationContext, MutationOperator};
use repairkit_core::{Operator, Site, SiteKind};

/// Turns a comparison around, so that `i < size` becomes `i > size`.
struct FlippedComparison;

impl MutationOperator for FlippedComparison {
    fn name(&self) -> &str {
        "flipped-comparison"
    }

    fn applies_to(&self, kind: SiteKind) -> bool {
        kind == SiteKind::Binary
    }

    fn mutate(&self, site: &Site, _: &mut MutationContext) -> Result<Mutation, LeftOut> {
        let flipped = match site.operator() {
            Some(Operator::Less) => Operator::Greater,
            Some(Operator::Greater) => Operator::Less,
            Some(Operator::LessOrEqual) => Operator::GreaterOrEqual,
            Some(Operator::GreaterOrEqual) => Operator::LessOrEqual,
            _ => return Err(LeftOut("not a comparison")),
        };
        Ok(site.with_operator(flipped)?.into())
    }
}

/// The built-in toolkit and `flipped-comparison`.
pub fn toolkit() -> Result<Toolkit, Box<dyn Error>> {
    let mut toolkit = Toolkit::builtin();
    toolkit.operators.register(FlippedComparison)?;
    Ok(toolkit)
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    Ok(cli::run(&toolkit()?, std::env::args_os()))
}
