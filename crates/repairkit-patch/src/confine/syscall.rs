//! The arguments and results of system calls that are made between fork and exec.

use std::ffi::{CStr, CString, c_int};
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub(super) fn c_path(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

/// Unlike the standard library's, it never allocates.
pub(super) fn open(path: &CStr, flags: c_int) -> io::Result<OwnedFd> {
    // SAFETY: the path is a C string.
    owned(unsafe { libc::open(path.as_ptr(), flags | libc::O_CLOEXEC) })
}

/// The descriptor that a system call has just returned.
pub(super) fn owned(result: impl Into<i64>) -> io::Result<OwnedFd> {
    let descriptor = result.into();
    // SAFETY: it is new, so nothing else owns it.
    checked(descriptor).map(|()| unsafe { OwnedFd::from_raw_fd(descriptor as c_int) })
}

pub(super) fn checked(result: impl Into<i64>) -> io::Result<()> {
    match result.into() {
        ..0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}
