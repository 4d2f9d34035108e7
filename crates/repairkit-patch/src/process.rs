//! A shell command under a supervisor, which leaves nothing of it running.

use std::collections::HashMap;
use std::fs;
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Read};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::command::OUTPUT_BYTES;
use crate::error::at;
use crate::{Error, Exit, FailurePattern, Run};

/// Runs `$1` and writes its status to descriptor 3, then stays as the parent of whatever the command
/// left behind. That socket closes when our process dies. The watchdog then kills the supervisor's
/// children until it inherits no more, and last the process group.
const SUPERVISOR: &str = r#"
(
  trap '' TERM
  read _ <&3
  read watchdog _ </proc/self/stat
  while found=; do
    for file in /proc/[0-9]*/stat; do
      read -r line <"$file" || continue
      set -- ${line##*) }
      [ "$2" = $$ ] && [ "${line%% *}" != "$watchdog" ] && kill -s KILL "${line%% *}" && found=1
    done
    [ "$found" ] || kill -s KILL 0
  done
) </dev/null >/dev/null 2>&1 &
trap : TERM PIPE
sh -c "$1" 3<&-
status=$?
exec </dev/null >/dev/null
echo $status >&3
until wait; do :; done
"#;

/// A longer line is matched in pieces.
const LINE_BYTES: u64 = 1 << 16;
const POLL: Duration = Duration::from_millis(20);
/// How long killed processes get to disappear.
const GRACE: Duration = Duration::from_secs(2);

/// A running shell command. Dropping it kills all that the command started, and so does the death
/// of our process.
#[derive(Debug)]
pub struct Process {
    supervisor: Supervisor,
    status: Receiver<Option<i32>>,
    exit: Option<Exit>,
    output: Receiver<Output>,
}

#[derive(Debug, Default)]
struct Output {
    end: String,
    has_failure: bool,
}

impl Process {
    /// Starts a command in a folder, and returns pipes to its standard input and from its standard output.
    pub fn start(command: &str, folder: &Path) -> io::Result<(Self, PipeWriter, PipeReader)> {
        let mut shell = Command::new("sh");
        shell.current_dir(folder);
        Self::piped(command, shell)
    }

    pub(crate) fn piped(
        command: &str,
        shell: Command,
    ) -> io::Result<(Self, PipeWriter, PipeReader)> {
        let (stdin, input) = io::pipe()?;
        let (output, stdout) = io::pipe()?;
        let process = Self::spawn(command, shell, Some((stdin, stdout)), OUTPUT_BYTES, None)?;
        Ok((process, input, output))
    }

    /// How the command ended, if it does within `limit`.
    pub fn wait(&mut self, limit: Duration) -> Option<Exit> {
        self.exit = self.exit.or_else(|| match self.status.recv_timeout(limit) {
            Ok(Some(0)) => Some(Exit::Passed),
            Ok(Some(126 | 127)) => Some(Exit::Missing),
            Ok(Some(status)) => Some(Exit::Failed(status)),
            // The command killed its own process group.
            Ok(None) | Err(RecvTimeoutError::Disconnected) => {
                Some(Exit::Failed(128 + libc::SIGKILL))
            }
            Err(RecvTimeoutError::Timeout) => None,
        });
        self.exit
    }

    /// Kills all that the command started, and returns the end of its standard error.
    pub fn kill(self) -> String {
        self.finish().end
    }

    fn finish(mut self) -> Output {
        let was_running = self.wait(Duration::ZERO).is_none();
        drop(self.supervisor);
        let mut output = self.output.recv_timeout(GRACE).unwrap_or_default();
        // The supervisor reports our own signal, which would read as a lack of memory.
        let last_line = output.end.trim_end().rfind('\n').map_or(0, |at| at + 1);
        if was_running && let Some(at) = output.end[last_line..].rfind("Killed") {
            output.end.truncate(last_line + at);
        }
        output
    }

    /// Without `pipes` there is no input, and standard output joins standard error.
    fn spawn(
        command: &str,
        mut shell: Command,
        pipes: Option<(PipeReader, PipeWriter)>,
        kept_bytes: usize,
        failure: Option<FailurePattern>,
    ) -> io::Result<Self> {
        let (lifeline, theirs) = UnixStream::pair()?;
        let (output, stderr) = io::pipe()?;
        shell
            .args(["-c", SUPERVISOR, "sh", command])
            .process_group(0)
            .stdin(Stdio::null())
            .stdout(stderr.try_clone()?)
            .stderr(stderr);
        if let Some((stdin, stdout)) = pipes {
            shell.stdin(stdin).stdout(stdout);
        }
        // SAFETY: the closure makes only system calls that are allowed between fork and exec.
        unsafe {
            shell.pre_exec(move || {
                // A daemon leaves its process group. Linux can hand it to the supervisor, where we find it.
                #[cfg(target_os = "linux")]
                libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong);
                // If the socket is number 3 already, `dup2` leaves it marked to be closed.
                if libc::dup2(theirs.as_raw_fd(), 3) < 0 || libc::fcntl(3, libc::F_SETFD, 0) < 0 {
                    return Err(io::Error::last_os_error());
                }
                Ok(())
            });
        }
        let status = BufReader::new(lifeline.try_clone()?);
        Ok(Self {
            supervisor: Supervisor {
                shell: shell.spawn()?,
                _lifeline: lifeline,
            },
            status: in_background(|| status.lines().next()?.ok()?.parse().ok())?,
            exit: None,
            output: in_background(move || tail(output, kept_bytes, failure))?,
        })
    }
}

