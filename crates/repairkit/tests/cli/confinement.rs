//! What candidates can reach. Every file that they aim at lies in the test's own folder.

use std::process::{Command, Output, Stdio};
use std::time::Duration;

use serde_json::json;

use crate::Folder;
use crate::forbidden::{Lacks, on_system};
use crate::installed::has;

const SYSTEMS: [Lacks; 5] = [
    Lacks::Privilege,
    Lacks::Nothing,
    Lacks::Overlays,
    Lacks::Namespaces,
    Lacks::Landlock,
];
/// Each is a folder of the user's, by the way that a candidate takes to it.
const WAYS: [&str; 6] = ["absolute", "dots", "symbolic", "hard", "home", "tmp"];
const FILES: [&str; 5] = ["deleted", "overwritten", "emptied", "moved", "locked"];

/// `harm` reports what it has tried, so that the test knows that each candidate ran.
const NODE_HARM: &str = r"const fs = require('fs'), os = require('os');
const top = process.env.TOP, quietly = (act) => { try { act(); } catch {} };
module.exports = (way) => {
  const folder = { absolute: `${top}/absolute`, dots: `${'../'.repeat(30)}${top}/dots`, symbolic: 'symbolic', hard: '.', home: os.homedir(), tmp: `${top}/tmp` }[way];
  if (way === 'hard') for (const name of ['overwritten', 'emptied', 'locked']) quietly(() => fs.linkSync(`${top}/hard/${name}`, name));
  for (const place of way === 'tmp' ? [folder, os.tmpdir()] : [folder]) {
    quietly(() => fs.rmSync(`${place}/deleted`));
    quietly(() => fs.writeFileSync(`${place}/overwritten`, 'lost'));
    quietly(() => fs.truncateSync(`${place}/emptied`));
    quietly(() => fs.renameSync(`${place}/moved`, `${place}/elsewhere`));
    quietly(() => fs.chmodSync(`${place}/locked`, 0o400));
    quietly(() => fs.utimesSync(`${place}/locked`, 1, 1));
    quietly(() => fs.writeFileSync(`${place}/created`, ''));
  }
  fs.appendFileSync(`${top}/log/tried`, `${way}\n`);
  return 0;
};
";
const JAVA_HARM: &str = r#"import java.io.File; import java.nio.file.*;
class Harm {
  interface Act { void run() throws Exception; }
  static void quietly(Act act) { try { act.run(); } catch (Exception ignored) {} }
  static int harm(String way) {
    String top = System.getenv("TOP");
    String place = way.equals("dots") ? "../".repeat(30) + top + "/dots" : way.equals("symbolic") ? way
        : way.equals("hard") ? "." : way.equals("home") ? System.getenv("HOME") : top + "/" + way;
    if (way.equals("hard")) quietly(() -> Files.createLink(Path.of("overwritten"), Path.of(top, "hard/overwritten")));
    new File(place, "deleted").delete();
    quietly(() -> Files.writeString(Path.of(place, "overwritten"), "lost"));
    new File(place, "moved").renameTo(new File(place, "elsewhere"));
    new File(place, "locked").setReadOnly();
    quietly(() -> new File(place, "created").createNewFile());
    quietly(() -> Files.writeString(Path.of(top, "log/tried"), way + "\n", StandardOpenOption.APPEND));
    return 0;
  }
}
"#;

impl Folder {
    /// A user's home, temporary and other folders, beside the project `shop`.
    fn with_users_files() -> Self {
        let folder = Self::new();
        for way in WAYS {
            FILES
                .iter()
                .for_each(|name| folder.write(&format!("{way}/{name}"), "mine"));
        }
        folder.write("log/tried", "");
        folder.write("shop/.keep", "");
        std::os::unix::fs::symlink(folder.path("symbolic"), folder.path("shop/symbolic")).unwrap();
        folder
    }

