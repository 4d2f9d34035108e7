//! macOS's `sandbox-exec`. In a profile, the last rule that matches decides.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

const WRITING: &str = r#"(version 1)
(allow default)
(deny file-write*)
(allow file-write-data (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper") (literal "/dev/ptmx"))
(allow file-write-data (regex #"^/dev/tty") (regex #"^/dev/fd/"))
"#;
const LOOPBACK_ALONE: &str = r#"(deny network-outbound (remote ip "*:*"))
(allow network-outbound (remote ip "localhost:*"))
"#;

/// The paths, which must have no symbolic links, go in as parameters and so need no quoting.
pub(super) fn shell(writable: &[PathBuf], allows_network: bool) -> Command {
    let mut command = Command::new("/usr/bin/sandbox-exec");
    let mut profile = [WRITING, if allows_network { "" } else { LOOPBACK_ALONE }].concat();
    for (index, path) in writable.iter().enumerate() {
        profile += &format!("(allow file-write* (subpath (param \"WRITABLE_{index}\")))\n");
        let mut definition = OsString::from(format!("WRITABLE_{index}="));
        definition.push(path);
        command.arg("-D").arg(definition);
    }
    command.args(["-p", &profile, "sh"]);
    command
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_stays_out_of_the_profile() {
        let command = super::shell(&["/a \"b\"".into()], false);
        let words: Vec<_> = command.get_args().flat_map(|word| word.to_str()).collect();
        let ["-D", "WRITABLE_0=/a \"b\"", "-p", profile, "sh"] = words[..] else {
            panic!("{words:?}");
        };
        assert!(
            profile.ends_with("(subpath (param \"WRITABLE_0\")))\n") && !profile.contains("/a ")
        );
    }
}
