//! The command with which a project runs its own tests.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde::Deserialize;

use crate::Error;

/// Programs that only check the code's style or its types.
pub(crate) const LINTERS: [&str; 20] = [
    "attw",
    "biome",
    "dprint",
    "eclint",
    "eslint",
    "jscs",
    "jshint",
    "knip",
    "markdownlint",
    "neostandard",
    "oxlint",
    "prettier",
    "publint",
    "semistandard",
    "standard",
    "stylelint",
    "tsd",
    "tslint",
    "tstyche",
    "xo",
];
/// The same for Maven's plugins, which may be bound to a phase before the tests.
pub(crate) const MAVEN_WITHOUT_LINTERS: &str = "-Dcheckstyle.skip -Dspotless.check.skip -Dpmd.skip -Dspotbugs.skip -Drat.skip -Dlicense.skip -Dformatter.skip -Dfmt.skip -Dspring-javaformat.skip -Danimal.sniffer.skip";
/// Each package manager, and a file that shows it.
const MANAGERS: [(&str, &str); 2] = [("pnpm", "pnpm-lock.yaml"), ("yarn", "yarn.lock")];
/// Programs that run the scripts that they are given.
const SCRIPT_RUNNERS: [&str; 4] = ["npm-run-all", "npm-run-all2", "run-s", "run-p"];
const LAUNCHERS: [&str; 5] = ["npx", "cross-env", "yarn", "pnpm", "exec"];
/// A command whose output is only the arguments of another.
static SUBSTITUTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\([^()]*\)").expect("it is valid"));
/// Scripts may call each other without end.
const DEEPEST: usize = 8;

/// A test command, and where it was found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TestCommand {
    /// What the shell is given, in the project's folder.
    pub text: String,
    /// The file that declares it, such as `package.json`.
    pub manifest: &'static str,
    /// The steps that were left out because they only check style, types or dependencies.
    pub linters: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Package {
    scripts: BTreeMap<String, serde_json::Value>,
    package_manager: String,
}

impl TestCommand {
    /// That of `package.json`, or else of Maven, Gradle or Ant. Those do not go online unless `is_online`.
    pub fn find(project: &Path, is_online: bool) -> Result<Self, Error> {
        let has = |name: &str| project.join(name).is_file();
        let offline = if is_online { "" } else { " --offline" };
        let tool = |wrapper: &str, program: &str| match has(wrapper) {
            true => format!("sh {wrapper}"),
            false => program.into(),
        };
        let declared = |manifest, text| Self {
            text,
            manifest,
            linters: Vec::new(),
        };
        let gradle = [
            "build.gradle",
            "build.gradle.kts",
            "settings.gradle",
            "settings.gradle.kts",
        ];
        let ant = fs::read_to_string(project.join("build.xml")).unwrap_or_default();
        if let Some(command) = Self::of_package(project)? {
            Ok(command)
        } else if has("pom.xml") {
            let pom = fs::read_to_string(project.join("pom.xml")).unwrap_or_default();
            let names_plugin =
                |option: &&str| pom.contains(option[2..].split('.').next().unwrap_or_default());
            let skips = MAVEN_WITHOUT_LINTERS
                .split(' ')
                .filter(names_plugin)
                .flat_map(|option| [" ", option]);
            let (maven, skips) = (tool("mvnw", "mvn"), String::from_iter(skips));
            Ok(declared(
                "pom.xml",
                format!("{maven} --batch-mode{offline}{skips} test"),
            ))
        } else if let Some(manifest) = gradle.into_iter().find(|name| has(name)) {
            let gradle = if has("gradlew") {
                "./gradlew"
            } else {
                "gradle"
            };
            Ok(declared(manifest, format!("{gradle}{offline} test")))
        } else if ant.contains("name=\"test\"") {
            Ok(declared("build.xml", "ant test".into()))
        } else {
            Err(Error::NoTestCommand)
        }
    }

    fn of_package(project: &Path) -> Result<Option<Self>, Error> {
        let path = project.join("package.json");
        let Ok(text) = fs::read_to_string(&path) else {
            return Ok(None);
        };
        let package: Package =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|cause| {
                Error::Report {
                    path,
                    cause: cause.to_string(),
                }
            })?;
        // `npm init` writes a script that only says so.
        if package
            .script("test")
            .is_none_or(|script| script.contains("no test specified"))
        {
            return Ok(None);
        }
        let project = project.canonicalize().unwrap_or(project.into());
        let is_above = |name: &str| project.ancestors().any(|folder| folder.join(name).exists());
        let is_installed = |name: &str| {
            std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
                .any(|folder| folder.join(name).is_file())
        };
        let manager = (MANAGERS.into_iter())
            .find(|(name, lock)| {
                (package.package_manager.starts_with(name) || is_above(lock)) && is_installed(name)
            })
            .map_or("npm", |(name, _)| name);
        let mut linters = Vec::new();
        let text = match package.without_linters("test", &mut linters, DEEPEST) {
            Some(steps) if !steps.is_empty() => {
                let run = if is_above(".pnp.cjs") {
                    "yarn exec"
                } else {
                    "npm exec -c"
                };
                format!("{run} {}", quoted(&steps.join(" && ")))
            }
            _ => {
                linters.clear();
                format!("{manager} test")
            }
        };
        Ok(Some(Self {
            text,
            manifest: "package.json",
            linters,
        }))
    }
}

