//! Reading the diffs of other tools.

use repairkit_core::Encoding;
use repairkit_patch::{Effect, Error, Patch};

use crate::Project;

const TEXT: &str = "a\nb\nc\n\nd\ne\nf\ng\nh\ni\nj\nk\n";
const HUNK: &str = "@@ -2,4 +2,4 @@\n b\n-c\n+C\n \n d\n";

fn parse(project: &Project, folder: &str, diff: &str) -> Result<Patch, Error> {
    Patch::parse(diff, &project.path(folder), Encoding::UTF_8)
}

#[test]
fn a_copy_becomes_what_git_and_diff_describe() {
    let changes = "sed -i 's/^b/B/; s/^k/K/' src/x.js && rm gone.js && mv 'é 1.js' moved.js \
        && mkdir -p new/er && printf made > new/er/y.js";
    let git = format!("git init -q && git add . && git commit -qm 1 && {changes} && git add -A");
    let undo = "git reset -q --hard";
    for script in [
        format!("{git} && git diff --cached && {undo}"),
        format!("{git} && git diff --cached --no-prefix -U0 && {undo}"),
        format!("{git} && git commit -qm '- 2' && git format-patch -1 --stdout && {undo} HEAD~"),
        format!(
            "cp -r . ../new && (cd ../new && {changes}) && cd .. && diff -ruN p new; rm -r new"
        ),
    ] {
        let project = Project::new(&[
            ("p/src/x.js", TEXT),
            ("p/gone.js", "x\n"),
            ("p/é 1.js", "y\nz\n"),
        ]);
        let patch = parse(&project, "p", &project.shell(&format!("cd p && {script}"))).unwrap();
        assert_eq!(patch.places().len(), 6, "{script}");
        let mut validation = project.validation(None, None);
        validation.project = project.path("p");
        let copy = validation.scratch().unwrap();
        copy.restore(&validation.cancel).unwrap();
        copy.apply(&patch).unwrap();
        project.write("ours.diff", patch.diff_in(&project.path("p")));
        project.shell("cp -r p again && cd again && git apply ../ours.diff");
        let root = copy.root().display();
        project.shell(&format!(
            "cd p && {changes} && diff -r -x .git . {root} && diff -r -x .git . ../again"
        ));
    }
}

#[test]
fn a_hunk_fits_however_it_was_named_counted_and_saved() {
    let saved: [fn(&str) -> String; 3] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| format!("moved\ndown\n{}", text.trim_end()),
    ];
    for save in saved {
        let project = Project::new(&[("api/src/x.js", &save(TEXT)), ("api/src/x.js.orig", "")]);
        let absolute = project.path("api/src/x.js").display().to_string();
        let named = |old: &str, new: &str| format!("--- {old}\n+++ {new}\n{HUNK}");
        let usual = named("a/src/x.js", "b/src/x.js");
        for diff in [
            named("src/x.js.orig\t2020-01-01", "src/x.js\t2020-01-02"),
            named("a/api/src/x.js", "b/api/src/x.js"),
            named(&absolute, &absolute),
            format!("\u{feff}{}", usual.replace('\n', "\r\n")),
            format!("This mends it:\n```diff\n{usual}```\nThat is all."),
            usual.replace("-2,4 +2,4", "-9,1 +9,1"),
            usual
                .replace("-2,4 +2,4", "-1,7 +1,9")
                .replace("\n \n", "\n\n")
                + "\n",
            usual
                .replace("@@ -2,4 +2,4 @@\n", "@@ -1,5 +1,5 @@\n a\n")
                .trim_end()
                .into(),
        ] {
            let patch =
                parse(&project, "api", &diff).unwrap_or_else(|error| panic!("{error}\n{diff}"));
            assert_eq!(patch.text(), save(&TEXT.replace('c', "C")), "{diff}");
            assert_eq!(patch.effect(), Effect::Change);
        }
    }
}

#[test]
fn a_diff_that_leaves_the_project_or_does_not_fit_is_refused() {
    let project = Project::new(&[
        ("p/x.js", TEXT),
        ("p/node_modules/m.js", TEXT),
        ("other.js", TEXT),
    ]);
    project.shell("ln -s .. p/up && ln -s ../nowhere.js p/dangling.js");
    let change = |name: &str| format!("--- {name}\n+++ {name}\n{HUNK}");
    let create = |name: &str| format!("--- /dev/null\n+++ {name}\n@@ -0,0 +1 @@\n+x\n");
    for (diff, cause) in [
        (change("../other.js"), "outside"),
        (change("a/other.js"), "outside"),
        (change("up/other.js"), "outside"),
        (change("node_modules/m.js"), "outside"),
        (create("b/../new.js"), "outside"),
        (create("b/new/../../new.js"), "outside"),
        (create("b/up/new.js"), "outside"),
        (create("b/.git/config"), "outside"),
        (create(&project.path("new.js").to_string_lossy()), "outside"),
        (create("b/dangling.js"), "dangling.js"),
        (create("b/x.js"), "exists already"),
        (change("y.js"), "y.js: there is no such file"),
        (change("x.js").replace("-c", "-z"), "hunk #1"),
        (
            change("x.js").replace("-c\n+C", "-C\n+c"),
            "has this change already",
        ),
        (change("x.js").replace("+C", "+c"), "changes nothing"),
        (change("x.js").replace(" b\n", "b\n"), "cannot be read"),
        (change("x.js") + "@@\n-k\n+K\n", "a hunk without"),
        (
            "diff --git a/x.js b/x.js\nBinary files a/x.js and b/x.js differ\n".into(),
            "binary",
        ),
        (String::new(), "cannot be read"),
    ] {
        let message = parse(&project, "p", &diff).expect_err(&diff).to_string();
        assert!(message.contains(cause), "{message}\n{diff}");
    }
}

#[test]
fn no_file_is_written_unless_all_can_be() {
    let project = Project::new(&[("x", "a\n"), ("y", "b\n")]);
    let both = Patch::combine(&[project.patch("y", "b", "B"), project.patch("x", "a", "A")]);
    let both = both.unwrap().unwrap();
    project.write("y", "c\n");
    assert!(matches!(both.apply(), Err(Error::Changed(_))));
    assert_eq!((project.read("x"), project.entries()), ("a\n".into(), 2));
    project.write("y", "b\n");
    both.apply().unwrap();
    assert_eq!(project.read("x") + &project.read("y"), "A\nB\n");
}
