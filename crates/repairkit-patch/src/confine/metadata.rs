//! Landlock does not cover a file's mode, owner or times. So seccomp has each call that changes
//! them wait for a thread of ours, which refuses it unless the file is the command's own.
//!
//! The kernel reads the path again afterwards. That stops mistakes, but not a program that sets out to cheat.

use std::ffi::{OsStr, c_int, c_long};
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{mem, thread};

use super::syscall::{checked, owned};

/// Where a call's first arguments name its file.
#[derive(Clone, Copy)]
enum Target {
    Descriptor,
    Path,
    /// A path whose last part, if it is a link, is not followed.
    Link,
    /// A folder's descriptor and a path, with the place of the call's flags if it has any.
    At(Option<usize>),
}

/// It has this number on every architecture.
const SYS_FCHMODAT2: c_long = 452;
const CALLS: &[(c_long, Target)] = &[
    (libc::SYS_fchmod, Target::Descriptor),
    (libc::SYS_fchown, Target::Descriptor),
    (libc::SYS_fsetxattr, Target::Descriptor),
    (libc::SYS_fremovexattr, Target::Descriptor),
    (libc::SYS_fchmodat, Target::At(None)),
    (SYS_FCHMODAT2, Target::At(Some(3))),
    (libc::SYS_fchownat, Target::At(Some(4))),
    (libc::SYS_utimensat, Target::At(Some(3))),
    (libc::SYS_setxattr, Target::Path),
    (libc::SYS_removexattr, Target::Path),
    (libc::SYS_lsetxattr, Target::Link),
    (libc::SYS_lremovexattr, Target::Link),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chmod, Target::Path),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chown, Target::Path),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_lchown, Target::Link),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_utime, Target::Path),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_utimes, Target::Path),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_futimesat, Target::At(None)),
];

/// It must follow Landlock's own step, which lets the child install a filter.
pub(super) fn guard(shell: &mut Command, writable: Vec<PathBuf>) -> io::Result<()> {
    let (ours, theirs) = UnixStream::pair()?;
    let mut filter = filter();
    let install = move || {
        let program = libc::sock_fprog {
            len: filter.len() as u16,
            filter: filter.as_mut_ptr(),
        };
        let (mode, flags) = (
            libc::SECCOMP_SET_MODE_FILTER,
            libc::SECCOMP_FILTER_FLAG_NEW_LISTENER,
        );
        // SAFETY: the program and its filter outlive the call.
        let listener =
            owned(unsafe { libc::syscall(libc::SYS_seccomp, mode, flags, &raw const program) })?;
        send(&theirs, &listener)
    };
    // SAFETY: `install` makes only system calls, and allocates nothing.
    unsafe { shell.pre_exec(install) };
    thread::Builder::new().spawn(move || answer(&receive(&ours)?, &writable))?;
    Ok(())
}

fn filter() -> Vec<libc::sock_filter> {
    let step = |code: u32, k: u32, jt: usize| libc::sock_filter {
        code: code as u16,
        jt: jt as u8,
        jf: 0,
        k,
    };
    // The call's number comes first in what a filter is given.
    let mut steps = vec![step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0)];
    for (index, (call, _)) in CALLS.iter().enumerate() {
        steps.push(step(
            libc::BPF_JMP | libc::BPF_JEQ,
            *call as u32,
            CALLS.len() - index,
        ));
    }
    steps.push(step(libc::BPF_RET, libc::SECCOMP_RET_ALLOW, 0));
    steps.push(step(libc::BPF_RET, libc::SECCOMP_RET_USER_NOTIF, 0));
    steps
}

/// Until the last process with the filter has ended.
fn answer(listener: &OwnedFd, writable: &[PathBuf]) -> io::Result<()> {
    let fd = listener.as_raw_fd();
    loop {
        let mut wanted = libc::pollfd {
            fd,
            events: libc::POLLIN,
            revents: 0,
        };
        // SAFETY: each call is given a live value of the type that it fills in or reads, and zero is valid for all fields.
        unsafe {
            let mut call: libc::seccomp_notif = mem::zeroed();
            if libc::poll(&raw mut wanted, 1, -1) > 0 && wanted.revents & libc::POLLIN == 0 {
                return Ok(());
            }
            // A signal may have cut the wait or the call short.
            if wanted.revents == 0
                || libc::ioctl(fd, libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut call) < 0
            {
                continue;
            }
            let mut reply = libc::seccomp_notif_resp {
                id: call.id,
                val: 0,
                error: 0,
                flags: 0,
            };
            match file_of(&call) {
                // Pipes and files in memory have a name that is no path.
                Ok(file)
                    if file.is_relative() || writable.iter().any(|own| file.starts_with(own)) =>
                {
                    reply.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
                }
                Ok(_) => reply.error = -libc::EACCES,
                Err(error) => reply.error = -error.raw_os_error().unwrap_or(libc::EACCES),
            }
            libc::ioctl(fd, libc::SECCOMP_IOCTL_NOTIF_SEND, &raw const reply);
        }
    }
}