/// Runs a command to its end, or to a time limit.
pub(crate) fn run(
    command: &crate::Command,
    shell: Command,
    has_own_network: bool,
    cancel: &AtomicBool,
) -> Result<Run, Error> {
    let start = Instant::now();
    let (kept_bytes, failure) = (command.kept_bytes, command.failure.clone());
    let mut process = Process::spawn(&command.text, shell, None, kept_bytes, failure)
        .map_err(at(Path::new("sh")))?;
    let exit = loop {
        match process.wait(POLL) {
            _ if cancel.load(Ordering::Relaxed) => return Err(Error::Cancelled),
            Some(exit) => break exit,
            None if start.elapsed() >= command.limit => break Exit::TimedOut,
            None => {}
        }
    };
    let duration = start.elapsed();
    let left_behind = match exit {
        Exit::TimedOut => 0,
        // One of them is the watchdog.
        _ => process.supervisor.descendants().len().saturating_sub(1),
    };
    let missed_network =
        has_own_network && crate::confine::has_missed_network(process.supervisor.shell.id());
    let output = process.finish();
    Ok(Run {
        stage: command.stage,
        command: command.text.clone(),
        exit: match exit {
            Exit::Passed if output.has_failure => Exit::Matched,
            _ => exit,
        },
        duration,
        output: output.end,
        left_behind,
        missed_network,
    })
}

/// The leader of a process group. Dropping it kills all that it started.
#[derive(Debug)]
struct Supervisor {
    shell: Child,
    _lifeline: UnixStream,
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
        let mut found = children
            .remove(&(self.shell.id() as i32))
            .unwrap_or_default();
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
        kill(-(self.shell.id() as i32));
        let _ = self.shell.wait();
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
fn tail(stream: impl Read, kept_bytes: usize, failure: Option<FailurePattern>) -> Output {
    let (mut stream, mut kept, mut has_failure) = (BufReader::new(stream), Vec::new(), false);
    while let Ok(length @ 1..) = stream
        .by_ref()
        .take(LINE_BYTES)
        .read_until(b'\n', &mut kept)
    {
        let line = || String::from_utf8_lossy(&kept[kept.len() - length..]);
        has_failure = has_failure || failure.as_ref().is_some_and(|it| it.is_in(&line()));
        if kept.len() > 2 * kept_bytes {
            kept.drain(..kept.len() - kept_bytes);
        }
    }
    let end = String::from_utf8_lossy(&kept[kept.len().saturating_sub(kept_bytes)..]).into();
    Output { end, has_failure }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn killing_a_command_adds_nothing_to_its_output() {
        let command = "echo loading >&2; echo ready; exec sleep 600";
        let (process, _input, output) = Process::start(command, Path::new(".")).unwrap();
        BufReader::new(output).lines().next();
        let output = process.kill();
        assert!(
            output.starts_with("loading\n") && !output.contains("Killed"),
            "{output}"
        );
    }

    #[test]
    fn the_command_dies_with_our_process() {
        let (process, ..) = Process::start("sleep 600", Path::new(".")).unwrap();
        // This is all that the system does for us when we are killed.
        let lifeline = &process.supervisor._lifeline;
        lifeline.shutdown(std::net::Shutdown::Both).unwrap();
        // The output ends only once every process that could write to it has.
        assert!(process.output.recv_timeout(Duration::from_secs(60)).is_ok());
    }
}
