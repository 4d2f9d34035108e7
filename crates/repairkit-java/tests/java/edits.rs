use repairkit_core::{Edit, FrontEnd, Site, Span};
use repairkit_java::Java;

use crate::{SHOP, assert_same, line_of, parse, source};

/// Every line replaced by each of some texts, which suit some places and break others.
fn edits() -> Vec<Edit> {
    let file = parse(SHOP);
    let lines = (1..=file.source().line_count()).filter_map(|line| Site::line(&file, line).ok());
    let texts = [
        "é(\"b\");",
        "int a = 1;",
        "int a; int b; // c",
        "void f(int a) {",
        "} void g() {",
        "} else {\n",
        "/*",
        "",
    ];
    let edits = lines.flat_map(|site| texts.map(|text| Edit::new(site.span().unwrap(), text)));
    edits.collect()
}

#[test]
fn reparsing_equals_parsing_afresh() {
    let file = parse(SHOP);
    for edit in edits() {
        let fresh = parse(&edit.apply(SHOP).unwrap());
        assert_same(&Java.reparse(&file, &edit).unwrap(), &fresh);
    }
}

#[test]
fn the_check_agrees_with_parsing_afresh() {
    let allows = Java.edit_check(&source(SHOP));
    let mut verdicts = [0, 0];
    for edit in edits() {
        let is_clean = Java.syntax_errors(&source(&edit.apply(SHOP).unwrap())) == 0;
        assert_eq!(allows(&edit), is_clean, "{edit:?}");
        verdicts[usize::from(is_clean)] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 50), "{verdicts:?}");
}

#[test]
fn a_broken_file_allows_edits_that_make_it_no_worse() {
    let broken = format!("\u{feff}{}", SHOP.replace("FEE = 11;", "FEE = 11"));
    let (file, allows) = (parse(&broken), Java.edit_check(&source(&broken)));
    let edit = |needle, text| Edit::new(line_of(&file, needle).span().unwrap(), text);
    assert_eq!(Java.syntax_errors(&source(&broken)), 1);
    assert!(allows(&edit(">> 7", "return 0;")));
    assert!(!allows(&edit(">> 7", "return (0;")));
    assert!(allows(&edit("FEE", "int FEE = 1;")));
}

#[test]
fn an_edit_that_does_not_fit_is_refused() {
    let edit = Edit::new(Span::new(200, 1 << 20), "");
    assert!(!Java.edit_check(&source(SHOP))(&edit));
    assert!(Java.reparse(&parse(SHOP), &edit).is_err());
}
