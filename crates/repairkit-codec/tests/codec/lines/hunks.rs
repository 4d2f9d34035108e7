//! Hunks, from text to tokens and back.

use repairkit_codec::{
    Audit, Codec, Decoded, Error, Info, Input, Patch, Registry, Stateless, Writer,
};
use repairkit_core::{Edit, FrontEnd, ParsedFile, Protocol, Sample, Site, SiteKind, SourceFile};
use repairkit_java::Java;
use repairkit_js::JavaScript;

use super::source;
use crate::{codecs, decode, file_text, patched, there_and_back};

/// The lines between `«` and `»`, in a file of this name.
fn hunk_in(name: &str, code: &str) -> Site {
    let line = |mark| {
        let before = code[..code.find(mark).unwrap()].replace('«', "");
        before.trim_start_matches('\u{feff}').lines().count() as u32 + 1
    };
    let source = SourceFile::new(name, code.replace(['«', '»'], "")).unwrap();
    Site::hunk(&parse(source), line('«')..line('»')).unwrap()
}

/// Java's tolerant parser also finds the tokens of simple Python.
fn parse(source: SourceFile) -> ParsedFile {
    let is_script = JavaScript.accepts(source.path());
    let front_end: &dyn FrontEnd = if is_script { &JavaScript } else { &Java };
    front_end.parse(source).unwrap()
}

fn hunk(code: &str) -> Site {
    hunk_in("a.js", code)
}

fn target(name: &str, buggy: &Site, fixed: &Site) -> String {
    crate::target(&codecs(name), buggy, fixed).join(" ")
}

fn replaced(site: &Site, text: &str) -> Decoded {
    Decoded::Patch(Patch::new(Edit::new(site.span().unwrap(), text)))
}

/// The tokens of the fix give its very text, however the file was saved.
#[track_caller]
fn assert_restores(file: &str, buggy: &str, fixed: &str) {
    let ways: [fn(&str) -> String; 3] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| match text.strip_suffix("\n«»") {
            Some(rest) => format!("{rest}«»"),
            None => text
                .strip_suffix("\n»")
                .map_or(text.trim_end().into(), |rest| format!("{rest}»")),
        },
    ];
    for saved in ways {
        let [buggy, fixed] = [buggy, fixed].map(|code| hunk_in(file, &saved(code)));
        for name in ["LINE", "ABC", "EDIT"] {
            let [change, none] =
                [&fixed, &buggy].map(|to| there_and_back(&codecs(name), &buggy, to));
            assert_eq!(patched(&buggy, &change), file_text(&fixed));
            assert_eq!(patched(&buggy, &none), file_text(&buggy));
            assert!(change.turns(&buggy, &fixed) && !change.keeps(&buggy));
            assert!(none.keeps(&buggy) && !none.turns(&buggy, &fixed));
        }
    }
}

#[test]
fn lines_are_parted_by_a_marker() {
    let buggy = hunk("f(x)\n«a() // one\n\nb('<NL>')\n»g(y)\n");
    let fixed = hunk("f(x)\n«a()\nc\nb('<NL>')\n»g(y)\n");
    assert_eq!(
        target("LINE", &buggy, &fixed),
        "a ( ) <NL> c <NL> b ( '<NL>' )"
    );
    assert_eq!(target("EDIT", &buggy, &fixed), "@4 c <NL> @4");
    assert_eq!(
        source(&codecs("ABC"), &buggy),
        "f ( x ) <START_BUG> a ( ) <NL> b ( '<NL>' ) <END_BUG> g ( y )"
    );
    assert_eq!(
        source(&codecs("EDIT"), &buggy),
        "f ( x ) <START_BUG> @0 a @1 ( @2 ) @3 <NL> @4 b @5 ( @6 '<NL>' @7 ) @8 <END_BUG> g ( y ) \
         <SIMILAR> g ( y ) <SIMILAR> f ( x ) <NAMES>"
    );
}

