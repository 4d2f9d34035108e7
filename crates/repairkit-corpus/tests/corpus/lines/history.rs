//! A git repository to mine.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::Folder;

pub struct History(PathBuf);

impl History {
    pub fn new(folder: &Folder, name: &str) -> Self {
        let history = Self(folder.path(name));
        fs::create_dir_all(&history.0).unwrap();
        history.git(&["init"]);
        history
    }

    pub fn commit(&self, message: &str, files: &[(impl AsRef<str>, impl AsRef<str>)]) -> String {
        self.commit_on("2021-01-01", message, files)
    }

    /// Gives the commit's hash.
    pub fn commit_on(
        &self,
        day: &str,
        message: &str,
        files: &[(impl AsRef<str>, impl AsRef<str>)],
    ) -> String {
        for (name, text) in files {
            let path = self.0.join(name.as_ref());
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text.as_ref()).unwrap();
        }
        self.git(&["add", "."]);
        let date = format!("--date={day}T12:00:00Z");
        self.git(&["commit", "--allow-empty-message", &date, "-m", message]);
        self.git(&["rev-parse", "HEAD"])
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        let output = Command::new("git")
            .current_dir(&self.0)
            .env("GIT_CONFIG_GLOBAL", self.0.join("none"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .args(["-c", "user.name=A", "-c", "user.email=a@example.com"])
            .args(arguments)
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().into()
    }
}