impl Package {
    fn script(&self, name: &str) -> Option<&str> {
        self.scripts.get(name)?.as_str()
    }

    /// The steps of a script and of those before and after it, if any has to be left out or changed.
    fn without_linters(
        &self,
        name: &str,
        linters: &mut Vec<String>,
        depth: usize,
    ) -> Option<Vec<String>> {
        let scripts = ["pre", "", "post"].map(|prefix| self.script(&format!("{prefix}{name}")));
        let (mut kept, mut is_changed) = (Vec::new(), false);
        for script in scripts.into_iter().flatten().filter(|_| depth > 0) {
            let mut steps: Vec<_> = script.split("&&").map(str::trim).collect();
            // Anything but a plain chain is the shell's business, as is all that runs in another folder.
            let is_plain = |step: &&str| {
                let step = SUBSTITUTION.replace_all(step, "");
                !step.contains([';', '|', '&', '(', '`']) && shlex::split(&step).is_some()
            };
            let end = match steps.iter().all(is_plain) {
                true => steps
                    .iter()
                    .take_while(|step| !step.starts_with("cd "))
                    .count(),
                false => 0,
            };
            let rest = steps.split_off(end);
            for step in steps {
                let new = self.step_without_linters(step, linters, depth - 1);
                is_changed |= new.is_some();
                kept.extend(new.unwrap_or_else(|| vec![step.into()]));
            }
            let rest = if end == 0 {
                script.into()
            } else {
                rest.join(" && ")
            };
            kept.extend((!rest.is_empty()).then(|| format!("({rest})")));
        }
        is_changed.then_some(kept)
    }

    fn step_without_linters(
        &self,
        step: &str,
        linters: &mut Vec<String>,
        depth: usize,
    ) -> Option<Vec<String>> {
        let words: Vec<_> = step.split_whitespace().collect();
        let mut plain = words.clone();
        plain.retain(|word| !matches!(*word, "-s" | "--silent"));
        if let ["npm" | "pnpm" | "yarn", "run" | "run-script", name]
        | ["npm" | "pnpm" | "yarn", name] = plain[..]
            && self.script(name).is_some()
        {
            return self.without_linters(name, linters, depth);
        }
        let is_preamble = |word: &str| word.contains('=') || LAUNCHERS.contains(&word);
        let program = words
            .iter()
            .find(|word| !is_preamble(word))?
            .rsplit('/')
            .next()?;
        let only_checks_types = program == "tsc" && words.contains(&"--noEmit");
        if LINTERS.contains(&program) || only_checks_types || is_audit(step) {
            linters.push(step.into());
            return Some(Vec::new());
        }
        if matches!(program, "react-scripts" | "craco") {
            return Some(vec![format!("CI=true {step}")]);
        }
        let mut kept = words.clone();
        kept.retain(|word| match (program, word.trim_end_matches("=true")) {
            (_, "--watch" | "--watchAll")
            | ("mocha" | "vitest" | "ava", "-w")
            | ("vitest", "watch") => false,
            _ => !SCRIPT_RUNNERS.contains(&program) || !self.only_lints(word, linters, depth),
        });
        let is_idle = SCRIPT_RUNNERS.contains(&program)
            && kept.iter().skip(1).all(|word| word.starts_with('-'));
        (kept != words).then(|| Vec::from_iter((!is_idle).then(|| kept.join(" "))))
    }

    /// Whether the scripts that a name or a pattern such as `lint:*` stands for are all linters.
    fn only_lints(&self, pattern: &str, linters: &mut Vec<String>, depth: usize) -> bool {
        let pattern = pattern.trim_matches(['"', '\'']);
        let prefix = pattern
            .ends_with('*')
            .then(|| pattern.trim_end_matches('*'));
        let fits =
            |name: &&String| prefix.map_or(*name == pattern, |prefix| name.starts_with(prefix));
        let mut found = Vec::new();
        let is_linter = |name: &String| {
            self.without_linters(name, &mut found, depth)
                .is_some_and(|steps| steps.is_empty())
        };
        let only_lints = self.scripts.keys().filter(fits).all(is_linter) && !found.is_empty();
        linters.extend(found.into_iter().filter(|_| only_lints));
        only_lints
    }
}

/// An audit asks a registry about the dependencies, so no patch can make it pass.
fn is_audit(step: &str) -> bool {
    let words = shlex::split(step.trim_start_matches("npx ")).unwrap_or_default();
    let without_versions = words.iter().filter_map(|word| word.split('@').next());
    matches!(
        Vec::from_iter(without_versions)[..],
        ["aud", ..] | ["npm" | "pnpm" | "yarn", "audit", ..]
    )
}

/// A word for `sh`.
pub(crate) fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
