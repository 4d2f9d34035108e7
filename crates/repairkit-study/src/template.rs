//! Pages and pictures from templates, which escape every value.

use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value};

use crate::Error;

const TEMPLATES: [(&str, &str); 7] = [
    ("page.css", include_str!("../templates/page.css")),
    ("plot.css", include_str!("../templates/plot.css")),
    ("report.css", include_str!("../templates/report.css")),
    ("report.html", include_str!("../templates/report.html")),
    ("survey.html", include_str!("../templates/survey.html")),
    ("dots.svg", include_str!("../templates/dots.svg")),
    ("curve.svg", include_str!("../templates/curve.svg")),
];

pub fn render(template: &str, values: Value) -> Result<String, Error> {
    let mut engine = Environment::new();
    engine.set_auto_escape_callback(|_| AutoEscape::Html);
    engine.set_undefined_behavior(UndefinedBehavior::Strict);
    engine.set_trim_blocks(true);
    engine.set_lstrip_blocks(true);
    engine.set_keep_trailing_newline(true);
    let page = (TEMPLATES.into_iter())
        .try_for_each(|(name, source)| engine.add_template(name, source))
        .and_then(|()| engine.get_template(template)?.render(values));
    let page = page.map_err(|error| Error::Render(error.to_string()))?;
    Ok(printable(&page))
}

/// Text without the characters that XML forbids or a terminal obeys. Tabs and line ends stay.
pub fn printable(text: &str) -> String {
    let is_unprintable = |character: char| match character {
        '\t' | '\n' | '\r' => false,
        '\u{fffe}' | '\u{ffff}' => true,
        _ => character.is_control(),
    };
    text.replace(is_unprintable, "\u{fffd}")
}
