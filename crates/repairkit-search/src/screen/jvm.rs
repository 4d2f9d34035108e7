//! A JVM that stays up, compiles one file at a time, and runs tests in a new class loader each time.

use std::ffi::OsString;
use std::fs;
use std::io::{BufRead, BufReader, PipeWriter, Write};
use std::path::Path;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use repairkit_locate::{Launch, Runner, Test};
use repairkit_patch::{Command, Exit, Process, Stage};

use super::{WorkerContext, quoted};
use crate::Error;

const WORKER: &str = include_str!("java/Worker.java");
const JUNIT_4: &str = include_str!("java/Junit4.java");
const JUNIT_5: &str = include_str!("java/Junit5.java");
const TESTNG: &str = include_str!("java/Testng.java");
/// Jars with these in their names are loaded once. They hold no state of the project.
const SHARED: [&str; 4] = ["junit", "hamcrest", "opentest4j", "apiguardian"];
const SHARED_FOR_TESTNG: [&str; 3] = ["testng", "jcommander", "slf4j"];
/// The worker limits each test itself, so this only ends one that is stuck.
const PATIENCE: Duration = Duration::from_secs(300);
const POLL: Duration = Duration::from_millis(20);

/// The worker's answer.
#[derive(Debug, PartialEq)]
pub(super) enum Answer {
    Passed,
    /// With the lines of the errors.
    Uncompilable(Vec<usize>),
    /// With the test's index, and the start of its error.
    Failed(usize, String),
    Hung(usize),
    /// The JVM ended, or could not start.
    Lost,
}

/// The code that tests run with.
#[derive(Clone, Copy)]
pub(super) enum Code<'a> {
    /// The copy's classes, with those of one of its files compiled anew.
    Compiled(Option<&'a Path>),
    /// One variant of the schema that was compiled last.
    Variant(usize),
}

pub(super) struct Jvm<'a> {
    context: WorkerContext<'a>,
    command: String,
    variables: Vec<(String, OsString)>,
    running: Option<(Process, PipeWriter, Receiver<String>)>,
}

impl<'a> Jvm<'a> {
    /// `None` if the worker does not compile, as with a Java that has no compiler.
    pub fn new(context: WorkerContext<'a>, launch: &Launch) -> Result<Option<Self>, Error> {
        let folder = context.copy.side_folder("jvm")?;
        let runner = match launch.runner {
            Runner::Junit4 => Some(("Junit4.java", JUNIT_4)),
            Runner::Junit5 => Some(("Junit5.java", JUNIT_5)),
            Runner::Testng => Some(("Testng.java", TESTNG)),
            _ => None,
        };
        let more = SHARED_FOR_TESTNG
            .iter()
            .filter(|_| launch.runner == Runner::Testng);
        let parts: Vec<_> = SHARED.iter().chain(more).collect();
        let is_shared = |entry: &String| {
            let name = Path::new(entry)
                .file_name()
                .unwrap_or_default()
                .to_string_lossy();
            name.ends_with(".jar") && parts.iter().any(|part| name.contains(**part))
        };
        let entries: Vec<_> = launch
            .class_path
            .iter()
            .map(|entry| context.relocate(entry))
            .collect();
        let shared = entries.iter().filter(|entry| is_shared(entry)).cloned();
        let shared: Vec<_> = [folder.display().to_string()]
            .into_iter()
            .chain(shared)
            .collect();
        let class_path = ["-cp".into(), shared.join(":")];
        let files = [("Worker.java", WORKER), ("class-path", &entries.join("\n"))];
        let (Some((java, options)), Ok(())) = (
            launch.arguments.split_first(),
            (files.into_iter().chain(runner))
                .try_for_each(|(name, text)| fs::write(folder.join(name), text)),
        ) else {
            return Ok(None);
        };

        let javac = [
            // Java 8 runs from a folder inside its JDK.
            format!("{java}c").replace("/jre/bin/", "/bin/"),
            "-J-XX:TieredStopAtLevel=1".into(),
            "-nowarn".into(),
        ];
        let compile = format!(
            "cd {} && {} {} -d . *.java",
            quoted(&shared[..1]),
            quoted(&javac),
            quoted(&class_path)
        );
        let compile = Command::new(Stage::Build, compile, PATIENCE);
        if context.copy.run(&compile, &context.validation.cancel)?.exit != Exit::Passed {
            return Ok(None);
        }
        // The optimising compiler would take more time than it saves on classes that are loaded once.
        let mut words = vec![java.clone(), "-XX:TieredStopAtLevel=1".into()];
        let is_agent =
            |option: &&String| option.starts_with("-javaagent") || option.starts_with("-agentlib");
        words.extend(
            options
                .iter()
                .filter(|option| !is_agent(option))
                .map(|option| context.relocate(option)),
        );
        words.extend(class_path);
        words.extend([
            "repairkit.Worker".into(),
            folder.join("class-path").display().to_string(),
        ]);
        let place = context.relocate(&launch.folder.to_string_lossy());
        let mut variables = context.variables(launch);
        variables.retain(|(name, _)| name != "JAVA_TOOL_OPTIONS");
        Ok(Some(Self {
            variables,
            command: format!("cd {} && exec {}", quoted(&[place]), quoted(&words)),
            running: None,
            context,
        }))
    }

