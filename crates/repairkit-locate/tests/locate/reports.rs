use std::os::unix::fs::symlink;
use std::path::Path;

use repairkit_locate::{Error, Listed, Localisers, Method, Reports, Sources, Spectrum, TestRun};
use repairkit_patch::LocationList;

use crate::{Project, ranking, sources};

const CODE: &str = "function f() {\none();\ntwo();\nthree();\n}\nother();\n";
const JUNIT: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites><testsuite>
  <testcase classname="cart" name="is good"/>
  <testcase classname="cart" name="is bad"><failure message="no &amp; no"><![CDATA[
    at f (/ci/shop/src/a.js:4:1)]]></failure></testcase>
  <testcase classname="cart" name="is left out"><skipped/></testcase>
</testsuite></testsuites>
"#;
const LCOV: &str = "TN:is_good\nSF:/ci/shop/src/a.js\nDA:2,1\nDA:3,0\nend_of_record\n\
    TN:is_bad\nSF:src/a.js\nDA:2,1\nDA:3,1e3,checksum\nDA:4,0\nend_of_record\n";

fn read(lcov: Option<&str>, junit: Option<&str>) -> Result<(TestRun, Vec<String>), Error> {
    let (project, mut reports) = (Project::new(&[("src/a.js", CODE)]), Reports::default());
    if let Some(text) = lcov {
        project.write("lcov.info", text);
        reports.lcov.push("lcov.info".into());
    }
    if let Some(text) = junit {
        project.write("reports/TEST-cart.xml", text);
        reports.junit.push("reports".into());
    }
    let run = reports.read(project.root(), "", &sources(&project))?;
    let lines = ranking(&Localisers::builtin(), &run, &project);
    Ok((
        run,
        lines.iter().map(|it| it.replace("src/a.js:", "")).collect(),
    ))
}

#[test]
fn named_records_give_coverage_by_test_however_the_files_were_saved() {
    let ways: [fn(&str) -> String; 2] = [
        |it| it.into(),
        |it| format!("\u{feff}{}\r\n", it.replace('\n', "\r\n")),
    ];
    for way in ways {
        let (run, lines) = read(Some(&way(LCOV)), Some(&way(JUNIT))).unwrap();
        assert_eq!((run.method, run.tests.len()), (Method::CoverageByTest, 2));
        assert_eq!(
            run.failing().map(|it| &it.name).collect::<Vec<_>>(),
            ["cart.is bad"]
        );
        assert_eq!(lines, ["3", "2", "4"]);
    }
}

#[test]
fn either_report_works_alone() {
    let (run, lines) = read(Some(LCOV), None).unwrap();
    assert_eq!(run.method, Method::CoverageOfRun);
    assert_eq!(lines, ["2", "3"]);

    let (run, lines) = read(None, Some(JUNIT)).unwrap();
    assert_eq!(run.method, Method::StackTraces);
    assert_eq!(lines, ["4", "2", "3", "1"]);
}

#[test]
fn a_bad_report_is_named_with_its_cause() {
    for (lcov, junit, parts) in [
        (Some("SF:a.js\nDA:x,1\n"), None, ["lcov.info", "line 2"]),
        (Some("{}"), None, ["lcov.info", "not LCOV"]),
        (None, Some(&JUNIT[..90]), ["TEST-cart.xml", "not XML"]),
        (None, Some("<coverage/>"), ["reports", "no JUnit report"]),
        (None, Some("<testsuite/>"), ["reports", "no test that ran"]),
        (
            Some("SF:b.js\nDA:1,1\n"),
            None,
            ["lcov.info", "no source file"],
        ),
        (
            None,
            Some("<testsuite><testcase name='a'/></testsuite>"),
            ["tests", "already pass"],
        ),
    ] {
        let error = read(lcov, junit).unwrap_err().to_string();
        assert!(parts.iter().all(|it| error.contains(it)), "{error}");
    }
}

fn reports(lcov: &[&str], junit: &[&str]) -> Reports {
    let mut reports = Reports::default();
    reports.lcov.extend(lcov.iter().map(Into::into));
    reports.junit.extend(junit.iter().map(Into::into));
    reports
}

fn failure(attributes: &str, trace: &str) -> String {
    format!(
        "<testsuite><testcase name='a' {attributes}><failure>{trace}</failure></testcase></testsuite>"
    )
}

fn monorepo() -> Project {
    let project = Project::new(&[("package.json", "{}"), (".gitignore", "web/src/built.js")]);
    for package in ["api", "web"] {
        project.write(format!("{package}/package.json"), "{}");
        for file in ["src/index.js", "src/built.js", "test/index.js"] {
            project.write(format!("{package}/{file}"), CODE);
        }
        project.write(
            format!("{package}/src/main/java/shop/Cart.java"),
            "class Cart {}",
        );
    }
    project.write("api/src/main/java/shop/Order.java", "class Order {}");
    project.write("api/src/main/java/old/shop/Order.java", "class Order {}");
    project.write("api/src/routes.js", CODE);
    project
}

