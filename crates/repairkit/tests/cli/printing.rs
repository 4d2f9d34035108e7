//! What reaches a pipe or a terminal.

use std::io::Read;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use serde_json::Value;

use crate::Folder;
use crate::check::BUG;

#[test]
fn a_slow_reader_of_a_non_blocking_socket_gets_the_whole_result() {
    let folder = Folder::new();
    folder.write("app.js", "poll(a, b);\n".repeat(20_000));
    let (mut ours, theirs) = UnixStream::pair().unwrap();
    theirs.set_nonblocking(true).unwrap();
    let mut command = folder.command("encode app.js --repr WT1 --format json");
    let mut child = command.stdout(OwnedFd::from(theirs)).spawn().unwrap();
    drop(command);
    let mut json = vec![0];
    ours.read_exact(&mut json).unwrap();
    std::thread::sleep(Duration::from_millis(500));
    ours.read_to_end(&mut json).unwrap();
    assert!(child.wait().unwrap().success());
    let report: Value = serde_json::from_slice(&json).unwrap();
    assert_eq!(report["sites"].as_array().unwrap().len(), 20_000);
}

#[test]
fn control_characters_in_a_name_stay_text() {
    let (folder, name) = (Folder::new(), "a\u{1b}[2J\nforged");
    folder.write(&format!("src/{name}.js"), BUG);
    folder.write(&format!("src/{name}.broken.js"), "(");
    let quoted = Value::from(name);
    folder.write(
        "s.toml",
        format!("name = {quoted}\n[[rows]]\nname = {quoted}"),
    );
    let study = "s.toml --data @data --bug swapped-arguments --steps 1 --validation-samples 4 --test-samples 4";
    for (words, file) in [
        ("check src --model @model", None),
        ("fix --model @model --apply", Some(format!("src/{name}.js"))),
        ("fix --model @model", Some(format!("src/{name}.broken.js"))),
        (&format!("study run {study} --device cpu --out run"), None),
        (&format!("study plan {study} --device cpu"), None),
        ("study report --out run", None),
    ] {
        let output = folder.command(words).args(file).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(printed.contains("forged"), "{words}\n{printed}");
        assert!(
            !printed.contains('\u{1b}') && !printed.contains("\nforged"),
            "{words}\n{printed}"
        );
    }
}

#[test]
fn an_error_under_format_json_is_json_as_well() {
    let folder = Folder::new();
    folder.write("broken.js", "(");
    for (words, cause) in [
        (
            "check broken.js --model @model --format json",
            "syntax error",
        ),
        ("--format JSON encode absent.js --repr WT1", "absent.js"),
        ("dataset mutate absent --out data --format=json", "absent"),
        ("check --threshold 2 --format json", "from 0 to 1"),
        ("chek --format json", "chek"),
    ] {
        let (stdout, stderr) = folder.exits(2, words);
        let printed: Value = stdout.parse().unwrap();
        let error = printed["error"].as_str().unwrap();
        assert!(
            error.contains(cause) && stderr.contains(cause),
            "{words}\n{error}"
        );
    }
    folder.fails("check -- --format json", &["--format"]);
}
