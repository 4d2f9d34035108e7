//! A temporary folder that is removed whatever it holds, and by a later process if need be.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

const PREFIX: &str = "repairkit-";
/// Its owner holds a lock on this file for as long as it lives.
const LOCK: &str = ".repairkit-scratch";
const REMOVAL_WAIT: Duration = Duration::from_millis(300);

#[derive(Debug)]
pub(crate) struct Folder {
    path: PathBuf,
    _lock: File,
}

impl Folder {
    pub fn new() -> io::Result<Self> {
        let temporary = fs::canonicalize(std::env::temp_dir())?;
        clear_abandoned(&temporary);
        let mut builder = tempfile::Builder::new();
        // The project may hold secrets.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(PREFIX).tempdir_in(&temporary)?;
        // It gets its name once it is locked, so that no other process takes it for abandoned.
        let unnamed = folder.path().join("lock");
        let lock = File::create(&unnamed)?;
        if lock.lock().is_ok() {
            fs::rename(unnamed, folder.path().join(LOCK))?;
        }
        Ok(Self {
            path: folder.keep(),
            _lock: lock,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether a path is such a folder. The temporary folder may lie in a project.
    pub fn is_at(path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with(PREFIX) && path.join(LOCK).exists()
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let (path, (sender, removed)) = (self.path.clone(), mpsc::channel());
        thread::spawn(move || sender.send(remove(&path)));
        // A large copy must not hold up the end of our process, which would also end that thread.
        if removed.recv_timeout(REMOVAL_WAIT).is_err() {
            let mut remover = Command::new("sh");
            remover.args(["-c", r#"(rm -rf "$0" || { find "$0" -type d -exec chmod u+rwx {} \;; rm -rf "$0"; }) &"#]).arg(&self.path);
            _ = remover
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .status();
        }
    }
}

fn clear_abandoned(temporary: &Path) {
    for entry in fs::read_dir(temporary).into_iter().flatten().flatten() {
        if Folder::is_at(&entry.path())
            && let Ok(lock) = File::open(entry.path().join(LOCK))
            && lock.try_lock().is_ok()
        {
            _ = remove(&entry.path());
        }
    }
}

/// Removes a file, a link or a folder, even a read-only one.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            open_up(path)?;
            fs::read_dir(path)?.try_for_each(|entry| remove(&entry?.path()))?;
            fs::remove_dir(path)
        }),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

/// Lets a folder's owner list and change it.
pub(crate) fn open_up(folder: &Path) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = fs::metadata(folder)?.permissions().mode();
        if mode & 0o700 != 0o700 {
            fs::set_permissions(folder, PermissionsExt::from_mode(mode | 0o700))?;
        }
    }
    Ok(())
}
