//! The strongest confinement that the system offers, set up for one scratch folder.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use parking_lot::Mutex;

use super::{Confinement, complaints, home, seatbelt};
use crate::error::at;
use crate::folder::remove;
use crate::{Denial, Error};

/// The parts of a scratch folder that commands may change.
const OWN_FOLDERS: [&str; 5] = ["copy", "side", "tmp", "home", "caches"];
/// The parts that hold what one candidate has left behind.
const TRACES: [&str; 3] = ["tmp", "home", Lifetime::Run.layers()];

/// Two mounts must not share a layer, so a server has its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Lifetime {
    /// A command that ends before the next one starts.
    Run,
    /// One that stays up beside them.
    Server,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mechanism {
    None,
    /// All is mounted read-only. Overlays take what is written to the home and temporary folders.
    Namespaces {
        has_overlays: bool,
    },
    Landlock,
    Seatbelt,
}

#[derive(Debug)]
pub(crate) struct Sandbox {
    mechanism: Mechanism,
    folder: PathBuf,
    project: PathBuf,
    allowed: Vec<PathBuf>,
    allows_network: bool,
    /// The original of each folder of the copy that is mounted for every command.
    lent: Mutex<BTreeMap<PathBuf, PathBuf>>,
}

impl Lifetime {
    const fn layers(self) -> &'static str {
        match self {
            Self::Run => "layers",
            Self::Server => "server-layers",
        }
    }
}

impl Sandbox {
    /// Tries each mechanism for real, since containers and security modules forbid them in many ways.
    pub fn new(folder: &Path, project: &Path, confinement: &Confinement) -> Result<Self, Error> {
        let allowed =
            (confinement.writable.iter()).map(|path| fs::canonicalize(path).map_err(at(path)));
        let mut sandbox = Self {
            mechanism: Mechanism::None,
            folder: folder.into(),
            project: project.into(),
            allowed: allowed.collect::<Result<_, _>>()?,
            allows_network: confinement.allows_network,
            lent: Mutex::default(),
        };
        if confinement.is_off {
            return Ok(sandbox);
        }
        let mechanisms: &[_] = match env::consts::OS {
            "linux" => &[
                Mechanism::Namespaces { has_overlays: true },
                Mechanism::Namespaces {
                    has_overlays: false,
                },
                Mechanism::Landlock,
            ],
            "macos" => &[Mechanism::Seatbelt],
            _ => &[],
        };
        sandbox.make_folders().map_err(at(folder))?;
        for &mechanism in mechanisms {
            sandbox.mechanism = mechanism;
            if sandbox.works() {
                return Ok(sandbox);
            }
        }
        Err(Error::CannotConfine)
    }

    pub fn can_lend(&self) -> bool {
        self.mechanism == Mechanism::Namespaces { has_overlays: true }
    }

    /// Has commands see `original` beneath what the folder `copy` holds, if this system can mount that.
    /// What they write there is forgotten as their other traces are.
    pub fn lend(&self, original: &Path, copy: &Path) -> bool {
        let is_known = self
            .lent
            .lock()
            .insert(copy.into(), original.into())
            .is_some();
        let works = is_known || self.works();
        if !works {
            self.lent.lock().remove(copy);
        }
        works
    }

    fn works(&self) -> bool {
        let shell = self.confined_shell(&self.folder, Lifetime::Run);
        let status =
            shell.and_then(|mut shell| shell.args(["-c", ":"]).stderr(Stdio::null()).status());
        status.is_ok_and(|status| status.success())
    }

