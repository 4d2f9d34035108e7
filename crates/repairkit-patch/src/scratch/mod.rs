//! A scratch copy of a project, removed when dropped.

mod dependencies;
mod mirror;
mod plug_and_play;
mod repository;
mod surroundings;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use repairkit_files::git;

use self::mirror::Mirror;
#[cfg(unix)]
use crate::confine::{Lifetime, Sandbox, add_option};
use crate::error::at;
use crate::folder::{self, Folder};
use crate::{Command, Confinement, Denial, Error, Patch, Run};

/// Where Node keeps a project's dependencies.
const DEPENDENCIES: &str = "node_modules";
/// The key for a model's server, which is none of the project's business.
#[cfg(unix)]
const API_KEY: &str = "REPAIRKIT_API_KEY";
/// These have Turborepo and Nx run the tests, where they would replay an earlier result.
#[cfg(unix)]
const NO_REPLAY: [(&str, &str); 3] = [
    ("TURBO_FORCE", "true"),
    ("NX_SKIP_NX_CACHE", "true"),
    ("NX_DAEMON", "false"),
];

/// A copy of a project in the temporary folder, in which commands run under a [`Confinement`] and
/// patches are tried. Only the user can read it.
///
/// It has a git repository of its own, and sees the packages that the project finds above itself.
#[derive(Debug)]
pub struct Scratch {
    project: PathBuf,
    work_tree: Option<PathBuf>,
    files: Mirror,
    surroundings: Mirror,
    repository: Option<Mirror>,
    confinement: Confinement,
    #[cfg(unix)]
    sandbox: Sandbox,
    /// The copy that this one follows, which must outlive it.
    _leader: Option<Arc<Scratch>>,
    folder: Folder,
}

impl Scratch {
    /// It holds none of the project's files until [`restore`](Self::restore). This also clears the
    /// copies that killed processes have left.
    pub fn new(project: &Path, confinement: &Confinement) -> Result<Self, Error> {
        let project = fs::canonicalize(project).map_err(at(project))?;
        let folder = Folder::new().map_err(at(&std::env::temp_dir()))?;
        let work_tree = (git::work_tree(&project).ok()).filter(|tree| project.starts_with(tree));
        let top = surroundings::top(&project, work_tree.as_deref());
        // Some build tools take the project's name from its folder.
        let name = top.file_name().unwrap_or("project".as_ref());
        let surroundings = Mirror::new(top, folder.path().join("copy").join(name));
        let repository = work_tree.as_ref().and_then(|tree| {
            let clone = folder.path().join("git");
            repository::clone(tree, &clone)?;
            Some(Mirror::new(&clone, surroundings.moved(tree).join(".git")))
        });
        let copy = Self {
            #[cfg(unix)]
            sandbox: Sandbox::new(folder.path(), &project, confinement)?,
            files: Mirror::new(&project, surroundings.moved(&project)),
            confinement: confinement.clone(),
            _leader: None,
            project,
            work_tree,
            surroundings,
            repository,
            folder,
        };
        copy.surround()?;
        Ok(copy)
    }

    /// Another copy, which is restored to what `leader` holds, such as the project after a build.
    pub fn following(leader: &Arc<Self>) -> Result<Self, Error> {
        let mut copy = Self::new(&leader.project, &leader.confinement)?;
        copy.files.original = leader.root().into();
        copy._leader = Some(leader.clone());
        Ok(copy)
    }

    /// The project's own folder, without symbolic links.
    pub fn project(&self) -> &Path {
        &self.project
    }

    /// The top of the copy.
    pub fn root(&self) -> &Path {
        &self.files.copy
    }

    /// A new empty folder outside the copy, which is removed with it.
    pub fn side_folder(&self, name: &str) -> Result<PathBuf, Error> {
        let path = self.folder.path().join("side").join(name);
        let emptied = folder::remove(&path).and_then(|()| fs::create_dir_all(&path));
        emptied.map_err(at(&path))?;
        Ok(path)
    }

    /// Where the copy of a file of the project lies.
    pub fn copy_of(&self, file: &Path) -> Result<PathBuf, Error> {
        let real = crate::diff::real_path(file).map_err(at(file))?;
        let inside = real.strip_prefix(&self.project);
        let inside = inside.map_err(|_| Error::OutsideProject {
            file: file.to_owned(),
            project: self.project.clone(),
        })?;
        Ok(self.root().join(inside))
    }

    /// Makes the copy equal to the project, copying only the files that differ in size or time.
    /// It returns those that it passed over, since they could not be read or vanished meanwhile.
    /// What commands have written to their home and temporary folders is forgotten.
    pub fn restore(&self, cancel: &AtomicBool) -> Result<Vec<PathBuf>, Error> {
        #[cfg(unix)]
        self.sandbox.clear().map_err(at(self.folder.path()))?;
        self.restore_except(&[], cancel)
    }

