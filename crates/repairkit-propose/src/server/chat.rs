//! Drawing replies from a server, with the request fields that it turns out to take.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Map, Value, json};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::blocks::answer;
use super::client::Client;
use super::completion::Choice;
use crate::fault::excerpt;
use crate::retry::{POLL, Retry, Stop};
use crate::{Error, Fault, Meter, OpenOptions, Usage};

const ATTEMPTS: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const TEMPERATURE: f64 = 0.8;
/// The most replies that one call asks for, so that its time does not grow with `top`.
const BATCH: u64 = 16;
/// Ollama knows only the first name, and OpenAI's reasoning models only the second.
const ROOM_NAMES: [&str; 2] = ["max_tokens", "max_completion_tokens"];
/// A reply may have this many tokens, and one more for each byte of the code to replace. A small
/// model that repeats itself is stopped by that.
const SPARE_TOKENS: u64 = 512;
/// What it gets instead once the model has been seen to reason.
const REASONING_TOKENS: u64 = 32_768;
const BYTES_PER_TOKEN: u64 = 3;

pub(super) struct Chat {
    client: Client,
    model: String,
    pub retry: Retry,
    dialect: Mutex<Dialect>,
    reasons: AtomicBool,
    under_way: AtomicUsize,
}

/// What to draw replies to.
pub(super) struct Draw<'a> {
    pub messages: &'a Value,
    /// The length of the code that a reply replaces.
    pub code_bytes: usize,
    /// How many replies to it have been drawn. The very first is the likeliest.
    pub drawn: usize,
    pub wanted: usize,
    pub meter: &'a Meter,
}

/// What is known of the fields that a server takes.
#[derive(Clone)]
struct Dialect {
    /// The names for a reply's room that it has not refused. The first is used.
    room_names: &'static [&'static str],
    refused: Vec<&'static str>,
    /// The largest `n` that it has not refused.
    batch: u64,
}

impl Chat {
    pub fn new(url: &str, options: &OpenOptions) -> Result<Self, Error> {
        let first_name = usize::from(options.fields.contains_key(ROOM_NAMES[1]));
        Ok(Self {
            client: Client::new(url, options.timeout)?,
            model: options.model_name.clone().ok_or(Error::NoModelName)?,
            retry: Retry::new(url, options, ATTEMPTS, FIRST_PAUSE),
            dialect: Mutex::new(Dialect {
                room_names: &ROOM_NAMES[first_name..],
                refused: Vec::new(),
                batch: BATCH,
            }),
            reasons: AtomicBool::new(false),
            under_way: AtomicUsize::new(0),
        })
    }

    /// At least one reply.
    pub fn draw(&self, draw: &Draw) -> Result<Vec<Choice>, Error> {
        self.retry.run(|| self.attempt(draw))
    }

    fn attempt(&self, draw: &Draw) -> Result<Vec<Choice>, Stop> {
        let fields = &self.retry.options.fields;
        let chosen_room = ROOM_NAMES
            .iter()
            .find_map(|name| fields.get(*name)?.as_u64());
        let mut dialect = self.dialect.lock().clone();
        loop {
            let reasons = self.reasons.load(Ordering::Relaxed);
            let least = if reasons {
                REASONING_TOKENS
            } else {
                SPARE_TOKENS
            };
            let room = chosen_room.unwrap_or(least + draw.code_bytes as u64).max(1);
            let (body, result) = self.call(draw, room, &dialect)?;
            let choices = match result {
                Err(Stop::Failed(
                    Fault::Status {
                        status, message, ..
                    },
                    _,
                )) if dialect.adapt(status, &message, &body, fields) => continue,
                result => result?,
            };
            *self.dialect.lock() = dialect.clone();
            if choices.iter().all(|choice| is_starved(choice, room)) {
                if reasons || chosen_room.is_some() {
                    return Err(Fault::CutOff.into());
                }
                self.reasons.store(true, Ordering::Relaxed);
                continue;
            }
            return match choices
                .iter()
                .map(Choice::refusal)
                .collect::<Option<Vec<_>>>()
            {
                Some(refusals) => Err(Fault::Declined(excerpt(refusals[0])).into()),
                None => Ok(choices),
            };
        }
    }

