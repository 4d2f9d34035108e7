//! The projects of `tests/projects`, each under its real runner.

use std::path::Path;

use repairkit_locate::{Method, Runner};
use repairkit_patch::Status::{Compilable, Plausible, TimedOut, Uncompilable};
use repairkit_patch::{Status, Validation};

use crate::installed::{has, is_installed};
use crate::{Project, Replacing, allowing, search};

const JARS: &str = "/usr/share/java";
const BOUND: &str = "next <= end";
/// The two traced runs, two with the patch and two without.
const FULL_RUNS: usize = 6;
const JUNIT_4: (Runner, &str) = (Runner::Junit4, "shop.RangeTest.leavesOutTheLast");
const MAVEN: &str = "mvn --offline --batch-mode -Dmaven.repo.local=/usr/share/maven-repo";

fn copy_of(name: &str) -> Project {
    let project = Project::new(&[]);
    let original = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../tests/projects")
        .join(name);
    project.shell(&format!("cp -R '{}' 'my shop'", original.display()));
    project
}

/// The loop's line is found, the candidates get `statuses`, and the user's command runs `runs` times.
#[track_caller]
fn assert_repaired(
    project: &Project,
    (build, test): (Option<&str>, &str),
    (runner, failing): (Runner, &str),
    (bounds, statuses): (&[&str], &[Status]),
    runs: usize,
) {
    let files = "find 'my shop' -type f -exec cksum {} +";
    let before = project.shell(files);
    let notes = Project::new(&[]);
    let counted = format!("echo >> '{}'; {test}", notes.path("runs").display());
    let validation = allowing(
        &notes,
        Validation::new(project.path("my shop"), build, Some(&counted)),
    );
    let replacements: Vec<_> = bounds.iter().map(|new| (BOUND, *new)).collect();
    let searched = search(validation, &Replacing(&replacements), |_| {});

    assert_eq!(searched.slow_ways, [""; 0]);
    assert_eq!(searched.run.method, Method::CoverageByTest);
    let found: Vec<_> = searched
        .run
        .failing()
        .map(|it| (it.runner(), &*it.name))
        .collect();
    assert_eq!(found, [(runner, failing)]);
    assert_eq!(searched.statuses(), statuses, "{:?}", searched.found);
    let repair = &searched.found.unwrap().repairs[0];
    assert!(repair.patch.new_line().contains("next < end"));
    assert!(repair.suspect.reasons[0].starts_with("run by 1 of 1 failing and 0 of"));
    assert!(searched.suspects[..5].contains(&repair.suspect));
    assert_eq!(notes.shell("cat runs").len(), runs);
    assert_eq!(project.shell(files), before);
}

fn node(name: &str, runner: Runner, screens_by_command: usize) {
    let failing = (runner, "numbers > leave out the last");
    node_by("npm test", name, failing, screens_by_command);
}

/// Its runners lie in the folder above it, as in a workspace.
fn node_by(test: &str, name: &str, failing: (Runner, &str), screens_by_command: usize) {
    let modules = std::env::var("REPAIRKIT_NODE_MODULES");
    let needs_modules = name != "node-test";
    if !has("npm") || needs_modules && !is_installed("REPAIRKIT_NODE_MODULES", modules.is_ok()) {
        return;
    }
    let project = copy_of(name);
    if let Ok(modules) = modules {
        project.shell(&format!("ln -s '{modules}' node_modules"));
    }
    let candidates = (
        &["next > end", "next < end"][..],
        &[Compilable, Plausible][..],
    );
    // One more run stops at the first failure.
    let runs = FULL_RUNS + 1 + screens_by_command;
    assert_repaired(&project, (None, test), failing, candidates, runs);
    assert_batched(&project, test);
}

/// Many candidates share a process, and one that loops does not keep the right one from its turn.
#[track_caller]
fn assert_batched(project: &Project, test: &str) {
    let notes = Project::new(&[]);
    let log = notes.path("processes");
    let signed = |bound: &str| {
        let fs = "process.getBuiltinModule('fs')";
        format!("({fs}.appendFileSync({log:?}, process.pid + '\\n'), {bound})")
    };
    let mut bounds = vec!["next > end".to_owned(), "next == next".into()];
    bounds.extend((1..=12).map(|it| signed(&format!("next > end + {it}"))));
    bounds.push("next < end".into());
    let replacements: Vec<_> = bounds.iter().map(|new| (BOUND, &**new)).collect();
    let validation = allowing(
        &notes,
        Validation::new(project.path("my shop"), None, Some(test)),
    );
    let searched = search(validation, &Replacing(&replacements), |_| {});

    assert_eq!(searched.statuses()[..14], [Compilable; 14]);
    assert_eq!(searched.statuses()[14..], [Plausible]);
    let processes = notes.shell("uniq -c processes");
    assert_eq!(processes.split_whitespace().next(), Some("12"));
}

fn java(name: &str, jar: &str, commands: (Option<&str>, &str), failing: (Runner, &str)) {
    let has_jar = |name: &str| is_installed(name, Path::new(JARS).join(name).exists());
    if !has("javac") || !has_jar(jar) {
        return;
    }
    let bounds = [
        "next > end",
        "next <= missing",
        "next <= next + 0L",
        "next < end",
    ];
    let statuses = [Compilable, Uncompilable, TimedOut, Plausible];
    assert_repaired(
        &copy_of(name),
        commands,
        failing,
        (&bounds, &statuses),
        FULL_RUNS,
    );
}

