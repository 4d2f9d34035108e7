//! Where a programmer would start a line, in languages whose blocks are in brackets.

use std::collections::BTreeMap;
use std::ops::Range;

use repairkit_core::ParsedFile;

use crate::lines::rows::code_rows;
use crate::lines::spacing::is_infix;

/// How many lines on each side of a hunk show how its file is indented.
const REACH: u32 = 80;

/// Follows lines of code from top to bottom.
#[derive(Clone)]
pub(super) struct Indenter {
    /// One level of indentation.
    pub unit: String,
    block: Block,
    outer: Vec<Block>,
}

/// What is inside a pair of brackets.
#[derive(Clone, Default)]
struct Block {
    /// The indentation of the statement that opened it, if that was seen.
    opener: Option<String>,
    /// The indentation of its statements.
    statement: String,
    /// That of its last `case`.
    label: Option<String>,
    /// That of the last line, if it continued a statement.
    continued: Option<String>,
    /// Whether the last line asks to be continued.
    is_unfinished: bool,
    /// Whether the last statement declares variables, so that a comma does not end it.
    is_declaration: bool,
}

impl Indenter {
    /// One that has followed the lines before a hunk.
    pub fn before(file: &ParsedFile, lines: Range<u32>) -> Self {
        let near = lines.start.saturating_sub(REACH)..lines.end + REACH;
        let rows: Vec<_> = code_rows(file, near).collect();
        let mut steps = BTreeMap::<&str, usize>::new();
        for pair in rows.windows(2) {
            let step = pair[1].indent.strip_prefix(pair[0].indent);
            if let Some(step) = step.filter(|step| !step.is_empty()) {
                *steps.entry(step).or_default() += 1;
            }
        }
        let unit = steps.into_iter().rev().max_by_key(|&(_, count)| count);
        let mut indenter = Self {
            unit: unit.map_or("    ", |(step, _)| step).to_owned(),
            block: Block::default(),
            outer: Vec::new(),
        };
        for row in rows.iter().take_while(|row| row.number < lines.start) {
            indenter.follow(row.indent, &row.texts());
        }
        indenter
    }

    /// The indentation for the next line.
    pub fn expected(&self, tokens: &[&str]) -> String {
        let (block, statement) = (&self.block, &self.block.statement);
        let outside = || statement.strip_suffix(&self.unit).unwrap_or(statement);
        match &block.label {
            _ if tokens.first().is_some_and(|first| closes(first)) => {
                block.opener.as_deref().unwrap_or_else(outside).to_owned()
            }
            _ if matches!(tokens, ["</", ..] | ["/", ">", ..]) => outside().to_owned(),
            Some(label) if is_label(tokens) => label.clone(),
            _ if self.continues(tokens) => {
                (block.continued.clone()).unwrap_or_else(|| self.deeper(statement))
            }
            _ => statement.clone(),
        }
    }

    /// Takes in the next line.
    pub fn follow(&mut self, indent: &str, tokens: &[&str]) {
        if is_label(tokens) {
            (self.block.label, self.block.statement) = (Some(indent.into()), self.deeper(indent));
        } else if self.continues(tokens) {
            self.block.continued = Some(indent.into());
        } else {
            (self.block.continued, self.block.statement) = (None, indent.into());
            self.block.is_declaration = matches!(tokens, ["var" | "let" | "const", ..]);
            if opens_element(tokens) {
                self.block.statement = self.deeper(indent);
            }
        }
        self.block.is_unfinished = false;
        let mut opener = indent.to_owned();
        for token in tokens {
            if matches!(*token, "(" | "[" | "{") || token.ends_with("${") {
                let inner = Block {
                    opener: Some(opener.clone()),
                    statement: self.deeper(&opener),
                    ..Block::default()
                };
                self.outer.push(std::mem::replace(&mut self.block, inner));
            } else if closes(token) {
                let unseen = || Block {
                    statement: indent.into(),
                    ..Block::default()
                };
                let outer = self.outer.pop().unwrap_or_else(unseen);
                let closed = std::mem::replace(&mut self.block, outer);
                opener = closed.opener.unwrap_or(opener);
            }
        }
        self.block.is_unfinished = match tokens {
            ["if" | "else" | "for" | "while", .., ")"] | [.., "else"] => true,
            [.., ","] => self.block.is_declaration,
            [.., last] => is_infix(last),
            [] => false,
        };
    }

    fn continues(&self, tokens: &[&str]) -> bool {
        match tokens.first() {
            Some(&("." | ":" | ",")) => true,
            Some(&"{") | None => false,
            Some(first) => self.block.is_unfinished || is_infix(first),
        }
    }

    fn deeper(&self, indent: &str) -> String {
        [indent, &self.unit].concat()
    }
}

fn closes(token: &str) -> bool {
    matches!(token, ")" | "]" | "}")
}

/// Whether a line of JSX starts an element, and ends none.
fn opens_element(tokens: &[&str]) -> bool {
    matches!(tokens, ["<", _] | ["<", .., ">"])
        && !tokens.iter().any(|token| matches!(*token, "/" | "</"))
}

fn is_label(tokens: &[&str]) -> bool {
    matches!(
        tokens,
        ["case", ..] | ["default", ":"] | ["default", ":", "{"]
    )
}
