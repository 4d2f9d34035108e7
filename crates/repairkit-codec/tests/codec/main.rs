//! The codec crate, through its public API.

mod conformance;
mod context;
mod context_of_project;
mod corpus;
mod fitting;
mod formats;
mod leaks;
mod lines;
mod pairs;
mod project;
mod reptory;

use repairkit_codec::{CodecPair, Registry};
use repairkit_core::{FrontEnd, Protocol, Sample, Site, SiteKind, SourceFile};
use repairkit_js::JavaScript;

fn sites(code: &str) -> Vec<Site> {
    JavaScript.sites(
        &JavaScript
            .parse(SourceFile::new("test.js", code).unwrap())
            .unwrap(),
    )
}

fn site(code: &str) -> Site {
    sites(code).remove(0)
}

fn sample(buggy: &str, fixed: &str) -> Sample {
    Sample::new("test", "bug", site(buggy), site(fixed))
}

/// The representation on both sides, fitted on the sites of some correct code.
fn fitted(name: &str, protocol: Protocol, training: &str) -> CodecPair {
    let samples = sites(training)
        .into_iter()
        .map(|site| Sample::correct("", "", site));
    Registry::builtin()
        .pair(name, name)
        .unwrap()
        .fit(protocol, samples)
}

fn tokens(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

/// The built-in representations for calls and binary expressions.
fn expression_names() -> Vec<String> {
    let registry = Registry::builtin();
    let infos = registry
        .iter()
        .filter(|info| info.applies_to(SiteKind::Call));
    infos.map(|info| info.name.clone()).collect()
}
