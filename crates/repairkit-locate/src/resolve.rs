//! Which source file another tool means by a path.

use std::env;
use std::path::{Component, Path, PathBuf};

use crate::{Error, Sources};

/// The files that mark the folder of a package.
const MANIFESTS: [&str; 4] = [
    "package.json",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
];

impl Sources<'_> {
    /// The file that a path means in a report that lies in `folder` of the project.
    ///
    /// The path may start in the report's package, in a folder above that, in another copy of the
    /// project, or as in Java below a source root. If it fits several files equally well, the error names two.
    pub fn resolve(&self, named: &Path, folder: &Path) -> Result<Option<&Path>, Error> {
        let named = &*normalised(named);
        let namesakes = named.file_name().and_then(|name| self.by_name.get(name));
        let Some(namesakes) =
            namesakes.filter(|_| !named.iter().any(|part| part == "node_modules"))
        else {
            return Ok(None);
        };
        let lookup = Lookup {
            project: self.real_project(),
            package: self.package_of(folder),
            namesakes,
            named,
            folder,
        };
        // A drive letter or a scheme, as in `C:/` and `webpack://`.
        let start = named.iter().next().unwrap_or_default();
        if named.has_root() || start.as_encoded_bytes().ends_with(b":") {
            return lookup.in_other_copy();
        }
        if let Some(path) = lookup.existing(named)?.or_else(|| lookup.above_project()) {
            return Ok(lookup.source(&path));
        }
        match lookup.below_source_root()? {
            // A file need not lie in the folder of its Java package.
            None if lookup.is_java() => lookup.in_other_copy(),
            found => Ok(found),
        }
    }

    /// The nearest folder at or above `folder` that has a manifest, or else the project's own.
    pub(crate) fn package_of<'a>(&self, folder: &'a Path) -> &'a Path {
        let has_manifest = |folder: &&Path| {
            let folder = self.project().join(folder);
            MANIFESTS.iter().any(|name| folder.join(name).is_file())
        };
        let package = folder.ancestors().find(has_manifest);
        package.unwrap_or(Path::new(""))
    }

    pub(crate) fn real_project(&self) -> PathBuf {
        let project = self.project();
        project.canonicalize().unwrap_or_else(|_| project.into())
    }
}

/// The search for one path. All but `project` are relative to the project.
struct Lookup<'a, 'b> {
    project: PathBuf,
    /// The source files with the path's last part as their name.
    namesakes: &'a [PathBuf],
    named: &'b Path,
    folder: &'b Path,
    package: &'b Path,
}

impl<'a> Lookup<'a, '_> {
    /// `path` from the nearest folder that has it. It need not be a source file, so that an
    /// ignored one is not mistaken for a namesake.
    fn existing(&self, path: &Path) -> Result<Option<PathBuf>, Error> {
        let mut found = self.folder.ancestors().filter_map(|start| {
            let file = normalised(&start.join(path));
            self.project.join(&file).is_file().then_some((start, file))
        });
        match (found.next(), found.next()) {
            (Some((_, first)), Some((start, second))) if start.starts_with(self.package) => {
                Err(self.ambiguous(&first, &second))
            }
            (first, _) => Ok(first.map(|(_, file)| file)),
        }
    }

    /// The file of the project that the path names from a folder above it, or from the current one.
    fn above_project(&self) -> Option<PathBuf> {
        let starts = self.project.ancestors().map(PathBuf::from);
        starts.chain(env::current_dir()).find_map(|start| {
            let file = start.join(self.named).canonicalize().ok()?;
            Some(file.strip_prefix(&self.project).ok()?.into())
        })
    }

    /// By the longest end of the path that names a file.
    fn in_other_copy(&self) -> Result<Option<&'a Path>, Error> {
        if let Ok(file) = self.named.strip_prefix(&self.project) {
            return Ok(self.source(file));
        }
        let repository = self
            .project
            .ancestors()
            .find(|folder| folder.join(".git").exists());
        let mut parts = self.named.components();
        while parts.next().is_some() {
            let end = parts.as_path();
            if let Some(file) = self.existing(end)? {
                return Ok(self.source(&file));
            }
            // The project may be one package of a repository whose report covers all.
            if let Some(file) = repository.map(|it| it.join(end)).filter(|it| it.is_file()) {
                let own = file.strip_prefix(&self.project).ok();
                return Ok(own.and_then(|file| self.source(file)));
            }
        }
        Ok(None)
    }

    /// The file that ends with the path, and is nearest to the report.
    fn below_source_root(&self) -> Result<Option<&'a Path>, Error> {
        let depth = self.named.iter().count();
        let root = |file: &'a PathBuf| file.ancestors().nth(depth).unwrap_or(file);
        let fitting = (self.namesakes.iter()).filter(|file| file.ends_with(self.named));
        // Source roots do not nest, so a deeper Java file is of another Java package.
        let is_too_deep = |file: &&'a PathBuf| {
            let mut others = fitting.clone().filter(|other| other != file);
            self.is_java() && others.any(|other| root(file).starts_with(root(other)))
        };
        // Only a Java name holds in other packages too.
        let is_in_reach = |start: &&Path| self.is_java() || start.starts_with(self.package);
        for start in self.folder.ancestors().take_while(is_in_reach) {
            let mut near =
                (fitting.clone()).filter(|path| path.starts_with(start) && !is_too_deep(path));
            match (near.next(), near.next()) {
                (Some(first), Some(second)) => return Err(self.ambiguous(first, second)),
                (Some(only), None) => return Ok(Some(only)),
                (None, _) => {}
            }
        }
        Ok(None)
    }

    fn source(&self, path: &Path) -> Option<&'a Path> {
        let mut files = self.namesakes.iter().map(PathBuf::as_path);
        files.find(|file| *file == path)
    }

    fn is_java(&self) -> bool {
        self.named.extension().is_some_and(|ext| ext == "java")
    }

    fn ambiguous(&self, first: &Path, second: &Path) -> Error {
        Error::Ambiguous {
            named: self.named.into(),
            first: first.into(),
            second: second.into(),
        }
    }
}

/// With Windows' separators read as such, and without `.` or a `..` that follows a name.
pub(crate) fn normalised(path: &Path) -> PathBuf {
    let text = path.to_str().map(|text| text.replace('\\', "/"));
    let mut plain = PathBuf::new();
    for part in text.as_deref().map_or(path, Path::new).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            part => plain.push(part),
        }
    }
    plain
}
