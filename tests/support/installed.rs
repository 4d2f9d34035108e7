//! Shared by the tests of several crates.

use std::io::Write;
use std::process::Command;

/// Whether a program is installed. If not, the test is skipped, unless `REPAIRKIT_NO_SKIP` is set.
pub fn has(program: &str) -> bool {
    // Java 8 knows only the first.
    let flag = match program {
        "java" | "javac" => "-version",
        _ => "--version",
    };
    let version = Command::new(program).arg(flag).output();
    is_installed(program, version.is_ok_and(|output| output.status.success()))
}

/// The same for anything else that a test needs.
pub fn is_installed(program: &str, found: bool) -> bool {
    if !found {
        let may_skip = std::env::var_os("REPAIRKIT_NO_SKIP").is_none();
        assert!(may_skip, "{program} is not installed");
        // The test harness would hide `eprintln!`.
        let mut stderr = std::io::stderr();
        writeln!(stderr, "SKIPPED: {program} is not installed").unwrap();
    }
    found
}
