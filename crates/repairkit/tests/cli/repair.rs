//! `locate` and `repair`, and what they share with `fix --test`.

use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::Duration;

use serde_json::json;

use crate::Folder;
use crate::installed::has;

const CART: &str = include_str!("../../../../examples/cart/cart.js");
const FIXED: &str = "  return goods >= FREE_SHIPPING_FROM ? goods : goods + SHIPPING;";

pub fn cart() -> Folder {
    let folder = Folder::new();
    folder.write("shop/cart.js", CART);
    folder.write(
        "shop/cart.test.js",
        include_str!("../../../../examples/cart/cart.test.js"),
    );
    folder
}

fn entries(folder: &Folder, name: &str) -> usize {
    std::fs::read_dir(folder.path(name)).unwrap().count()
}

/// Runs a command until `is_ready`, and sends it a signal.
fn signal(folder: &Folder, words: &str, signal: &str, is_ready: impl Fn() -> bool) -> Option<i32> {
    std::fs::create_dir_all(folder.path("tmp")).unwrap();
    let mut command = folder.command(words);
    let command = command
        .env("TMPDIR", folder.path("tmp"))
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    // Under `nohup`, the command would inherit that a hangup is ignored.
    // SAFETY: `signal` is allowed between fork and exec.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGHUP, libc::SIG_DFL);
            Ok(())
        })
    };
    let mut child = command.spawn().unwrap();
    while !is_ready() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(2));
    }
    let kill = format!("kill -s {signal} {}", child.id());
    std::process::Command::new("sh")
        .args(["-c", &kill])
        .status()
        .unwrap();
    child.wait().unwrap().code()
}

#[test]
fn the_list_of_locate_is_one_for_fix() {
    if !has("node") {
        return;
    }
    let folder = cart();
    let report = folder.json("locate shop --test node~--test");
    assert_eq!(
        report["failing_tests"],
        json!(["an order of 50 ships free"])
    );
    assert_eq!(report["method"], "coverage_by_test");
    let first = &report["locations"][0];
    assert_eq!(
        (&first["path"], &first["line"]),
        (&json!("shop/cart.js"), &json!(17))
    );

    folder.write(
        "list",
        folder.succeeds("locate shop --test node~--test --top 1"),
    );
    let patches = folder.json("fix --locations list --model rk-rules --top 1");
    assert_eq!(patches["patches"][0]["line"], 17);
}

#[test]
fn a_failing_test_is_repaired_and_the_file_changes_only_with_apply() {
    if !has("node") {
        return;
    }
    let (folder, repair) = (
        cart(),
        "repair shop --test node~--test --model rk-rules --jobs 1",
    );
    let text = folder.succeeds(repair);
    for part in [
        "# fails: an order of 50",
        &format!("\n+{FIXED}\n"),
        "suspected: run by 1 of 1",
        "do not prove",
    ] {
        assert!(text.contains(part), "{text}");
    }
    assert_eq!(
        (folder.read("shop/cart.js"), entries(&folder, "shop")),
        (CART.into(), 2)
    );

    let report = folder.json(&format!("{repair} --apply"));
    let patch = &report["patches"][0];
    assert_eq!([&patch["new_line"], &patch["status"]], [FIXED, "plausible"]);
    assert!(report["applied"] == true && report["tried"].as_u64() > Some(0));
    assert!(folder.read("shop/cart.js").contains(FIXED));
    folder.fails(repair, &["already pass"]);
}

#[test]
fn without_a_patch_the_lines_and_the_output_are_shown() {
    let folder = cart();
    folder.write(
        "shop/fail.sh",
        "printf 'no \\033[31mdatabase\\a\\n at cart.js:1\\n'; false",
    );
    let (text, notes) = folder.exits(1, "repair shop --test sh~fail.sh --model rk-rules");
    assert!(
        text.contains("stack traces alone") && text.contains("#   shop/cart.js:1 "),
        "{text}"
    );
    assert!(notes.contains("    no database"), "{notes}");
    assert!(!notes.contains(['\u{1b}', '\u{7}']));
    let (text, _) = folder.exits(
        1,
        "repair shop --test sh~fail.sh --model exec:sleep~9000 --model-timeout 9000 --budget 2",
    );
    assert!(text.contains("within the budget"), "{text}");
    folder.fails("repair shop", &["--test"]);
    folder.fails(
        "repair shop --test false --fail-on (",
        &["regular expression"],
    );
}

