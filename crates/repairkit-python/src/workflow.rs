//! The library's workflows, with their options and results as JSON.

use std::error::Error;

use repairkit::workflow::{self, Monitor, Toolkit};
use serde_json::{Value, from_value, to_value};

/// `options` also holds the two that are no workflow's own: `encoding` and `apply`.
pub fn run(
    name: &str,
    options: Value,
    toolkit: &Toolkit,
    monitor: &Monitor,
) -> Result<Value, Box<dyn Error>> {
    let mut toolkit = toolkit.clone();
    if let Some(label) = options["encoding"].as_str() {
        toolkit.front_ends = toolkit.front_ends.with_encoding(label.parse()?);
    }
    let applies = options["apply"] == true;
    let usage = |error: serde_json::Error| workflow::Error::Usage(error.to_string());
    Ok(match name {
        "check" => to_value(toolkit.check(&from_value(options).map_err(usage)?, monitor)?)?,
        "locate" => to_value(toolkit.locate(&from_value(options).map_err(usage)?, monitor)?)?,
        "fix" => {
            let mut fixed = toolkit.fix(&from_value(options).map_err(usage)?, monitor)?;
            if applies {
                fixed.apply(monitor)?;
            }
            to_value(fixed)?
        }
        "repair" => {
            let mut repaired = toolkit.repair(&from_value(options).map_err(usage)?, monitor)?;
            if applies {
                repaired.apply(monitor)?;
            }
            to_value(repaired)?
        }
        _ => return Err(format!("there is no workflow `{name}`").into()),
    })
}
