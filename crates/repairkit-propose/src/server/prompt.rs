//! What a chat model is asked.

use serde_json::{Value, json};

use super::blocks::answer;
use crate::{Error, FailingTest, FunctionRequest, Mask, Rejected, Request, abridged};

/// The lines that stand before and after those to replace.
pub(super) const MARKERS: [&str; 2] = ["<BUG>", "</BUG>"];
/// How much of the file is shown on each side of the lines.
const WINDOW_BYTES: usize = 3000;
const FAILURE_BYTES: usize = 4000;
const LINES_BYTES: usize = 16_000;
const TASK: &str = "Mend the cause with the smallest change, for any input and not only the test's. \
    Reply with each function or statement that you change, whole, in a code block of its own, below its path. \
    If the bug is in none of them, say so without any code.";
/// Without a worked example, a small model talks about the function and never writes it.
const EXAMPLE: [&str; 2] = [
    "A test fails: `larger(1, 2)` gives 1, and not 2.\n\n```c\nint larger(int a, int b) {\n    return a < b ? a : b;\n}\n```\n\n",
    "The comparison picks the smaller number.\n\n```c\nint larger(int a, int b) {\n    return a > b ? a : b;\n}\n```",
];

/// The chat so far. It opens with a worked example, without which a small model repeats the file.
pub(super) fn messages(request: &Request, mask: &Mask) -> Result<Value, Error> {
    let (bytes, limit) = (request.text().len(), LINES_BYTES);
    if bytes > limit {
        return Err(Error::TooLong { bytes, limit });
    }
    let example = Question {
        language: "c",
        before: vec!["int larger(int a, int b) {"],
        lines: vec!["    return a < b ? a : b;"],
        after: vec!["}"],
        failure: None,
    };
    let (before, after) = window(request);
    // Shortening could cut a value in two, so the failure is masked first.
    let failure = request.failure.as_ref().map(|failure| mask.hide(failure));
    let question = Question {
        language: request.front_end().language(),
        before,
        lines: request.text().lines().collect(),
        after,
        failure: failure.as_deref(),
    };
    Ok(json!([
        {"role": "user", "content": example.text()},
        {"role": "assistant", "content": "```c\n    return a > b ? a : b;\n```"},
        {"role": "user", "content": mask.hide(&question.text())},
    ]))
}

struct Question<'a> {
    language: &'a str,
    before: Vec<&'a str>,
    lines: Vec<&'a str>,
    after: Vec<&'a str>,
    failure: Option<&'a str>,
}

impl Question<'_> {
    fn text(&self) -> String {
        let [open, close] = MARKERS;
        let marked = [
            &self.before,
            &[open][..],
            &self.lines,
            &[close],
            &self.after,
        ]
        .concat();
        let mut text = format!("This code has a bug between {open} and {close}.\n\n");
        text += &block(self.language, &marked.join("\n"));
        if let Some(failure) = self.failure {
            text += "A test fails with this output:\n\n";
            text += &block("", &abridged(failure.trim(), FAILURE_BYTES));
        }
        if self.lines.is_empty() {
            return text
                + "Code is missing there. Reply with only the lines to insert, in one code block.";
        }
        text += "Reply with only the lines that replace these, in one code block. An empty block deletes them.\n\n";
        text + block(self.language, &self.lines.join("\n")).trim_end()
    }
}

/// The lines that are shown before and after the request's.
pub(super) fn window<'a>(request: &'a Request) -> (Vec<&'a str>, Vec<&'a str>) {
    let source = request.file().source();
    let line = |number| Some(source.text()[source.line_span(number)?.range()].trim_end());
    let side = |numbers: &mut dyn Iterator<Item = u32>| {
        let mut bytes = 0;
        let fits = |line: &&str| {
            bytes += line.len() + 1;
            bytes <= WINDOW_BYTES
        };
        numbers.map_while(line).take_while(fits).collect::<Vec<_>>()
    };
    let mut before = side(&mut (1..request.lines().start).rev());
    before.reverse();
    (
        before,
        side(&mut (request.lines().end..=source.line_count())),
    )
}

/// The chat about whole functions: the question, and each earlier reply with why it failed.
pub(super) fn conversation(request: &FunctionRequest) -> Value {
    let mut text =
        "A test fails because of a bug in the project's code. The tests are right.\n\n".to_owned();
    for FailingTest {
        name,
        source,
        failure,
    } in &request.failures
    {
        text += &format!("The test `{name}`:\n\n");
        text.extend(source.iter().map(|source| block("", source)));
        text += &format!("It fails with:\n\n{}", block("", failure));
    }
    text += "The bug may be in one of these, the most suspicious first.\n\n";
    for function in &request.functions {
        text += &format!("{}, from line {}:\n\n", function.path, function.line);
        text += &block(function.language, &function.text);
        let code = |line: &u32| function.text.lines().nth((line - function.line) as usize);
        let lines: Vec<_> = function
            .suspicious_lines
            .iter()
            .filter_map(code)
            .map(str::trim)
            .collect();
        if function.end_line > function.line {
            text += &format!(
                "Its most suspicious lines are `` {} ``.\n\n",
                lines.join(" ``, `` ")
            );
        }
        for (line, values) in &function.values {
            let (code, values) = (code(line).unwrap_or_default().trim(), values.join("\n"));
            text += &format!(
                "When the test last came to `` {code} ``:\n\n{}",
                block("", &values)
            );
        }
    }
    text += TASK;
    let mut messages = vec![
        json!({"role": "user", "content": format!("{}{TASK}", EXAMPLE[0])}),
        json!({"role": "assistant", "content": EXAMPLE[1]}),
        json!({"role": "user", "content": text}),
    ];
    for Rejected { reply, reason } in &request.attempts {
        messages.push(json!({"role": "assistant", "content": answer(reply)}));
        let text = format!("{reason}\n\nThat change has been taken back. {TASK}");
        messages.push(json!({"role": "user", "content": text}));
    }
    messages.into()
}

fn block(language: &str, text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max();
    let fence = "`".repeat(longest.unwrap_or(0).max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}\n\n")
}
