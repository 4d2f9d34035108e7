//! The front end, through its public API.

mod dismissal;
mod edited;
mod input;
mod project;
mod sites;
mod splices;

use repairkit_core::{FrontEnd, ParsedFile, Site, SourceFile};
use repairkit_js::JavaScript;

fn parse_as(path: &str, text: &str) -> ParsedFile {
    let source = SourceFile::new(path, text).unwrap();
    let parsed = JavaScript.parse(source);
    parsed.unwrap_or_else(|error| panic!("{error} in {text}"))
}

fn parse(text: &str) -> ParsedFile {
    parse_as("a.js", text)
}

/// The site of a file that is written as `wanted`.
fn site(text: &str, wanted: &str) -> Site {
    let mut sites = JavaScript.sites(&parse(text)).into_iter();
    sites
        .find(|site| site.text() == Some(wanted))
        .unwrap_or_else(|| panic!("no {wanted} in {text}"))
}