/// The files that the run's coverage names.
fn covered(run: &TestRun) -> Vec<&str> {
    let files = run.tests[0].setup.keys();
    files.map(|file| file.to_str().unwrap()).collect()
}

#[track_caller]
fn assert_says<T: std::fmt::Debug>(result: Result<T, Error>, parts: &[&str]) {
    let error = result.unwrap_err().to_string();
    assert!(parts.iter().all(|part| error.contains(part)), "{error}");
}

#[test]
fn coverage_is_of_the_reports_own_package() {
    let project = monorepo();
    let read = |report: &str, named: &str| {
        project.write(report, format!("SF:{named}\nDA:2,1\n"));
        reports(&[report], &[]).read(project.root(), "", &sources(&project))
    };
    let both = ["api/src/index.js", "web/src/index.js"];
    assert_says(read("lcov.info", "src/index.js"), &both);
    project.write("src/index.js", CODE);
    for (named, file) in [
        ("src/index.js", "web/src/index.js"),
        (".\\src\\index.js", "web/src/index.js"),
        ("/app/src/index.js", "web/src/index.js"),
        ("C:\\app\\src\\index.js", "web/src/index.js"),
        ("../api/src/index.js", "api/src/index.js"),
        ("api/src/index.js", "api/src/index.js"),
        ("/ci/api/src/index.js", "api/src/index.js"),
        (
            project.path("src/index.js").to_str().unwrap(),
            "src/index.js",
        ),
        ("shop/Cart.java", "web/src/main/java/shop/Cart.java"),
        ("shop/Order.java", "api/src/main/java/shop/Order.java"),
    ] {
        let run = read("web/coverage/lcov.info", named).unwrap();
        assert_eq!(covered(&run), [file], "{named}");
    }
    let from_either = read("web/coverage/lcov.info", "../src/index.js");
    assert_says(from_either, &["web/src/index.js or src/index.js"]);
    for of_another_package in ["src/built.js", "src/routes.js"] {
        let run = read("web/coverage/lcov.info", of_another_package);
        assert_says(run, &["no source file"]);
    }
}

#[test]
fn a_package_takes_only_its_own_part_of_a_repositorys_report() {
    let project = monorepo();
    project.write(".git/HEAD", "");
    let (web, front_end) = (project.path("web"), &repairkit_js::JavaScript as _);
    let sources = Sources::new(&web, [front_end]).unwrap();
    for start in ["", "/ci/shop/"] {
        let text =
            format!("SF:{start}api/src/index.js\nDA:2,1\nSF:{start}web/src/index.js\nDA:3,1\n");
        project.write("lcov.info", &text);
        let run = reports(&["../lcov.info"], &[]).read(&web, "", &sources);
        let lines = run.unwrap().tests[0]
            .lines_of(Path::new("src/index.js"))
            .collect::<Vec<_>>();
        assert_eq!(lines, [3]);
    }
}

#[test]
fn a_tests_file_and_frames_are_of_its_own_package() {
    let project = monorepo();
    let read = |report: &str, file: &str| {
        project.write(report, failure(file, "at f (src/index.js:2:1)"));
        reports(&[], &[report]).read(project.root(), "", &sources(&project))
    };
    for (report, file) in [
        ("web/out/junit.xml", "file='test/index.js'"),
        ("junit.xml", "file='web/test/index.js'"),
    ] {
        let test = read(report, file).unwrap().tests.remove(0);
        assert_eq!(test.file.unwrap(), Path::new("web/test/index.js"));
        assert_eq!(test.frames, [("web/src/index.js".into(), 2)]);
    }
    let tests = ["junit.xml", "api/test/index.js", "web/test/index.js"];
    assert_says(read("junit.xml", "file='test/index.js'"), &tests);
    assert_says(
        read("junit.xml", ""),
        &["api/src/index.js", "web/src/index.js"],
    );
}

#[test]
fn a_list_that_fits_two_files_or_none_is_an_error() {
    let project = monorepo();
    let rank = |list: &str| {
        project.write("list", list);
        let mut localisers = Localisers::empty();
        localisers.register(Listed(
            LocationList::read(project.path("list")).unwrap().locations,
        ));
        localisers.rank(
            &TestRun::new(Vec::new(), Method::StackTraces),
            &sources(&project),
        )
    };
    assert_says(
        rank("src/index.js:2"),
        &["api/src/index.js", "web/src/index.js"],
    );
    assert_says(rank("shop.Cart@1"), &["api/src/main", "web/src/main"]);
    assert_says(rank("1,api/src/index.js,2"), &["no source file"]);
    assert_eq!(
        rank("src/routes.js:2").unwrap()[0].file,
        Path::new("api/src/routes.js")
    );
}

