//! What a confinement has refused.

use std::fmt;
use std::path::PathBuf;

/// Something that a command wanted and its confinement refused. It displays with the flag that allows it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Denial {
    /// To write to this file, folder or socket.
    Write(PathBuf),
    /// The network. This is the line of output that names the address.
    Network(String),
}

impl fmt::Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Write(path) => write!(
                f,
                "the commands need to write to {}, which lies outside their copy; \
                 `--allow-write` with that path lets them, and every candidate, change it",
                path.display()
            ),
            Self::Network(line) => write!(
                f,
                "the commands need the network ({line}), and have only a loopback of their own; \
                 `--allow-network` lets them, and every candidate, use it"
            ),
        }
    }
}
