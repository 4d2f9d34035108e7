use repairkit_locate::{Error, Localisers, Method, Reports, TestRun};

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
    assert_eq!(lines, ["4", "1", "2", "3"]);
}

#[test]
fn a_bad_report_is_named_with_its_cause() {
    for (lcov, junit, parts) in [
        (Some("SF:a.js\nDA:x,1\n"), None, ["lcov.info", "line 2"]),
        (Some("{}"), None, ["lcov.info", "not LCOV"]),
        (None, Some(&JUNIT[..90]), ["TEST-cart.xml", "not XML"]),
        (None, Some("<coverage/>"), ["TEST-cart.xml", "<coverage>"]),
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