/// The file that a waiting call is about, without symbolic links.
fn file_of(call: &libc::seccomp_notif) -> io::Result<PathBuf> {
    let (process, arguments) = (PathBuf::from(format!("/proc/{}", call.pid)), call.data.args);
    let target = CALLS
        .iter()
        .find(|(number, _)| *number == c_long::from(call.data.nr));
    let here = libc::AT_FDCWD as u64;
    let (folder, address, follows) = match target.ok_or(io::ErrorKind::InvalidInput)?.1 {
        Target::Descriptor => (arguments[0], 0, true),
        Target::Path => (here, arguments[0], true),
        Target::Link => (here, arguments[0], false),
        Target::At(flags) => {
            let flags = flags.map_or(0, |place| arguments[place] as c_int);
            (
                arguments[0],
                arguments[1],
                flags & libc::AT_SYMLINK_NOFOLLOW == 0,
            )
        }
    };
    let folder = match folder as c_int {
        libc::AT_FDCWD => process.join("cwd"),
        descriptor => process.join(format!("fd/{descriptor}")),
    };
    let mut bytes = [0; libc::PATH_MAX as usize];
    if address != 0 {
        File::open(process.join("mem"))?.read_at(&mut bytes, address)?;
    }
    let name = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    let name = Path::new(OsStr::from_bytes(name));
    let path = match name.strip_prefix("/proc/self") {
        _ if name.as_os_str().is_empty() => return fs::read_link(folder),
        Ok(own) => process.join(own),
        Err(_) => folder.join(name),
    };
    match path.parent().zip(path.file_name()) {
        Some((parent, link)) if !follows && path.is_symlink() => {
            Ok(fs::canonicalize(parent)?.join(link))
        }
        _ => fs::canonicalize(path),
    }
}

/// A control message with one descriptor, laid out as the kernel reads it.
#[repr(C)]
struct Rights {
    header: libc::cmsghdr,
    descriptor: c_int,
}

/// Calls `transfer` with a message of one byte that carries `descriptor`, and gives what it carries afterwards.
fn with_message(
    descriptor: c_int,
    transfer: impl FnOnce(&mut libc::msghdr) -> isize,
) -> io::Result<c_int> {
    let mut byte = 0_u8;
    let mut data = libc::iovec {
        iov_base: (&raw mut byte).cast(),
        iov_len: 1,
    };
    // SAFETY: zero is valid for every field of both.
    let (mut rights, mut message): (Rights, libc::msghdr) = unsafe { mem::zeroed() };
    rights.header.cmsg_len = (mem::offset_of!(Rights, descriptor) + size_of::<c_int>()) as _;
    (rights.header.cmsg_level, rights.header.cmsg_type) = (libc::SOL_SOCKET, libc::SCM_RIGHTS);
    rights.descriptor = descriptor;
    (message.msg_iov, message.msg_iovlen) = (&raw mut data, 1);
    (message.msg_control, message.msg_controllen) =
        ((&raw mut rights).cast(), size_of::<Rights>() as _);
    checked(transfer(&mut message) as i64)?;
    Ok(rights.descriptor)
}

fn send(socket: &UnixStream, listener: &OwnedFd) -> io::Result<()> {
    // SAFETY: the message points to buffers that outlive the call.
    with_message(listener.as_raw_fd(), |message| unsafe {
        libc::sendmsg(socket.as_raw_fd(), message, 0)
    })
    .map(drop)
}

fn receive(socket: &UnixStream) -> io::Result<OwnedFd> {
    loop {
        // SAFETY: as in `send`.
        match with_message(-1, |message| unsafe {
            libc::recvmsg(socket.as_raw_fd(), message, libc::MSG_CMSG_CLOEXEC)
        }) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            received => return owned(received?),
        }
    }
}