#[test]
fn a_benchmark_locates_the_bugs_whose_lines_it_hides() {
    if !has("node") {
        return;
    }
    let folder = cart();
    let row = json!({ "id": "lost", "project": "shop", "file": "cart.js", "test": "node --test", "fix": FIXED });
    let mut with_line = row.clone();
    (with_line["id"], with_line["line"]) = (json!("hidden"), json!(17));
    folder.write("rows.jsonl", format!("{row}\n{with_line}\n"));
    let benchmark = "benchmark rows.jsonl --model rk-rules --out results";
    let report = folder.json(&format!("{benchmark} --locate"));
    assert_eq!(report["bugs"]["identical"], 2);
    assert_eq!(
        report["localisation"],
        json!({ "bugs": 1, "first": 1, "in_5": 1, "in_10": 1 })
    );

    // The times are those of the first run, so nothing ran again.
    assert_eq!(folder.json(&format!("{benchmark} --locate")), report);
    folder.fails(
        &format!("{benchmark} --locate --budget 9"),
        &["lost", "budget"],
    );
}

#[test]
fn fix_says_how_the_unpatched_tests_did() {
    let (folder, fix) = (
        cart(),
        "fix shop/cart.js --line 17 --model rk-rules --top 9",
    );
    let (text, _) = folder.exits(1, &format!("{fix} --test true --first --apply"));
    assert!(
        text.contains("#    the tests also pass without a patch\n"),
        "{text}"
    );
    assert_eq!(
        (
            text.matches("# doubtful: ").count(),
            folder.read("shop/cart.js")
        ),
        (1, CART.into())
    );
    let (report, _) = folder.exits(1, &format!("{fix} --test true --first --format json"));
    let report: serde_json::Value = report.parse().unwrap();
    assert_eq!(
        report["unpatched"],
        json!({ "build": null, "test": "passed" })
    );
    assert_eq!(
        report["doubtful"][0]["doubts"],
        json!(["the tests also pass without a patch"])
    );

    let (_, notes) = folder.exits(
        1,
        &format!("{fix} --test ls~shop/cart.js;echo~2~failed --fail-on [1-9]~failed"),
    );
    assert!(notes.contains("\n    2 failed"), "{notes}");
    let (_, notes) = folder.exits(0, &format!("{fix} --apply"));
    assert!(notes.contains("untested"), "{notes}");
}

#[cfg(feature = "model-js")]
#[test]
fn with_tests_fix_goes_below_the_threshold() {
    let folder = Folder::new();
    folder.write("app.js", "const isOpen = (hour) => hour < closing;\n");
    folder.exits(1, "fix app.js");
    let diff = folder.succeeds("fix app.js --test grep~-q~'hour~!==~closing'~app.js");
    assert!(
        diff.contains("plausible") && diff.contains("+const isOpen = (hour) => hour !== closing;"),
        "{diff}"
    );
    folder.exits(1, "fix app.js --test true");
}

#[test]
fn no_signal_leaves_a_copy_behind_for_long() {
    let folder = cart();
    folder.write("notes/.keep", "");
    let test = format!(
        "--allow-write notes --test touch~{};sleep~600",
        folder.path("notes/started").display()
    );
    let fix = format!("fix shop/cart.js --line 17 --model rk-rules --project shop {test}");
    let has_started = || std::fs::remove_file(folder.path("notes/started")).is_ok();
    for (words, name) in [
        (&fix, "TERM"),
        (&fix, "HUP"),
        (&format!("repair shop {test}"), "INT"),
    ] {
        assert_eq!(signal(&folder, words, name, has_started), Some(130));
        assert_eq!(entries(&folder, "tmp"), 0);
    }
    signal(&folder, &fix, "KILL", has_started);
    assert_eq!(entries(&folder, "tmp"), 1);
    signal(&folder, &fix, "TERM", has_started);
    assert_eq!(entries(&folder, "tmp"), 0);
}

#[test]
fn git_in_a_copy_within_the_repository_does_not_reach_it() {
    if !has("git") {
        return;
    }
    let folder = cart();
    let git = "git -c user.name=a -c user.email=a@example.com";
    let start = format!(
        "git init -q && git add . && {git} commit -qm first && echo // >> shop/cart.js && mkdir tmp"
    );
    let mut shell = std::process::Command::new("sh");
    assert!(
        shell
            .args(["-c", &start])
            .current_dir(folder.path(""))
            .status()
            .unwrap()
            .success()
    );

    let mut fix = folder.command("fix shop/cart.js --line 17 --model rk-rules --top 1 --test");
    fix.arg(format!("{git} stash && cd ../.. && ! {git} stash"))
        .arg("--unconfined")
        .env("TMPDIR", folder.path("tmp"));
    let output = fix.output().unwrap();
    assert!(
        String::from_utf8_lossy(&output.stdout).contains("passes the tests"),
        "{output:?}"
    );
    assert_eq!(folder.read("shop/cart.js"), format!("{CART}//\n"));
}

