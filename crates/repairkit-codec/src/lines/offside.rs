//! Indentation as a part of the code, in languages such as Python.

use repairkit_core::{ParsedFile, Site};

/// The word before a line that is one level deeper than the line of code above it.
pub(crate) const INDENT: &str = "\n>";
/// The word for each level that a line leaves.
pub(crate) const DEDENT: &str = "\n<";

/// The files in which indentation has a meaning, and `#` starts a comment.
const EXTENSIONS: [&str; 8] = ["py", "pyi", "pyw", "coffee", "gd", "nim", "yaml", "yml"];

/// The indentation of each open block, the innermost last.
#[derive(Clone)]
pub(crate) struct Levels(Vec<String>);

impl Levels {
    /// Those at the start of a line, if indentation has a meaning in this file.
    pub fn before(file: &ParsedFile, line: u32) -> Option<Self> {
        let extension = file.path().extension()?.to_str()?;
        EXTENSIONS.contains(&extension).then_some(())?;
        let (source, mut levels) = (file.source(), Vec::<String>::new());
        for number in (1..line)
            .rev()
            .filter(|&line| Site::line(file, line).is_ok())
        {
            let text = &source.text()[source.line_span(number)?.range()];
            let indent = &text[..text.len() - text.trim_start().len()];
            if indent.is_empty() {
                break;
            }
            if levels.last().is_none_or(|inner| indent.len() < inner.len()) {
                levels.push(indent.to_owned());
            }
        }
        levels.reverse();
        Some(Self(levels))
    }

    /// Goes to a line with this indentation, and gives the words that lead there.
    pub fn enter(&mut self, indent: &str) -> Vec<&'static str> {
        let mut words = Vec::new();
        while self.0.pop_if(|level| level.len() > indent.len()).is_some() {
            words.push(DEDENT);
        }
        if indent.len() > self.0.last().map_or(0, String::len) {
            self.0.push(indent.to_owned());
            words.push(INDENT);
        }
        words
    }

    /// The indentation that these words lead to, if a line can have them.
    pub fn after(&self, words: &[&str], unit: &str) -> Option<String> {
        let (dedents, step) = match words {
            [dedents @ .., INDENT] => (dedents, unit),
            dedents => (dedents, ""),
        };
        let depth = self.0.len().checked_sub(dedents.len())?;
        let level = self.0[..depth].last().map_or("", String::as_str);
        (!dedents.contains(&INDENT)).then(|| [level, step].concat())
    }
}