#[test]
fn a_place_between_functions_is_in_neither() {
    for code in [
        "function f() { a }\n«»function g() { b }\n",
        "«»function g() { b }\n",
    ] {
        assert!(hunk(code).function().is_none());
    }
    let inside = hunk("function f() {\n«»}\nfunction g() { b }\n");
    assert_eq!(
        source(&codecs("ABC"), &inside),
        "function f ( ) { <START_BUG> <END_BUG> } function g ( ) { }"
    );
}

#[test]
fn new_lines_are_indented_as_the_file_is() {
    for (around, old, new) in [
        (
            "function f() {\n  a()\n§  b()\n}\n",
            "",
            "  if (x) {\n    return\n  }\n",
        ),
        (
            "function f() {\n§\tb();\n}\n",
            "",
            "\tif (x)\n\t\ta();\n\tc();\n",
        ),
        ("if (a) {\n  b();\n§}\n", "", "} else {\n  c();\n"),
        ("f(a,\n  b, () => {\n  c();\n});\n§", "", "d();\n"),
        ("§a();\n", "", "'use strict';\n"),
        (
            "switch (a) {\n  case 1:\n    b();\n§}\n",
            "",
            "  case 2:\n    c();\n",
        ),
        ("if (a) {\n  b\n    .c()\n§}\n", "", "    .d()\n  e()\n"),
        (
            "if (a) {\n§}\n",
            "  b(c, d);\n",
            "  b(c, {\n    d: 1\n  });\n",
        ),
        ("if (a) {\n§}\n", "  b(c,\n    d);\n", "  b(c, e);\n"),
        ("var a = 1,\n    b = 2;\n§", "", "c();\n"),
        ("var a = 1\n  , b = 2\n§", "", "  , c = 3\nd()\n"),
        (
            "x = (\n  <p>\n§  </p>\n);\n",
            "",
            "    <a b=\"c\" d={{ e: 1 }}>\n      <F.G {...h} />\n      <i>j {k} n {l && <m />}</i>\n    </a>\n",
        ),
    ] {
        let [buggy, fixed] = [old, new].map(|lines| around.replace('§', &format!("«{lines}»")));
        assert_restores("a.js", &buggy, &fixed);
    }
    assert_restores(
        "A.java",
        "class A {\n    int f() {\n«        return a;\n»    }\n}\n",
        "class A {\n    int f() {\n«        if (a == null) {\n            return 0;\n        }\n        return a;\n»    }\n}\n",
    );
}

#[test]
fn old_lines_keep_their_spacing_and_comments() {
    for (old, new) in [
        (
            "  a( 1 ) // one\n\n  // two\n  b  ( 2 )\n",
            "  a( 1 ) // one\n  c()\n\n  // two\n  b  ( 3 )\n",
        ),
        (
            "  // why\n  a(1,\n     2)\n",
            "  if (x) {\n    // why\n    a(1,\n       2)\n  }\n",
        ),
        ("  if (x) {\n    a( 1 ) // one\n  }\n", "  a( 1 ) // one\n"),
        ("  a() // gone\n  // stays\n  b()\n", "  // stays\n  b()\n"),
        ("  a()\n  b()\n", ""),
        ("  a() /* one\n  two */ b()\n", "  /* one\n  two */ b()\n"),
        (
            "  a() /* one\n  two */\n",
            "  a() /* one\n  two */\n  b()\n",
        ),
        (
            "  a = `x\n y ${b} ${c}\nz`\n",
            "  a = `x\n y ${d} ${c}\nz`\n",
        ),
    ] {
        let [buggy, fixed] = [old, new].map(|lines| format!("if (y) {{\n  z()\n«{lines}»}}\n"));
        assert_restores("a.js", &buggy, &fixed);
    }
}

