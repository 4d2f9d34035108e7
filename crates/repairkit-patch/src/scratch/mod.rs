//! A scratch copy of a project, removed when dropped.

mod folder;
mod git;
mod mirror;
mod surroundings;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use self::folder::Folder;
use self::mirror::Mirror;
use crate::error::at;
use crate::{Command, Error, Patch, Run};

/// Where Node keeps a project's dependencies.
const DEPENDENCIES: &str = "node_modules";

/// A copy of a project in the temporary folder, in which commands run and patches are tried.
///
/// It has a git repository of its own, and sees the packages that the project finds above itself.
/// It is no sandbox: a command can reach other files through an absolute path.
#[derive(Debug)]
pub struct Scratch {
    project: PathBuf,
    files: Mirror,
    repository: Option<Mirror>,
    /// The copy that this one follows, which must outlive it.
    _leader: Option<Arc<Scratch>>,
    folder: Folder,
}

impl Scratch {
    /// It holds none of the project's files until [`restore`](Self::restore). This also clears the
    /// copies that killed processes have left.
    pub fn new(project: &Path) -> Result<Self, Error> {
        let project = fs::canonicalize(project).map_err(at(project))?;
        let folder = Folder::new().map_err(at(&std::env::temp_dir()))?;
        let work_tree = git::work_tree(&project);
        let top = surroundings::top(&project, work_tree.as_deref());
        // Some build tools take the project's name from its folder.
        let name = top.file_name().unwrap_or("project".as_ref());
        let around = Mirror::new(top, folder.path().join("copy").join(name));
        let files = Mirror::new(&project, around.moved(&project));
        surroundings::copy(&around, &files).map_err(at(top))?;
        let repository = work_tree.and_then(|tree| {
            let clone = folder.path().join("git");
            git::clone(&tree, &clone)?;
            Some(Mirror::new(&clone, around.moved(&tree).join(".git")))
        });
        Ok(Self {
            project,
            files,
            repository,
            _leader: None,
            folder,
        })
    }

    /// Another copy, which is restored to what `leader` holds, such as the project after a build.
    pub fn following(leader: &Arc<Self>) -> Result<Self, Error> {
        let mut copy = Self::new(&leader.project)?;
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
        let real = fs::canonicalize(file).map_err(at(file))?;
        let inside = real.strip_prefix(&self.project);
        let inside = inside.map_err(|_| Error::OutsideProject {
            file: file.to_owned(),
            project: self.project.clone(),
        })?;
        Ok(self.root().join(inside))
    }

    /// Makes the copy equal to the project, copying only the files that differ in size or time.
    /// It returns those that it passed over, since they could not be read or vanished meanwhile.
    pub fn restore(&self, cancel: &AtomicBool) -> Result<Vec<PathBuf>, Error> {
        self.restore_except(&[], cancel)
    }

    /// As [`restore`](Self::restore), but faster, since it trusts `node_modules` to be unchanged.
    pub fn restore_own_files(&self, cancel: &AtomicBool) -> Result<Vec<PathBuf>, Error> {
        self.restore_except(&[DEPENDENCIES], cancel)
    }

    /// Patches the copy of a file, which must be as it was when the patch was made.
    pub fn apply(&self, patch: &Patch) -> Result<(), Error> {
        let copy = self.copy_of(patch.path())?;
        patch.check_unchanged(&copy)?;
        let permissions = fs::metadata(&copy).map_err(at(&copy))?.permissions();
        let bytes = patch.bytes()?;
        // A read-only file cannot be written, but it can be replaced.
        let written = fs::remove_file(&copy).and_then(|()| fs::write(&copy, bytes));
        (written.and_then(|()| fs::set_permissions(&copy, permissions))).map_err(at(&copy))
    }

    /// Runs a command at the top of the copy. Nothing that it starts outlives it.
    #[cfg(unix)]
    pub fn run(&self, command: &Command, cancel: &AtomicBool) -> Result<Run, Error> {
        crate::process::run(command, |shell| self.confine(shell), cancel)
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
    ) -> std::io::Result<(crate::Process, std::io::PipeWriter, std::io::PipeReader)> {
        crate::Process::piped(command, |shell| self.confine(shell))
    }

    #[cfg(unix)]
    fn confine(&self, shell: &mut std::process::Command) {
        git::forget_repository(shell.current_dir(self.root()));
        // The temporary folder may lie in a repository.
        shell.envs(
            self.folder
                .path()
                .parent()
                .map(|it| ("GIT_CEILING_DIRECTORIES", it)),
        );
    }

    fn restore_except(&self, trusted: &[&str], cancel: &AtomicBool) -> Result<Vec<PathBuf>, Error> {
        let passed_over = self.files.restore(trusted, cancel)?;
        if let Some(repository) = &self.repository {
            repository.restore(&[], cancel)?;
        }
        Ok(passed_over)
    }
}
