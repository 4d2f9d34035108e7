//! A new representation, offered by the ordinary command line.
//!
//! ```text
//! cargo run --release --example custom_representation -- train data --repr PARENTS --out model
//! ```

use std::error::Error;
use std::process::ExitCode;

use repairkit::cli::{self, Toolkit};
use repairkit_codec::{self as codec, Codec, Info, Input, Stateless, Writer, conformance};
use repairkit_core::{Site, SiteKind};

/// The two nodes around the site, its callee, and each operand's node kind and name.
struct Parents;

impl Codec for Parents {
    fn write(&self, site: &Site, _: Input, out: &mut Writer) -> Result<(), codec::Error> {
        let node = site.node().ok_or(codec::Error::NeedsSource)?;
        for parent in node.ancestors().take(2) {
            out.marker(format!("<{}>", parent.kind()));
        }
        if let Some(call) = site.as_call() {
            out.name(&call.callee);
        }
        out.operands(site, |out, operand| {
            if let Some(node) = site.node_of(operand) {
                out.marker(format!("<{}>", node.without_parentheses().kind()));
            }
            out.name(operand);
        });
        Ok(())
    }
}

/// The built-in toolkit and `PARENTS`, once that has passed the conformance kit.
pub fn toolkit() -> Result<Toolkit, Box<dyn Error>> {
    let mut toolkit = Toolkit::builtin();
    let info = Info::lossless("PARENTS", &[SiteKind::Call, SiteKind::Binary]);
    let registry = &mut toolkit.representations;
    registry.register(Stateless::new(info, Parents))?;
    conformance::check(registry, "PARENTS")?;
    Ok(toolkit)
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    Ok(cli::run(&toolkit()?, std::env::args_os()))
}
