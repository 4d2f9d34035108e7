//! `check` as a team runs it: changed lines, a baseline, a configuration file and standard input.

use std::fs::File;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

use crate::check::{BUG, rows};
use crate::installed::has;
use crate::{Folder, assert_holds, run};

const OTHER_BUG: &str = "if (used <= size) stop();\n";

impl Folder {
    fn places(&self, words: &str) -> Vec<String> {
        rows(&self.check(words)["findings"], &["path", "line"])
    }

    /// Runs a script with repairkit on the path, and without the user's own settings of git.
    fn shell(&self, script: &str) -> Output {
        let programs = Path::new(env!("CARGO_BIN_EXE_repairkit")).parent().unwrap();
        let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
        let mut shell = Command::new("sh");
        shell
            .args(["-ec", script])
            .current_dir(self.path(""))
            .env("PATH", path);
        shell
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("PRE_COMMIT_HOME", self.path(".cache"));
        shell.output().unwrap()
    }

    pub fn git(&self, words: &str) {
        let output = self.shell(&format!(
            "git -c user.name=A -c user.email=a@example.com {words}"
        ));
        assert!(output.status.success(), "{output:?}");
    }

    fn commit(&self) {
        self.git("add .");
        self.git("commit -m Change");
    }
}

#[test]
fn only_lines_that_changed_since_a_reference_are_reported() {
    if !has("git") {
        return;
    }
    let (folder, padding) = (Folder::new(), "pad();\n".repeat(9));
    folder.git("init -b main");
    folder.write("src/my é.js", [BUG, &padding].concat());
    folder.write("old.js", [BUG, "moved();\n".repeat(20).as_str()].concat());
    folder.commit();
    folder.git("checkout -b topic");
    folder.write("src/my é.js", [BUG, &padding, OTHER_BUG].concat());
    folder.commit();
    let (_, stderr) = folder.exits(0, "check --changed --model @model");
    assert_holds(&stderr, &["passed over 2: unchanged"]);

    folder.git("mv old.js moved.js");
    folder.write("moved.js", folder.read("moved.js") + OTHER_BUG);
    folder.write("new.js", BUG);
    assert_eq!(
        folder.places("--changed"),
        ["./moved.js | 22", "./new.js | 1"]
    );
    assert_eq!(folder.places("src --changed main"), ["src/my é.js | 11"]);
    folder.fails(
        "check --changed absent --model @model",
        &["git cannot tell", "absent"],
    );
}

#[test]
fn an_edit_in_a_submodule_is_a_change() {
    if !has("git") {
        return;
    }
    let folder = Folder::new();
    folder.git("init -b main");
    folder.git("init -b inner lib");
    folder.write("lib/a.js", BUG);
    folder.write("app.js", BUG);
    folder.git("-C lib add .");
    folder.git("-C lib commit -m Start");
    folder.git("submodule add ./lib lib");
    folder.git("config submodule.lib.ignore all");
    folder.commit();
    folder.git("checkout -b topic");
    folder.write("lib/new.js", BUG);
    assert_eq!(folder.places("--changed"), ["./lib/new.js | 1"]);

    folder.write("lib/a.js", [BUG, OTHER_BUG].concat());
    folder.write("app.js", [BUG, OTHER_BUG].concat());
    let all = ["lib/a.js | 2", "lib/new.js | 1", "app.js | 2"];
    assert_eq!(folder.places("lib app.js --changed"), all);
    let mut hook = folder.command("check lib/a.js --changed --model @model");
    let (.., stderr) = run(hook.env("GIT_INDEX_FILE", folder.path(".git/index")));
    assert!(stderr.starts_with("1 warning in"), "{stderr}");

    folder.git("-C lib add .");
    folder.git("-C lib commit -m Change");
    assert_eq!(folder.places("lib app.js --changed main"), all);
}

