//! The values of options. Each has one parser, whether it comes as a word of the command line or as JSON.

use std::fmt::Display;
use std::ops::RangeBounds;
use std::str::FromStr;
use std::time::Duration;

use repairkit_seq2seq::Search;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// Parses a number of candidates.
pub fn candidates(text: &str) -> Result<usize, String> {
    let number = within(text, 1..=Search::MAX_BEAM);
    number.ok_or(format!("expected a number in 1..={}", Search::MAX_BEAM))
}

/// Parses a confidence.
pub fn confidence(text: &str) -> Result<f64, &'static str> {
    within(text, 0.0..=1.0).ok_or("expected a confidence from 0 to 1")
}

/// Parses a time limit.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = within(text, ..).and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    (duration.filter(|duration| !duration.is_zero())).ok_or("expected a number of seconds above 0")
}

/// Parses a suspicion, which may be negative.
pub fn suspicion(text: &str) -> Result<f64, &'static str> {
    within(text, f64::NEG_INFINITY..).ok_or("expected a number")
}

/// Parses `NAME=VALUE`.
pub fn assignment<T: FromStr<Err: Display>>(text: &str) -> Result<(String, T), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    let value = value.parse().map_err(|cause| format!("{cause}"))?;
    Ok((name.into(), value))
}

fn within<T: FromStr + PartialOrd>(text: &str, range: impl RangeBounds<T>) -> Option<T> {
    text.parse().ok().filter(|number| range.contains(number))
}

/// Reads a JSON string or number with the parser of its flag. `T` is the value, or an option of it.
pub fn read_with<'de, D: Deserializer<'de>, V, T: From<V>, E: Display>(
    json: D,
    parse: impl Fn(&str) -> Result<V, E>,
) -> Result<T, D::Error> {
    let word = match Value::deserialize(json)? {
        Value::String(text) => text,
        other => other.to_string(),
    };
    parse(&word)
        .map(T::from)
        .map_err(|cause| D::Error::custom(format!("invalid value `{word}`: {cause}")))
}

/// For `deserialize_with`.
pub mod read {
    use super::*;

    pub fn candidates<'de, D: Deserializer<'de>, T: From<usize>>(json: D) -> Result<T, D::Error> {
        read_with(json, super::candidates)
    }

    pub fn confidence<'de, D: Deserializer<'de>, T: From<f64>>(json: D) -> Result<T, D::Error> {
        read_with(json, super::confidence)
    }

    pub fn seconds<'de, D: Deserializer<'de>, T: From<Duration>>(json: D) -> Result<T, D::Error> {
        read_with(json, super::seconds)
    }

    pub fn suspicion<'de, D: Deserializer<'de>>(json: D) -> Result<f64, D::Error> {
        read_with(json, super::suspicion)
    }

    pub fn assignments<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
        json: D,
    ) -> Result<Vec<(String, T)>, D::Error> {
        each(json, assignment)
    }

    pub fn all_parsed<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
        json: D,
    ) -> Result<Vec<T>, D::Error> {
        each(json, T::from_str)
    }

    fn each<'de, D: Deserializer<'de>, T, E: Display>(
        json: D,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Vec<T>, D::Error> {
        let read = |item: Value| read_with::<_, T, T, _>(item, &parse).map_err(D::Error::custom);
        Vec::deserialize(json)?.into_iter().map(read).collect()
    }

    pub fn parsed<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
        json: D,
    ) -> Result<T, D::Error> {
        read_with(json, T::from_str)
    }

    pub fn some_parsed<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
        json: D,
    ) -> Result<Option<T>, D::Error> {
        read_with(json, T::from_str)
    }
}
