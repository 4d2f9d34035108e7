//! The representations of lines.

mod codrep;
mod context;
mod edit;
mod hunks;
mod patches;
mod scoped;
mod writer;

use repairkit_codec::CodecPair;
use repairkit_core::{FrontEnd, Site, SourceFile};
use repairkit_java::Java;
use repairkit_js::JavaScript;

/// The line of `code` that is marked with `»`.
fn line_in(front_end: &dyn FrontEnd, code: &str) -> Site {
    let number = code.lines().position(|line| line.contains('»')).unwrap() as u32 + 1;
    let source = SourceFile::new("test", code.replace('»', "")).unwrap();
    Site::line(&front_end.parse(source).unwrap(), number).unwrap()
}

fn java(code: &str) -> Site {
    line_in(&Java, code)
}

fn js(code: &str) -> Site {
    line_in(&JavaScript, code)
}

fn in_method(line: &str) -> Site {
    java(&format!("class A {{ void f() {{\n\t»{line}\n}} }}"))
}

/// As one text.
fn source(codecs: &CodecPair, site: &Site) -> String {
    crate::source(codecs, site).join(" ")
}

fn texts(site: &Site) -> Vec<&str> {
    site.tokens().unwrap().texts().collect()
}