#[test]
fn a_tracked_file_is_checked_whatever_git_would_ignore() {
    if !has("git") {
        return;
    }
    let folder = Folder::new();
    folder.write(".gitignore", "gen\n*.gen.js\n");
    folder.write(".ignore", "quiet.js\n");
    folder.write("sub/.gitignore", "d.js\n");
    let tracked = [
        "a.js",
        "b.gen.js",
        "gen/c.js",
        "gen/sub/e.js",
        "sub/d.js",
        "z.gen.js",
    ];
    for name in tracked.iter().chain(&["gen/quiet.js", "gen/untracked.js"]) {
        folder.write(name, BUG);
    }
    folder.git("init");
    for (repository, file) in [("sub", "d.js"), ("gen/sub", "e.js")] {
        folder.git(&format!("init {repository}"));
        folder.git(&format!("-C {repository} add -f {file}"));
        folder.git(&format!("-C {repository} commit -m Start"));
    }
    folder.git("add -f *.js gen/c.js gen/quiet.js gen/sub sub");
    let places = tracked.map(|name| format!("./{name} | 1"));
    assert_eq!(folder.places("."), places);
    assert_eq!(folder.places("--changed"), places);
    assert_eq!(folder.places("b.gen.js .").len(), places.len());
}

#[test]
fn sarif_names_files_from_the_root_of_the_repository() {
    if !has("git") {
        return;
    }
    let folder = Folder::new();
    folder.write("web/a.js", BUG);
    folder.git("init");
    folder.git("add .");
    let mut check = folder.command("check --model @model --format sarif");
    let (_, log, _) = run(check.current_dir(folder.path("web")));
    let log: Value = log.parse().unwrap();
    let uri = "/runs/0/results/0/locations/0/physicalLocation/artifactLocation/uri";
    assert_eq!(log.pointer(uri).unwrap(), "web/a.js");
}

#[test]
fn the_workflow_may_upload_in_a_private_repository() {
    let workflow = include_str!("../../../../examples/ci/code-scanning.yml");
    for permission in ["actions: read", "contents: read", "security-events: write"] {
        assert!(
            workflow.contains(&format!("\n  {permission}")),
            "{permission}"
        );
    }
}

#[test]
fn a_baseline_accepts_warnings_wherever_their_lines_move() {
    let folder = Folder::new();
    folder.write("src/a.js", [BUG, OTHER_BUG].concat());
    folder.write("src/b.js", BUG);
    let check = "check --baseline ci/accepted.json --model @model";
    folder.fails(check, &["--write-baseline"]);
    let (_, stderr) = folder.exits(0, &format!("{check} --write-baseline"));
    assert_eq!(
        stderr,
        "0 warnings in 2 files (3 lines); 3 in the baseline\n"
    );

    folder.write(
        "src/a.js",
        ["\u{feff}", OTHER_BUG, "\r\n  poll( 100,\r\n tick );\n", BUG].concat(),
    );
    assert_eq!(
        folder.places("src --baseline ci/accepted.json"),
        ["src/a.js | 5"]
    );
    // Writing for one file keeps the entries of the others.
    folder.succeeds("check src/a.js --baseline ci/accepted.json --write-baseline --model @model");
    assert_eq!(folder.check("--baseline ci/accepted.json")["accepted"], 4);

    folder.write("package.json", "{}");
    folder.fails(
        "check --baseline package.json --write-baseline --model @model",
        &["not a baseline"],
    );
    assert_eq!(folder.read("package.json"), "{}");
    let accepted = folder.read("ci/accepted.json");
    folder.write(
        "new.json",
        accepted.replace("\"version\": 1", "\"version\": 9"),
    );
    folder.fails("check --baseline new.json --model @model", &["version 9"]);
}

#[test]
fn a_new_copy_of_an_accepted_warning_is_reported_among_the_changes() {
    if !has("git") {
        return;
    }
    let (folder, old) = (Folder::new(), ["pad();\n", BUG].concat());
    folder.git("init");
    folder.write("src/a.js", &old);
    folder.git("add .");
    assert_eq!(folder.places("src --changed"), ["src/a.js | 2"]);
    folder.succeeds("check --write-baseline --model @model");
    folder.commit();
    folder.write("src/a.js", [BUG, &old].concat());
    let words = "src/a.js --changed --baseline repairkit-baseline.json";
    assert_eq!(folder.places(words), ["src/a.js | 1"]);

    // As git runs a hook in a linked work tree.
    let mut hook = folder.command("check src/a.js --changed --model @model");
    let output = hook.env("GIT_DIR", folder.path(".git")).output().unwrap();
    assert!(output.stderr.starts_with(b"1 warning in"), "{output:?}");
}