#[test]
fn indentation_is_code_in_python() {
    let around = |lines| format!("def f(a):\n  if a:\n    b()\n«{lines}»  return a\n");
    for (old, new) in [
        ("    c()\n", "  c()\n"),
        ("", "  else:\n    c()\n"),
        ("  c()\n  d()\n", "  if e:\n    c()\n  d()\n"),
        ("  if e:\n    if g:\n      c()\n", "  if g:\n    c()\n"),
    ] {
        assert_restores("a.py", &around(old), &around(new));
    }
    let site = hunk_in("a.py", &around("  if e:\n    c\n"));
    assert_eq!(
        target("LINE", &site, &site),
        "<DEDENT> if e : <NL> <INDENT> c"
    );
    for wrong in [
        "<DEDENT> <DEDENT> <DEDENT> c",
        "<INDENT> <INDENT> c",
        "c <INDENT> d",
    ] {
        assert!(decode("LINE", &site, wrong).is_err());
    }
}

#[test]
fn a_hash_starts_a_comment_in_python() {
    let site = hunk_in("a.py", "«a\n»");
    let keeps = |text| replaced(&site, text).keeps(&site);
    assert!(keeps("# b\na # c\n"));
    assert!(!keeps("a // b\n") && !keeps("  a\n"));
}

#[test]
fn only_line_breaks_that_can_matter_are_compared() {
    for (text, fixed, is_same) in [
        ("if (a) { b(); }\n", "if (a) {\n  b();\n}\n", true),
        ("a() // b()\n/* c\n */\n\nd()\n", "a()\nd()\n", true),
        ("// a\n", "", true),
        ("a() // b()\n", "a()\nb()\n", false),
        ("a // b\n", "a / b\n", false),
        ("return a\n", "return\na\n", false),
        ("a\n++b\n", "a++\nb\n", false),
        ("a()\n", "", false),
    ] {
        let [buggy, fixed] = ["x\n", fixed].map(|lines| hunk(&format!("«{lines}»")));
        let change = replaced(&buggy, text);
        assert_eq!(change.turns(&buggy, &fixed), is_same, "{text}");
    }
}

#[test]
fn what_cannot_be_written_does_not_decode() {
    let decode = |site: &Site, text| decode("LINE", site, text).unwrap_err().to_string();
    assert!(decode(&hunk("/* a\n«» b */\n"), "c").contains("inside a comment"));
    assert!(decode(&hunk("«a\n»"), "<INDENT> c").contains("cannot be indented"));
    assert!(decode(&super::js("»a"), "b <NL> c").contains("is a marker"));
}

struct SingleLines;

impl Codec for SingleLines {
    fn write(&self, site: &Site, _: Input<'_>, out: &mut Writer) -> Result<(), Error> {
        let tokens = site.tokens().ok_or(Error::NeedsSource)?;
        tokens.for_each(|token| out.text(token.text));
        Ok(())
    }
}

#[test]
fn a_representation_gets_hunks_only_if_it_claims_them() {
    let own = Stateless::new(Info::lossy("OWN", &[SiteKind::Line]), SingleLines);
    let registry = Registry::builtin().with(own).unwrap();
    let mut sample = Sample::new("1", "hunk", hunk("«a\n»"), hunk("«a\nb\n»"));
    sample.variant = Some("replace-lines".into());
    let fit = |name| {
        let pair = registry.pair(name, name).unwrap();
        pair.fit(Protocol::Strict, [&sample])
    };
    let refused = fit("OWN").encode_source(Input::new(&sample.buggy));
    let expected = "OWN takes single lines only, and was given a hunk";
    assert_eq!(refused.unwrap_err().to_string(), expected);
    let kit = repairkit_codec::conformance::Kit::default().cases(8);
    kit.samples([sample.clone()])
        .check(&registry, "OWN")
        .unwrap();

    let [own, edit] = ["OWN", "EDIT"].map(|name| {
        let mut audit = Audit::new(&fit(name));
        audit.add_site(&sample.fixed);
        audit.add_sample(&sample);
        audit.finish()
    });
    assert_eq!((own.sites, own.ceilings.len()), (0, 0));
    assert_eq!(edit.round_trip.unwrap().fraction(), Some(1.0));
    assert_eq!(edit.ceilings["hunk/replace-lines"].fraction(), Some(1.0));
}
