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

use repairkit_codec::{CodecPair, Decoded, Error, Input, Registry, Representation};
use repairkit_core::{Edit, FrontEnd, Protocol, Sample, Site, SiteKind, SourceFile};
use repairkit_js::JavaScript;

fn sites(code: &str) -> Vec<Site> {
    sites_in("test.js", code)
}

fn sites_in(path: &str, code: &str) -> Vec<Site> {
    let source = SourceFile::new(path, code).unwrap();
    JavaScript.sites(&JavaScript.parse(source).unwrap())
}

fn site(code: &str) -> Site {
    sites(code).remove(0)
}

fn sample(buggy: &str, fixed: &str) -> Sample {
    Sample::new("test", "bug", site(buggy), site(fixed))
}

/// A site, and as its fix the same with other text.
fn fix(front_end: &dyn FrontEnd, buggy: Site, text: &str) -> Sample {
    let fixed = front_end.edited(&buggy, &Edit::new(buggy.span().unwrap(), text));
    Sample::new("test", "bug", buggy, fixed.unwrap())
}

/// The representation on both sides, fitted on the sites of some correct code.
fn fitted(name: &str, protocol: Protocol, training: &str) -> CodecPair {
    let correct = |site| Sample::correct("", "", site);
    let pair = Registry::builtin().pair(name, name).unwrap();
    pair.fit(protocol, sites(training).into_iter().map(correct))
}

/// The same under `strict`, fitted on nothing.
fn codecs(name: &str) -> CodecPair {
    fitted(name, Protocol::Strict, "")
}

/// As `codecs`, for a representation that is not built in.
fn custom(representation: impl Representation + 'static) -> CodecPair {
    let name = representation.info().name;
    let pair = only(representation).pair(&name, &name).unwrap();
    pair.fitter(Protocol::Strict).finish()
}

fn only(representation: impl Representation + 'static) -> Registry {
    Registry::empty().with(representation).unwrap()
}

fn source(codecs: &CodecPair, site: &Site) -> Vec<String> {
    codecs.encode_source(Input::new(site)).unwrap()
}

fn target(codecs: &CodecPair, buggy: &Site, fixed: &Site) -> Vec<String> {
    codecs.encode_target(Input::new(buggy), fixed).unwrap()
}

/// What a built-in representation makes of a model's output.
fn decode(name: &str, site: &Site, output: &str) -> Result<Decoded, Error> {
    codecs(name).decode(Input::new(site), &tokens(output))
}

/// What the target of a fix decodes to.
fn there_and_back(codecs: &CodecPair, buggy: &Site, fixed: &Site) -> Decoded {
    let tokens = target(codecs, buggy, fixed);
    codecs.decode(Input::new(buggy), &tokens).unwrap()
}

fn file_text(site: &Site) -> &str {
    site.file().unwrap().source().text()
}

/// The site's file once a change is made.
fn patched(site: &Site, change: &Decoded) -> String {
    change.edit().unwrap().apply(file_text(site)).unwrap()
}

fn hash(tokens: &[String]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(tokens.join(" ").as_bytes())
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
