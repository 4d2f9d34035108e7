//! Whether a patch touches what judges it.

use std::path::Path;

use repairkit_locate::{Sources, TestRun};
use repairkit_patch::{Patch, Validation};
use serde_json::Value;

/// How the names of the files start that set up a runner, a build or a check before the tests.
const SETTINGS: &str = ".babelrc .c8rc .env .eslintrc .mocharc .npmrc .nycrc .swcrc .taprc Makefile build.gradle build.xml \
    gradle.properties gradlew junit-platform.properties mvnw nx.json pom.xml settings.gradle testng.xml tsconfig turbo.json vitest.workspace";
/// The same for the keys of `package.json`.
const PACKAGE_KEYS: &str = "ava babel c8 config jest mocha nyc scripts tap workspaces";

/// `file` is the path of the patch's one file within the project, and `run` is the unpatched one.
pub(crate) fn is_test_or_setting(
    patch: &Patch,
    file: &Path,
    run: &TestRun,
    sources: &Sources,
    validation: &Validation,
) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_source = sources.files().any(|source| source == file);
    let package =
        std::fs::read_to_string(validation.project.join("package.json")).unwrap_or_default();
    let scripts = json(&package)["scripts"].to_string();
    let commands = validation
        .build
        .iter()
        .chain(&validation.test)
        .chain([&scripts]);
    let mut words = commands.flat_map(|command| command.split([' ', '"', '\'', ';', '=', '\\']));
    let is_setting = match &*name {
        "package.json" => {
            let (old, new) = (json(patch.file().text()), json(&patch.text()));
            PACKAGE_KEYS.split(' ').any(|key| old[key] != new[key])
        }
        _ => {
            SETTINGS.split(' ').any(|start| name.starts_with(start))
                || !is_source && words.any(|word| file == Path::new(word.trim_start_matches("./")))
        }
    };
    is_setting || name.ends_with(".snap") || sources.is_for_tests(file, run)
}

fn json(text: &str) -> Value {
    text.trim_start_matches('\u{feff}')
        .parse()
        .unwrap_or_default()
}