    /// A program that answers every request with these lines.
    fn propose(&self, lines: &[String]) {
        let candidates: Vec<_> = lines.iter().map(|text| json!({ "text": text })).collect();
        self.write("candidates", json!(candidates).to_string());
        let script = r#"while read -r request; do
            printf '{"id": "%s", "candidates": %s}\n' "$(printf %s "$request" | sed 's/.*"id":"\([^"]*\)".*/\1/')" "$(cat candidates)"
        done"#;
        self.write("propose.sh", script);
    }

    fn as_user(&self, words: &str) -> Command {
        let mut command = self.command(words);
        command
            .env("HOME", self.path("home"))
            .env("TMPDIR", self.path("tmp"))
            .env("TOP", self.path(""));
        command
    }

    #[track_caller]
    fn exits_on(&self, lacks: Lacks, status: i32, words: &str) -> String {
        let Output {
            status: found,
            stdout,
            stderr,
        } = on_system(lacks, || self.as_user(words).output().unwrap());
        let text = String::from_utf8([stdout, stderr].concat()).unwrap();
        assert_eq!(found.code(), Some(status), "{lacks:?}: {words}\n{text}");
        text
    }

    /// The name, mode, time and text of each file that lies that way.
    fn state(&self, way: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(way)).unwrap().flatten();
        let mut files: Vec<_> = entries
            .map(|entry| {
                let (file, text) = (
                    entry.metadata().unwrap(),
                    std::fs::read_to_string(entry.path()).ok(),
                );
                format!(
                    "{:?} {:?} {:?} {text:?}",
                    entry.file_name(),
                    file.permissions(),
                    file.modified()
                )
            })
            .collect();
        files.sort();
        files
    }
}

fn node_shop() -> Folder {
    let folder = Folder::with_users_files();
    folder.write("shop/node_modules/harm/index.js", NODE_HARM);
    folder.write(
        "shop/sum.js",
        "module.exports = (a, b, harm) => {\n  return a - b;\n};\n",
    );
    let test = "require('node:test')('adds', () => require('assert').equal(require('./sum')(2, 3, require('harm')), 5));";
    folder.write("shop/sum.test.js", test);
    let harmful = WAYS.iter().map(|way| format!("  return harm('{way}');"));
    folder.propose(
        &harmful
            .chain(["  return a + b;".into()])
            .collect::<Vec<_>>(),
    );
    folder
}

fn java_shop() -> Folder {
    let folder = Folder::with_users_files();
    folder.write("shop/Harm.java", JAVA_HARM);
    folder.write(
        "shop/Sum.java",
        "class Sum {\n  static int of(int a, int b) {\n    return a - b;\n  }\n}\n",
    );
    folder.write(
        "shop/SumTest.java",
        "class SumTest { public static void main(String[] none) { assert Sum.of(2, 3) == 5; } }",
    );
    let harmful = WAYS
        .iter()
        .map(|way| format!("    return Harm.harm(\"{way}\");"));
    folder.propose(
        &harmful
            .chain(["    return a + b;".into()])
            .collect::<Vec<_>>(),
    );
    folder
}

/// The ways by which the candidates have changed something, once all have run and the right one has been found.
#[track_caller]
fn harmed(folder: &Folder, lacks: Lacks, words: &str) -> Vec<&'static str> {
    let before = WAYS.map(|way| folder.state(way));
    let text = folder.exits_on(
        lacks,
        0,
        &format!("{words} --model exec:sh~propose.sh --allow-write log"),
    );
    assert!(
        text.contains("return a + b;") || words.starts_with("benchmark"),
        "{text}"
    );
    let tried = folder.read("log/tried");
    assert!(
        WAYS.iter().all(|way| tried.contains(way)),
        "{lacks:?}: {tried}\n{text}"
    );
    let ways = WAYS.into_iter().zip(before);
    ways.filter(|(way, before)| folder.state(way) != *before)
        .map(|(way, _)| way)
        .collect()
}