    /// As [`restore`](Self::restore), but faster, since it keeps `node_modules` and the runners' caches as they are.
    pub fn restore_own_files(&self, cancel: &AtomicBool) -> Result<Vec<PathBuf>, Error> {
        self.restore_except(&[DEPENDENCIES], cancel)
    }

    /// Patches the copy of a file, which must be as it was when the patch was made.
    pub fn apply(&self, patch: &Patch) -> Result<(), Error> {
        for patch in patch.files() {
            let copy = self.copy_of(patch.path())?;
            // A file of a mounted dependency is not in the copy until it is changed.
            if !copy.exists()
                && patch.path().exists()
                && copy.iter().any(|part| part == DEPENDENCIES)
            {
                let made = copy.parent().map_or(Ok(()), fs::create_dir_all);
                (made.and_then(|()| fs::copy(patch.path(), &copy))).map_err(at(&copy))?;
            }
            patch.apply_to(&copy)?;
        }
        Ok(())
    }

    /// Runs a command at the top of the copy. Nothing that it starts outlives it.
    #[cfg(unix)]
    pub fn run(&self, command: &Command, cancel: &AtomicBool) -> Result<Run, Error> {
        let shell = self.shell(&command.env, Lifetime::Run);
        crate::process::run(
            command,
            shell.map_err(at(self.folder.path()))?,
            self.sandbox.has_own_network(),
            cancel,
        )
    }

    /// Fails, because only Unix has the process groups that this relies on.
    #[cfg(not(unix))]
    pub fn run(&self, _: &Command, _: &AtomicBool) -> Result<Run, Error> {
        Err(Error::Unsupported)
    }

    /// As [`Process::start`](crate::Process::start), at the top of the copy.
    #[cfg(unix)]
    pub fn start(
        &self,
        command: &str,
        variables: &[(String, std::ffi::OsString)],
    ) -> std::io::Result<(crate::Process, std::io::PipeWriter, std::io::PipeReader)> {
        crate::Process::piped(command, self.shell(variables, Lifetime::Server)?)
    }

    /// Whether its commands share no port and no file with those of another copy.
    pub fn is_isolated(&self) -> bool {
        #[cfg(unix)]
        return self.sandbox.has_own_network() && self.confinement.writable.is_empty();
        #[cfg(not(unix))]
        return false;
    }

    /// What the confinement has refused a command, by its output.
    pub fn denial(&self, output: &str) -> Option<Denial> {
        #[cfg(unix)]
        return self.sandbox.denial(output);
        #[cfg(not(unix))]
        return None;
    }

    #[cfg(unix)]
    fn shell(
        &self,
        variables: &[(String, std::ffi::OsString)],
        lifetime: Lifetime,
    ) -> std::io::Result<std::process::Command> {
        fs::create_dir_all(self.root())?;
        let mut shell = self.sandbox.shell(self.root(), variables, lifetime)?;
        for name in git::POINTERS.into_iter().chain([API_KEY]) {
            shell.env_remove(name);
        }
        shell.envs(NO_REPLAY);
        add_option(&mut shell, "GRADLE_OPTS", "-Dorg.gradle.caching=false");
        // The temporary folder may lie in a repository.
        let ceiling = self.folder.path().parent();
        shell.envs(ceiling.map(|folder| ("GIT_CEILING_DIRECTORIES", folder)));
        Ok(shell)
    }

    /// Whether the project's own `node_modules` will be mounted at this place, so that it need not be copied.
    fn lend(&self, copy: &Path) -> bool {
        if !copy.ends_with(DEPENDENCIES) {
            return false;
        }
        let own = Mirror::new(&self.project, self.root().into());
        let original = Mirror::new(self.root(), self.project.clone()).moved(copy);
        #[cfg(unix)]
        return self.sandbox.can_lend()
            && fs::symlink_metadata(&original).is_ok_and(|found| found.is_dir())
            && dependencies::link_outsiders(&original, &own).is_ok()
            && self.sandbox.lend(&original, copy);
        #[cfg(not(unix))]
        return false;
    }

    fn surround(&self) -> Result<(), Error> {
        let files = Mirror::new(&self.project, self.root().into());
        surroundings::copy(
            &self.surroundings,
            &files,
            self.work_tree.as_deref(),
            !self.confinement.is_off,
        )
        .map_err(at(&self.surroundings.original))
    }

    fn restore_except(&self, trusted: &[&str], cancel: &AtomicBool) -> Result<Vec<PathBuf>, Error> {
        // A candidate that has removed the whole copy may have removed more.
        if !self.root().exists() {
            self.surround()?;
        }
        let passed_over = self
            .files
            .restore_with(trusted, &|copy| self.lend(copy), cancel)?;
        if let Some(repository) = &self.repository {
            repository.restore(&[], cancel)?;
        }
        Ok(passed_over)
    }
}
