//! `rk-SCOPE`, and the scopes that it shows.

use repairkit_codec::{CodecPair, ScopedEdit};
use repairkit_core::semantic::{Kind, Scope};
use repairkit_core::{FrontEnd, MemoryFiles, Project, Protocol, Site};
use repairkit_java::Java;
use repairkit_js::JavaScript;

use super::{java, js, source};
use crate::{codecs, custom, fix, only, target};

fn visible(site: &Site) -> String {
    let scope = Scope::of(site).unwrap();
    let names = scope.declared().iter();
    let names = names.filter(|name| scope.visible(&name.text) == Some(name));
    Vec::from_iter(names.map(|name| &*name.text)).join(" ")
}

/// The features of a word where the source first shows it after `marker`.
fn features(source: &str, marker: &str, word: &str) -> String {
    let mut tokens = source.split_once(marker).unwrap().1.split(' ');
    let token = tokens.find(|token| token.split('￮').next() == Some(word));
    token.unwrap_or_else(|| panic!("no {word} in {source}"))[word.len()..].replace('￮', "")
}

#[test]
fn a_script_sees_its_blocks_its_hoisted_names_and_its_imports() {
    let site = js("import a, { b as c } from 'm';
        function outer({ d, e: [f] }, g = 1, ...h) {
          { let inBlock; var hoisted; }
          try {} catch (caught) {}
          for (const each of h) {
            »use(each);
            let later;
          }
        }
        class Box { field = 1; method(foreign) {} }
        const below = 1;");
    assert_eq!(visible(&site), "a c outer d f g h hoisted each Box below");
    let mutant = fix(&JavaScript, site.clone(), "use(d);").fixed;
    assert_eq!(visible(&mutant), visible(&site));
    assert_eq!(visible(&mutant.detached()), visible(&site));
    let scope = Scope::of(&site).unwrap();
    let constants = ["each", "below", "later", "g"].map(|name| scope.is_constant(name));
    assert_eq!(constants, [true, true, false, false]);
}

#[test]
fn java_sees_its_members_and_the_innermost_declaration() {
    let site = java(
        "import p.List; class A { long n; int[] all;
        void other(int foreign) { }
        void f(String n) {
          for (int i = 0; ; ) { }
          for (List<A> each : g()) {
            »use(each);
          }
          int later;
        } }",
    );
    assert_eq!(visible(&site), "List A all other f n each");
    let scope = Scope::of(&site).unwrap();
    assert_eq!(scope.visible("n").unwrap().kind, Kind::Parameter);
    let types = ["n", "all", "each"].map(|name| scope.type_of(name).unwrap());
    assert_eq!(types, ["String", "int[]", "List"]);
}

#[test]
fn the_source_says_what_each_name_is() {
    let site = java(
        "class A { int rows;
        int clamp(int low, int high) { int hidden = low; return hidden; }
        int f(int first, int second, String label) {
          »return clamp(first) + rows;
        } }",
    );
    let source = source(&codecs("rk-SCOPE"), &site);
    for (marker, word, expected) in [
        ("<START_BUG>", "first", "<parameter><T1><:int><unused>"),
        ("<START_BUG>", "rows", "<field><T1><:int><unused>"),
        ("", "label", "<parameter><typed><:String><unused>"),
        ("", "hidden", "<hidden>"),
        ("<CALLEE>", "high", "<formal><T1><:int>"),
    ] {
        assert_eq!(features(&source, marker, word), expected);
    }
    assert!(features(&source, "<START_BUG>", "clamp").contains("<too-few>"));
}

#[test]
fn members_come_from_the_project_if_it_is_there() {
    let in_java = java("class A { int f(Shape shape) {\n»return shape.getWidth();\n} }");
    let shape = "class Shape { int getWidth() {} int getHeight() {} private int secret; }";
    let in_script = js("import * as shape from './shape.js';\n»shape.getWidth();");
    let module = "export function getWidth() {} export function getHeight() {} let secret;";
    for (site, front_end, other) in [
        (in_java, &Java as &dyn FrontEnd, ("Shape.java", shape)),
        (in_script, &JavaScript, ("shape.js", module)),
    ] {
        assert!(!source(&codecs("rk-SCOPE"), &site).contains("getHeight"));
        let project = Project::new(MemoryFiles::from_iter([other]), front_end);
        let source = source(&codecs("rk-SCOPE"), &site.with_project(&project));
        let found = features(&source, "<NAMES>", "getHeight");
        assert!(found.contains("<member>"), "{found}");
        assert!(found.contains("<elsewhere>"), "{found}");
        assert!(!source.contains("secret"));
    }
}

#[test]
fn a_name_is_spelled_only_if_it_cannot_be_copied() {
    let (codecs, site) = (codecs("rk-SCOPE"), js("let rowCount;\n»use(getMinX());"));
    for (line, expected) in [
        ("use(getMaxX());", "@2 get <+Aa> max <+Aa> x @3"),
        ("use(getMinX(rowCount));", "@4 rowCount @4"),
        ("use('NO_ROWS');", "@2 <'AA> no <+_AA> rows @5"),
    ] {
        let sample = fix(&JavaScript, site.clone(), line);
        let target = target(&codecs, &site, &sample.fixed);
        assert_eq!(target.join(" "), expected);
        assert!(codecs.repairs(&sample, &target));
    }
    assert!(source(&codecs, &site).ends_with("<PARTS> get￮<part> min￮<part> x￮<part>"));
}

#[test]
fn fitting_learns_which_names_to_show_and_is_saved() {
    let mut settings = ScopedEdit::default();
    (settings.header, settings.before) = (0, 0);
    (settings.similar, settings.names) = (0, 1);
    let with = |n, added: &str| {
        let code = format!("let top{n};\nfunction f(own{n}) {{\n»use(x);\n}}");
        fix(&JavaScript, js(&code), &format!("use({added}{n});"))
    };
    let registry = only(settings.named("one"));
    let pair = registry.pair("one", "one").unwrap();
    let shown = |codecs: &CodecPair| {
        let source = source(codecs, &with(99, "").buggy);
        source.split_once("<NAMES> ").unwrap().1[..3].to_owned()
    };
    for wanted in ["own", "top"] {
        let fitted = pair.fit(Protocol::Strict, (0..10).map(|n| with(n, wanted)));
        assert_eq!(shown(&fitted), wanted);
        assert_eq!(shown(&registry.restore(&fitted.save()).unwrap()), wanted);
    }
}

#[test]
fn the_source_keeps_to_its_limit_and_text_is_never_a_feature() {
    let long: String = (0..300).map(|n| format!("name{n}(a{n}); ")).collect();
    let site = js(&format!(
        "function f(a) {{ {long}\n»use('x￮<local>'); {long}\n{long} }}"
    ));
    for limit in [20, 60, 200] {
        let mut settings = ScopedEdit::default();
        settings.limit = limit;
        let tokens = crate::source(&custom(settings.named("short")), &site);
        assert!(tokens.len() <= limit, "{} of {limit}", tokens.len());
        assert!(tokens.iter().any(|token| token.starts_with("'x|<local>'")));
    }
}