    /// How many replies to ask for, and the room for each, within the tokens that are left. The most
    /// that they can cost is counted at once, so that calls at the same time keep the limit too.
    fn reserve(&self, draw: &Draw, prompt: u64, room: u64, batch: u64) -> Result<(u64, u64), Stop> {
        let limit = self.retry.options.token_limit;
        let reserve = |usage: &mut Usage| {
            let left = limit.saturating_sub(usage.tokens + prompt);
            // A call that is under way will give most of its tokens back.
            if left < room && self.under_way.load(Ordering::SeqCst) > 0 {
                return None;
            }
            if left < room.min(SPARE_TOKENS) {
                return Some(Err(Fault::OutOfTokens(limit)));
            }
            let count = (left / room).min(batch).min(draw.wanted as u64).max(1);
            usage.tokens += prompt + count * room.min(left);
            self.under_way.fetch_add(1, Ordering::SeqCst);
            Some(Ok((count, room.min(left))))
        };
        loop {
            match draw.meter.update(reserve) {
                Some(reserved) => return Ok(reserved?),
                None if self.retry.is_cancelled() => return Err(Stop::Cancelled),
                None => thread::sleep(POLL),
            }
        }
    }

    /// Sends one request, and gives its body too.
    fn call(
        &self,
        draw: &Draw,
        room: u64,
        dialect: &Dialect,
    ) -> Result<(Value, Result<Vec<Choice>, Stop>), Stop> {
        let prompt = draw.messages.to_string().len() as u64 / BYTES_PER_TOKEN;
        let (count, room) = self.reserve(draw, prompt, room, dialect.batch)?;
        let body = self.body(draw, count, room, dialect);
        let result = self.client.complete(&body, &self.retry);
        let spent = match &result {
            Ok(completion) => completion.tokens().or_else(|| {
                let bytes = completion
                    .choices
                    .iter()
                    .map(|choice| choice.text().len() as u64);
                Some(prompt + bytes.sum::<u64>() / BYTES_PER_TOKEN)
            }),
            Err(Stop::Cancelled | Stop::Failed(Fault::TimedOut(_), _)) => Some(prompt),
            Err(_) => None,
        };
        draw.meter.update(|usage| {
            self.under_way.fetch_sub(1, Ordering::SeqCst);
            usage.requests += u64::from(spent.is_some());
            usage.tokens -= prompt + count * room;
            usage.tokens += spent.unwrap_or(0).min(u32::MAX.into());
        });
        Ok((body, result.map(|completion| completion.choices)))
    }

    fn body(&self, draw: &Draw, count: u64, room: u64, dialect: &Dialect) -> Value {
        let options = &self.retry.options;
        let seed = xxh3_64_with_seed(&(draw.drawn as u64).to_le_bytes(), options.seed);
        let temperature = if draw.drawn == 0 { 0.0 } else { TEMPERATURE };
        let ours = [
            ("model", json!(self.model)),
            ("messages", draw.messages.clone()),
            ("temperature", json!(temperature)),
            // Some servers take a signed 32-bit seed.
            ("seed", json!(seed >> 33)),
            ("n", json!((count > 1).then_some(count))),
        ];
        let mut body = Map::from_iter(ours.map(|(name, value)| (name.into(), value)));
        body.retain(|name, _| !dialect.refused.contains(&name.as_str()));
        body.extend(options.fields.clone());
        let is_unlimited = ROOM_NAMES
            .map(|name| body.remove(name))
            .contains(&Some(Value::Null));
        let room_name = dialect.room_names.first().filter(|_| !is_unlimited);
        body.extend(room_name.map(|name| ((*name).into(), room.into())));
        body.retain(|_, value| !value.is_null());
        body.into()
    }
}

/// A token has several bytes, so a short reply that was cut off has spent its room on reasoning.
fn is_starved(choice: &Choice, room: u64) -> bool {
    let answer = answer(&choice.text());
    choice.is_cut_off() && (answer.len() as u64) < room && answer.matches("```").count() < 2
}

impl Dialect {
    /// Learns from a refusal, and says whether the next body will differ. The user's own `fields` stay.
    fn adapt(
        &mut self,
        status: u16,
        message: &str,
        body: &Value,
        fields: &Map<String, Value>,
    ) -> bool {
        let message = message.to_lowercase();
        let is_invalid = matches!(status, 400 | 422);
        let is_named =
            |name: &str| is_invalid && body.get(name).is_some() && message.contains(name);
        let named = ["temperature", "seed"]
            .into_iter()
            .find(|name| is_named(name) && !fields.contains_key(*name));
        let names_room = is_invalid && ROOM_NAMES.iter().any(|name| message.contains(name));
        let count = body["n"].as_u64().filter(|_| !fields.contains_key("n"));
        match (named, self.room_names, count) {
            (Some(name), ..) => self.refused.push(name),
            (_, [_, others @ ..], _) if names_room => self.room_names = others,
            // vLLM refuses a room that its context cannot hold. Without one, it gives what is left.
            (_, [_, ..], _) if is_invalid && message.contains("context length") => {
                self.room_names = &[]
            }
            // Servers word this refusal in many ways, but the same prompt has passed without `n`.
            (.., Some(count)) if is_invalid || matches!(status, 500 | 501) => {
                self.batch = count / 2
            }
            _ => return false,
        }
        true
    }
}
