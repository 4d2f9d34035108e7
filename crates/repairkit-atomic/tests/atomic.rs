//! Whole results, one writer at a time, and nothing left behind.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use repairkit_atomic::{Format, Lock, Staged, write};

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.collect()
}

fn folder_with(out: &Path, file: &str) -> Staged {
    let staged = Staged::new(out).unwrap();
    fs::create_dir(staged.path()).unwrap();
    fs::write(staged.path().join(file), "").unwrap();
    staged
}

#[test]
fn a_folder_is_replaced_whole_or_not_at_all() {
    let parent = tempfile::tempdir().unwrap();
    let out = parent.path().join("out");
    folder_with(&out, "first").commit().unwrap();
    drop(folder_with(&out, "abandoned"));
    assert_eq!(names(&out), ["first"]);
    folder_with(&out.join(""), "second").commit().unwrap();
    assert_eq!(names(&out), ["second"]);
    assert_eq!(names(parent.path()), ["out"]);
}

#[test]
fn a_file_does_not_replace_a_folder() {
    let parent = tempfile::tempdir().unwrap();
    let out = parent.path().join("out");
    folder_with(&out, "kept").commit().unwrap();
    assert!(write(&out, "text").is_err());
    assert_eq!(names(&out), ["kept"]);
}

#[test]
fn a_second_writer_is_refused_until_the_first_has_ended() {
    let parent = tempfile::tempdir().unwrap();
    let path = parent.path().join("lock");
    let first = Lock::new(&path).unwrap();
    assert_eq!(
        Lock::new(&path).unwrap_err().kind(),
        ErrorKind::ResourceBusy
    );
    drop(first);
    drop(Lock::new(&path).unwrap());
    assert_eq!(names(parent.path()), [""; 0]);
}

#[test]
fn writers_that_wait_lose_no_update() {
    let parent = tempfile::tempdir().unwrap();
    let path = parent.path().join("count");
    write(&path, "").unwrap();
    let append = || {
        for _ in 0..50 {
            let staged = Staged::wait(&path).unwrap();
            fs::write(staged.path(), fs::read_to_string(&path).unwrap() + "x").unwrap();
            staged.commit().unwrap();
        }
    };
    std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(append)));
    assert_eq!(fs::read(&path).unwrap().len(), 200);
    assert_eq!(names(parent.path()), ["count"]);
}

#[test]
fn the_next_writer_restores_what_a_killed_one_had_moved_away() {
    let parent = tempfile::tempdir().unwrap();
    for half in ["old/kept", "new/lost"] {
        fs::create_dir_all(parent.path().join(".out.staged/killed").join(half)).unwrap();
    }
    drop(Staged::new(parent.path().join("out")).unwrap());
    assert_eq!(names(&parent.path().join("out")), ["kept"]);
    assert_eq!(names(parent.path()), ["out"]);
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link() {
    let parent = tempfile::tempdir().unwrap();
    let [file, link] = ["file", "link"].map(|name| parent.path().join(name));
    write(&file, "old").unwrap();
    std::os::unix::fs::symlink(&file, &link).unwrap();
    write(&link, "new").unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read(file).unwrap(), b"new");
}

#[test]
fn a_format_reads_what_it_stamped_and_names_what_else_it_is_given() {
    let content = serde_json::json!({ "rows": 3 });
    for (name, header) in [
        (Some("table"), r#"{"format":"table","version":2,"#),
        (None, r#"{"format_version":2,"#),
    ] {
        let format = Format {
            name,
            version: 2,
            description: "a table",
        };
        let read = |json: &str| format.parse::<serde_json::Value>(json.as_bytes());
        let json = serde_json::to_string(&format.stamp(&content)).unwrap();
        assert_eq!(json, format!(r#"{header}"rows":3}}"#));
        assert_eq!(read(&format!("\u{feff}{json}")).unwrap()["rows"], 3);
        let error = |json: &str| read(json).unwrap_err().to_string();
        assert!(error(&json.replace('2', "9")).starts_with("format version 9 is newer than 2"));
        assert!(error("{}").starts_with("is not a table: "));
        if name.is_some() {
            assert_eq!(
                error(&json.replace("table", "run")),
                "is a run, not a table"
            );
        }
    }
}
