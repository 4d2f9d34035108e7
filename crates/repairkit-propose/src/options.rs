//! What a proposer is opened with.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use serde_json::{Map, Value};

use crate::Error;

/// Is told why an attempt failed, and how long the pause before the next one is.
pub type OnRetry = Arc<dyn Fn(&Error, Duration) + Send + Sync>;

/// Is told why an answer has fewer candidates than were wanted.
pub type OnNote = Arc<dyn Fn(&str) + Send + Sync>;

/// What a proposer is opened with besides its name. Start from the default and change fields.
#[derive(Clone)]
#[non_exhaustive]
pub struct OpenOptions {
    /// The model that a server is asked for.
    pub model_name: Option<String>,
    /// Further fields for each request to a server, such as `reasoning_effort`. A null leaves one out.
    pub fields: Map<String, Value>,
    /// The most tokens that a server may read and write for one [`Meter`](crate::Meter). The default is 200,000.
    pub token_limit: u64,
    /// How long one answer may take. The default is five minutes. A program's first answer may
    /// take three times as long, so that it can load a model.
    pub timeout: Duration,
    /// Seeds a proposer that samples.
    pub seed: u64,
    /// Set it to stop waiting for an answer.
    pub cancel: Arc<AtomicBool>,
    /// Called before each retry. The default does nothing.
    pub on_retry: OnRetry,
    /// With one, a failure keeps the candidates before it. Without, as by default, it is an error, so that
    /// no score is lower in silence.
    pub on_note: Option<OnNote>,
}

impl Default for OpenOptions {
    fn default() -> Self {
        Self {
            model_name: None,
            fields: Map::new(),
            token_limit: 200_000,
            timeout: Duration::from_secs(300),
            seed: 0,
            cancel: Arc::default(),
            on_retry: Arc::new(|_, _| {}),
            on_note: None,
        }
    }
}

impl fmt::Debug for OpenOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OpenOptions")
            .field("model_name", &self.model_name)
            .field("timeout", &self.timeout)
            .field("seed", &self.seed)
            .field("cancel", &self.cancel)
            .finish_non_exhaustive()
    }
}
