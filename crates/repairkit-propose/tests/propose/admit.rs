use std::ops::Range;
use std::path::Path;

use repairkit_core::{Edit, FrontEnd, ParseError, ParsedFile, Site, SourceFile};
use repairkit_java::Java;
use repairkit_js::JavaScript;
use repairkit_propose::{Candidate, Filter, Fingerprint, Request, Suggestion, rank};

use crate::{assert_says, java, js};

const JAVA: &str = "class A {\n  void f() {\n    a(1); // why\n    b(2);\n  }\n}\n";
const JS: &str = "class A {\n  f() {\n    a(1); // why\n    b(2);\n  }\n}\n";

/// Both languages, saved in three ways.
fn each_file(check: impl Fn(&ParsedFile, &dyn FrontEnd, fn(&str) -> String)) {
    let ways: [fn(&str) -> String; 3] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.trim_end().into(),
    ];
    for saved in ways {
        check(&java(&saved(JAVA)), &Java, saved);
        check(&js(&saved(JS)), &JavaScript, saved);
    }
}

fn admit(request: &Request, texts: &[&str]) -> Vec<Suggestion> {
    request.admit(
        &texts
            .iter()
            .copied()
            .map(Candidate::new)
            .collect::<Vec<_>>(),
    )
}

fn new_lines(suggestions: &[Suggestion]) -> Vec<String> {
    let patches = suggestions.iter().map(|it| it.patch().unwrap());
    patches.map(|it| it.new_line()).collect()
}

#[test]
fn hunks_are_replaced_inserted_and_deleted_and_every_other_byte_stays() {
    let cases: [(Range<u32>, &[&str]); 7] = [
        (3..4, &["    a(2);"]),
        (3..5, &["    c();"]),
        (4..5, &["    if (x) {", "      b(2);", "    }"]),
        (4..4, &["    c();"]),
        (1..1, &["class B {}"]),
        (3..5, &[]),
        (6..7, &["}", "class B {}"]),
    ];
    each_file(|file, front_end, saved| {
        for (lines, new) in cases.clone() {
            let request = Request::hunk(file, lines.clone(), front_end).unwrap();
            let found = admit(&request, &[&new.join("\n")]);
            let text = file.source().text().trim_start_matches('\u{feff}');
            let mut expected: Vec<_> = text.lines().collect();
            expected.splice(
                lines.start as usize - 1..lines.end as usize - 1,
                new.to_vec(),
            );
            let patch = found[0].patch().unwrap();
            assert_eq!(patch.text(), saved(&(expected.join("\n") + "\n")));
            assert_eq!(
                (patch.line(), patch.end_line()),
                (lines.start, lines.end - 1)
            );
            assert_eq!(patch.new_line(), new.join("\n"));
        }
    });
}

#[test]
fn lines_can_be_added_at_the_end_and_to_an_empty_file() {
    for (text, end, expected) in [
        ("a();\n", 2, "a();\nb();\n"),
        ("a();", 2, "a();\nb();"),
        ("", 1, "b();\n"),
    ] {
        let request = Request::hunk(&js(text), end..end, &JavaScript).unwrap();
        assert_eq!(
            admit(&request, &["b();"])[0].patch().unwrap().text(),
            expected
        );
    }
}

#[test]
fn spacing_and_comments_make_no_new_candidate() {
    each_file(|file, front_end, _| {
        let request = Request::line(file, 3, front_end).unwrap();
        assert_eq!(request.text().trim_end(), "    a(1); // why");
        let texts = [
            "    a(1);",
            "a( 1 ) ; /* same */\r\n",
            "    a(2); // why",
            "\ta(\n2\n);",
            "// a(1);",
            "",
            "a(\"x y\");",
            "a(\"x  y\");",
        ];
        let expected = [texts[2], texts[4], texts[6], texts[7]];
        assert_eq!(new_lines(&admit(&request, &texts)), expected);
    });
}

#[test]
fn what_does_not_parse_or_would_drive_a_terminal_is_dropped() {
    each_file(|file, front_end, _| {
        let request = Request::line(file, 3, front_end).unwrap();
        let texts = [
            "a(2;",
            "}",
            "/* a(2);",
            "a(2); ]",
            "Sure, here it is.",
            "a(2); // \u{1b}[2J",
            "a(2);",
        ];
        assert_eq!(
            new_lines(&admit(&request, &texts)),
            ["a(2);"],
            "{}",
            front_end.language()
        );
    });
}

