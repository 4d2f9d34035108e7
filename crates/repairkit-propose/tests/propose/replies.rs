use std::ops::Range;

use repairkit_java::Java;
use repairkit_js::JavaScript;
use repairkit_propose::Request;
use serde_json::json;

use crate::mock::{Mock, response};
use crate::{java, js, open, options};

const FILE: &str = "\
class A {
    int f(int a) {
        if (a < 0) {
            log(a);
        }

        a++; // rounds up
        return a;
    }
}
";

fn read(mut request: Request, reply: &str, finish_reason: &str) -> Option<String> {
    let body =
        json!({"choices": [{"message": {"content": reply}, "finish_reason": finish_reason}]});
    let mock = Mock::new(move |_| response("200 OK", &body.to_string()));
    request.top = 1;
    let found = open(&mock.url, &options()).propose(&request).unwrap();
    found.into_iter().next().map(|it| it.text)
}

#[track_caller]
fn check(lines: Range<u32>, reply: &str, expected: Option<&str>) {
    for ending in ["\n", "\r\n"] {
        let request = Request::hunk(&java(&FILE.replace('\n', ending)), lines.clone(), &Java);
        let found = read(request.unwrap(), &reply.replace('\n', ending), "stop");
        assert_eq!(found.as_deref(), expected, "{reply}");
    }
}

#[test]
fn one_line_is_found_however_it_is_wrapped() {
    let whole = FILE.replace("return a", "return -a");
    for reply in [
        "return -a;",
        "`return -a;`",
        "```return -a;```",
        "The fixed line is:\n\n  return -a;",
        "Change `return a;` to `return -a;`.",
        "Sure!\n```java\nreturn -a;\n```\nThis negates it.",
        "```java\n\n\treturn -a;```",
        "```java\nreturn -a;",
        "The bug:\n```\nreturn a;\n```\nThe fix:\n```\nreturn -a;\n```",
        "<think>\n```\nreturn 0;\n```\n</think>\nreturn -a;",
        "```diff\n@@ -8 +8 @@\n-        return a;\n+        return -a;\n     }\n```",
        "```\n<BUG>\nreturn -a;\n</BUG>\n```",
        "```\n<BUG>return -a;</BUG>\n```",
        "~~~java\nreturn -a;\n~~~",
        "````java\nreturn -a;\n````",
        "Fix:\nreturn -a;",
        "```\na++;\nreturn -a;\n```",
        "```\na++; // rounds up\nreturn -a;\n}\n```",
        &format!("```java\n{whole}```"),
        &format!("```java\nimport x.Y;\n{}```", whole.replace("    ", "  ")),
    ] {
        check(8..9, reply, Some("        return -a;"));
    }
}

#[test]
fn several_lines_get_their_indentation_and_keep_their_own_brace() {
    let expected = "            if (b) {\n                log(a);\n            }";
    for reply in [
        "```\nif (b) {\n    log(a);\n}\n```",
        "```\nif (a < 0) {\n    if (b) {\n        log(a);\n    }\n}\n```",
        expected.trim(),
    ] {
        check(4..5, reply, Some(expected));
    }
    check(
        4..6,
        "    log(0);\n}",
        Some("            log(0);\n        }"),
    );
    let guard = "        if (b) {\n            a--;\n        }\n        a++;";
    check(7..8, "if (b) {\n    a--;\n}\na++;", Some(guard));
}

#[test]
fn lines_are_inserted_and_deleted() {
    check(
        5..5,
        "```\nlog(a);\nreturn 0;\n}\n```",
        Some("            return 0;"),
    );
    check(7..8, "```java\n```", Some(""));
    check(
        4..5,
        &format!("```\n{}```", FILE.replace("log(a);", "")),
        Some(""),
    );
    check(7..8, "return a;", Some("        return a; // rounds up"));
}

#[test]
fn a_trailing_comment_survives() {
    check(7..8, "a--;", Some("        a--; // rounds up"));
    check(7..8, "a--; // down", Some("        a--; // down"));
}

#[test]
fn what_is_no_fix_gives_no_candidate() {
    for reply in [
        "",
        " \n",
        "```java",
        "I cannot tell.",
        "a++;",
        "<think>hm</think>",
        "<think>\n```\na--;\n```\nOr per",
        "```\n// No change is needed.\n```",
        FILE,
    ] {
        check(7..8, reply, None);
    }
}

#[test]
fn prose_that_happens_to_parse_is_no_fix() {
    let request = Request::line(&js("total = a + b; // sum\n"), 1, &JavaScript).unwrap();
    let read = |reply| read(request.clone(), reply, "stop");
    for reply in [
        "Sorry",
        "`b`",
        "I think `b` is wrong.",
        "The sum `a + b` is right.",
    ] {
        assert_eq!(read(reply), None, "{reply}");
    }
    assert_eq!(
        read("Use `total = a - b;` there.").unwrap(),
        "total = a - b; // sum"
    );
    assert_eq!(read("`total = a - b`").unwrap(), "total = a - b // sum");
}

#[test]
fn a_reply_that_was_cut_off_counts_only_if_its_replacement_has_ended() {
    let request = Request::line(&js("a();\nc();\nd();\n"), 1, &JavaScript).unwrap();
    let cut = |reply| read(request.clone(), &format!("{:\n>900}", reply), "length");
    assert_eq!(cut("```js\nb()"), None);
    assert_eq!(cut("b()"), None);
    assert_eq!(cut("```js\nb();\n```\nThis is beca").unwrap(), "b();");
    assert_eq!(cut("```js\nb();\nc();\nd(").unwrap(), "b();");
    assert_eq!(read(request, "`b();`", "stop").unwrap(), "b();");
}