#[test]
fn node_test() {
    node("node-test", Runner::NodeTest, 0);
}

#[test]
fn mocha() {
    node("mocha", Runner::Mocha, 0);
}

#[test]
fn mocha_with_typescript() {
    node("mocha-tsx", Runner::Mocha, 0);
}

#[test]
fn jest_under_a_script_with_its_own_node_options() {
    node("jest", Runner::Jest, 0);
}

#[test]
fn jest_with_the_runner_of_its_older_versions() {
    let failing = (Runner::Jest, "numbers leave out the last");
    node_by("npm test -- --testRunner=jest-jasmine2", "jest", failing, 0);
}

#[test]
fn tap() {
    node("tap", Runner::Tap, 0);
}

#[test]
fn vitest_with_typescript() {
    node("vitest", Runner::Vitest, 0);
}

#[test]
fn vitest_in_a_virtual_machine_and_with_concurrent_tests() {
    let failing = (Runner::Vitest, "numbers > leave out the last");
    node_by("npm test -- --pool=vmThreads", "vitest", failing, 0);
    node_by("npm test -- --sequence.concurrent", "vitest", failing, 0);
}

#[test]
fn mocha_under_nyc() {
    let failing = (Runner::Mocha, "numbers > leave out the last");
    node_by("npm exec -c 'nyc mocha'", "mocha", failing, 0);
}

#[test]
fn ava() {
    node_by(
        "npm run ava",
        "other-runners",
        (Runner::Ava, "leave out the last"),
        0,
    );
}

#[test]
fn jasmine() {
    let failing = (Runner::Jasmine, "numbers leave out the last");
    node_by("npm run jasmine", "other-runners", failing, 0);
}

#[test]
fn qunit_tape_and_uvu() {
    for (script, runner) in [
        ("qunit", Runner::Qunit),
        ("tape", Runner::Tape),
        ("uvu", Runner::Uvu),
    ] {
        let failing = (runner, "numbers > leave out the last");
        node_by(&format!("npm run {script}"), "other-runners", failing, 0);
    }
}

#[test]
fn typescript_that_the_command_compiles_is_compiled_for_each_candidate() {
    node("tsc", Runner::NodeTest, 2 + 2);
}

#[test]
fn junit_4() {
    let build =
        format!("mkdir -p out && javac -d out -cp {JARS}/junit4.jar src/*/java/shop/*.java");
    let test = format!("java -cp out:{JARS}/junit4.jar org.junit.runner.JUnitCore shop.RangeTest");
    java("junit4", "junit4.jar", (Some(&build), &test), JUNIT_4);
}

#[test]
fn junit_5() {
    let build = format!("javac -d out -cp {JARS}/junit-jupiter-api.jar src/*/java/shop/*.java");
    let jars = format!(
        "$(ls {JARS}/junit-platform-*[a-z].jar {JARS}/opentest4j-reporting-*[a-z].jar {JARS}/picocli.jar | tr '\\n' :)"
    );
    let test = format!(
        "java -cp {jars} org.junit.platform.console.ConsoleLauncher -cp out -c shop.RangeTest"
    );
    java(
        "junit5",
        "junit-jupiter-api.jar",
        (Some(&build), &test),
        (Runner::Junit5, "shop.RangeTest.leavesOutTheLast()"),
    );
}

#[test]
fn testng() {
    let build =
        format!("mkdir -p out && javac -d out -cp {JARS}/testng.jar src/*/java/shop/*.java");
    let test = format!(
        "java -cp out:{JARS}/testng.jar:{JARS}/jcommander.jar org.testng.TestNG -testclass shop.RangeTest"
    );
    java(
        "testng",
        "testng.jar",
        (Some(&build), &test),
        (Runner::Testng, JUNIT_4.1),
    );
}

/// The other module comes as a jar, and the test needs a property that Surefire sets.
#[test]
fn maven_with_two_modules() {
    if has("mvn") {
        java(
            "modules",
            "surefire-junit4.jar",
            (None, &format!("{MAVEN} package")),
            JUNIT_4,
        );
    }
}

#[test]
fn maven_offline() {
    if has("mvn") {
        java(
            "junit4",
            "surefire-junit4.jar",
            (None, &format!("{MAVEN} test")),
            JUNIT_4,
        );
    }
}

#[test]
fn gradle_with_two_projects() {
    if has("gradle") {
        java(
            "modules",
            "junit4.jar",
            (None, "gradle --offline test"),
            JUNIT_4,
        );
    }
}

#[test]
fn ant() {
    if is_installed("ant", Path::new("/usr/bin/ant").exists()) {
        java("junit4", "ant-junit4.jar", (None, "ant test"), JUNIT_4);
    }
}

#[test]
fn mocha_that_is_started_in_the_original_is_refused() {
    let modules = std::env::var("REPAIRKIT_NODE_MODULES");
    if !is_installed("REPAIRKIT_NODE_MODULES", modules.is_ok()) {
        return;
    }
    let project = copy_of("mocha");
    project.shell(&format!("ln -s '{}' node_modules", modules.unwrap()));
    let (shop, languages) = (project.path("my shop"), [&repairkit_js::JavaScript as _]);
    let test = format!("cd '{}' && npm test", shop.display());
    let sources = repairkit_locate::Sources::new(&shop, languages).unwrap();
    let traced = repairkit_locate::Tracing::new(Validation::new(&shop, None, Some(&test)))
        .run(&sources, |_| {});
    assert!(traced.unwrap_err().to_string().contains("not on the copy"));
}
