//! The binary, run on generated JavaScript with tiny models.

mod check;
#[cfg(unix)]
mod check_in_ci;
#[cfg(target_os = "linux")]
mod confinement;
mod data;
mod devices;
mod encodings;
mod eval;
mod fix;
#[cfg(target_os = "linux")]
#[path = "../../../../tests/support/forbidden.rs"]
mod forbidden;
#[cfg(unix)]
mod functions;
#[path = "../../../../tests/support/installed.rs"]
mod installed;
mod lines;
#[path = "../../../../tests/support/messages.rs"]
mod messages;
#[cfg(unix)]
#[allow(dead_code)]
#[path = "../../../repairkit-propose/tests/propose/mock.rs"]
mod mock;
#[cfg(unix)]
mod printing;
#[cfg(unix)]
mod repair;
mod report;
mod study;
mod text;
mod train;
#[cfg(target_os = "linux")]
mod verify;
mod workflows;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

use self::messages::assert_holds;

/// Settings that learn the generated corpus in about a second.
const TINY: &str = "--device cpu --set batch_size=32 --set warmup_steps=10 --set learning_rate=0.02 \
    --set embedding_size=16 --set encoder_size=16 --set decoder_size=32 --set min_count=60 \
    --set beam=5 --set n_best=5";

/// The same for any architecture.
const TINY_ANY: &str = "--device cpu --set batch_size=32 --set warmup_steps=10 --set learning_rate=0.01 \
    --set embedding_size=16 --set min_count=60 --set beam=5 --set n_best=5";

/// A folder with `corpus`, its `data` and a `model`. No test changes it.
static SHARED: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Folder::new();
    folder.write_corpus();
    folder.succeeds("dataset mutate corpus --bug all --out data");
    folder.succeeds(&format!("train data --steps 500 --out model {TINY}"));
    folder.keep("", "cli")
});

/// An empty folder to run commands in.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    fn read_json(&self, name: &str) -> Value {
        self.read(name).parse().unwrap()
    }

    fn read_json_lines(&self, name: &str) -> Vec<Value> {
        Vec::from_iter(self.read(name).lines().map(|line| line.parse().unwrap()))
    }

    fn write_json_lines(&self, name: &str, rows: impl IntoIterator<Item = Value>) {
        let lines = rows.into_iter().map(|row| format!("{row}\n"));
        self.write(name, String::from_iter(lines));
    }

    fn weights(&self, model: &str) -> Vec<u8> {
        fs::read(self.path(model).join("weights.safetensors")).unwrap()
    }

    /// Moves a part of it beside the folders of all tests, which can then share it.
    fn keep(&self, part: &str, name: &str) -> PathBuf {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        let _ = fs::remove_dir_all(&path);
        fs::rename(self.path(part), &path).unwrap();
        path
    }

    /// Three projects of 50 lines, each line with one call and one comparison.
    fn write_corpus(&self) {
        for project in ["a", "b", "c"] {
            let line = |n| format!("if ({project}{n} < size) poll({project}{n}, 100);\n");
            let text = String::from_iter((0..50).map(line));
            self.write(&format!("corpus/{project}/index.js"), text);
        }
    }

    /// In `words`, `@name` is a path in the shared folder, and `~` is a space inside a word.
    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_repairkit"));
        for word in words.split_whitespace() {
            match word.strip_prefix('@') {
                Some(name) => command.arg(SHARED.join(name)),
                None => command.arg(word.replace('~', " ")),
            };
        }
        // Tests run side by side already.
        command
            .current_dir(self.0.path())
            .env("RAYON_NUM_THREADS", "1");
        command
    }

    /// Starts a command, with a pipe for each of its outputs.
    fn spawn(&self, words: &str) -> Child {
        let mut command = self.command(words);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command.spawn().unwrap()
    }

    /// Standard output and standard error of a command that must end with `status`.
    #[track_caller]
    fn exits(&self, status: i32, words: &str) -> (String, String) {
        let (found, stdout, stderr) = run(&mut self.command(words));
        assert_eq!(found, Some(status), "{words}\n{stdout}{stderr}");
        (stdout, stderr)
    }

    #[track_caller]
    fn succeeds(&self, words: &str) -> String {
        self.exits(0, words).0
    }

    #[track_caller]
    fn json(&self, words: &str) -> Value {
        self.succeeds(&format!("{words} --format json"))
            .parse()
            .unwrap()
    }

    /// The command must end in an error whose message holds each of `parts`.
    #[track_caller]
    fn fails(&self, words: &str, parts: &[&str]) {
        let (stdout, stderr) = self.exits(2, words);
        assert_eq!(stdout, "");
        assert_holds(&stderr, parts);
    }
}

/// A command's exit status, standard output and standard error.
fn run(command: &mut Command) -> (Option<i32>, String, String) {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(String::from_utf8);
    (output.status.code(), stdout.unwrap(), stderr.unwrap())
}

/// The items of a JSON list.
#[track_caller]
fn items(list: &Value) -> std::slice::Iter<'_, Value> {
    list.as_array().unwrap().iter()
}

#[test]
fn every_help_has_an_example() {
    let folder = Folder::new();
    let mut commands = vec![String::new()];
    let mut seen = 0;
    while let Some(command) = commands.pop() {
        let help = folder.succeeds(&format!("{command} --help"));
        let is_shown = |end| help.contains(&format!("\n  repairkit{command}{end}"));
        assert!(is_shown(' ') || is_shown('\n'), "{help}");
        let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        let rows = listed.take_while(|line| !line.is_empty());
        let names = rows.filter_map(|row| row[2..].split(' ').next());
        commands.extend(
            names
                .filter(|name| !["", "help"].contains(name))
                .map(|name| format!("{command} {name}")),
        );
        seen += 1;
    }
    assert!(seen > 15, "{seen}");
}

#[test]
fn completions_name_commands_and_flags() {
    let folder = Folder::new();
    for shell in ["bash", "zsh", "fish", "PowerShell", "elvish"] {
        let script = folder.succeeds(&format!("completions {shell}"));
        assert!(script.contains("check") && script.contains("no-ignore"));
    }
    folder.fails("completions csh", &["csh", "bash"]);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::new();
    folder.write("app.js", "poll(a, b);\n".repeat(20_000));
    let mut child = folder.spawn("encode app.js --repr WT1");
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(0));
    assert_eq!(output.stderr, b"");
}
