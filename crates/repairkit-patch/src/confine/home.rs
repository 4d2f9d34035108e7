//! The folders that builds write to besides the project: the home folder with its caches, and the temporary ones.

use std::env;
use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Variables that move a cache out of the home folder.
#[cfg(target_os = "linux")]
const CACHE_VARIABLES: [&str; 7] = [
    "GRADLE_USER_HOME",
    "MAVEN_USER_HOME",
    "XDG_CACHE_HOME",
    "npm_config_cache",
    "NPM_CONFIG_CACHE",
    "YARN_CACHE_FOLDER",
    "COREPACK_HOME",
];
/// Folders of the home folder in which tools make files, and how deep.
const TOOL_FOLDERS: [(&str, usize); 5] = [
    (".cache", 2),
    (".config", 2),
    (".local", 3),
    (".yarn", 2),
    ("Library", 2),
];
/// What Maven and Gradle never write to again, once they have it.
const ARCHIVES: [&str; 4] = ["jar", "pom", "zip", "sha1"];

/// A folder that gets an overlay.
#[cfg(target_os = "linux")]
pub(super) struct SharedFolder {
    pub path: PathBuf,
    /// Whether ordinary builds fail if it is read-only.
    pub is_needed: bool,
}

/// None lies in another.
#[cfg(target_os = "linux")]
pub(super) fn shared_folders() -> Vec<SharedFolder> {
    let homes = env::home_dir().into_iter().chain(account_home());
    let caches = CACHE_VARIABLES
        .iter()
        .filter_map(env::var_os)
        .map(PathBuf::from);
    let needed = homes
        .chain(caches)
        .chain(["/tmp".into()])
        .map(|path| (path, true));
    let others = ["/var/tmp", "/dev/shm"].map(|path| (path.into(), false));
    let mut folders: Vec<_> = (needed.chain(others))
        .filter_map(|(path, is_needed)| {
            Some(SharedFolder {
                path: fs::canonicalize(path).ok()?,
                is_needed,
            })
        })
        .collect();
    folders.sort_by(|a, b| a.path.cmp(&b.path));
    folders.dedup_by(|inner, outer| inner.path.starts_with(&outer.path));
    folders
}

/// Java takes the home folder from the user's account, whatever `HOME` says.
#[cfg(target_os = "linux")]
fn account_home() -> Option<PathBuf> {
    let (mut text, mut found) = ([0; 4096], std::ptr::null_mut());
    // SAFETY: zero is valid for the record's fields. Once it is found, its strings lie in `text`.
    unsafe {
        let mut record: libc::passwd = std::mem::zeroed();
        libc::getpwuid_r(
            libc::geteuid(),
            &mut record,
            text.as_mut_ptr(),
            text.len(),
            &mut found,
        );
        let home = (!found.is_null()).then(|| std::ffi::CStr::from_ptr(record.pw_dir))?;
        Some(home.to_str().ok()?.into())
    }
}

/// Where there are no overlays, gives a command a home folder of its own, and returns it. It is
/// made of links to the user's files, which can be read through them but not changed.
pub(super) fn redirect(
    shell: &mut Command,
    scratch: &Path,
    project: &Path,
) -> io::Result<Option<PathBuf>> {
    let Some(real) = env::home_dir() else {
        return Ok(None);
    };
    let (private, caches) = (scratch.join("home"), scratch.join("caches"));
    let gradle = env::var_os("GRADLE_USER_HOME").map_or(real.join(".gradle"), PathBuf::from);
    let uses = |names: &[&str]| {
        project
            .ancestors()
            .any(|folder| names.iter().any(|name| folder.join(name).exists()))
    };
    // These take too long to make for each candidate.
    if !caches.join(".gradle").exists() {
        fs::create_dir(caches.join(".gradle"))?;
        for name in [
            "gradle.properties",
            "init.gradle",
            "init.gradle.kts",
            "init.d",
        ] {
            link_tree(&gradle.join(name), &caches.join(".gradle").join(name), 0)?;
        }
        if uses(&["gradlew"]) {
            copy_cache(&gradle.join("wrapper"), &caches.join(".gradle/wrapper"), 4)?;
            copy_cache(&gradle.join("jdks"), &caches.join(".gradle/jdks"), 1)?;
        }
        link_tree(&real.join(".m2"), &caches.join(".m2"), 1)?;
        if uses(&["pom.xml"]) && fs::remove_file(caches.join(".m2/repository")).is_ok() {
            copy_cache(
                &real.join(".m2/repository"),
                &caches.join(".m2/repository"),
                usize::MAX,
            )?;
        }
    }
    if !private.join(".gradle").exists() {
        for name in [".gradle", ".m2"] {
            link_tree(&caches.join(name), &private.join(name), 0)?;
        }
        fs::create_dir_all(private.join(".npm/_logs"))?;
        link_tree(&real.join(".npm"), &private.join(".npm"), 1)?;
        for (name, depth) in TOOL_FOLDERS {
            link_tree(&real.join(name), &private.join(name), depth)?;
        }
        link_tree(&real, &private, 1)?;
    }
    shell
        .env("HOME", &private)
        .env("GRADLE_USER_HOME", caches.join(".gradle"));
    if gradle.join("caches/modules-2").is_dir() && env::var_os("GRADLE_RO_DEP_CACHE").is_none() {
        shell.env("GRADLE_RO_DEP_CACHE", gradle.join("caches"));
    }
    for name in [
        "XDG_CACHE_HOME",
        "XDG_CONFIG_HOME",
        "XDG_DATA_HOME",
        "XDG_STATE_HOME",
    ] {
        let inside = env::var_os(name)
            .and_then(|path| Some(private.join(Path::new(&path).strip_prefix(&real).ok()?)));
        shell.envs(inside.map(|path| (name, path)));
    }
    Ok(Some(private))
}

/// Makes folders down to `depth`, and links to all else. What is there already stays.
fn link_tree(real: &Path, private: &Path, depth: usize) -> io::Result<()> {
    walk(real, private, depth, &|real, private| {
        symlink(real, private)
    })
}

/// The same, but with copies of the files that a build may rewrite, such as locks and snapshots.
fn copy_cache(real: &Path, private: &Path, depth: usize) -> io::Result<()> {
    walk(real, private, depth, &|real, private| {
        let is_archive = real
            .extension()
            .is_some_and(|extension| ARCHIVES.iter().any(|name| extension == *name));
        let is_final = real.is_dir() || is_archive && !real.to_string_lossy().contains("-SNAPSHOT");
        match !is_final && fs::copy(real, private).is_ok() {
            true => Ok(()),
            false => symlink(real, private),
        }
    })
}

fn walk(
    real: &Path,
    private: &Path,
    depth: usize,
    leaf: &dyn Fn(&Path, &Path) -> io::Result<()>,
) -> io::Result<()> {
    if private.is_symlink() {
        return Ok(());
    }
    match (depth > 0).then(|| fs::read_dir(real)) {
        Some(Ok(entries)) => {
            fs::create_dir_all(private)?;
            let mut names = entries.flatten().map(|entry| entry.file_name());
            names
                .try_for_each(|name| walk(&real.join(&name), &private.join(&name), depth - 1, leaf))
        }
        _ if real.exists() && !private.exists() => leaf(real, private),
        _ => Ok(()),
    }
}
