//! Why one attempt at an answer failed.

use std::time::Duration;

/// The most bytes that an answer may have.
pub(crate) const ANSWER_BYTES: u64 = 16 << 20;
const EXCERPT_CHARACTERS: usize = 400;

/// What a program or a server did instead of answering. Text of theirs is short and safe to print.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Fault {
    #[error("could not be started: {0}")]
    NotStarted(String),
    #[error("exited with status {0} before it answered")]
    Exited(i32),
    #[error("timed out: it gave no answer within {0:?}")]
    TimedOut(Duration),
    #[error("gave an answer of more than {} MiB", ANSWER_BYTES >> 20)]
    TooLarge,
    #[error("gave a malformed answer ({cause}): {answer}")]
    #[non_exhaustive]
    Malformed { cause: String, answer: String },
    #[error("answered with the id `{found}` instead of `{expected}`")]
    #[non_exhaustive]
    WrongId { found: String, expected: String },
    #[error("gave no answer, as the connection failed: {0}")]
    Connection(String),
    #[error(
        "used up its room for a reply before it answered; give it more with `--model-field max_tokens=N` \
         and `--model-tokens`, or have it reason less, as with `--model-field reasoning_effort=low`"
    )]
    CutOff,
    #[error("declined to answer: {0}")]
    Declined(String),
    #[error("was not asked, since that could pass the limit of {0} tokens (`--model-tokens`)")]
    OutOfTokens(u64),
    /// An HTTP status other than success.
    #[error("answered with status {status}: {message}{}", wait(*retry_after))]
    #[non_exhaustive]
    Status {
        status: u16,
        message: String,
        retry_after: Option<Duration>,
    },
}

/// Spells out control characters, which a terminal would obey.
pub(crate) fn printable(text: &str) -> String {
    let mut safe = String::new();
    for character in text.chars() {
        match character {
            '\t' => safe.push(character),
            _ if character.is_control() => safe.extend(character.escape_default()),
            _ => safe.push(character),
        }
    }
    safe
}

/// The start of a text from outside, as one printable line.
pub(crate) fn excerpt(text: &str) -> String {
    let text = text.trim();
    match text.char_indices().nth(EXCERPT_CHARACTERS) {
        Some((end, _)) => printable(&text[..end]) + "…",
        None => printable(text),
    }
}

/// A text of at most about this many bytes, without its middle. A stack trace has its cause at the
/// start, and a test runner its summary at the end.
pub fn abridged(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.into();
    }
    let head = &text[..text.floor_char_boundary(bytes / 2)];
    let tail = &text[text.ceil_char_boundary(text.len() - bytes / 2)..];
    format!("{head}\n…\n{tail}")
}

fn wait(retry_after: Option<Duration>) -> String {
    let retry_after = retry_after.filter(|pause| pause.as_secs() > 0);
    let asked = retry_after.map(|pause| format!(" (it asks for a pause of {} s)", pause.as_secs()));
    asked.unwrap_or_default()
}
