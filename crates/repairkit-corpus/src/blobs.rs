//! Reads the files of git repositories through a few long-lived `git cat-file` processes.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};

use parking_lot::Mutex;
use repairkit_core::{MAX_FILE_BYTES, SourceError};

use repairkit_files::git;

/// The processes that are not in use. There are never more than there are threads.
#[derive(Default)]
pub(crate) struct Blobs(Mutex<Vec<Reader>>);

struct Reader {
    repository: PathBuf,
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Blobs {
    /// The content of any object, by a name that `git rev-parse` would take.
    pub fn bytes(&self, repository: &Path, hash: &str) -> Result<Vec<u8>, SourceError> {
        let taken = {
            let mut idle = self.0.lock();
            let own = (idle.iter()).position(|reader| reader.repository == repository);
            (!idle.is_empty()).then(|| idle.remove(own.unwrap_or(0)))
        };
        let mut reader = match taken.filter(|reader| reader.repository == repository) {
            Some(reader) => reader,
            None => Reader::start(repository).map_err(SourceError::Unreadable)?,
        };
        // After an error the process may be in the middle of an answer, so it is not used again.
        let bytes = reader.read(hash).map_err(SourceError::Unreadable)?;
        let bytes = bytes.ok_or(SourceError::TooLarge)?;
        self.0.lock().push(reader);
        Ok(bytes)
    }
}

impl Reader {
    fn start(repository: &Path) -> io::Result<Self> {
        let mut command = git::command(repository, "cat-file --batch", &[]);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut process = command.spawn()?;
        let answers = process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self {
            repository: repository.into(),
            process,
            answers: BufReader::new(answers),
        })
    }

    /// The blob's bytes, unless there are too many for a source file.
    fn read(&mut self, hash: &str) -> io::Result<Option<Vec<u8>>> {
        let questions = self.process.stdin.as_mut();
        let questions = questions.ok_or(io::ErrorKind::BrokenPipe)?;
        questions.write_all(format!("{hash}\n").as_bytes())?;
        // The answer is `HASH KIND SIZE`, the bytes and a newline, or else `HASH missing`.
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let size = header
            .trim_end()
            .rsplit(' ')
            .next()
            .map(str::parse::<usize>);
        let Some(Ok(size)) = size else {
            return Err(io::Error::other(format!("git has no object {hash}")));
        };
        if size > MAX_FILE_BYTES {
            return Ok(None);
        }
        let mut bytes = vec![0; size + 1];
        self.answers.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(Some(bytes))
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
