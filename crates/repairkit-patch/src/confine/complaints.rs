//! Reading from a command's output what its confinement has refused it.

use std::ffi::CString;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::Denial;

/// How the C library, Node and Java word it.
const REFUSED_WRITE: [&str; 10] = [
    "EROFS",
    "EACCES",
    "EPERM",
    "Read-only file system",
    "Permission denied",
    "Operation not permitted",
    "AccessDeniedException",
    // An overlay cannot take over a file of one of the user's other groups.
    "EOVERFLOW",
    // A socket below an overlay is not the one that is listened on.
    "connect ECONNREFUSED /",
    "failed: Connection refused",
];
const NO_NETWORK: [&str; 6] = [
    "ENETUNREACH",
    "EAI_AGAIN",
    "Network is unreachable",
    "UnknownHostException",
    "Temporary failure in name resolution",
    "Could not resolve host",
];
/// A longer line is data, not a complaint.
const LONGEST_LINE: usize = 2000;

/// An absolute path in quotes, before Java's parenthesis or the shell's colon, or as a word.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"['"‘](/[^'"’]+)|(?:^|\s)(/[^:]+?)(?: \(|: |$)"#).expect("it is valid")
});
static PORT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r":(\d{2,5})\b").expect("it is valid"));

/// The paths in a complaint that the user could write to, each cut back to what exists.
pub(super) fn refused_paths(line: &str) -> impl Iterator<Item = PathBuf> {
    let is_complaint =
        line.len() <= LONGEST_LINE && REFUSED_WRITE.iter().any(|words| line.contains(words));
    let named = PATH.captures_iter(if is_complaint { line } else { "" });
    named.filter_map(|found| {
        let path = Path::new(found.get(1).or(found.get(2))?.as_str());
        let existing = path
            .ancestors()
            .find_map(|path| fs::canonicalize(path).ok())?;
        let name = CString::new(existing.as_os_str().as_bytes()).ok()?;
        // SAFETY: the name is a C string.
        let is_writable = unsafe { libc::access(name.as_ptr(), libc::W_OK) } == 0;
        // Tests provoke this error with a path such as `/no/such/folder`.
        (is_writable && existing.parent().is_some()).then_some(existing)
    })
}

/// A refused connection counts only if the machine does listen on that port.
pub(super) fn network(line: &str, has_own_loopback: bool) -> Option<Denial> {
    let is_served = || {
        let mut ports = PORT
            .captures_iter(line)
            .filter_map(|found| found[1].parse().ok());
        line.to_lowercase().contains("refused") && ports.any(is_listened_on)
    };
    let is_denied =
        NO_NETWORK.iter().any(|words| line.contains(words)) || has_own_loopback && is_served();
    (is_denied && line.len() <= LONGEST_LINE)
        .then(|| Denial::Network(line.trim().replace(char::is_control, " ")))
}

fn is_listened_on(port: u16) -> bool {
    const LISTENING: &str = "0A";
    let tables = ["/proc/net/tcp", "/proc/net/tcp6"]
        .map(|path| fs::read_to_string(path).unwrap_or_default());
    tables.iter().flat_map(|table| table.lines()).any(|row| {
        let fields: Vec<_> = row.split_whitespace().collect();
        matches!(fields[..], [_, local, _, LISTENING, ..] if local.ends_with(&format!(":{port:04X}")))
    })
}

/// By the kernel's counters for a process's network, which show an attempt even if the code hides its error.
pub(crate) fn has_missed_network(process: u32) -> bool {
    let table = fs::read_to_string(format!("/proc/{process}/net/snmp")).unwrap_or_default();
    let rows: Vec<_> = table.lines().map(str::split_whitespace).collect();
    // A row of names is followed by a row of their values.
    let mut counters = rows
        .chunks_exact(2)
        .flat_map(|pair| pair[0].clone().zip(pair[1].clone()));
    counters.any(|(name, value)| {
        matches!(name, "OutNoRoutes" | "AttemptFails" | "NoPorts") && value != "0"
    })
}
