use std::fs;
use std::process::Command;

use repairkit_core::{Edit, SourceFile, Span};
use repairkit_patch::{Error, Patch};

use crate::{Project, has};

fn assert_git_applies(project: &Project, patch: &Patch, expected: &str) {
    let diff = patch.diff_in(project.root());
    fs::write(project.path("fix.diff"), &diff).unwrap();
    let mut git = Command::new("git");
    git.args(["-c", "core.autocrlf=false", "apply", "fix.diff"]);
    let output = git.current_dir(project.root()).output().unwrap();
    assert!(output.status.success(), "{diff}\n{output:?}");
    assert_eq!(fs::read_to_string(patch.path()).unwrap(), expected);
}

#[test]
fn git_applies_a_diff_however_the_file_was_saved() {
    if !has("git") {
        return;
    }
    for text in [
        "1\n2\n3\n4\n\té < b; // c\n5\n6\n7\n8\n",
        "1\r\né < b;\r\n2\r\n",
        "1\né < b;\r\n2",
        "\u{feff}é < b;\r\n",
        "\u{feff}1\né < b;",
        "1\r2\né < b;\n3\r",
        "-- a\n\n++ b\né < b;\n\n",
    ] {
        for replacement in ["<=", "<\n  1 +", ""] {
            let project = Project::new(&[("a.js", text)]);
            let patch = project.patch("a.js", "<", replacement);
            assert_git_applies(&project, &patch, &text.replace('<', replacement));
        }
    }
}

#[test]
fn git_applies_a_diff_whatever_the_path() {
    if !has("git") {
        return;
    }
    for name in ["my src/é 2.js", "./a/./b.js", "a/../b.js", "\"a\"\t\\.js"] {
        let project = Project::new(&[("a/x", ""), (name, "a < b\n")]);
        assert_git_applies(&project, &project.patch(name, "<", ">"), "a > b\n");
    }
}

#[test]
fn a_diff_has_three_lines_of_context_and_marks_a_missing_newline() {
    let project = Project::new(&[("src/a b.js", "1\n2\n3\n4\nx")]);
    assert_eq!(
        project
            .patch("src/a b.js", "x", "y")
            .diff_in(project.root()),
        "--- a/src/a b.js\t\n+++ b/src/a b.js\t\n@@ -2,4 +2,4 @@\n 2\n 3\n 4\n\
         -x\n\\ No newline at end of file\n+y\n\\ No newline at end of file\n"
    );
    assert_eq!(project.patch("src/a b.js", "x", "x").diff(), "");
}

#[test]
fn the_new_line_keeps_indentation_and_comment_only() {
    for (text, line) in [
        ("\u{feff}\té < b; // c\r\nz", 1),
        ("z\r\n\té < b; // c\r\n", 2),
        ("z\n\n\té < b; // c", 3),
    ] {
        let patch = Project::new(&[("a.js", text)]).patch("a.js", "<", ">=");
        assert_eq!(patch.new_line(), "\té >= b; // c");
        assert_eq!(patch.line(), line);
    }
}

#[test]
fn separate_patches_of_one_file_combine() {
    let text = "a\n1\n2\n3\n4\n5\n6\n7\nb\n";
    let project = Project::new(&[("x", text)]);
    let (a, b) = (project.patch("x", "a", "AA"), project.patch("x", "b", "B"));
    let all = Patch::combine(&[b, a.clone(), project.patch("x", "1", "I")]);
    let all = all.unwrap().unwrap();
    assert_eq!(all.text(), "AA\nI\n2\n3\n4\n5\n6\n7\nB\n");
    let both = Patch::combine(&[project.patch("x", "b", "B"), a.clone()]);
    assert_eq!(both.unwrap().unwrap().diff().matches("@@ -").count(), 2);
    let overlapping = Patch::combine(&[a, project.patch("x", "a\n1", "")]);
    assert!(matches!(overlapping, Err(Error::Conflict(_))));
}

#[test]
fn an_edit_must_fit_its_file() {
    let file = SourceFile::new("a.js", "é").unwrap();
    for span in [Span::new(0, 1), Span::new(0, 3)] {
        let patch = Patch::new(&file, Edit::new(span, ""));
        assert!(matches!(patch, Err(Error::Edit(_))));
    }
}

#[test]
fn a_hunk_has_the_same_lines_however_the_file_was_saved() {
    for text in [
        "a\nb\nc\n",
        "\u{feff}a\r\nb\r\nc\r\n",
        "a\nb\nc",
        "a\r\nb\r\nc",
    ] {
        let project = Project::new(&[("a.js", text)]);
        let file = SourceFile::read(project.path("a.js")).unwrap();
        for lines in [1..1, 1..2, 1..4, 2..2, 2..4, 3..4, 4..4] {
            for new in ["", "x", "x\n\n  y"]
                .into_iter()
                .skip(lines.is_empty().into())
            {
                let edit = file.replace_lines(lines.clone(), new).unwrap();
                let patch = Patch::new(&file, edit).unwrap();
                let found = (patch.line()..patch.end_line() + 1, patch.new_line());
                assert_eq!(found, (lines.clone(), new.into()), "{text:?}");
                if has("git") {
                    fs::write(file.path(), text).unwrap();
                    assert_git_applies(&project, &patch, &patch.text());
                }
            }
        }
    }
}

#[test]
fn git_applies_a_change_among_equal_lines() {
    if !has("git") {
        return;
    }
    let text = "a\n".repeat(12);
    for (start, end, replacement) in [
        (8, 10, ""),
        (8, 8, "a\n"),
        (0, 0, "b\n"),
        (24, 24, "b"),
        (0, 24, ""),
    ] {
        let project = Project::new(&[("a.js", &text)]);
        let edit = Edit::new(Span::new(start, end), replacement);
        let patch = Patch::new(&SourceFile::read(project.path("a.js")).unwrap(), edit).unwrap();
        assert_git_applies(&project, &patch, &patch.text());
    }
}
