//! `http://…/v1`: a model behind OpenAI's chat API.

mod blocks;
mod chat;
mod client;
mod completion;
mod prompt;
mod reply;

use std::cmp::Reverse;

use crate::{Candidate, Error, FunctionRequest, Mask, OpenOptions, Proposer, Request, Rewriter};
use chat::{Chat, Draw};
use reply::Replies;

/// Replies repeat, so this many are drawn at most for each candidate that is wanted.
const REPLIES_PER_CANDIDATE: usize = 2;
/// llama.cpp has this many slots unless it is told otherwise.
const CONCURRENCY: usize = 4;

pub(crate) struct Server {
    chat: Chat,
    url: String,
}

impl Server {
    pub fn new(url: &str, options: &OpenOptions) -> Result<Self, Error> {
        Ok(Self {
            chat: Chat::new(url, options)?,
            url: url.into(),
        })
    }
}

impl Proposer for Server {
    /// The greedy reply comes first, and then the sampled ones by how often they were drawn.
    fn propose(&self, request: &Request) -> Result<Vec<Candidate>, Error> {
        let (mask, source) = (Mask::near(request.file().path()), request.file().source());
        let (messages, replies) = (prompt::messages(request, &mask)?, Replies::to(request));
        let budget = request.top.saturating_mul(REPLIES_PER_CANDIDATE);
        let (mut votes, mut drawn) = (Vec::<(String, usize)>::new(), 0);
        while votes.len() < request.top && drawn < budget {
            let wanted = match drawn {
                0 => 1,
                _ => (request.top - votes.len()).min(budget - drawn),
            };
            let draw = Draw {
                messages: &messages,
                code_bytes: request.text().len(),
                drawn,
                wanted,
                meter: &request.meter,
            };
            let choices = match self.chat.draw(&draw) {
                Err(error @ Error::Failed { .. }) if !votes.is_empty() => {
                    let Some(on_note) = &self.chat.retry.options.on_note else {
                        return Err(error);
                    };
                    let (id, count, top) = (&request.id, votes.len(), request.top);
                    on_note(&format!(
                        "`{id}` has only {count} of {top} candidates: {error}"
                    ));
                    break;
                }
                choices => choices?,
            };
            for choice in choices.iter().take(wanted) {
                let vote = if drawn == 0 { budget } else { 1 };
                drawn += 1;
                let reply = mask.restore(&choice.text(), source.text());
                let Some(text) = replies.read(&reply, choice.is_cut_off()) else {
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

    fn rewriter(&self) -> Option<&dyn Rewriter> {
        Some(self)
    }

    fn identity(&self) -> Option<String> {
        let options = &self.chat.retry.options;
        let fields = (options.fields.iter()).map(|(name, value)| format!(" {name}={value}"));
        let model = options.model_name.as_ref()?;
        Some(format!(
            "{model} at {}{}",
            self.url,
            String::from_iter(fields)
        ))
    }
}

impl Rewriter for Server {
    fn rewrite(&self, request: &FunctionRequest) -> Result<Vec<String>, Error> {
        let lengths = request.functions.iter().map(|function| function.text.len());
        let choices = self.chat.draw(&Draw {
            messages: &prompt::conversation(request),
            code_bytes: lengths.max().unwrap_or_default(),
            drawn: request.sample,
            wanted: 1,
            meter: &request.meter,
        })?;
        if let Some(on_note) = &self.chat.retry.options.on_note
            && choices.iter().any(|choice| choice.is_cut_off())
        {
            on_note("a reply was cut off; `--model-field max_tokens=N` gives it more room");
        }
        Ok(choices.iter().map(|choice| choice.text()).collect())
    }

    fn concurrency(&self) -> usize {
        CONCURRENCY
    }
}
