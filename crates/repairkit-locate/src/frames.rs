//! The places that a stack trace names.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex_lite::Regex;

use crate::Sources;

/// `at shop.Cart.total(Cart.java:12)`, with any module or loader before the package.
static JAVA: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"([^\s/(]*?)[^\s./(]+\.[^\s./(]+\(([^\s():]+\.java):(\d+)\)").expect("it is valid")
});
/// `at total (/home/my (old) shop/cart.js:12:3)`, which ends its line, or any other `PATH:LINE`. A
/// compiler may write `PATH(LINE,COLUMN)`, and Maven writes `PATH:[LINE,COLUMN]`.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    let frame = r"^\s*at (?:[^(/]*?\(|async )?(?:file://)?(/[^:]+\.\w+)(?:\?[^:]*)?:(\d+)(?::\d+)?\)?(?: \{)?$";
    let other = r"(?:^|\s)\(?(?:file://)?(/[^:]+?\.\w+|[^\s:]+?\.\w+)(?:\?[^:]*)?(?::\[?|\()(\d+)";
    Regex::new(&format!("{frame}|{other}")).expect("it is valid")
});
/// A terminal's colours.
static COLOUR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("\u{1b}\\[[0-9;]*m").expect("it is valid"));
/// A longer line is data, not a frame.
const LONGEST_LINE: usize = 1000;

/// Each place in the project once, in the order of the text. A path that fits several files is left out.
pub fn frames(text: &str, sources: &Sources) -> Vec<(PathBuf, u32)> {
    let mut frames = Vec::new();
    for (path, number) in places(text) {
        let file = match Path::new(&path) {
            in_copy if in_copy.is_absolute() => sources.find(in_copy),
            named => sources.resolve(named, Path::new("")).ok().flatten(),
        };
        let found = file.map(|file| (file.into(), number));
        frames.extend(found.filter(|frame| !frames.contains(frame)));
    }
    frames
}

/// The path and the line of each frame, as the text names them.
pub(crate) fn places(text: &str) -> impl Iterator<Item = (String, u32)> {
    let lines = text.lines().filter(|line| line.len() <= LONGEST_LINE);
    lines.filter_map(|line| frame(&without_colours(line)))
}

/// Whether a line is one of a stack trace, and not of the message above it.
pub(crate) fn is_frame(line: &str) -> bool {
    let code = line.trim_start();
    let is_elided = code.starts_with("... ") && code.ends_with(" more");
    code.len() < line.len() && (code.starts_with("at ") || is_elided)
}

pub(crate) fn without_colours(text: &str) -> Cow<'_, str> {
    COLOUR.replace_all(text, "")
}

fn frame(line: &str) -> Option<(String, u32)> {
    if let Some((_, [package, file, number])) = JAVA.captures(line).map(|found| found.extract()) {
        return Some((package.replace('.', "/") + file, number.parse().ok()?));
    }
    let (_, [path, number]) = PATH.captures(line)?.extract();
    let path = match line.contains("file://") {
        true => percent_decode_str(path).decode_utf8_lossy(),
        false => path.into(),
    };
    Some((path.into(), number.parse().ok()?))
}

#[cfg(test)]
mod tests {
    #[test]
    fn frames_of_node_and_java_are_read() {
        for (line, expected) in [
            (
                "\tat org.shop.Cart$Item.total(Cart.java:12)",
                Some("org/shop/Cart.java"),
            ),
            (
                "\tat app//org.shop.Cart.<init>(Cart.java:12)",
                Some("org/shop/Cart.java"),
            ),
            ("\tat Cart.total(Cart.java:12)", Some("Cart.java")),
            (
                "    at total (/my shop/cart.js:12:3)",
                Some("/my shop/cart.js"),
            ),
            (
                "    at file:///my%20shop/cart.mjs?v=1:12:3",
                Some("/my shop/cart.mjs"),
            ),
            (" ❯ total src/cart.ts:12:3", Some("src/cart.ts")),
            ("/shop/cart.js:12", Some("/shop/cart.js")),
            (
                "    at file:///caf%C3%A9/cart.mjs:12:3",
                Some("/café/cart.mjs"),
            ),
            (
                "    at Object.total [as sum] (/app/(shop)/[id]/cart.js:12:3)",
                Some("/app/(shop)/[id]/cart.js"),
            ),
            (
                "    at /app/(shop)/cart.js:12:3",
                Some("/app/(shop)/cart.js"),
            ),
            (" ❯ app/(shop)/cart.ts:12:3", Some("app/(shop)/cart.ts")),
            ("      at total (src/cart.js:12:3)", Some("src/cart.js")),
            (
                "src/user.ts(12,10): error TS18048: 'user' is undefined.",
                Some("src/user.ts"),
            ),
            (
                "[ERROR] /shop/Cart.java:[12,5] cannot find symbol",
                Some("/shop/Cart.java"),
            ),
            ("Cart.java:12: error: cannot find symbol", Some("Cart.java")),
            ("expected 3 at 10:12", None),
        ] {
            let expected = expected.map(|path| (path.to_owned(), 12));
            assert_eq!(super::frame(line), expected, "{line}");
        }
    }
}
