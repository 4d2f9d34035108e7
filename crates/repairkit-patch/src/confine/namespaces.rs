//! Linux's user, mount and network namespaces. It needs Linux 5.12, for `mount_setattr`.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_int, c_uint};
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::home::SharedFolder;
use super::syscall::{c_path, checked, open, owned};
use crate::folder::remove;

const CAP_SYS_ADMIN: libc::c_ulong = 21;

/// All that the child needs, made beforehand since it must not allocate between fork and exec.
pub(super) struct Plan {
    start: CString,
    layers: CString,
    /// What stays writable, each with room for its detached mount.
    kept: Vec<(CString, Option<OwnedFd>)>,
    /// These lie in what is kept.
    lent: Vec<Overlay>,
    overlays: Vec<Overlay>,
    uid_map: String,
    gid_map: String,
}

struct Overlay {
    target: CString,
    options: CString,
    is_needed: bool,
    is_mounted: bool,
}

impl Overlay {
    /// One at the first of the `lower` folders, in which the others show through.
    fn new(lower: &[&PathBuf], is_needed: bool, layers: &Path) -> io::Result<Self> {
        let name = BuildHasherDefault::<DefaultHasher>::default().hash_one(lower);
        let (upper, work) = (format!("upper-{name:x}"), format!("work-{name:x}"));
        // A volatile mount is never synced, and so refuses a work folder that has been used.
        remove(&layers.join(&work))?;
        fs::create_dir(layers.join(&work))?;
        fs::create_dir_all(layers.join(&upper))?;
        let mut options =
            format!("userxattr,volatile,upperdir={upper},workdir={work},lowerdir=").into_bytes();
        for folder in lower {
            for &byte in folder.as_os_str().as_bytes() {
                options.extend(b",:\\".contains(&byte).then_some(b'\\'));
                options.push(byte);
            }
            options.push(b':');
        }
        options.pop();
        Ok(Self {
            target: c_path(lower[0])?,
            options: CString::new(options)?,
            is_needed,
            is_mounted: false,
        })
    }

    fn mount(&mut self) -> io::Result<()> {
        let (kind, options) = (c"overlay".as_ptr(), self.options.as_ptr().cast());
        // SAFETY: all four are C strings.
        let mounted = checked(unsafe { libc::mount(kind, self.target.as_ptr(), kind, 0, options) });
        self.is_mounted = mounted.is_ok();
        if self.is_needed { mounted } else { Ok(()) }
    }
}

impl Plan {
    /// What is written to an `overlaid` folder goes to `layers`, and the next command there sees it too.
    pub fn new(
        start: &Path,
        kept: &[PathBuf],
        overlaid: &[SharedFolder],
        lent: &BTreeMap<PathBuf, PathBuf>,
        layers: &Path,
    ) -> io::Result<Self> {
        fs::create_dir_all(layers)?;
        let shared = overlaid
            .iter()
            .map(|shared| Overlay::new(&[&shared.path], shared.is_needed, layers));
        let lent = lent
            .iter()
            .map(|(copy, original)| Overlay::new(&[copy, original], true, layers));
        let kept = kept.iter().map(|path| Ok((c_path(path)?, None)));
        // SAFETY: these calls touch no memory.
        let (user, group) = unsafe { (libc::geteuid(), libc::getegid()) };
        Ok(Self {
            start: c_path(start)?,
            layers: c_path(layers)?,
            kept: kept.collect::<io::Result<_>>()?,
            lent: lent.collect::<Result<_, _>>()?,
            overlays: shared.collect::<Result<_, _>>()?,
            uid_map: format!("{user} {user} 1"),
            gid_map: format!("{group} {group} 1"),
        })
    }

    pub fn confine(mut self, shell: &mut Command, shares_network: bool) {
        // SAFETY: `enter` makes only system calls, and allocates nothing.
        unsafe { shell.pre_exec(move || self.enter(shares_network)) };
    }

