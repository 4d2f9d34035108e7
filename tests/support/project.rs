//! A temporary folder of files, for the tests of several crates.
#![allow(dead_code, reason = "each test program uses some")]

use std::fs;
use std::path::{Path, PathBuf};

pub struct Project(tempfile::TempDir);

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            project.write(name, text);
        }
        project
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root().join(name)
    }

    pub fn text(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// Writes a file, and gives its path.
    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        self.write(name, content);
        self.path(name)
    }

    /// One with `corpus`: three projects, each of whose lines has one call and one comparison.
    pub fn with_corpus(lines: usize) -> Self {
        let folder = Self::new(&[]);
        for name in ["a", "b", "c"] {
            let line = |n| format!("if ({name}{n} < size) poll({name}{n}, 100);\n");
            let text = String::from_iter((0..lines).map(line));
            folder.write(format!("corpus/{name}/index.js"), text);
        }
        folder
    }

    /// The output of a command that must pass at the top of the project. Git has an author there.
    #[track_caller]
    pub fn shell(&self, command: &str) -> String {
        let mut shell = std::process::Command::new("sh");
        for role in ["AUTHOR", "COMMITTER"] {
            shell.env(format!("GIT_{role}_NAME"), "test");
            shell.env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        let output = shell.args(["-c", command]).current_dir(self.root());
        let output = output.output().unwrap();
        assert!(output.status.success(), "{command}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }
}
