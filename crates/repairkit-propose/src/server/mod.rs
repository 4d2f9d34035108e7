//! `http://…/v1`: a model behind OpenAI's chat API.

mod blocks;
mod client;
mod prompt;
mod reply;

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::retry::{Retry, Stop};
use crate::{Candidate, Error, Fault, OpenOptions, Proposer, Request};
use client::{Choice, Client};
use reply::Replies;

const ATTEMPTS: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const TEMPERATURE: f64 = 0.8;
/// The most replies that one call asks for, so that its time does not grow with `top`.
const BATCH: usize = 16;
/// Replies repeat, so this many are drawn at most for each candidate that is wanted.
const REPLIES_PER_CANDIDATE: usize = 2;
/// A reply may have this many tokens, and one more for each byte of the lines.
const SPARE_TOKENS: usize = 256;

pub(crate) struct Server {
    client: Client,
    url: String,
    model: String,
    retry: Retry,
    /// The largest `n` that the server has not refused.
    batch: AtomicUsize,
}

impl Server {
    pub fn new(url: &str, options: &OpenOptions) -> Result<Self, Error> {
        Ok(Self {
            client: Client::new(url, options.timeout)?,
            url: url.into(),
            model: options.model_name.clone().ok_or(Error::NoModelName)?,
            retry: Retry::new(url, options, ATTEMPTS, FIRST_PAUSE),
            batch: AtomicUsize::new(BATCH),
        })
    }

    /// From one to `wanted` replies, after the `drawn` so far. The very first is the likeliest.
    fn draw(
        &self,
        request: &Request,
        messages: &Value,
        drawn: usize,
        wanted: usize,
    ) -> Result<Vec<Choice>, Stop> {
        let seed = xxh3_64_with_seed(&(drawn as u64).to_le_bytes(), self.retry.options.seed);
        loop {
            let mut body = json!({
                "model": self.model,
                "messages": messages,
                "max_tokens": SPARE_TOKENS + request.text().len(),
                "temperature": if drawn == 0 { 0.0 } else { TEMPERATURE },
                // Some servers take a signed 32-bit seed.
                "seed": seed >> 33,
            });
            let n = wanted.min(self.batch.load(Ordering::Relaxed));
            if n > 1 {
                body["n"] = n.into();
            }
            match self.client.complete(&body, &self.retry) {
                // Servers word this refusal in many ways, but the same prompt has passed without `n`.
                Err(Stop::Failed(Fault::Status { status, .. }, _))
                    if n > 1 && matches!(status, 400 | 422 | 500 | 501) =>
                {
                    self.batch.fetch_min(n / 2, Ordering::Relaxed);
                }
                result => return result,
            }
        }
    }
}

impl Proposer for Server {
    /// The greedy reply comes first, and then the sampled ones by how often they were drawn.
    fn propose(&self, request: &Request) -> Result<Vec<Candidate>, Error> {
        let (messages, replies) = (prompt::messages(request)?, Replies::to(request));
        let budget = request.top.saturating_mul(REPLIES_PER_CANDIDATE);
        let (mut votes, mut drawn) = (Vec::<(String, usize)>::new(), 0);
        while votes.len() < request.top && drawn < budget {
            let wanted = match drawn {
                0 => 1,
                _ => (request.top - votes.len()).min(budget - drawn),
            };
            let choices = (self.retry).run(|| self.draw(request, &messages, drawn, wanted))?;
            for choice in choices.iter().take(wanted) {
                let vote = if drawn == 0 { budget } else { 1 };
                drawn += 1;
                let Some(text) = replies.read(choice.text(), choice.is_cut_off()) else {
                    continue;
                };
                match votes.iter_mut().find(|(known, _)| *known == text) {
                    Some((_, count)) => *count = count.saturating_add(vote),
                    None => votes.push((text, vote)),
                }
            }
        }
        votes.sort_by_key(|(_, count)| Reverse(*count));
        let texts = votes.into_iter().map(|(text, _)| text);
        Ok(texts.map(Candidate::new).collect())
    }

    fn reads_failure(&self) -> bool {
        true
    }

    fn identity(&self) -> Option<String> {
        Some(format!("{} at {}", self.model, self.url))
    }
}