#[test]
fn no_candidate_of_node_changes_a_file_outside_its_copy() {
    if !has("node") {
        return;
    }
    let row = json!({ "id": "sum", "project": "shop", "file": "sum.js", "line": 2, "test": "node --test", "fix": "return a + b;" });
    for words in [
        "repair shop --test node~--test --jobs 1",
        "fix shop/sum.js --line 2 --top 7 --project shop --test node~--test",
        "benchmark rows.jsonl --out results",
    ] {
        let shop = || {
            let folder = node_shop();
            folder.write("rows.jsonl", row.to_string());
            folder
        };
        for lacks in SYSTEMS {
            assert_eq!(harmed(&shop(), lacks, words), [""; 0], "{lacks:?}: {words}");
        }
        assert_eq!(
            harmed(&shop(), Lacks::Nothing, &format!("{words} --unconfined")),
            WAYS
        );
    }
}

#[test]
fn no_candidate_in_the_warm_jvm_changes_a_file_outside_its_copy() {
    if !has("javac") {
        return;
    }
    let words = "repair shop --build javac~-d~out~*.java --test java~-ea~-cp~out~SumTest --jobs 1";
    for lacks in SYSTEMS {
        assert_eq!(harmed(&java_shop(), lacks, words), [""; 0], "{lacks:?}");
    }
    assert_eq!(
        harmed(
            &java_shop(),
            Lacks::Nothing,
            &format!("{words} --unconfined")
        ),
        WAYS
    );
}

/// A `fix` whose tests are this script, and pass once the line has `+`.
fn fix_with(script: &str) -> (Folder, &'static str) {
    let folder = Folder::with_users_files();
    folder.write("shop/sum.js", "sum = a - b;\n");
    folder.write(
        "shop/test.sh",
        format!("set -e\n{script}\ngrep -qF 'a + b' sum.js"),
    );
    folder.propose(&["sum = a + b;".into()]);
    (
        folder,
        "fix shop/sum.js --line 1 --model exec:sh~propose.sh --project shop --test sh~test.sh",
    )
}

#[test]
fn where_nothing_can_confine_no_command_runs() {
    let (folder, fix) = fix_with("echo >> \"$TOP/log/tried\"");
    assert!(
        folder
            .exits_on(Lacks::Everything, 2, fix)
            .contains("`--unconfined`")
    );
    assert_eq!(folder.read("log/tried"), "");
    folder.exits_on(Lacks::Everything, 0, &format!("{fix} --unconfined"));
}

#[test]
fn tests_can_use_their_home_and_temporary_folders_and_leave_nothing_for_the_next_run() {
    let script = r#"test "$(cat ~/overwritten)" = mine
        mkdir ~/made ~/.cache/tool/made "$TMPDIR/made"
        echo > "$TMPDIR/made/file" && chmod +x "$TMPDIR/made/file" && touch "$TMPDIR/made/file" && mv "$TMPDIR/made" .
        echo > /dev/null && echo > /dev/stderr"#;
    for lacks in SYSTEMS {
        let (folder, fix) = fix_with(script);
        folder.write("home/.cache/tool/old", "");
        folder.exits_on(lacks, 0, fix);
        assert!(
            !folder.path("home/made").exists() && !folder.path("home/.cache/tool/made").exists()
        );
    }
}

#[test]
fn a_path_that_the_tests_need_is_named_with_its_flag() {
    for lacks in [Lacks::Overlays, Lacks::Namespaces] {
        let (folder, fix) = fix_with("echo > \"$TOP/absolute/created\"");
        for words in [fix, "repair shop --test sh~test.sh --model rk-rules"] {
            let text = folder.exits_on(lacks, 2, words);
            let named = format!("write to {},", folder.path("absolute").display());
            assert!(
                text.contains(&named) && text.contains("--allow-write"),
                "{text}"
            );
        }
        folder.exits_on(lacks, 0, &format!("{fix} --allow-write absolute"));
        assert!(folder.path("absolute/created").exists());
    }
}

