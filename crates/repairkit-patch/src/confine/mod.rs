//! Keeping a command from changing anything outside its scratch folder.

#[cfg(unix)]
mod complaints;
#[cfg(unix)]
mod home;
#[cfg(target_os = "linux")]
mod landlock;
#[cfg(target_os = "linux")]
mod metadata;
#[cfg(target_os = "linux")]
mod namespaces;
#[cfg(unix)]
mod sandbox;
#[cfg(unix)]
mod seatbelt;
#[cfg(target_os = "linux")]
mod syscall;

use std::path::PathBuf;

#[cfg(unix)]
pub(crate) use self::complaints::has_missed_network;
#[cfg(unix)]
pub(crate) use self::sandbox::{Lifetime, Sandbox, add_option};

/// What a project's commands may reach. By default they write only to their copy and their own
/// temporary folder, and where the system allows it their network is loopback alone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Confinement {
    /// Whether they run with all the user's rights instead.
    pub is_off: bool,
    /// Further files and folders that they may change, and sockets that they may connect to.
    pub writable: Vec<PathBuf>,
    /// Whether they share the machine's network.
    pub allows_network: bool,
}