#[test]
fn a_configuration_file_excludes_and_switches_off() {
    let folder = Folder::new();
    for name in ["app/src/a.js", "app/src/a.test.js", "app/dist/b.js"] {
        folder.write(name, [BUG, OTHER_BUG].concat());
    }
    let settings =
        "\u{feff}exclude = ['/dist', '*.test.js']\r\n[bugs]\r\nwrong-operator = false\r\n";
    folder.write("app/repairkit.toml", settings);
    assert_eq!(folder.places("app"), ["app/src/a.js | 1"]);
    assert_eq!(
        folder.places("app/dist/b.js app/src/a.js"),
        ["app/src/a.js | 1"]
    );
    assert_eq!(folder.places("--exclude app/src").len(), 2);
    assert_eq!(folder.places("app --exclude !dist").len(), 2);
    let diff = folder.succeeds("fix app/src/a.js --model @model");
    assert!(!diff.contains("+if"));

    folder.write("app/repairkit.toml", "threshold = 1");
    assert_eq!(folder.places("app/dist").len(), 0);
    assert_eq!(folder.places("app/dist --threshold 0").len(), 2);
    for (settings, parts) in [
        ("model = 'exec:sh'", ["`model`", "`exclude`"]),
        ("threshold = 2", ["threshold", "0 to 1"]),
        ("bugs.swaped = false", ["swaped", "swapped-arguments"]),
        ("exclude = ['a{']", ["repairkit.toml", "a{"]),
    ] {
        folder.write("app/repairkit.toml", settings);
        folder.fails("check app --model @model", &parts);
    }
}

#[test]
fn standard_input_is_checked_under_the_given_name() {
    let folder = Folder::new();
    folder.write("unsaved", ["let a: number;\n", BUG].concat());
    let check = |words: &str| {
        let mut command = folder.command(&format!("check --model @model --format json {words}"));
        run(command.stdin(File::open(folder.path("unsaved")).unwrap()))
    };
    let report: Value = check("--stdin-filename src/a.ts").1.parse().unwrap();
    assert_eq!(
        rows(&report["findings"], &["path", "line"]),
        ["src/a.ts | 2"]
    );
    for (words, status) in [
        ("- --stdin-filename a.ts", 1),
        ("--stdin-filename a.ts --exclude *.ts", 0),
        ("--stdin-filename a.js", 2),
        ("--stdin-filename a.txt", 2),
        ("-", 2),
    ] {
        assert_eq!(check(words).0, Some(status), "{words}");
    }
}

#[cfg(feature = "model-js")]
#[test]
#[ignore = "needs pre-commit and check-jsonschema on the PATH"]
fn the_recipes_pass_their_own_tools() {
    let folder = Folder::new();
    // Two different bugs, since a call that another file repeats is less suspect.
    let old = include_str!("../../../../examples/retry.js");
    let new = include_str!("../../../../examples/thumbnail.js");
    let workflow = include_str!("../../../../examples/ci/code-scanning.yml");
    let status = |script| folder.shell(script).status.code();
    folder.write("workflow.yml", workflow);
    folder.write(
        ".pre-commit-config.yaml",
        include_str!("../../../../examples/ci/pre-commit-config.yaml"),
    );
    folder.write("old.js", old);
    folder.write("repairkit.toml", "threshold = 0.4");
    assert_eq!(status("repairkit check old.js"), Some(1));
    folder.git("init");
    folder.commit();

    folder.write("old.js", [old, "done();\n"].concat());
    assert_eq!(status("git add old.js; pre-commit run"), Some(0));
    folder.write("new.js", new);
    let refused = folder.shell("git add new.js; pre-commit run");
    assert!(!refused.status.success());
    assert!(String::from_utf8_lossy(&refused.stdout).contains("new.js:8:10"));

    assert_eq!(
        status("check-jsonschema --builtin-schema vendor.github-workflows workflow.yml"),
        Some(0)
    );
    let step = workflow
        .lines()
        .find_map(|line| line.trim().strip_prefix("- run: "))
        .unwrap();
    assert_eq!(status(step), Some(0));
    assert!(folder.read("repairkit.sarif").contains("new.js"));
    folder.write("repairkit.toml", "threshold = 2");
    assert_eq!(status(step), Some(1));
}
