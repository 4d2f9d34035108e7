//! Downloading a corpus with `npm pack`.

use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

use repairkit_atomic::Staged;

use crate::output::is_vacant;
use crate::packages::LIST_FILE;
use crate::{Error, Package, PackageList};

/// How to fetch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FetchOptions {
    /// The npm program.
    pub npm: PathBuf,
}

/// Reported as each package's turn comes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FetchProgress<'a> {
    /// The package.
    pub package: &'a Package,
    /// Whether an earlier run has fetched it.
    pub is_present: bool,
    /// How many packages came before it.
    pub done: usize,
    /// How many there are.
    pub total: usize,
}

/// Unpacks each package into a folder of its own under `out`, and leaves the list there.
///
/// A package appears whole or not at all, so running it again fetches only what is missing.
pub fn fetch(
    list: &PackageList,
    options: &FetchOptions,
    out: &Path,
    mut progress: impl FnMut(FetchProgress<'_>),
) -> Result<(), Error> {
    let packages = list.packages();
    if let Some(package) = packages.iter().find(|package| is_range(&package.spec)) {
        let cause = "its version is a range; give all three numbers";
        return Err(failure(package, cause));
    }
    claim(list, out)?;
    for (done, package) in packages.iter().enumerate() {
        let folder = out.join(package.folder());
        let is_present = folder.is_dir();
        progress(FetchProgress {
            package,
            is_present,
            done,
            total: packages.len(),
        });
        if !is_present {
            let staged = Staged::new(&folder).map_err(Error::io(&folder))?;
            let scratch = tempfile::tempdir().map_err(Error::io(&std::env::temp_dir()))?;
            let tarball = pack(package, &options.npm, scratch.path())?;
            unpack(package, &tarball, &staged.path()).map_err(|cause| failure(package, cause))?;
            staged.commit().map_err(Error::io(&folder))?;
        }
    }
    Ok(())
}

impl Default for FetchOptions {
    fn default() -> Self {
        Self {
            npm: if cfg!(windows) { "npm.cmd" } else { "npm" }.into(),
        }
    }
}

/// npm takes `4` or `4.x` for the newest version that matches, so the corpus would change.
fn is_range(spec: &str) -> bool {
    let version = spec.rsplit('@').next().unwrap_or_default();
    let parts = version.split(['.', '-', '+']).take(3);
    parts.filter_map(|part| part.parse::<u64>().ok()).count() < 3
}

/// Makes `out` this list's folder, unless it holds something that is not a fetched corpus.
fn claim(list: &PackageList, out: &Path) -> Result<(), Error> {
    let list_path = out.join(LIST_FILE);
    if list_path.is_file() {
        for old in PackageList::read(&list_path)?.packages() {
            let folder = out.join(old.folder());
            let differs = |new: &Package| new.spec == old.spec && new.paths != old.paths;
            if list.packages().iter().any(differs) && folder.is_dir() {
                let paths = &old.paths;
                let cause =
                    format!("was fetched with the paths {paths:?}; remove it to fetch others");
                return Err(Error::invalid(&folder, cause));
            }
        }
    } else if !is_vacant(out) {
        return Err(Error::occupied(out, "a fetched corpus"));
    }
    repairkit_atomic::write(&list_path, list.text()).map_err(Error::io(&list_path))
}

fn pack(package: &Package, npm: &Path, folder: &Path) -> Result<PathBuf, Error> {
    // Otherwise npm takes a project above the folder for its own, and obeys its `devEngines`.
    let manifest = folder.join("package.json");
    fs::write(&manifest, "{}").map_err(Error::io(&manifest))?;
    let output = Command::new(npm)
        .args(["pack", "--ignore-scripts", "--loglevel=error"])
        .args(["--pack-destination=.", "--dry-run=false", &package.spec])
        .current_dir(folder)
        .output()
        .map_err(|cause| Error::NoNpm {
            program: npm.into(),
            cause,
        })?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        let cause = format!("npm pack ended with {}\n{}", output.status, said.trim());
        return Err(failure(package, cause));
    }
    let entries = fs::read_dir(folder).map_err(Error::io(folder))?;
    (entries.flatten().map(|entry| entry.path()))
        .find(|path| path.extension().is_some_and(|ext| ext == "tgz"))
        .ok_or_else(|| failure(package, "npm pack wrote no archive"))
}

/// Writes the listed regular files. Links, and paths that climb out of the package, are dropped.
fn unpack(package: &Package, tarball: &Path, folder: &Path) -> io::Result<()> {
    let without_dots = |path: &String| {
        let parts = Path::new(path).components();
        PathBuf::from_iter(parts.filter(|&part| part != Component::CurDir))
    };
    let wanted: Vec<_> = package.paths.iter().map(without_dots).collect();
    let mut unseen: Vec<_> = wanted.iter().collect();
    fs::create_dir(folder)?;
    for entry in tar::Archive::new(flate2::read::GzDecoder::new(File::open(tarball)?)).entries()? {
        let mut entry = entry?;
        let path: PathBuf = entry.path()?.components().skip(1).collect();
        if entry.header().entry_type().is_file()
            && (path.components()).all(|part| matches!(part, Component::Normal(_)))
            && wanted.iter().any(|prefix| path.starts_with(prefix))
        {
            unseen.retain(|prefix| !path.starts_with(prefix));
            let target = folder.join(path);
            fs::create_dir_all(target.parent().unwrap_or(folder))?;
            io::copy(&mut entry, &mut File::create(target)?)?;
        }
    }
    match unseen.first() {
        Some(path) => Err(io::Error::other(format!("it has no `{}`", path.display()))),
        None => Ok(()),
    }
}

fn failure(package: &Package, cause: impl ToString) -> Error {
    Error::Fetch {
        package: package.spec.clone(),
        cause: cause.to_string(),
    }
}
