use repairkit_locate::{Listed, Localisers, Method, Spectrum, Test, TestRun};
use repairkit_patch::LocationList;

use crate::{Project, has, ranking, sources};

/// Its lines have equally much code.
const CODE: &str = "one(10000);\ntwo(20000);\ndiscount();\n// four\nif (five.x) {\n}\n";

fn test(name: &str, fails: bool, lines: &[(&str, &[u32])]) -> Test {
    let mut test = Test::new(name);
    test.failure = fails.then(String::new);
    for (file, lines) in lines {
        test.lines
            .insert(file.into(), lines.iter().copied().collect());
    }
    test
}

fn failing(lines: &[(&str, &[u32])]) -> TestRun {
    TestRun::new(vec![test("it", true, lines)], Method::CoverageByTest)
}

#[test]
fn a_lines_share_is_the_square_of_its_ochiai_score() {
    let project = Project::new(&[("a.js", CODE)]);
    let tests = vec![
        test("a", true, &[("a.js", &[1, 2, 3, 4, 6])]),
        test("b", true, &[("a.js", &[1, 3])]),
        test("c", false, &[("a.js", &[1, 2, 5])]),
    ];
    let mut localisers = Localisers::empty();
    localisers.register(Spectrum);
    let run = TestRun::new(tests, Method::CoverageByTest);
    let suspects = localisers.rank(&run, &sources(&project)).unwrap();

    // 2² / (2 × 2), 2² / (2 × 3) and 1² / (2 × 2), in twelfths.
    let shares: Vec<_> = suspects
        .iter()
        .map(|it| (it.line, (it.score * 23.0).round()))
        .collect();
    assert_eq!(shares, [(3, 12.0), (1, 8.0), (2, 3.0)]);
    assert_eq!(
        suspects[1].reasons,
        ["run by 2 of 2 failing and 1 of 1 passing tests"]
    );
}

#[test]
fn tests_their_helpers_settings_dependencies_and_generated_code_are_never_suspected() {
    let generated = format!("one();\n// @generated\n{CODE}");
    let files = [
        "src/a.js",
        "check.js",
        "src/a.spec.js",
        "test/helper.js",
        "unit_testing/case.js",
        "unit_testing/oracle.js",
        "jest.config.js",
        "node_modules/b/index.js",
        "dist/a.js",
        "ignored/a.js",
        "lib/built.js",
        "src/parser.js",
    ];
    let project = Project::new(&files.map(|it| (it, CODE)));
    project.write("src/parser.js", &generated);
    project.write(".gitignore", "ignored\n");
    let mut run = failing(&files.map(|it| (it, &[1][..])));
    run.tests.push(Test::new("other"));
    run.tests[0].file = Some("check.js".into());
    run.tests[1].file = Some("unit_testing/case.js".into());
    run.built.insert("src/a.js".into(), "lib/built.js".into());

    assert_eq!(
        ranking(&Localisers::builtin(), &run, &project),
        ["src/a.js:1"]
    );
}

#[test]
fn a_line_with_more_code_is_suspected_more() {
    let project = Project::new(&[("a.js", "f ( ) ; // a long remark\nf('éé', 1234);\n")]);
    let run = failing(&[("a.js", &[1, 2])]);
    let suspects = (Localisers::builtin().rank(&run, &sources(&project))).unwrap();
    let shares: Vec<_> = suspects
        .iter()
        .map(|it| (it.line, (it.score * 100.0).round(), it.reasons.len()))
        .collect();
    // 13 and 4 characters, each to the power of 0.6.
    assert_eq!(shares, [(2, 67.0, 1), (1, 33.0, 1)]);
}

#[test]
fn stack_traces_names_and_lists_break_ties() {
    let project = Project::new(&[("a.js", CODE), ("cart.js", CODE), ("list", "cart.js:5\n")]);
    let tied = failing(&[("a.js", &[1, 2, 3]), ("cart.js", &[1, 5])]);
    let first = |change: &dyn Fn(&mut Test, &mut Localisers)| {
        let (mut run, mut localisers) = (tied.clone(), Localisers::builtin());
        change(&mut run.tests[0], &mut localisers);
        ranking(&localisers, &run, &project).remove(0)
    };
    assert_eq!(first(&|_, _| {}), "a.js:1");
    assert_eq!(
        first(&|test, _| test.frames = vec![("a.js".into(), 2), ("a.js".into(), 1)]),
        "a.js:2"
    );
    assert_eq!(
        first(&|test, _| test.trail = vec![("a.js".into(), 3), ("a.js".into(), 1)]),
        "a.js:3"
    );
    assert_eq!(
        first(&|test, _| test.name = "gives a Discount".into()),
        "a.js:3"
    );
    assert_eq!(
        first(&|test, _| test.file = Some("test/cart.spec.js".into())),
        "cart.js:1"
    );
    let list = Listed(LocationList::read(project.path("list")).unwrap().locations);
    assert_eq!(first(&|_, all| all.register(list.clone())), "cart.js:5");
}

#[test]
fn uncommitted_lines_come_before_recent_ones_and_those_before_old_ones() {
    if !has("git") {
        return;
    }
    let project = Project::new(&[("a b.js", CODE)]);
    project.shell("git init -q && git add . && git commit -qm first");
    project.write("a b.js", CODE.replace("two", "second"));
    project.shell("git commit -qam second");
    project.write(
        "a b.js",
        CODE.replace("two", "second").replace("five", "fifth"),
    );

    let run = failing(&[("a b.js", &[1, 2, 5])]);
    assert_eq!(
        ranking(&Localisers::builtin(), &run, &project),
        ["a b.js:5", "a b.js:2", "a b.js:1"]
    );
}