    /// Runs the tests until one fails. The second limit is for a variant that has looped very often.
    pub fn run(
        &mut self,
        code: Code,
        tests: &[&Test],
        limits: [Duration; 2],
    ) -> Result<Answer, Error> {
        let mut fields = Vec::from(limits.map(|limit| limit.as_millis().to_string()));
        fields.extend(match code {
            Code::Compiled(file) => [
                "-1".into(),
                file.unwrap_or(Path::new("")).display().to_string(),
            ],
            Code::Variant(number) => [number.to_string(), String::new()],
        });
        for test in tests {
            let main = test.launch.as_ref().map_or(&[][..], |launch| &launch.main);
            let (runner, words) = match test.runner() {
                Runner::Junit4 => ("Junit4", &test.selector[..]),
                Runner::Junit5 => ("Junit5", &test.selector[..]),
                Runner::Testng => ("Testng", &test.selector[..]),
                _ => ("Main", main),
            };
            let (class, rest) = words
                .split_first()
                .map_or(("", &[][..]), |(class, rest)| (class, rest));
            fields.extend([
                runner.into(),
                class.into(),
                rest.join(" ").replace(char::is_control, " "),
            ]);
        }
        let line = self.exchange(&(fields.join("\t") + "\n"))?;
        let fields: Vec<_> = line.splitn(4, '\t').collect();
        if fields[0] != "ready" {
            self.running = None;
        }
        Ok(match fields[..] {
            [_, "passed", ..] => Answer::Passed,
            [_, "uncompilable", lines] => {
                Answer::Uncompilable(lines.split(' ').flat_map(str::parse).collect())
            }
            [_, "failed", index, error] => Answer::Failed(index.parse().unwrap_or(0), error.into()),
            [_, "hung", index, ..] => Answer::Hung(index.parse().unwrap_or(0)),
            _ => Answer::Lost,
        })
    }

    /// A new JVM knows no schema.
    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// The answer is empty if the worker gives none.
    fn exchange(&mut self, request: &str) -> Result<String, Error> {
        if self.running.is_none() {
            self.running = self.start();
        }
        let Some((_, input, answers)) = &mut self.running else {
            return Ok(String::new());
        };
        if input.write_all(request.as_bytes()).is_err() {
            return Ok(String::new());
        }
        for _ in 0..PATIENCE.as_millis() / POLL.as_millis() {
            if self.context.validation.cancel.load(Ordering::SeqCst) {
                self.running = None;
                return Err(repairkit_patch::Error::Cancelled.into());
            }
            match answers.recv_timeout(POLL) {
                Err(RecvTimeoutError::Timeout) => {}
                answer => return Ok(answer.unwrap_or_default()),
            }
        }
        Ok(String::new())
    }

    fn start(&self) -> Option<(Process, PipeWriter, Receiver<String>)> {
        let (process, input, output) = self
            .context
            .copy
            .start(&self.command, &self.variables)
            .ok()?;
        let (sender, answers) = mpsc::channel();
        thread::spawn(move || {
            let lines = BufReader::new(output).split(b'\n').map_while(Result::ok);
            // The JVM itself, or a process that a test starts, may print there too.
            let mut answers = lines.filter_map(|line| {
                Some(
                    String::from_utf8_lossy(&line)
                        .split_once("repairkit\t")?
                        .1
                        .to_owned(),
                )
            });
            answers.try_for_each(|answer| sender.send(answer))
        });
        Some((process, input, answers))
    }
}