    /// `sh`, still without arguments, which will start in `folder` with these further variables.
    pub fn shell(
        &self,
        folder: &Path,
        variables: &[(String, OsString)],
        lifetime: Lifetime,
    ) -> io::Result<Command> {
        self.make_folders()?;
        let mut shell = self.confined_shell(folder, lifetime)?;
        shell.envs(variables.iter().cloned());
        let temporary = self.folder.join("tmp");
        shell.envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, &temporary)));
        // The user's own daemon would run the tests outside the confinement.
        let daemons = self.folder.join("tmp/gradle-daemons");
        add_option(
            &mut shell,
            "GRADLE_OPTS",
            &property("org.gradle.daemon.registry.base", &daemons),
        );
        add_option(&mut shell, "GRADLE_OPTS", "-Dorg.gradle.daemon=false");
        if !matches!(
            self.mechanism,
            Mechanism::None | Mechanism::Namespaces { has_overlays: true }
        ) {
            // Java reads neither `TMPDIR` nor `HOME`.
            add_option(
                &mut shell,
                "JAVA_TOOL_OPTIONS",
                &property("java.io.tmpdir", &temporary),
            );
            if let Some(private) = home::redirect(&mut shell, &self.folder, &self.project)? {
                add_option(
                    &mut shell,
                    "JAVA_TOOL_OPTIONS",
                    &property("user.home", &private),
                );
            }
        }
        Ok(shell)
    }

    /// Forgets what commands have written outside the copy.
    pub fn clear(&self) -> io::Result<()> {
        (TRACES.iter()).try_for_each(|name| remove(&self.folder.join(name)))
    }

    pub fn has_own_network(&self) -> bool {
        !self.allows_network && matches!(self.mechanism, Mechanism::Namespaces { .. })
    }

    /// The first complaint in a command's output that this confinement explains.
    pub fn denial(&self, output: &str) -> Option<Denial> {
        let has_own_network = self.has_own_network();
        let is_offline =
            !self.allows_network && (has_own_network || self.mechanism == Mechanism::Seatbelt);
        let mut lines = output.lines().filter(|_| self.mechanism != Mechanism::None);
        lines.find_map(|line| {
            let is_outside = |path: &PathBuf| {
                !path.starts_with(&self.folder)
                    && !self.allowed.iter().any(|own| path.starts_with(own))
            };
            let write = complaints::refused_paths(line)
                .find(is_outside)
                .map(Denial::Write);
            write.or_else(|| complaints::network(line, has_own_network).filter(|_| is_offline))
        })
    }

    /// A candidate may have removed them, where only namespaces confine it.
    fn make_folders(&self) -> io::Result<()> {
        (OWN_FOLDERS.iter()).try_for_each(|name| fs::create_dir_all(self.folder.join(name)))
    }

    fn confined_shell(&self, folder: &Path, lifetime: Lifetime) -> io::Result<Command> {
        let own = OWN_FOLDERS.iter().map(|name| self.folder.join(name));
        let writable: Vec<_> = own.chain(self.allowed.iter().cloned()).collect();
        let mut shell = match self.mechanism {
            Mechanism::Seatbelt => seatbelt::shell(&writable, self.allows_network),
            _ => Command::new("sh"),
        };
        shell.current_dir(folder);
        #[cfg(target_os = "linux")]
        match self.mechanism {
            Mechanism::Namespaces { has_overlays } => {
                let layers = self.folder.join(lifetime.layers());
                if lifetime == Lifetime::Server {
                    remove(&layers)?;
                }
                let overlaid = if has_overlays {
                    home::shared_folders()
                } else {
                    Vec::new()
                };
                // One mount for the scratch folder, so that files can be renamed within it.
                let kept = [std::slice::from_ref(&self.folder), &self.allowed].concat();
                let mut lent = self.lent.lock();
                // A candidate may have removed one.
                lent.retain(|copy, original| copy.is_dir() && original.is_dir());
                let plan = super::namespaces::Plan::new(folder, &kept, &overlaid, &lent, &layers)?;
                plan.confine(&mut shell, self.allows_network);
                // A read-only mount leaves devices, sockets and signals open.
                let overlaid = overlaid.into_iter().map(|shared| shared.path);
                let writable: Vec<_> = writable.into_iter().chain(overlaid).collect();
                super::landlock::confine_if_possible(&mut shell, &writable)?;
            }
            Mechanism::Landlock => {
                super::landlock::confine(&mut shell, &writable)?;
                super::metadata::guard(&mut shell, writable)?;
            }
            Mechanism::None | Mechanism::Seatbelt => {}
        }
        #[cfg(not(target_os = "linux"))]
        let _ = lifetime;
        Ok(shell)
    }
}

/// Puts an option after those that a variable has, since the JVM lets the last one win.
pub(crate) fn add_option(shell: &mut Command, variable: &str, option: &str) {
    let own = shell.get_envs().find(|(name, _)| *name == variable);
    let own = own.map_or_else(
        || env::var_os(variable),
        |(_, value)| value.map(OsStr::to_owned),
    );
    let mut options = own.unwrap_or_default();
    options.push(if options.is_empty() { "" } else { " " });
    options.push(option);
    shell.env(variable, options);
}

fn property(name: &str, folder: &Path) -> String {
    format!("\"-D{name}={}\"", folder.display())
}
