//! The trial and the judge of `repair`, for anyone's diff.

use std::path::{Path, PathBuf};

use clap::Args;
use repairkit_core::{Encoding, FrontEnd, SourceFile};
use repairkit_locate::Failure;
use repairkit_patch::{Event, Patch, Status, last_lines};
use repairkit_search::{Doubt, Verifier};
use serde::{Deserialize, Serialize};

use super::commands::note_unpatched;
use super::{Commands, Error, Monitor, Result, Toolkit, at};

const LINES_SHOWN: usize = 20;

/// What [`Toolkit::verify`] takes. Start from [`VerifyOptions::new`] and change fields.
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[group(skip)]
#[serde(default)]
#[non_exhaustive]
pub struct VerifyOptions {
    /// The project's folder, which is copied, and where the commands run [default: .]
    #[arg(value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// A unified diff that has not been applied, or - for standard input
    #[arg(long, value_name = "FILE", required = true)]
    pub patch: Option<PathBuf>,
    /// The diff itself, in place of a file.
    #[arg(skip)]
    pub diff: Option<String>,
    /// The project's build and tests.
    #[command(flatten)]
    #[serde(flatten)]
    pub commands: Commands,
}

/// What [`Toolkit::verify`] found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verified {
    /// How the patch did in the build and the tests.
    pub status: Status,
    /// The tests that fail without it, and pass with it.
    pub mended: Vec<String>,
    /// Those that fail only with it.
    pub broken: Vec<String>,
    /// What speaks against it, in words.
    pub doubts: Vec<String>,
    /// All tests that fail with it.
    pub failures: Vec<Failure>,
    /// The end of what a command printed, if it failed and no test did.
    pub output: Option<String>,
}

impl VerifyOptions {
    /// A project, the shell command that runs its tests, and the text of a unified diff.
    pub fn new(
        project: impl Into<PathBuf>,
        test: impl Into<String>,
        diff: impl Into<String>,
    ) -> Self {
        let mut options = Self::default();
        (options.project, options.diff) = (Some(project.into()), Some(diff.into()));
        options.commands.test = Some(test.into());
        options
    }
}

impl Verified {
    /// Whether the tests pass, and nothing speaks against the patch.
    pub fn is_recommended(&self) -> bool {
        self.status == Status::Plausible && self.doubts.is_empty()
    }
}

impl Toolkit {
    /// Tries a diff in a copy of the project, and judges it as [`repair`](Self::repair) judges its own patches.
    pub fn verify(&self, options: &VerifyOptions, monitor: &Monitor) -> Result<Verified> {
        self.verify_with(&mut Verifier::default(), options, monitor)
    }

    /// The same with a verifier that stays warm from one diff to the next, for one project and confinement.
    pub fn verify_with(
        &self,
        verifier: &mut Verifier,
        options: &VerifyOptions,
        monitor: &Monitor,
    ) -> Result<Verified> {
        let diff = match (&options.diff, &options.patch) {
            (Some(diff), _) => diff.clone(),
            (_, Some(path)) => self.decode_diff(path, &std::fs::read(path).map_err(at(path))?)?,
            _ => return Err(Error::usage("name a diff with --patch")),
        };
        let project = options.project.as_deref().unwrap_or(".".as_ref());
        let patch = Patch::parse(&diff, project, self.encoding())?;
        let validation = options.commands.validation_with_test(project, monitor)?;
        let progress = |event: Event<'_>| match event {
            Event::Tried(_, outcome) if outcome.passed() => {
                monitor.note("the patch passes, and is now judged")
            }
            event => note_unpatched(event, monitor),
        };
        monitor.note("running the tests in a copy of the project");
        let found = verifier.verify(&patch, &validation, self.front_ends.iter(), progress);
        let found = monitor.unless_cancelled(found.map_err(Error::from))?;
        let is_unexplained = !found.outcome.passed() && found.failures.is_empty();
        let last = found.outcome.runs.last().filter(|_| is_unexplained);
        Ok(Verified {
            status: found.outcome.status,
            output: last.map(|run| last_lines(&run.output, LINES_SHOWN).join("\n")),
            doubts: found.doubts.iter().map(Doubt::to_string).collect(),
            mended: found.mended,
            broken: found.broken,
            failures: found.failures,
        })
    }

    /// Git writes a diff in its files' encoding, other tools in UTF-8, and PowerShell in UTF-16.
    pub(crate) fn decode_diff(&self, path: &Path, bytes: &[u8]) -> Result<String> {
        let is_marked = matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
        let other = "utf-16"
            .parse()
            .ok()
            .filter(|_| is_marked)
            .unwrap_or(self.encoding());
        let file = SourceFile::decode(path, bytes, Encoding::UTF_8)
            .or_else(|_| SourceFile::decode(path, bytes, other));
        Ok(file
            .map_err(|cause| Error::refusal(path, cause.to_string()))?
            .text()
            .into())
    }

    fn encoding(&self) -> Encoding {
        self.front_ends
            .iter()
            .next()
            .map_or(Encoding::UTF_8, FrontEnd::encoding)
    }
}
