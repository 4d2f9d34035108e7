//! The scripts of a Vue or Svelte component.

use std::borrow::Cow;
use std::ops::Range;

use repairkit_core::SourceFile;

use crate::dialect::{Dialect, is_component};

/// A file's dialect and the text to parse. In a component, all but the `<script>` blocks is spaces.
pub(crate) fn code_of(source: &SourceFile) -> (Dialect, Cow<'_, str>) {
    let text = source.text();
    if !is_component(source.path()) {
        return (Dialect::or_default(source.path()), text.into());
    }
    let blank = |part: &str| -> String {
        let blanked = part
            .bytes()
            .map(|byte| if byte == b'\n' { '\n' } else { ' ' });
        blanked.collect()
    };
    let (mut dialect, mut code) = (Dialect::JavaScript, String::new());
    while let Some((attributes, body)) = next_script(text, code.len()) {
        let is_data = attribute(attributes, "type").is_some_and(|kind| {
            kind != "module" && !kind.ends_with("script") && !kind.ends_with("babel")
        });
        match attribute(attributes, "lang") {
            Some("ts" | "typescript") => dialect = Dialect::TypeScript,
            Some("tsx") => dialect = Dialect::Tsx,
            _ => {}
        }
        code += &blank(&text[code.len()..if is_data { body.end } else { body.start }]);
        code += &text[code.len()..body.end];
    }
    code += &blank(&text[code.len()..]);
    (dialect, code.into())
}

/// The attributes and the body of the first script from an offset on that no comment or template holds.
fn next_script(text: &str, mut at: usize) -> Option<(&str, Range<usize>)> {
    let mut templates = 0;
    loop {
        at += text[at..].find('<')? + 1;
        let rest = &text[at..];
        let name = rest.split(|c: char| c.is_whitespace() || c == '>').next()?;
        match name {
            _ if rest.starts_with("!--") => at += rest.find("-->")?,
            _ if text[..at - 1].ends_with(['"', '\'', '`']) => {}
            "template" | "docs" | "svelte:head" => {
                templates += i32::from(!tag(rest)?.ends_with('/'))
            }
            "/template" | "/docs" | "/svelte:head" => templates -= 1,
            "script" if templates <= 0 && !tag(rest)?.ends_with('/') => {
                let start = at + tag(rest)?.len() + 1;
                let end = start + text[start..].find("</script")?;
                return Some((&text[at..start - 1], start..end));
            }
            _ => {}
        }
    }
}

/// A tag up to its `>`, which a quoted value such as `generic="T extends A<B>"` may hold too.
fn tag(text: &str) -> Option<&str> {
    let mut quote = None;
    let end = text.find(|character| {
        match quote {
            None if matches!(character, '"' | '\'') => quote = Some(character),
            Some(open) if open == character => quote = None,
            _ => {}
        }
        quote.is_none() && character == '>'
    });
    Some(&text[..end?])
}

fn attribute<'a>(tag: &'a str, name: &str) -> Option<&'a str> {
    tag.match_indices(char::is_whitespace).find_map(|(at, _)| {
        let rest = tag[at..].trim_start().strip_prefix(name)?;
        let value = rest.trim_start().strip_prefix('=')?;
        Some(value.split_whitespace().next()?.trim_matches(['"', '\'']))
    })
}