    fn enter(&mut self, shares_network: bool) -> io::Result<()> {
        let network = if shares_network {
            0
        } else {
            libc::CLONE_NEWNET
        };
        let namespaces = libc::CLONE_NEWNS | libc::CLONE_NEWIPC | network;
        // Root needs no user namespace, in which it would lose its rights over other users' files.
        // SAFETY: it touches no memory.
        if unsafe { libc::unshare(namespaces) } < 0 {
            // SAFETY: as above.
            checked(unsafe { libc::unshare(libc::CLONE_NEWUSER | namespaces) })?;
            write(c"/proc/self/setgroups", "deny")?;
            write(c"/proc/self/uid_map", &self.uid_map)?;
            write(c"/proc/self/gid_map", &self.gid_map)?;
        }
        self.mount()?;
        if !shares_network {
            start_loopback()?;
        }
        // Root keeps its capabilities across exec, and with this one could undo the mounts.
        // SAFETY: it touches no memory.
        checked(unsafe { libc::prctl(libc::PR_CAPBSET_DROP, CAP_SYS_ADMIN) })?;
        change_folder(&self.start)
    }

    fn mount(&mut self) -> io::Result<()> {
        set_attributes(c"/", libc::AT_RECURSIVE, 0, 0)?;
        // The layers are named from here, since an overlay may come to hide them.
        change_folder(&self.layers)?;
        self.lent.iter_mut().try_for_each(Overlay::mount)?;
        for (path, tree) in &mut self.kept {
            let flags =
                libc::OPEN_TREE_CLONE | libc::OPEN_TREE_CLOEXEC | libc::AT_RECURSIVE as c_uint;
            // SAFETY: the path is a C string.
            *tree = Some(owned(unsafe {
                libc::syscall(libc::SYS_open_tree, libc::AT_FDCWD, path.as_ptr(), flags)
            })?);
        }
        self.overlays.iter_mut().try_for_each(Overlay::mount)?;
        set_attributes(c"/", libc::AT_RECURSIVE, libc::MOUNT_ATTR_RDONLY, 0)?;
        for overlay in self.overlays.iter().filter(|overlay| overlay.is_mounted) {
            set_attributes(&overlay.target, 0, 0, libc::MOUNT_ATTR_RDONLY)?;
        }
        for (path, tree) in &self.kept {
            let tree = tree.as_ref().map_or(-1, AsRawFd::as_raw_fd);
            let (here, flags) = (libc::AT_FDCWD, libc::MOVE_MOUNT_F_EMPTY_PATH);
            // SAFETY: both paths are C strings.
            checked(unsafe {
                libc::syscall(
                    libc::SYS_move_mount,
                    tree,
                    c"".as_ptr(),
                    here,
                    path.as_ptr(),
                    flags,
                )
            })?;
        }
        Ok(())
    }
}

/// It also makes the mounts private, so that none that the machine makes later appears writable here.
fn set_attributes(path: &CStr, flags: c_int, set: u64, clear: u64) -> io::Result<()> {
    let attributes = libc::mount_attr {
        attr_set: set,
        attr_clr: clear,
        propagation: libc::MS_PRIVATE as _,
        userns_fd: 0,
    };
    let (call, size) = (libc::SYS_mount_setattr, size_of_val(&attributes));
    // SAFETY: the path is a C string, and the attributes have the size that is given.
    checked(unsafe {
        libc::syscall(
            call,
            libc::AT_FDCWD,
            path.as_ptr(),
            flags,
            &raw const attributes,
            size,
        )
    })
}

fn start_loopback() -> io::Result<()> {
    // SAFETY: zero is valid for every field of the request, which outlives the call that reads it.
    unsafe {
        let socket = owned(libc::socket(
            libc::AF_INET,
            libc::SOCK_DGRAM | libc::SOCK_CLOEXEC,
            0,
        ))?;
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&[b'l' as _, b'o' as _]);
        request.ifr_ifru.ifru_flags = libc::IFF_UP as _;
        checked(libc::ioctl(
            socket.as_raw_fd(),
            libc::SIOCSIFFLAGS as _,
            &raw const request,
        ))
    }
}

fn write(path: &CStr, text: &str) -> io::Result<()> {
    io::Write::write_all(
        &mut fs::File::from(open(path, libc::O_WRONLY)?),
        text.as_bytes(),
    )
}

fn change_folder(path: &CStr) -> io::Result<()> {
    // SAFETY: the path is a C string.
    checked(unsafe { libc::chdir(path.as_ptr()) })
}
