//! A consumer's representation that reads the project.

use std::fs;

use repairkit_codec::{Codec, Error, Info, Input, Stateless, Writer, conformance};
use repairkit_core::{FrontEnd, Project, Site, SiteKind};
use repairkit_corpus::{load, load_in};
use repairkit_js::JavaScript;

use crate::{custom, only, source};

/// The callee's parameter names, and then the arguments.
struct Parameters;

impl Codec for Parameters {
    fn write(&self, site: &Site, _: Input, out: &mut Writer) -> Result<(), Error> {
        let callee = site.as_call().map_or("", |call| &call.callee.name);
        for symbol in site.project().lookup(callee) {
            for parameter in &symbol.declaration().parameters {
                out.text(&parameter.name);
            }
        }
        out.marker("<ARGUMENTS>");
        out.operands(site, Writer::name);
        Ok(())
    }
}

fn parameters() -> Stateless {
    Stateless::new(Info::lossless("PARAMETERS", &[SiteKind::Call]), Parameters)
}

fn encode(site: &Site) -> String {
    source(&custom(parameters()), site).join(" ")
}

#[test]
fn the_parameters_of_an_imported_callee_are_written_when_there_is_a_project() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let text = "import { poll } from './timer';\npoll(f, 100);";
    fs::write(path("app.js"), text).unwrap();
    fs::write(path("timer.js"), "export function poll(task, delay) {}").unwrap();
    let file = load(&path("app.js"), &JavaScript).unwrap();
    let site = JavaScript.sites(&file).remove(0);
    let mutant = crate::fix(&JavaScript, site.clone(), "poll(100, f)").fixed;
    assert_eq!(encode(&site), "task delay <ARGUMENTS> f , 100");
    assert_eq!(encode(&mutant), "task delay <ARGUMENTS> 100 , f");
    assert_eq!(encode(&crate::site(text)), "<ARGUMENTS> f , 100");
    conformance::check(&only(parameters()), "PARAMETERS").unwrap();
}

#[cfg(unix)]
#[test]
fn a_link_does_not_lead_to_the_saved_copy_of_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let text = "import { f as g } from './link';\nexport function f(buggy) { g(1, 2); }";
    fs::write(path("app.js"), text).unwrap();
    std::os::unix::fs::symlink(path("app.js"), path("link.js")).unwrap();
    fs::write(path("latin1.js"), b"// \xe9").unwrap();
    let file = load_in(&path("app.js"), &JavaScript, &Project::on_disk(&JavaScript)).unwrap();
    fs::write(path("app.js"), "export function f(fixed) {}").unwrap();
    let site = JavaScript.sites(&file).remove(0);
    assert_eq!(encode(&site), "buggy <ARGUMENTS> 1 , 2");
    assert!(file.project().siblings().is_empty());
}
