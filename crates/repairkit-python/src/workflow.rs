//! The library's workflows, with their options and results as JSON.

use std::error::Error;

use repairkit::workflow::{self, Monitor, ReportOptions, RunOptions, Toolkit};
use serde::de::DeserializeOwned;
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
    Ok(match name {
        "check" => to_value(toolkit.check(&read(options)?, monitor)?)?,
        "locate" => to_value(toolkit.locate(&read(options)?, monitor)?)?,
        "verify" => to_value(toolkit.verify(&read(options)?, monitor)?)?,
        "mutate" => to_value(toolkit.mutate(&read(options)?, monitor)?)?,
        "mine" => to_value(toolkit.mine(&read(options)?, monitor)?)?,
        "train" => to_value(toolkit.train(&read(options)?, monitor)?)?,
        "eval" => to_value(toolkit.eval(&read(options)?, monitor)?)?,
        "study" => {
            let options: RunOptions = read(options)?;
            toolkit.run_study(&options, monitor)?.check()?;
            to_value(toolkit.report_study(&ReportOptions::new(options.out), monitor)?)?
        }
        "fix" => {
            let mut fixed = toolkit.fix(&read(options)?, monitor)?;
            if applies {
                fixed.apply(monitor)?;
            }
            to_value(fixed)?
        }
        "repair" => {
            let mut repaired = toolkit.repair(&read(options)?, monitor)?;
            if applies {
                repaired.apply(monitor)?;
            }
            to_value(repaired)?
        }
        _ => return Err(format!("there is no workflow `{name}`").into()),
    })
}

fn read<T: DeserializeOwned>(options: Value) -> Result<T, Box<dyn Error>> {
    from_value(options).map_err(|error| workflow::Error::Usage(error.to_string()).into())
}
