//! Checks of what a message says, for the tests of several crates.
#![allow(dead_code, reason = "each test program uses some")]

#[track_caller]
pub fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, impl ToString>, parts: &[&str]) {
    assert_holds(&result.err().expect("it was accepted").to_string(), parts);
}