#[test]
fn reports_are_found_at_any_depth_and_among_other_xml() {
    let suite = "<!DOCTYPE suite SYSTEM \"testng-1.0.dtd\"><suite name='Failed'/>";
    let project = Project::new(&[
        ("src/a.js", CODE),
        ("out/test/TEST-cart.xml", JUNIT),
        ("out/test/junitreports/TEST-cart.xml", JUNIT),
        ("out/test/testng-failed.xml", suite),
        (
            "out/testng-results.xml",
            "<testng-results><![CDATA[<testsuite>]]></testng-results>",
        ),
        ("out/empty.xml", ""),
    ]);
    let read = |path| reports(&[], &[path]).read(project.root(), "", &sources(&project));
    let run = read("out").unwrap();
    assert_eq!((run.tests.len(), run.failing().count()), (2, 1));
    assert_says(
        read("out/test/testng-failed.xml"),
        &["testng-failed.xml", "<suite>"],
    );
    assert_says(read("src"), &["src: there is no JUnit report"]);
    assert_says(read("absent"), &["absent: there is no JUnit report"]);
}

#[test]
fn a_command_that_fails_outside_its_tests_does_not_pass() {
    let passing = "<testsuite><testcase name='a'/></testsuite>";
    let project = Project::new(&[("src/a.js", CODE), ("junit.xml", passing)]);
    let run = reports(&[], &["junit.xml"]).read(project.root(), "lint failed", &sources(&project));
    assert_says(run, &["command failed", "no failing test", "lint failed"]);
}

#[test]
fn only_the_reports_of_this_run_count_and_nothing_outside_the_copy_is_deleted() {
    let old = [("old.xml", JUNIT), ("lcov.info", LCOV)];
    let (copy, outside) = (Project::new(&old), Project::new(&old));
    copy.write("src/a.js", CODE);
    copy.write("pom.xml", "<project/>");
    symlink(outside.root(), copy.path("linked")).unwrap();
    symlink(outside.path("old.xml"), copy.path("link.xml")).unwrap();
    let absolute = outside.root().to_str().unwrap();
    let above = format!("../{}", outside.root().file_name().unwrap().display());
    for folder in [".", "linked", absolute, &above] {
        let lcov = reports(&[&format!("{folder}/lcov.info")], &[]);
        let junit = reports(&[], &[folder]);
        for reports in [&lcov, &junit] {
            reports.remove_stale(copy.root());
            assert_says(
                reports.read(copy.root(), "", &sources(&copy)),
                &["command wrote no"],
            );
        }
        let new = copy.path(folder).join("new.xml");
        std::fs::write(&new, failure("", "")).unwrap();
        let run = junit.read(copy.root(), "", &sources(&copy)).unwrap();
        assert_eq!(run.tests.len(), 1);
        std::fs::remove_file(new).unwrap();
    }
    assert!(
        old.iter()
            .all(|(name, _)| outside.path(name).exists() && !copy.path(name).exists())
    );
    assert!(copy.path("pom.xml").exists());

    let lcov = reports(&["linked/lcov.info"], &[]);
    lcov.remove_stale(copy.root());
    let rewritten = std::fs::File::options()
        .write(true)
        .open(outside.path("lcov.info"));
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(1);
    rewritten.unwrap().set_modified(later).unwrap();
    assert!(lcov.read(copy.root(), "", &sources(&copy)).is_ok());
}

#[test]
fn tests_of_one_name_share_its_lines_and_a_line_counts_once_for_each() {
    let junit = "<testsuite><testcase classname='a' name='works'/><testcase name='other'/>\
        <testcase classname='b' name='works'><failure/></testcase></testsuite>";
    let lcov = "TN:works\nSF:a.js\nDA:2,1\nDA:3,1\nTN:\nSF:a.js\nDA:3,1\n";
    let project = Project::new(&[("a.js", CODE), ("junit.xml", junit), ("lcov.info", lcov)]);
    let (mut spectrum, sources) = (Localisers::empty(), sources(&project));
    spectrum.register(Spectrum);
    let run = reports(&["lcov.info"], &["junit.xml"]).read(project.root(), "", &sources);
    let suspects = spectrum.rank(&run.unwrap(), &sources).unwrap();
    let reasons = Vec::from_iter(suspects.iter().map(|it| (it.line, &*it.reasons[0])));
    let expected = [
        (2, "run by 1 of 1 failing and 1 of 2 passing tests"),
        (3, "run by 1 of 1 failing and 2 of 2 passing tests"),
    ];
    assert_eq!(reasons, expected);
}

#[test]
fn a_tracked_file_is_a_source_whatever_git_would_ignore() {
    if !crate::has("git") {
        return;
    }
    let project = Project::new(&[
        (".gitignore", "lib"),
        ("lib/a.js", CODE),
        ("lib/b.js", CODE),
    ]);
    project.shell("git init -q && git add -f lib/a.js");
    assert_eq!(
        Vec::from_iter(sources(&project).files()),
        [Path::new("lib/a.js")]
    );
}
