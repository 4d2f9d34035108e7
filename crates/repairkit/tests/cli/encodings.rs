//! `--encoding`.

use std::fs;

use crate::Folder;

const BUGGY: &str = "a();\n// é\npoll(100, tick);\n";

fn latin(text: &str) -> Vec<u8> {
    text.chars().map(|letter| letter as u8).collect()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(bytes)
        .collect()
}

#[test]
fn a_file_is_read_and_written_back_in_the_named_encoding() {
    let (folder, fixed) = (Folder::new(), BUGGY.replace("100, tick", "tick, 100"));
    let ways: [(fn(&str) -> _, _, _); 3] = [
        (latin, "ISO-8859-1", 2),
        (|text| utf16(text, u16::to_le_bytes), "utf-16", 1),
        (|text| utf16(text, u16::to_be_bytes), "utf-16", 1),
    ];
    for (saved, label, line) in ways {
        folder.write("a.js", saved(BUGGY));
        for command in ["check a.js", "fix a.js", "fix a.js --line 3"] {
            folder.fails(
                &format!("{command} --model @model"),
                &[&format!("line {line}"), "--encoding"],
            );
        }
        assert_eq!(
            folder.check(&format!("a.js --encoding {label}"))["findings"][0]["line"],
            3
        );
        folder.json(&format!(
            "fix a.js --model @model --encoding {label} --apply"
        ));
        assert_eq!(fs::read(folder.path("a.js")).unwrap(), saved(&fixed));
    }
    folder.fails("check a.js --encoding klingon", &["klingon", "utf-16"]);
}

#[cfg(unix)]
#[test]
fn a_diff_and_a_scratch_copy_have_the_files_own_bytes() {
    let folder = Folder::new();
    folder.write("a.js", latin(BUGGY));
    folder.write("fixed", latin(&BUGGY.replace("100, tick", "tick, 100")));
    let mut fix = folder.command("fix a.js --model @model --encoding latin1 --test cmp~a.js~fixed");
    let output = fix.output().unwrap();
    assert!(output.status.success());
    assert!(
        output
            .stdout
            .windows(6)
            .any(|bytes| bytes == latin(" // é\n"))
    );
}

#[test]
fn a_corpus_is_read_in_the_named_encoding() {
    let folder = Folder::new();
    for project in ["a", "b", "c"] {
        folder.write(
            &format!("corpus/{project}/a.js"),
            latin(&format!("say('é', {project});")),
        );
    }
    folder.succeeds("dataset mutate corpus --bug swapped-arguments --encoding latin1 --out data");
    assert!(folder.read("data/train.jsonl").contains("'é'"));
}