#[test]
fn a_java_file_that_has_an_error_elsewhere_gets_patches() {
    let file = java("class A {\n  int a = 1;\n  void f() { int b = ; }\n}\n");
    let request = Request::line(&file, 2, &Java).unwrap();
    let found = admit(&request, &["int a = 2", "int a = 2;"]);
    assert_eq!(new_lines(&found), ["int a = 2;"]);
}

#[test]
fn a_line_break_that_changes_the_statements_changes_the_fingerprint() {
    let of = |text| Fingerprint::of(&js(text));
    assert_ne!(of("a++\nb"), of("a\n++b"));
    assert_ne!(
        of("function f() { return a }"),
        of("function f() { return\na }")
    );
    assert_eq!(of("x = `a\nb`;"), of("x = `a\r\nb`;"));
    assert_eq!(of("x = <p>\n  <b/>\n</p>;"), of("x = <p><b/></p>;"));
}

#[test]
fn a_request_covers_the_lines_of_its_site() {
    let file = js("x = `a\nb`;\nf(a,\n  b);\n");
    let lines = |site: &Site| Request::new(site, &JavaScript).unwrap().lines();
    assert_eq!(lines(&JavaScript.sites(&file)[0]), 3..5);
    for line in 1..5 {
        assert_eq!(
            Request::line(&file, line, &JavaScript).unwrap().lines(),
            line..line + 1
        );
    }
    let error = Request::hunk(&file, 2..9, &JavaScript).err().unwrap();
    assert_says(&error, &["a.js", "line 8"]);
}

#[test]
fn scores_rank_only_if_all_have_one_and_top_counts_what_is_admitted() {
    let mut request = Request::line(&js("a();\n"), 1, &JavaScript).unwrap();
    request.top = 2;
    let mut candidates = [
        ("b();", -3.0),
        ("a();", 0.0),
        ("c();", -2.0),
        ("(", 0.0),
        ("d();", -1.0),
    ]
    .map(|(text, score)| Candidate::scored(text, score));
    let found = request.admit(&candidates);
    assert_eq!(new_lines(&found), ["d();", "c();"]);
    assert_eq!((found[0].score, found[1].score), (-1.0, -2.0));
    for missing in [None, Some(f64::NAN)] {
        candidates[4].score = missing;
        assert_eq!(new_lines(&request.admit(&candidates)), ["b();", "c();"]);
    }
    request.top = 0;
    assert!(request.admit(&candidates).is_empty());
}

#[test]
fn several_locations_make_one_list() {
    let file = js("a();\nb();\n");
    let at = |line, texts: &[&str]| admit(&Request::line(&file, line, &JavaScript).unwrap(), texts);
    let (first, second) = (at(1, &["c();", "d();"]), at(2, &["e();", "f();"]));
    let lists = [first.clone(), second.clone(), first.clone()];
    assert_eq!(
        new_lines(&rank::by_score(lists, 3)),
        ["c();", "e();", "d();"]
    );

    let lists = [Ok(second.clone()), Err("blank"), Ok(first), Ok(second)];
    let (found, errors) = rank::by_location(lists).unwrap();
    assert_eq!(new_lines(&found), ["e();", "f();", "c();", "d();"]);
    assert_eq!(errors, ["blank"]);
    assert_eq!(
        rank::by_location([Err("one"), Err("two")]).unwrap_err(),
        "one"
    );
}

/// A front end that fails the test if it is asked about a whole file.
struct Local(&'static dyn FrontEnd);

impl FrontEnd for Local {
    fn language(&self) -> &'static str {
        self.0.language()
    }

    fn accepts(&self, path: &Path) -> bool {
        self.0.accepts(path)
    }

    fn parse(&self, _: SourceFile) -> Result<ParsedFile, ParseError> {
        panic!("the file was parsed again")
    }

    fn syntax_errors(&self, _: &SourceFile) -> usize {
        panic!("the file was parsed again")
    }

    fn check_locally(&self, file: &ParsedFile, edit: &Edit) -> Option<bool> {
        self.0.check_locally(file, edit)
    }
}

#[test]
fn the_filter_judges_a_small_edit_without_parsing_its_file_again() {
    let (java_file, js_file) = (java(JAVA), js(JS));
    let edit = |file, text| Edit::new(Site::line(file, 4).unwrap().span().unwrap(), text);
    let filter = Filter::new(&java_file, &Local(&Java));
    assert!(filter.allows(&edit(&java_file, "b(3);")) && !filter.allows(&edit(&java_file, "b(;")));
    assert!(Filter::new(&js_file, &Local(&JavaScript)).allows(&edit(&js_file, "b(3);")));
}