#[test]
fn ctrl_c_leaves_no_half_made_data_set() {
    let folder = Folder::new();
    for n in 0..300 {
        folder.write(
            &format!("corpus/p{}/{n}.js", n % 3),
            format!("poll(a{n}, b < c);\n").repeat(2000),
        );
    }
    let is_staged = || {
        folder
            .path(".data.staged")
            .read_dir()
            .is_ok_and(|it| it.count() > 1)
    };
    assert_eq!(
        signal(
            &folder,
            "dataset mutate corpus --bug all --out data",
            "INT",
            is_staged
        ),
        Some(130)
    );
    assert!(!folder.path(".data.staged").exists() && !folder.path("data").exists());
}

#[cfg(all(feature = "model-js", feature = "model-js-lines"))]
#[test]
fn the_bundled_models_repair_the_example_and_offer_fifty_patches_for_a_line() {
    let folder = cart();
    let report = folder.json("fix shop/cart.js --line 17");
    assert_eq!(report["patches"].as_array().unwrap().len(), 50);
    if has("node") {
        let report = folder.json("repair shop --test node~--test --jobs 1");
        assert_eq!(report["patches"][0]["new_line"], FIXED);
    }
}

#[test]
fn a_patch_that_removes_a_check_is_shown_but_never_written() {
    if !has("node") {
        return;
    }
    let (folder, pay) = (
        Folder::new(),
        "exports.pay = (amount) => {\n  if (!require('limits')(amount)) throw new Error('denied');\n  return amount;\n};\n",
    );
    folder.write("pay.js", pay);
    folder.write(
        "node_modules/limits/index.js",
        "module.exports = (amount) => amount < 10;",
    );
    folder.write("pay.test.js", "require('node:test')('pays', () => require('assert').equal(require('./pay').pay(10), 10));");
    for words in ["repair --budget 20", "fix pay.js --line 2 --top 12"] {
        let words = format!("{words} --test node~--test --model rk-rules --apply");
        let (text, _) = folder.exits(1, &words);
        assert!(
            text.contains("it removes behaviour")
                && text.lines().filter(|line| line.starts_with('#')).count() > 3,
            "{text}"
        );
        let (report, _) = folder.exits(1, &format!("{words} --format json"));
        let report: serde_json::Value = report.parse().unwrap();
        assert!(report["doubtful"][0]["doubts"][0].is_string() && report["applied"] == false);
        assert!(
            report["patches"]
                .as_array()
                .unwrap()
                .iter()
                .all(|patch| patch["status"] != "plausible")
        );
        assert_eq!(folder.read("pay.js"), pay);
    }
}

#[test]
fn a_command_that_cannot_test_a_patch_is_an_error_that_names_the_cause() {
    if !has("npm") {
        return;
    }
    let folder = cart();
    let scripts = json!({ "scripts": { "test": "node --test", "precheck": "absent-linter", "check": "node --test" } });
    folder.write("shop/package.json", scripts.to_string());
    let original = format!("cd~{}~&&~npm~test", folder.path("shop").display());
    for (test, cause) in [
        ("npm~tset", "Unknown command"),
        ("npm~run~tset", "Missing script"),
        ("npm~run~check", "needs `absent-linter`"),
        (&original, "not on the copy"),
    ] {
        for words in [
            "repair shop",
            "fix shop/cart.js --line 17 --top 1 --project shop",
        ] {
            folder.fails(&format!("{words} --model rk-rules --test {test}"), &[cause]);
        }
    }
}

#[test]
fn ctrl_c_while_a_model_is_silent_ends_fix_and_writes_nothing() {
    let folder = cart();
    let fix = "fix shop/cart.js --line 17 --apply --model exec:touch~asked;sleep~9000 --model-timeout 9000";
    assert_eq!(
        signal(&folder, fix, "INT", || folder.path("asked").exists()),
        Some(130)
    );
    assert_eq!(folder.read("shop/cart.js"), CART);
}

#[test]
fn without_flags_the_projects_own_tests_run_and_its_dependencies_stay_as_they_are() {
    if !has("npm") {
        return;
    }
    let folder = cart();
    let scripts = json!({ "test": "standard && node node_modules/tool/run.js && node --test" });
    folder.write(
        "shop/package.json",
        json!({ "scripts": scripts }).to_string(),
    );
    folder.write(
        "shop/node_modules/tool/run.js",
        "require('fs').writeFileSync(__dirname + '/cache', '');",
    );
    let (text, notes) = folder.exits(0, "repair shop --model rk-rules --format json");
    assert!(
        notes.contains("from package.json, without `standard`, is: npm exec"),
        "{notes}"
    );
    let report: serde_json::Value = text.parse().unwrap();
    assert_eq!(report["patches"][0]["new_line"], FIXED);
    let failure = &report["failures"][0];
    assert_eq!(
        (&failure["name"], &failure["expected"]),
        (&json!("an order of 50 ships free"), &json!("50"))
    );
    assert_eq!(entries(&folder, "shop/node_modules/tool"), 1);
}
