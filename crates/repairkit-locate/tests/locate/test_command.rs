use repairkit_locate::TestCommand;

use crate::Project;

fn found(files: &[(&str, &str)]) -> String {
    match TestCommand::find(Project::new(files).root(), false) {
        Ok(command) => command.text,
        Err(error) => error.to_string(),
    }
}

#[test]
fn a_script_loses_its_linters_and_its_watching() {
    for (scripts, expected) in [
        (r#""test": "mocha""#, "npm test"),
        (r#""test": "tsc && mocha", "pretest": "make""#, "npm test"),
        (
            r#""test": "xo && tsc --noEmit && ava""#,
            "npm exec -c 'ava'",
        ),
        (
            r#""test": "jest", "pretest": "npm run lint", "lint": "npx eslint .""#,
            "npm exec -c 'jest'",
        ),
        (
            r#""test": "npm run lint && npm run unit", "lint": "standard", "unit": "tap""#,
            "npm exec -c 'npm run unit'",
        ),
        (
            r#""test": "run-s lint unit:*", "lint": "prettier -c .""#,
            "npm exec -c 'run-s unit:*'",
        ),
        (
            r#""test": "eslint . && tape 'test/*.js'""#,
            r"npm exec -c 'tape '\''test/*.js'\'''",
        ),
        (
            r#""test": "xo && npm test --workspaces", "//": ["a comment"]"#,
            "npm exec -c 'npm test --workspaces'",
        ),
        (
            r#""test": "npm run unit --workspaces", "unit": "xo && jest""#,
            "npm test",
        ),
        (
            r#""test": "run-p --race serve e2e", "e2e": "mocha", "pree2e": "xo""#,
            "npm test",
        ),
        (
            r#""test": "npm-run-all -p lint:* unit", "lint:js": "yarn eslint .""#,
            "npm exec -c 'npm-run-all -p unit'",
        ),
        (
            r#""test": "eslint . && cd test && mocha""#,
            "npm exec -c '(cd test && mocha)'",
        ),
        (
            r#""test": "cross-env TZ=UTC craco test""#,
            "npm exec -c 'CI=true cross-env TZ=UTC craco test'",
        ),
        (
            r#""test": "eclint check $(git ls-files | grep js) && tape t.js""#,
            "npm exec -c 'tape t.js'",
        ),
        (
            r#""test": "ava", "posttest": "npx npm@'>= 10' audit && yarn audit && aud""#,
            "npm exec -c 'ava'",
        ),
        (r#""test": "tsc && yarn jest audit""#, "npm test"),
        (r#""test": "xo $(ls); ava $(ls)""#, "npm test"),
        (r#""test": "jest --watch""#, "npm exec -c 'jest'"),
        (r#""test": "eslint . || true && mocha""#, "npm test"),
        (r#""test": "eslint .""#, "npm test"),
        (r#""test": "npm test""#, "npm test"),
    ] {
        let package = format!("\u{feff}{{\"scripts\": {{{scripts}}}}}\r\n");
        assert_eq!(found(&[("package.json", &package)]), expected, "{scripts}");
    }
}

#[test]
fn each_build_tool_is_known_by_its_file() {
    let placeholder = (
        "package.json",
        r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#,
    );
    for (files, expected) in [
        (
            &[("pom.xml", ""), placeholder][..],
            "mvn --batch-mode --offline test",
        ),
        (
            &[("pom.xml", "maven-checkstyle-plugin"), ("mvnw", "")],
            "sh mvnw --batch-mode --offline -Dcheckstyle.skip test",
        ),
        (
            &[("settings.gradle.kts", ""), ("gradlew", "")],
            "./gradlew --offline test",
        ),
        (&[("build.xml", "<target name=\"test\"/>")], "ant test"),
    ] {
        assert_eq!(found(files), expected);
    }
    assert!(found(&[placeholder]).contains("--test"));
    assert!(
        found(&[("package.json", "{\n,")]).contains("package.json: key must be a string at line 2")
    );
}
