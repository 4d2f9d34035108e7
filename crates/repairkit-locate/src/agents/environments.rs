//! The variables of each test process. They may hold secrets, so they come through a named pipe and are never on disk.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread::{self, JoinHandle};

use repairkit_patch::Scratch;

use crate::Error;
use crate::error::at;

/// No agent writes this line.
const END: &str = "end";

/// By the name under which each process records its runner.
pub(crate) type Environments = HashMap<String, BTreeMap<String, String>>;

pub(crate) struct EnvironmentPipe {
    path: PathBuf,
    pipe: File,
    reader: Option<JoinHandle<Environments>>,
}

impl EnvironmentPipe {
    pub fn open(copy: &Scratch) -> Result<Self, Error> {
        let path = copy.side_folder("pipe")?.join("environments");
        Command::new("mkfifo")
            .arg(&path)
            .status()
            .map_err(at(Path::new("mkfifo")))?;
        // With our own writing end open, the pipe does not end between one process and the next.
        let pipe = File::options()
            .read(true)
            .write(true)
            .open(&path)
            .map_err(at(&path))?;
        let lines = BufReader::new(pipe.try_clone().map_err(at(&path))?).split(b'\n');
        let reader = Some(thread::spawn(move || {
            let mut environments = Environments::new();
            for line in lines
                .map_while(Result::ok)
                .take_while(|line| line != END.as_bytes())
            {
                if let Ok((process, name, value)) = serde_json::from_slice(&line) {
                    environments.entry(process).or_default().insert(name, value);
                }
            }
            environments
        }));
        Ok(Self { path, pipe, reader })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// All that has been sent.
    pub fn close(&mut self) -> Environments {
        let reader = self
            .reader
            .take()
            .filter(|_| writeln!(self.pipe, "\n{END}").is_ok());
        reader
            .and_then(|reader| reader.join().ok())
            .unwrap_or_default()
    }
}

impl Drop for EnvironmentPipe {
    fn drop(&mut self) {
        self.close();
    }
}
