//! The `repairkit-ignore` comment.

use repairkit_core::{ParsedFile, Span, TokenRef};

const MARKER: &str = "repairkit-ignore";
const WHOLE_FILE: &str = "-file";

/// The parts of a file where nothing is to be reported.
pub(super) struct Silenced(Vec<Span>);

impl Silenced {
    pub fn of(file: &ParsedFile) -> Self {
        let text = file.source().text();
        let silenced_by = |(start, _): (usize, &str)| {
            let marker = Span::new(start as u32, (start + MARKER.len()) as u32);
            // A comment is what no token covers, so the marker in a string does nothing.
            if file.tokens(marker).next().is_some() {
                return None;
            }
            if text[marker.end as usize..].starts_with(WHOLE_FILE) {
                return Some(file.span());
            }
            let line = line_at(file, marker.start)?;
            // In JSX, a comment on a line of its own stands in braces.
            let on_line: Vec<_> = code(file, line).map(|token| token.text).collect();
            if !matches!(on_line[..], [] | ["{", "}"]) {
                return Some(line);
            }
            let next = code(file, Span::new(line.end, file.span().end)).next()?;
            line_at(file, next.span.start)
        };
        Self(text.match_indices(MARKER).filter_map(silenced_by).collect())
    }

    pub fn covers(&self, offset: u32) -> bool {
        (self.0.iter()).any(|span| (span.start..span.end).contains(&offset))
    }
}

fn line_at(file: &ParsedFile, offset: u32) -> Option<Span> {
    file.source().line_span(file.position(offset).line)
}

/// The white space between JSX tags is a token, and is left out.
fn code(file: &ParsedFile, span: Span) -> impl Iterator<Item = TokenRef<'_>> {
    (file.tokens(span)).filter(|token| !token.text.trim().is_empty())
}

#[cfg(test)]
mod tests {
    use repairkit_core::{FrontEnd, SourceFile};
    use repairkit_js::JavaScript;

    use super::*;

    /// The names of the calls that can still be reported.
    fn heard(text: &str) -> String {
        let file = JavaScript.parse(SourceFile::new("a.jsx", text).unwrap());
        let file = file.unwrap();
        let (silenced, sites) = (Silenced::of(&file), JavaScript.sites(&file));
        (sites.iter())
            .filter(|site| !silenced.covers(site.span().unwrap().start))
            .map(|site| &*site.as_call().unwrap().callee.name)
            .collect()
    }

    #[test]
    fn a_comment_silences_its_line_or_the_next() {
        for (text, expected) in [
            ("a(1,2); // repairkit-ignore: meant\nb(1,2);", "b"),
            ("a(1,2);\n// repairkit-ignore\nb(1,2);\nc(1,2);", "ac"),
            (
                "/* repairkit-ignore\n why */\n\n// more\na(1,2);\nb(1,2);",
                "b",
            ),
            ("/* repairkit-ignore */ a(1,2);\nb(1,2);", "b"),
            (
                "<p>\n  {/* repairkit-ignore */}\n  {a(1,2)}\n  {b(1,2)}\n</p>",
                "b",
            ),
            ("a(1,2);\nb(1,2);\n// repairkit-ignore-file", ""),
            ("a(1,2);\n// repairkit-ignore", "a"),
            (
                "a(1,'// repairkit-ignore');\nb(1,`repairkit-ignore-file`);",
                "ab",
            ),
        ] {
            assert_eq!(heard(text), expected, "{text}");
            let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            assert_eq!(heard(&saved), expected, "{saved}");
        }
    }
}
