//! Landlock, with which a process gives up its right to write anywhere but below some folders.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr,
    RulesetCreated, RulesetCreatedAttr, RulesetError, Scope,
};

use super::syscall::{c_path, open};

/// That of Linux 6.2. Before it, any file could still be truncated.
const OLDEST: ABI = ABI::V3;
/// Version 6 keeps signals inside, and version 9 covers connections to sockets in the file system.
const NEWEST: ABI = ABI::V9;
/// What is written to these is kept nowhere.
const DEVICES: [&str; 7] = ["null", "zero", "full", "urandom", "tty", "ptmx", "pts"];

pub(super) fn confine(shell: &mut Command, writable: &[PathBuf]) -> io::Result<()> {
    restrict(shell, ruleset().map_err(io::Error::other)?, writable)
}

pub(super) fn confine_if_possible(shell: &mut Command, writable: &[PathBuf]) -> io::Result<()> {
    ruleset().map_or(Ok(()), |ruleset| restrict(shell, ruleset, writable))
}

fn ruleset() -> Result<RulesetCreated, RulesetError> {
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_write(OLDEST))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::from_write(NEWEST))?
        .scope(Scope::from_all(NEWEST))?
        .create()
}

/// The paths are opened in the child, where overlays may have taken their place.
fn restrict(shell: &mut Command, ruleset: RulesetCreated, writable: &[PathBuf]) -> io::Result<()> {
    let devices = DEVICES.map(|name| Path::new("/dev").join(name));
    let paths = writable.iter().chain(&devices).map(|path| c_path(path));
    let (paths, mut ruleset) = (paths.collect::<io::Result<Vec<_>>>()?, Some(ruleset));
    let restrict = move || {
        let failed = |_| io::Error::from_raw_os_error(libc::EPERM);
        let mut ruleset = ruleset.take().ok_or(io::ErrorKind::InvalidInput)?;
        for place in paths.iter().flat_map(|path| open(path, libc::O_PATH)) {
            let rule = PathBeneath::new(place, AccessFs::from_write(NEWEST));
            ruleset = ruleset.add_rule(rule).map_err(failed)?;
        }
        ruleset.restrict_self().map(drop).map_err(failed)
    };
    // SAFETY: adding rules and enforcing them are system calls, which allocate nothing.
    unsafe { shell.pre_exec(restrict) };
    Ok(())
}
