//! The job scripts, run by bash. `tests/slurm.sh` runs them on a real Slurm.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use repairkit_study::{RowSpec, Study};

use crate::Lab;

/// Stands in for `sbatch`: it logs its arguments, and the job's id is its line's number.
const SBATCH: &str =
    "#!/bin/sh\necho \"$@\" >> submitted\necho \"$(grep -c . submitted);cluster\"\n";

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn each_stage_is_an_array_that_waits_for_the_one_before() {
    let lab = Lab::new();
    let mut study = Study::builtin("paper").unwrap();
    study.corpus = Some(lab.path("corpus").canonicalize().unwrap());
    let submit = lab.runner.write_slurm(&study, lab.path("out"), &[]);
    let sbatch = lab.file("bin/sbatch", SBATCH);
    fs::set_permissions(sbatch, fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:/usr/bin:/bin", lab.path("bin").display());
    let mut bash = Command::new("bash");
    output(bash.arg(submit.unwrap()).arg("--mem=1G").env("PATH", path));

    let read = |name: &str| lab.text(format!("out/slurm/{name}"));
    let submitted = read("submitted").replace("--parsable --kill-on-invalid-dep=yes --mem=1G ", "");
    assert_eq!(
        submitted,
        "prepare.sbatch\n\
         --dependency=afterok:1 stage-1-1.sbatch\n\
         --dependency=afterok:1,afterany:2 stage-2-1.sbatch\n\
         --dependency=afterok:1,afterany:3 stage-3-1.sbatch\n"
    );
    for (stage, last) in [(1, 35), (2, 5), (3, 8)] {
        let script = read(&format!("stage-{stage}-1.sbatch"));
        assert!(script.contains(&format!("#SBATCH --array=0-{last}\n")));
    }
    assert_eq!(
        Study::read(lab.path("out/slurm/study.toml")).unwrap(),
        study
    );
}

#[test]
fn shell_characters_stay_text() {
    let lab = Lab::new();
    let (name, out) = ("it's $(touch x) \"a\" * `b`", lab.path("my $HOME; runs"));
    let mut study = lab.study(&["WT1"]);
    study.rows.push(RowSpec::new(name));
    let echo = ["printf", "%s\\n"].map(String::from);
    lab.runner.write_slurm(&study, &out, &echo).unwrap();

    let mut job = Command::new("bash");
    job.arg(out.join("slurm/stage-1-1.sbatch"));
    let words = output(job.env("SLURM_ARRAY_TASK_ID", "1").current_dir(&out));
    let out = out.canonicalize().unwrap();
    let out = out.display();
    assert_eq!(
        words,
        format!("{out}/slurm/study.toml\n--out\n{out}\n--row=swapped-arguments/{name}/0\n")
    );
}
