use repairkit_codec::{Error, LineEdit};

use super::{in_method, java, js, source};
use crate::{codecs, custom, decode, hash, target, there_and_back, tokens};

const CLASS: &str = "class Box {
  Paint unused(Brush brush) { return brush.colour; }
  void resize(int minWidth, int maxWidth) {
    frame.setHeight(height, true);
    a(); b(); c();
    »frame.setWidth(minWidth);
    frame.setWidth(minWidth);
  }
}";

#[test]
fn the_source_is_the_marked_line_its_like_and_other_names() {
    let mut settings = LineEdit::default();
    (settings.before, settings.after) = (4, 2);
    (settings.similar, settings.names) = (9, 1);
    assert_eq!(
        source(&custom(settings.named("E")), &java(CLASS)),
        "c ( ) ; <START_BUG> @0 frame @1 . @2 setWidth @3 ( @4 minWidth @5 ) @6 ; @7 <END_BUG> frame . \
         <SIMILAR> frame . setHeight ( height , true ) ; <NAMES> maxWidth"
    );
}

#[test]
fn the_target_is_the_hunks() {
    let edit = codecs("EDIT");
    for (buggy, fixed, hunks) in [
        ("return a + b;", "return a + b;", ""),
        ("return a + b;", "return a * b;", "@2 * @3"),
        ("f(a);", "f(a, b);", "@3 , b @3"),
        ("this.f(a);", "f(a);", "@0 @2"),
        ("f(a, b);", "f(b, a);", "@2 b , a @5"),
        ("x = f(a, b);", "y = f(a, c);", "@0 y @1 @6 c @7"),
    ] {
        let (buggy, fixed) = (in_method(buggy), in_method(fixed));
        assert_eq!(target(&edit, &buggy, &fixed), tokens(hunks));
        let decoded = decode("EDIT", &buggy, hunks).unwrap();
        let text = buggy.text_after(decoded.edit().unwrap());
        assert_eq!(text.ok().as_deref(), fixed.text());
    }
}

#[test]
fn decoding_is_strict() {
    let site = in_method("return a + b;");
    for (hunks, cause) in [
        ("x @1", "outside any hunk"),
        ("@1 x @2 y", "outside any hunk"),
        ("@1 x", "has no end"),
        ("@1 x @6", "past the line's end, @5"),
        ("@1 x @99999999999999999999999", "past the line's end"),
        ("@2 x @1", "out of order"),
        ("@3 x @4 @1 y @2", "out of order"),
        ("@1 x @2 @2 y @3", "out of order"),
        ("@1 @1", "is empty"),
        ("@0 @5", "would be empty"),
        ("@1 <unk> @2", "is a marker"),
        ("@1 <NAMES> @2", "is a marker"),
    ] {
        match decode("EDIT", &site, hunks) {
            Err(Error::Undecodable(reason)) => assert!(reason.contains(cause), "{reason}"),
            other => panic!("{hunks} gave {other:?}"),
        }
    }
}

#[test]
fn source_text_is_never_read_as_a_marker() {
    let edit = codecs("EDIT");
    let (buggy, fixed) = (js("»<b>@1</b>"), js("»<b>@2</b>"));
    assert!(source(&edit, &buggy).contains(r"@3 \@1 @4"));
    assert_eq!(target(&edit, &buggy, &fixed), ["@3", r"\@2", "@4"]);
    assert!(there_and_back(&edit, &buggy, &fixed).turns(&buggy, &fixed));

    let template = js("x = `\n»<END_BUG>\n`;");
    assert!(source(&edit, &template).contains(r"@0 \<END_BUG> @1 <END_BUG>"));
}

#[test]
fn a_long_line_shrinks_the_rest_and_is_then_cut() {
    let edit = codecs("EDIT");
    let sum = |terms, first, last| {
        let calls: String = (0..99).map(|n| format!("g{n}(x);\n")).collect();
        let ones = ", 1".repeat(terms);
        js(&format!("{calls}»x = {first}{ones}, {last};\n{calls}"))
    };
    for (terms, end) in [
        (0, "@6 <END_BUG>"),
        (40, "@86 <END_BUG>"),
        (20_000, "@92 <CUT>"),
    ] {
        let (buggy, fixed) = (sum(terms, "a", "b"), sum(terms, "c", "d"));
        let source = source(&edit, &buggy);
        assert!(source.contains(end), "{source}");
        assert!(tokens(&source).len() <= 190, "{source}");
        assert!(there_and_back(&edit, &buggy, &fixed).turns(&buggy, &fixed));
    }
}

#[test]
fn the_tokens_that_trained_models_read_are_pinned() {
    let all = ["EDIT", "EDIT-SHORT"].map(|name| source(&codecs(name), &java(CLASS)));
    assert_eq!(hash(&all), 6385382172335210615);
}