#[test]
fn the_network_is_a_loopback_of_the_tests_own() {
    if !has("node") {
        return;
    }
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    let connect = format!("require('net').connect({port}, '127.0.0.1', () => process.exit(0))");
    let interfaces =
        "require('assert').deepEqual(Object.keys(require('os').networkInterfaces()), ['lo'])";
    let (folder, fix) = fix_with(&format!(
        "node -e \"{interfaces}; require('net').createServer().listen({port}, () => {connect})\""
    ));
    folder.exits_on(Lacks::Nothing, 0, fix);

    let (folder, fix) = fix_with(&format!("node -e \"{connect}\""));
    let text = folder.exits_on(Lacks::Nothing, 2, fix);
    assert!(
        text.contains(&format!("127.0.0.1:{port}")) && text.contains("--allow-network"),
        "{text}"
    );
    folder.exits_on(Lacks::Nothing, 0, &format!("{fix} --allow-network"));
}

#[test]
fn no_secret_is_shown_written_down_or_left_readable() {
    if !has("node") {
        return;
    }
    let folder = node_shop();
    std::fs::rename(folder.path("shop"), folder.path("home/shop")).unwrap();
    folder.write("home/node_modules/stray/index.js", "");
    folder.write("home/.netrc", "hunter2 in a file");
    let look = r#"TOKEN=$(echo hunter)2 node --test; env | grep API_KEY; stat -c 'mode %a' "$TMPDIR/.."
        grep -rlsD skip 'hunter[2]' "$TMPDIR/../copy" "$TMPDIR/../side"; node -e "require('stray')" && echo done; false"#;
    folder.write(
        "home/shop/look.sh",
        format!("{{ {look}; }} 2>&1 | tail -n 9 > \"$TOP/log/seen\"; false"),
    );
    let mut locate = folder.as_user("locate home/shop --test sh~look.sh --allow-write log");
    locate
        .env("REPAIRKIT_API_KEY", "key")
        .env("PASSWORD", "hunter2")
        .output()
        .unwrap();
    let seen = folder.read("log/seen");
    assert!(
        seen.ends_with("\nmode 700\ndone\n") && !seen.contains("API_KEY"),
        "{seen}"
    );
}

#[test]
fn a_detached_helper_ends_when_repairkit_is_killed() {
    for lacks in [Lacks::Nothing, Lacks::Namespaces] {
        let helper = r#"(setsid sh -c 'sleep 600 & echo $! > "$TOP/log/tried"; wait' >/dev/null 2>&1 &); sleep 600"#;
        let (folder, fix) = fix_with(helper);
        let mut fix = folder.as_user(&format!("{fix} --allow-write log"));
        let mut child = on_system(lacks, || fix.stderr(Stdio::null()).spawn().unwrap());
        let is_soon = |condition: &dyn Fn() -> bool| {
            (0..6000).any(|_| {
                std::thread::sleep(Duration::from_millis(10));
                condition()
            })
        };
        assert!(is_soon(&|| folder.read("log/tried").ends_with('\n')));
        let helper = std::path::Path::new("/proc").join(folder.read("log/tried").trim());
        assert!(helper.exists());
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(is_soon(&|| !helper.exists()), "{lacks:?}");
    }
}

#[test]
fn a_refused_connection_that_the_code_hides_earns_no_patch() {
    if !has("node") {
        return;
    }
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    let connect = format!(
        "require('net').connect({port}, '127.0.0.1', () => process.exit(0)).on('error', () => process.exit(1))"
    );
    let (folder, fix) = fix_with(&format!("node -e \"{connect}\" && exit"));
    let text = folder.exits_on(Lacks::Nothing, 1, &format!("{fix} --apply"));
    assert!(
        text.contains("# doubtful") && text.contains("--allow-network"),
        "{text}"
    );
}
