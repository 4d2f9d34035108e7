//! The tables of a section as one table for a spreadsheet or a data frame.

use serde_json::Value;

use super::distinct;
use super::table::Table;
use crate::template::printable;

pub fn render(tables: &[&Table]) -> Result<String, Box<dyn std::error::Error>> {
    let records = tables.iter().flat_map(|table| {
        table.lines.iter().map(move |line| {
            let context = [
                table.bug.as_str().into(),
                table.protocol.to_string().into(),
                table.variant.as_deref().into(),
                table.subset.as_deref().into(),
            ];
            let context = CONTEXT.map(String::from).into_iter().zip(context);
            context.chain(table.record(line)).collect::<Vec<_>>()
        })
    });
    let records: Vec<_> = records.collect();
    let keys = records.iter().flatten().map(|(key, _)| key.as_str());
    let mut keys = distinct(CONTEXT.into_iter().chain(keys));
    keys.sort_by_key(|&key| key == "footnotes");

    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(&keys)?;
    for record in &records {
        writer.write_record(keys.iter().map(|key| {
            match record.iter().find(|entry| entry.0 == *key).map(|it| &it.1) {
                None | Some(Value::Null) => String::new(),
                Some(Value::String(text)) => as_text(&printable(text)),
                Some(number) => number.to_string(),
            }
        }))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

const CONTEXT: [&str; 4] = ["bug", "protocol", "variant", "subset"];

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn as_text(text: &str) -> String {
    match text.trim_start().starts_with(['=', '+', '-', '@']) {
        true => format!("'{text}"),
        false => text.into(),
    }
}
