use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use repairkit_patch::Error;

use crate::Project;

#[test]
fn applying_keeps_other_bytes_permissions_and_links() {
    let project = Project::new(&[("a b.js", "\u{feff}a < b\r\nc")]);
    let real = project.path("a b.js");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o750)).unwrap();
    symlink("a b.js", project.path("link.js")).unwrap();

    project.patch("link.js", "<", "<=").apply().unwrap();

    assert_eq!(project.read("a b.js"), "\u{feff}a <= b\r\nc");
    let mode = fs::metadata(real).unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o750);
    assert!(project.path("link.js").is_symlink());
    assert_eq!(project.entries(), 2);
}

#[test]
fn a_file_that_changed_meanwhile_is_left_alone() {
    let project = Project::new(&[("a.js", "a < b\n")]);
    let patch = project.patch("a.js", "<", "<=");
    fs::write(project.path("a.js"), "a < c\n").unwrap();

    assert!(matches!(patch.apply(), Err(Error::Changed(path)) if path.ends_with("a.js")));
    assert_eq!(project.read("a.js"), "a < c\n");
    assert_eq!(project.entries(), 1);
}

#[test]
fn a_read_only_file_and_a_hard_link_are_refused() {
    let project = Project::new(&[("a.js", "a < b\n"), ("b.js", "a < b\n")]);
    project.shell("chmod a-w a.js && ln b.js c.js");

    for (name, reason) in [("a.js", "read-only"), ("b.js", "hard links")] {
        let error = project.patch(name, "<", "<=").apply().unwrap_err();
        assert!(error.to_string().contains(reason), "{error}");
        assert_eq!(project.read(name), "a < b\n");
    }
    assert_eq!(project.entries(), 3);
}
