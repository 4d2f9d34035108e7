//! Findings as a SARIF 2.1.0 log, for code scanning services and editors.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::path::{Component, Path, Prefix};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use repairkit_corpus::Skipped;
use repairkit_files::repository_root;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use crate::workflow::check::report::{Checked, Region, Warning, describe};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const HELP: &str = "Compare the suggested fix with what the code is meant to do. If the code is \
    right, add a comment that holds repairkit-ignore to its line.";
/// All but the characters that RFC 3986 leaves unreserved.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

pub fn log(report: &Checked) -> Value {
    let bugs: BTreeSet<&str> = report.findings.iter().map(|it| &*it.bug).collect();
    let here = Path::new(".").canonicalize().unwrap_or_default();
    let root = repository_root(&here).unwrap_or(here);
    let mut seen = HashMap::new();
    let results = report.findings.iter().map(|warning| {
        let repeats = seen
            .entry((&warning.path, &warning.bug, &warning.code))
            .or_insert(0);
        *repeats += 1;
        result(warning, *repeats, &root)
    });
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
                "toolExecutionNotifications": Value::from_iter(report.skipped.iter().map(|skipped| notification(skipped, &root))),
            }],
            "results": Value::from_iter(results),
        }],
    })
}

fn rule(bug: &str) -> Value {
    let short = describe(bug);
    let full = format!("A model that has learnt from other code judges that {short}.");
    json!({
        "id": bug,
        "shortDescription": message(short),
        "fullDescription": message(full),
        "help": message(HELP),
        "defaultConfiguration": { "level": "warning" },
    })
}

/// A single brace would start a placeholder.
fn message(text: impl AsRef<str>) -> Value {
    json!({ "text": text.as_ref().replace('{', "{{").replace('}', "}}") })
}

/// `repeat` counts the warnings of the same file, bug and code, from 1.
fn result(warning: &Warning, repeat: usize, root: &Path) -> Value {
    let fingerprint = xxh3_64(format!("{} {}", warning.bug, warning.code).as_bytes());
    let fixes = warning.edit.iter().map(|edit| {
        json!({
            "description": message(format!("Fix the likely {}", warning.bug)),
            "artifactChanges": [{
                "artifactLocation": artifact(&warning.path, root),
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
        "message": message(format!("{} (confidence {:.2})", warning.message, warning.confidence)),
        "partialFingerprints": { "siteHash/v1": format!("{fingerprint:016x}:{repeat}") },
        "locations": [{ "physicalLocation": {
            "artifactLocation": artifact(&warning.path, root),
            "region": region(warning.region),
        }}],
        "fixes": Value::from_iter(fixes),
    })
}

fn notification(skipped: &Skipped, root: &Path) -> Value {
    json!({
        "level": "warning",
        "message": message(format!("skipped: {}", skipped.reason)),
        "locations": [{ "physicalLocation": { "artifactLocation": artifact(skipped.path.as_ref(), root) } }],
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

/// A file under `root` is named from there, and any other by its whole path.
fn artifact(path: &Path, root: &Path) -> Value {
    // The folder is resolved and the name is not, so that a link is reported as itself.
    let folder = Path::new(".").join(path.parent().unwrap_or(path));
    let path = (folder.canonicalize().ok().zip(path.file_name()))
        .map_or(path.into(), |(folder, name)| folder.join(name));
    match path.strip_prefix(root).unwrap_or(&path) {
        path if path.is_absolute() => json!({ "uri": uri(path) }),
        path => json!({ "uri": uri(path), "uriBaseId": "%SRCROOT%" }),
    }
}

fn uri(path: &Path) -> String {
    let mut start = if path.has_root() { "file:///" } else { "" }.to_owned();
    let mut parts = Vec::new();
    for part in path.components() {
        match part {
            Component::Prefix(prefix) => start = windows_root(prefix.kind()),
            Component::RootDir => {}
            name => parts.push(escaped(name.as_os_str())),
        }
    }
    start + &parts.join("/")
}

/// A canonical path on Windows starts with `\\?\`, which a URI must not hold.
fn windows_root(prefix: Prefix<'_>) -> String {
    match prefix {
        Prefix::Disk(letter) | Prefix::VerbatimDisk(letter) => {
            format!("file:///{}:/", char::from(letter))
        }
        Prefix::UNC(host, share) | Prefix::VerbatimUNC(host, share) => {
            format!("file://{}/{}/", escaped(host), escaped(share))
        }
        Prefix::Verbatim(name) | Prefix::DeviceNS(name) => format!("file:///{}/", escaped(name)),
    }
}

fn escaped(name: &OsStr) -> String {
    percent_encode(name.as_encoded_bytes(), ESCAPED).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_canonical_windows_path_starts_a_plain_uri() {
        assert_eq!(windows_root(Prefix::VerbatimDisk(b'C')), "file:///C:/");
        let share = Prefix::VerbatimUNC("box".as_ref(), "my src".as_ref());
        assert_eq!(windows_root(share), "file://box/my%20src/");
    }
}
