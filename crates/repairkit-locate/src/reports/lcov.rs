//! LCOV's trace files.

/// The lines of one file that one test ran.
pub(super) struct Record<'a> {
    pub test: &'a str,
    pub file: &'a str,
    pub lines: Vec<u32>,
}

pub(super) fn records(text: &str) -> Result<Vec<Record<'_>>, String> {
    let (mut records, mut test) = (Vec::<Record>::new(), "");
    for (number, row) in (1..).zip(text.lines().map(str::trim)) {
        match row.split_once(':') {
            Some(("TN", name)) => test = name.trim(),
            Some(("SF", file)) => records.push(Record {
                test,
                file: file.trim(),
                lines: Vec::new(),
            }),
            Some(("DA", fields)) => match (records.last_mut(), line_and_count(fields)) {
                (Some(record), Some((line, count))) => {
                    record.lines.extend((count > 0.0).then_some(line))
                }
                _ => {
                    return Err(format!(
                        "line {number}: expected DA:LINE,COUNT after SF:FILE"
                    ));
                }
            },
            _ => {}
        }
    }
    match records.is_empty() {
        true => Err("is not LCOV: no line starts with SF:".into()),
        false => Ok(records),
    }
}

/// Some tools write a large count with an exponent.
fn line_and_count(fields: &str) -> Option<(u32, f64)> {
    let mut fields = fields.split(',').map(str::trim);
    Some((fields.next()?.parse().ok()?, fields.next()?.parse().ok()?))
}
