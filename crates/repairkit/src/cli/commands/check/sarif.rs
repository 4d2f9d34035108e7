//! Findings as a SARIF 2.1.0 log, for code scanning services and editors.

use std::collections::BTreeSet;
use std::path::{Component, Path};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use repairkit_corpus::Skipped;
use serde_json::{Value, json};

use super::report::{Region, Report, Warning, describe};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// All but the characters that RFC 3986 leaves unreserved.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

pub fn log(report: &Report) -> Value {
    let bugs: BTreeSet<&str> = report.findings.iter().map(|it| &*it.bug).collect();
    let rule = |bug| json!({ "id": bug, "shortDescription": { "text": describe(bug) } });
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "repairkit",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(bugs.into_iter().map(rule)),
            }},
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": Value::from_iter(report.skipped.iter().map(notification)),
            }],
            "results": Value::from_iter(report.findings.iter().map(result)),
        }],
    })
}

fn result(warning: &Warning) -> Value {
    let fixes = warning.edit.iter().map(|edit| {
        json!({
            "description": { "text": format!("Fix the likely {}", warning.bug) },
            "artifactChanges": [{
                "artifactLocation": artifact(&warning.path),
                "replacements": [{
                    "deletedRegion": region(edit.region),
                    "insertedContent": { "text": edit.text },
                }],
            }],
        })
    });
    json!({
        "ruleId": warning.bug,
        "level": "warning",
        "rank": 100.0 * warning.confidence,
        "message": { "text": format!("{} (confidence {:.2})", warning.message, warning.confidence) },
        "locations": [{ "physicalLocation": {
            "artifactLocation": artifact(&warning.path),
            "region": region(warning.region),
        }}],
        "fixes": Value::from_iter(fixes),
    })
}

fn notification(skipped: &Skipped) -> Value {
    json!({
        "level": "warning",
        "message": { "text": format!("skipped: {}", skipped.reason) },
        "locations": [{ "physicalLocation": { "artifactLocation": artifact(skipped.path.as_ref()) } }],
    })
}

fn region(region: Region) -> Value {
    json!({
        "startLine": region.line,
        "startColumn": region.column,
        "endLine": region.end_line,
        "endColumn": region.end_column,
    })
}

/// A file in the current folder is named from there, and any other by its whole path.
fn artifact(path: &Path) -> Value {
    let here = Path::new(".").canonicalize().unwrap_or_default();
    // The folder is resolved and the name is not, so that a link is reported as itself.
    let folder = Path::new(".").join(path.parent().unwrap_or(path));
    let path = (folder.canonicalize().ok().zip(path.file_name()))
        .map_or(path.into(), |(folder, name)| folder.join(name));
    let uri = |path: &Path| {
        let parts = path.components().filter(|it| *it != Component::RootDir);
        let parts = parts.map(|it| percent_encode(it.as_os_str().as_encoded_bytes(), ESCAPED));
        Vec::from_iter(parts.map(|it| it.to_string())).join("/")
    };
    match path.strip_prefix(here).unwrap_or(&path) {
        path if path.is_absolute() => json!({ "uri": format!("file:///{}", uri(path)) }),
        path => json!({ "uri": uri(path), "uriBaseId": "%SRCROOT%" }),
    }
}
