//! Which function a line lies in, and which patch a reply describes.

use repairkit_core::{FrontEnd, ParsedFile, SourceFile};
use repairkit_java::Java;
use repairkit_js::JavaScript;
use repairkit_propose::{Function, FunctionRequest, Mask};

use crate::{java, js};

const SCRIPT: &str = "(function () {
\tconst LIMIT = 5;
\tclass Cart {
\t\tsum(items) {
\t\t\t// In cents.
\t\t\treturn items.reduce((a, b) => a - b);
\t\t}
\t}
\texports.fits = (n) => {
\t\treturn n < LIMIT;
\t};
\tfunction unseen() {}
})();
";
const CLASS: &str = "package a;\n\nclass A {\n    A(int n) {\n        m = n;\n    }\n    int f(int n) {\n        return n;\n    }\n    int f(String s) {\n        return s.length();\n    }\n}\n";

fn request(file: &ParsedFile, lines: &[u32], front_end: &dyn FrontEnd) -> FunctionRequest {
    let mut request = FunctionRequest::default();
    let around = |line: &u32| Function::around(file, *line, file.path(), front_end).unwrap();
    request.functions = lines.iter().map(around).collect();
    request
}

fn patched(
    request: &FunctionRequest,
    reply: &str,
    front_end: &dyn FrontEnd,
) -> Result<Option<String>, String> {
    let patch = request.patch(reply, &Mask::near(".".as_ref()), |_| Some(front_end))?;
    Ok(patch.map(|patch| patch.text()))
}

#[test]
fn a_line_lies_in_its_outermost_named_function_or_else_its_statement() {
    let functions = request(&js(SCRIPT), &[2, 6, 10], &JavaScript).functions;
    let found = Vec::from_iter(
        functions
            .iter()
            .map(|f| (f.name.as_deref(), f.line, f.end_line)),
    );
    assert_eq!(
        found,
        [(None, 2, 2), (Some("sum"), 4, 7), (Some("fits"), 9, 11)]
    );
}

#[test]
fn the_functions_of_a_reply_take_their_places_however_they_are_wrapped() {
    let sum = "sum(items) {\n\t// In cents.\n\treturn items.reduce((a, b) => a + b);\n}";
    let fits = "exports.fits = (n) => {\n\treturn n <= LIMIT;\n};";
    let old = sum.replace('+', "-");
    let (plus, equal) = (("a - b", "a + b"), ("n < L", "n <= L"));
    let helper = ("\t};\n", "\t};\n\n\tfunction more(n) {}\n");
    for (reply, changes) in [
        (sum.to_owned(), vec![plus]),
        (
            format!(
                "<think>```\n{fits}\n```</think>It was:\n```js\n{old}\n```\nNow:\n```js\n{sum}\n```"
            ),
            vec![plus],
        ),
        (
            format!("```js\n{sum}\n```\nand\n````\n{fits}\n````\nCall `fits`:\n```\nfits(1);\n```"),
            vec![plus, equal],
        ),
        (
            format!("```\nclass Cart {{\n{sum}\n}}\n{fits}\nfunction unseen() {{ no(); }}\n```"),
            vec![plus, equal],
        ),
        (
            format!("{fits}\nfunction more(n) {{}}\nconsole.log(1);"),
            vec![equal, helper],
        ),
        (
            format!("```\nconst LIMITS = 6;\n```\n```\n{fits}\n```"),
            vec![equal, ("\t};\n", "\t};\n\n\tconst LIMITS = 6;\n")],
        ),
        (
            format!("const {{\n\tadd\n}} = require('add');\n{sum}"),
            vec![
                plus,
                (
                    "\t\t}\n\t}\n",
                    "\t\t}\n\t}\n\n\tconst {\n\t\tadd\n\t} = require('add');\n",
                ),
            ],
        ),
        ("const LIMIT = 6;".into(), vec![("= 5", "= 6")]),
        (
            "check();\nconst LIMIT = 5;".into(),
            vec![("\tconst L", "\tcheck();\n\tconst L")],
        ),
        (old.replace("In cents", "Right"), vec![]),
        ("The bug is elsewhere.".into(), vec![]),
    ] {
        for ending in ["\n", "\r\n"] {
            let request = request(&js(&SCRIPT.replace('\n', ending)), &[2, 6, 10], &JavaScript);
            let expected =
                (changes.iter()).fold(SCRIPT.to_owned(), |text, (old, new)| text.replace(old, new));
            let expected = (!changes.is_empty()).then(|| expected.replace('\n', ending));
            assert_eq!(
                patched(&request, &reply, &JavaScript),
                Ok(expected),
                "{reply}"
            );
        }
    }
    let request = request(&js(SCRIPT), &[6], &JavaScript);
    let cut_off = patched(&request, &format!("```js\n{}", &sum[..55]), &JavaScript);
    assert!(cut_off.unwrap_err().contains("not complete"));
}

#[test]
fn the_path_beside_a_block_tells_apart_functions_that_two_files_have_alike() {
    let code = |n| format!("function f() {{\n  return {n};\n}}\n");
    let mut both = FunctionRequest::default();
    for path in ["sync.js", "async.js"] {
        let file = JavaScript.parse(SourceFile::new(path, code(0)).unwrap());
        (both.functions).extend(request(&file.unwrap(), &[2], &JavaScript).functions);
    }
    let reply = format!(
        "In async.js:\n```\n{}```\n```\n// sync.js\n{}```",
        code(1),
        code(2)
    );
    let patch = both.patch(&reply, &Mask::near(".".as_ref()), |_| Some(&JavaScript));
    let files = patch.unwrap().unwrap().files();
    let texts = Vec::from_iter(
        files
            .iter()
            .map(|file| (file.path().to_str().unwrap(), file.text())),
    );
    assert_eq!(texts, [("async.js", code(1)), ("sync.js", code(2))]);
}

#[test]
fn java_keeps_its_overloads_apart_and_gains_imports() {
    let request = request(&java(CLASS), &[5, 8, 11], &Java);
    let reply = "import b.B;\nclass A {\n  A(int n) {\n    m = -n;\n  }\n  int f(String s) {\n    return B.length(s);\n  }\n}";
    let text = patched(&request, reply, &Java).unwrap().unwrap();
    let expected = CLASS
        .replace("class A", "import b.B;\nclass A")
        .replace("m = n", "m = -n")
        .replace("s.length()", "B.length(s)");
    assert_eq!(text, expected);
}
