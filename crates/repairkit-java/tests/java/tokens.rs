use repairkit_core::TokenKind::{Identifier, Keyword, Number, Punctuation, String};
use repairkit_core::{FrontEnd, LineError, Site};
use repairkit_java::Java;

use crate::{SHOP, line_of, parse, texts};

#[test]
fn literals_are_one_token_and_comments_are_none() {
    for (text, tokens) in [
        (
            r#"f("a \"b\" /* c */", ' ', "");"#,
            r#"f·(·"a \"b\" /* c */"·,·' '·,·""·)·;"#,
        ),
        (
            "s = \"\"\"\n a \"b\"\n \"\"\";",
            "s·=·\"\"\"\n a \"b\"\n \"\"\"·;",
        ),
        ("/** a */ x /* b */ >>>= 1_0L; // c", "x·>>>=·1_0L·;"),
        ("A<B<C>> é = A::new;", "A·<·B·<·C·>·>·é·=·A·::·new·;"),
        (
            "class { \"a b\\n\" # ) \"c\"",
            "class·{·\"a b\\n\"·#·)·\"c\"",
        ),
        ("", ""),
    ] {
        assert_eq!(texts(text).join("·"), tokens);
    }
}

#[test]
fn tokens_have_kinds() {
    let file = parse("boolean b = f(this, null, 0x1F, 1e3f, 'c', \"s\", T.class);");
    let kinds = file.root().tokens().map(|token| token.kind);
    let words: Vec<_> = kinds.filter(|&kind| kind != Punctuation).collect();
    let first = [Keyword, Identifier, Identifier, Keyword, Keyword];
    let rest = [Number, Number, String, String, Identifier, Keyword];
    assert_eq!(words, [&first[..], &rest].concat());
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let saved = format!("\u{feff}{}", SHOP.trim_end().replace('\n', "\r\n"));
    let saved = saved.replace("    ", "\t");
    assert_eq!(texts(&saved), texts(SHOP));
    assert_eq!(Java.syntax_errors(&crate::source(&saved)), 0);
    for (needle, line) in [("package", "package shop;"), ("sold++", "stock--; sold++;")] {
        assert_eq!(line_of(&parse(&saved), needle).text(), Some(line));
    }
}

#[test]
fn a_comment_is_not_a_site() {
    let file = parse("/*\n int a;\n*/\nclass A {}");
    assert_eq!(Site::line(&file, 2).unwrap_err(), LineError::Comment(2));
}

#[test]
fn the_extension_may_be_in_any_case() {
    assert!(Java.accepts("a/B.JAVA".as_ref()) && !Java.accepts("java/B.js".as_ref()));
}
