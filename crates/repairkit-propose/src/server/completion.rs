//! Reading what a server sends back, whether it is an answer or a refusal.

use std::time::{Duration, SystemTime};

use jiff::SignedDuration;
use serde::Deserialize;
use serde_json::Value;

/// What stands before the pause in the error of OpenAI and Groq, of Gemini, and of Azure.
const PAUSE_WORDS: [&str; 4] = ["try again in", "retry in", "retrydelay", "retry after"];

#[derive(Deserialize)]
#[serde(expecting = "an object with `choices`")]
pub(super) struct Completion {
    pub choices: Vec<Choice>,
    #[serde(default)]
    usage: Value,
}

#[derive(Deserialize)]
pub(super) struct Choice {
    #[serde(default)]
    message: Value,
    finish_reason: Option<String>,
}

impl Completion {
    /// Gemini counts reasoning in the total alone.
    pub fn tokens(&self) -> Option<u64> {
        let count = |key| self.usage[key].as_u64();
        count("total_tokens")
            .or_else(|| count("prompt_tokens")?.checked_add(count("completion_tokens")?))
    }
}

impl Choice {
    /// The content is a string, or a list of parts of which some may be reasoning.
    pub fn text(&self) -> String {
        let content = &self.message["content"];
        let parts = content.as_array().into_iter().flatten();
        let texts = parts.filter(|part| {
            part["type"]
                .as_str()
                .is_none_or(|kind| kind.ends_with("text"))
        });
        let texts = texts.filter_map(|part| part["text"].as_str().or(part.as_str()));
        content.as_str().into_iter().chain(texts).collect()
    }

    pub fn is_cut_off(&self) -> bool {
        self.finish_reason.as_deref() == Some("length")
    }

    /// Why the model or a filter has withheld the reply.
    pub fn refusal(&self) -> Option<&str> {
        let ending = self.finish_reason.as_deref();
        let words = self.message["refusal"]
            .as_str()
            .filter(|words| !words.is_empty());
        words.or(ending.filter(|ending| matches!(*ending, "content_filter" | "refusal")))
    }
}

/// Servers differ in where they put it, and Gemini wraps it in a list.
pub(super) fn error_message(body: &str) -> Option<String> {
    let json: Value = serde_json::from_str(body).ok()?;
    let json = json.get(0).unwrap_or(&json);
    let places = ["/error/message", "/error", "/message", "/detail"];
    let message = (places.iter()).find_map(|place| json.pointer(place)?.as_str())?;
    Some(match json["error"]["param"].as_str() {
        Some(parameter) if !message.contains(parameter) => format!("{parameter}: {message}"),
        _ => message.into(),
    })
}

/// `Retry-After` holds seconds or a date.
pub(super) fn pause_in_header(header: &str) -> Option<Duration> {
    if let Ok(seconds) = header.parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = httpdate::parse_http_date(header).ok()?;
    Some(date.duration_since(SystemTime::now()).unwrap_or_default())
}

/// Such as `1m2.5s`, `20ms` or `6 seconds`.
pub(super) fn pause_in_body(body: &str) -> Option<Duration> {
    let body = body.to_lowercase();
    let rests = PAUSE_WORDS
        .iter()
        .filter_map(|words| Some(body.split_once(words)?.1));
    let pause = |rest: &str| {
        let words = rest.split(|letter: char| !letter.is_alphanumeric() && letter != '.');
        let words: Vec<_> = words.filter(|word| !word.is_empty()).take(2).collect();
        let read = |count| words[..count].join(" ").trim_end_matches('.').parse().ok();
        let pause: SignedDuration = (1..=words.len()).rev().find_map(read)?;
        Some(pause.unsigned_abs())
    };
    rests.filter_map(pause).max()
}
