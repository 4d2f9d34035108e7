//! Writing tokens of several factors.
//!
//! A factor in angle brackets is a marker. Any other comes from a name or a literal, and holds no
//! angle bracket or separator, so source text is never read as a marker.

use std::fmt::{Arguments, Write};

use repairkit_core::Site;
use repairkit_sequence::vocabulary::FACTOR_SEPARATOR as SEPARATOR;

use super::spelling::{parts, unquoted};

const MOST_PARTS: usize = 4;
const LONGEST_WORD: usize = 32;

/// Adds a marker, given as for `format!`, to the token being written.
macro_rules! mark {
    ($out:expr, $($marker:tt)*) => { $out.marker(format_args!($($marker)*)) };
}
pub(super) use mark;

pub(super) struct Factors {
    tokens: Vec<String>,
    current: String,
    /// Every token names the operator, or the number of arguments, since what a fact means depends
    /// on it.
    head: String,
}

impl Factors {
    pub fn new(site: &Site) -> Self {
        Self {
            tokens: Vec::new(),
            current: String::new(),
            head: match site.operator() {
                Some(operator) => format!("<operator:{operator}>"),
                None => format!("<arguments:{}>", site.operands().len().min(6)),
            },
        }
    }

    /// Ends the token being written, and starts one about `topic`.
    pub fn start(&mut self, topic: impl std::fmt::Display) {
        self.end();
        self.current.push_str(&self.head);
        mark!(self, "{topic}");
    }

    pub fn marker(&mut self, marker: Arguments<'_>) {
        _ = write!(self.current, "{SEPARATOR}<{marker}>");
    }

    /// Source text in lower case after a `prefix`, with only its letters and digits.
    pub fn word(&mut self, prefix: &str, text: &str) {
        let kept = text.chars().filter(|c| c.is_alphanumeric());
        self.current.push(SEPARATOR);
        self.current.push_str(prefix);
        (self.current).extend(kept.take(LONGEST_WORD).flat_map(char::to_lowercase));
    }

    /// The parts of a name.
    pub fn parts(&mut self, name: &str) {
        (parts(name).take(MOST_PARTS)).for_each(|part| self.word("", part));
    }

    /// A name's parts, its last part as such, the whole of it, and its letter case.
    pub fn name(&mut self, name: &str) {
        self.parts(name);
        if let Some((before, last)) = parts(name).enumerate().last() {
            self.word("$", last);
            if before > 0 {
                self.word("@", name);
            }
        }
        if name.starts_with(char::is_uppercase) {
            let is_constant = !name.contains(char::is_lowercase);
            mark!(self, "{}", if is_constant { "upper" } else { "capital" });
        } else if name.len() <= 2 {
            mark!(self, "short");
        }
    }

    /// A literal as it is written.
    pub fn literal(&mut self, text: &str) {
        let Some(inner) = unquoted(text) else {
            if text.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
                let form = match text {
                    _ if text.starts_with("0x") => "hexadecimal",
                    _ if text.contains('.') => "fraction",
                    _ if text.len() > 2 => "large",
                    _ => "small",
                };
                mark!(self, "number:{form}");
                self.word("#", &text.replace('.', "p"));
            } else if !text.starts_with('/') {
                self.word("#", text);
            }
            return;
        };
        mark!(self, "length:{}", magnitude(inner.len()));
        let mut characters = inner.chars().map(|character| match character {
            _ if character.is_lowercase() => 'a',
            _ if character.is_uppercase() => 'A',
            _ if character.is_numeric() => '0',
            ' ' => '_',
            _ if character.is_ascii_graphic() => character,
            _ => '?',
        });
        if let Some(first) = characters.next() {
            mark!(self, "starts:{first}");
            mark!(self, "ends:{}", characters.next_back().unwrap_or(first));
        }
        parts(inner).take(2).for_each(|part| self.word("", part));
    }

    pub fn finish(mut self) -> Vec<String> {
        self.end();
        self.tokens
    }

    fn end(&mut self) {
        if !self.current.is_empty() {
            self.tokens.push(self.current.clone());
            self.current.clear();
        }
    }
}

/// 0, 1, 2 for two or three, 3 for up to seven, and so on up to 5.
pub(super) fn magnitude(count: usize) -> u32 {
    count.checked_ilog2().map_or(0, |log| log + 1).min(5)
}
