//! Runs a shell command under a time limit, and leaves nothing of it running.

use std::collections::HashMap;
use std::fs;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::error::at;
use crate::{Error, Exit, Run, Stage};

/// Runs `$1` and prints its status, then stays as the parent of whatever the command left behind.
/// Its input closes when our process dies, and the watchdog then kills the process group.
const SUPERVISOR: &str = r#"
exec 3<&0
(trap '' TERM; read _ <&3; kill -s KILL 0) >/dev/null 2>&1 &
trap : TERM
sh -c "$1" </dev/null >&2 3<&-
echo $?
read _
"#;

const OUTPUT_BYTES: usize = 4096;
const POLL: Duration = Duration::from_millis(20);
/// How long killed processes get to disappear.
const GRACE: Duration = Duration::from_secs(2);

pub(crate) fn run(
    stage: Stage,
    command: &str,
    folder: &Path,
    limit: Duration,
    cancel: &AtomicBool,
) -> Result<Run, Error> {
    let start = Instant::now();
    let (supervisor, status, output) = spawn(command, folder).map_err(at(Path::new("sh")))?;
    let exit = loop {
        match status.recv_timeout(POLL) {
            _ if cancel.load(Ordering::Relaxed) => return Err(Error::Cancelled),
            Ok(Some(0)) => break Exit::Passed,
            Ok(Some(126 | 127)) => break Exit::Missing,
            Ok(Some(status)) => break Exit::Failed(status),
            // The command killed its own process group.
            Ok(None) | Err(RecvTimeoutError::Disconnected) => {
                break Exit::Failed(128 + libc::SIGKILL);
            }
            Err(RecvTimeoutError::Timeout) if start.elapsed() >= limit => break Exit::TimedOut,
            Err(RecvTimeoutError::Timeout) => {}
        }
    };
    let duration = start.elapsed();
    let left_behind = match exit {
        Exit::TimedOut => 0,
        // One of them is the watchdog.
        _ => supervisor.descendants().len().saturating_sub(1),
    };
    drop(supervisor);
    Ok(Run {
        stage,
        command: command.to_owned(),
        exit,
        duration,
        output: output.recv_timeout(GRACE).unwrap_or_default(),
        left_behind,
    })
}

/// The leader of a process group. Dropping it kills all that it started.
struct Supervisor(Child);

/// Returns the channels on which the command's status and its output will come.
fn spawn(
    command: &str,
    folder: &Path,
) -> io::Result<(Supervisor, Receiver<Option<i32>>, Receiver<String>)> {
    let (status, status_writer) = io::pipe()?;
    let (output, output_writer) = io::pipe()?;
    let mut shell = Command::new("sh");
    shell
        .args(["-c", SUPERVISOR, "sh", command])
        .current_dir(folder)
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(status_writer)
        .stderr(output_writer);
    // A daemon leaves its process group. Linux can hand it to the supervisor, where we find it.
    #[cfg(target_os = "linux")]
    // SAFETY: the closure makes one system call, which is allowed between fork and exec.
    unsafe {
        shell.pre_exec(|| {
            libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong);
            Ok(())
        });
    }
    let supervisor = Supervisor(shell.spawn()?);
    let status = in_background(|| BufReader::new(status).lines().next()?.ok()?.parse().ok())?;
    Ok((supervisor, status, in_background(|| tail(output))?))
}

impl Supervisor {
    /// Those that still run, from `/proc`. A system without it gives none.
    fn descendants(&self) -> Vec<i32> {
        let mut children = HashMap::<i32, Vec<i32>>::new();
        for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
            if let Some((id, parent)) = living_process(&entry) {
                children.entry(parent).or_default().push(id);
            }
        }
        let mut found = children.remove(&(self.0.id() as i32)).unwrap_or_default();
        let mut next = 0;
        while let Some(id) = found.get(next) {
            found.extend(children.remove(id).unwrap_or_default());
            next += 1;
        }
        found
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        let start = Instant::now();
        loop {
            let descendants = self.descendants();
            if descendants.is_empty() || start.elapsed() > GRACE {
                break;
            }
            descendants.into_iter().for_each(kill);
            thread::sleep(Duration::from_millis(1));
        }
        // The supervisor has not been waited for, so the group's id is still its own.
        kill(-(self.0.id() as i32));
        let _ = self.0.wait();
    }
}

/// The id and the parent's id, if the entry of `/proc` is a process that has not ended.
fn living_process(entry: &fs::DirEntry) -> Option<(i32, i32)> {
    let id = entry.file_name().to_str()?.parse().ok()?;
    let stat = fs::read(entry.path().join("stat")).ok()?;
    // The line is `ID (NAME) STATE PARENT ...`, and the name may hold anything.
    let stat = String::from_utf8_lossy(&stat);
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    let (state, parent) = (fields.next()?, fields.next()?.parse().ok()?);
    (state != "Z").then_some((id, parent))
}

fn kill(id: i32) {
    // SAFETY: `kill` touches no memory.
    unsafe { libc::kill(id, libc::SIGKILL) };
}

fn in_background<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<Receiver<T>> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || drop(sender.send(work())))?;
    Ok(receiver)
}

/// Reads to the end and keeps the last bytes, so that endless output fills neither memory nor disk.
fn tail(mut stream: impl Read) -> String {
    let mut kept = Vec::new();
    while let Ok(1..) = stream.by_ref().take(1 << 16).read_to_end(&mut kept) {
        kept.drain(..kept.len().saturating_sub(OUTPUT_BYTES));
    }
    String::from_utf8_lossy(&kept).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_dies_with_our_process() {
        let (mut supervisor, _, output) = spawn("sleep 600", Path::new(".")).unwrap();
        // This is all that the system does for us when we are killed.
        drop(supervisor.0.stdin.take());
        // The output ends only once every process that could write to it has.
        assert!(output.recv_timeout(Duration::from_secs(60)).is_ok());
    }
}
