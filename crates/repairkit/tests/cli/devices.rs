//! Choosing a device, and the command line on wgpu.

use serde_json::Value;

use crate::installed::is_installed;
use crate::{Folder, assert_holds, items, run};

/// The names that `devices` lists.
fn listed(folder: &Folder) -> Vec<String> {
    let devices = folder.json("devices")["devices"].take();
    let name = |device: &Value| device["device"].as_str().unwrap().to_owned();
    items(&devices).map(name).collect()
}

fn has_software_adapter(folder: &Folder) -> bool {
    let found = listed(folder).contains(&"software".into());
    is_installed("a software adapter", found)
}

fn predict_with(folder: &Folder, device: &str, variable: (&str, &str)) -> (Option<i32>, String) {
    folder.write("input.txt", "a < b\n");
    let mut command = folder.command(&format!(
        "predict input.txt --model @model --device {device}"
    ));
    let (status, _, stderr) = run(command.env(variable.0, variable.1));
    (status, stderr)
}

#[test]
fn each_listed_device_can_be_named_and_no_other() {
    let folder = Folder::new();
    folder.write("input.txt", "a < b\n");
    let names = listed(&folder);
    let predict = "predict input.txt --model @model --beam 2 --device";
    assert_eq!(names[0], "cpu");
    let expected = folder.succeeds(&format!("{predict} CPU"));
    for name in &names[1..] {
        let (stdout, stderr) = folder.exits(0, &format!("{predict} {name}"));
        assert!(
            stdout == expected && stderr.contains("device: gpu"),
            "{stderr}"
        );
    }
    let gpus = names.iter().filter(|name| name.starts_with("gpu:")).count();
    folder.fails(
        &format!("{predict} gpu:{gpus}"),
        &["no GPU", "--device cpu"],
    );
    if gpus == 0 {
        folder.fails(&format!("{predict} gpu"), &["no GPU", "--device cpu"]);
    }
    folder.fails(&format!("{predict} gpu:first"), &["`gpu:first`", "gpu:N"]);
    assert!(folder.succeeds("devices").contains("--device auto takes"));
}

#[test]
fn a_slurm_job_that_was_given_a_gpu_never_runs_on_the_processor() {
    let folder = Folder::new();
    let (status, stderr) = predict_with(&folder, "auto", ("SLURM_JOB_GPUS", "0"));
    let (expected, remark) = match listed(&folder).contains(&"gpu:0".into()) {
        true => (0, "device: gpu"),
        false => (2, "Slurm gave this job a GPU"),
    };
    assert_eq!(status, Some(expected), "{stderr}");
    assert_holds(&stderr, &[remark]);
    assert_eq!(
        predict_with(&folder, "cpu", ("SLURM_JOB_GPUS", "0")).0,
        Some(0)
    );
}

#[test]
fn an_adapter_that_will_not_open_is_an_error_with_its_cause() {
    let folder = Folder::new();
    if has_software_adapter(&folder) {
        let (status, stderr) = predict_with(&folder, "software", ("CUBECL_WGPU_MAX_TASKS", "0"));
        assert!(status == Some(2) && stderr.lines().count() == 1, "{stderr}");
        assert_holds(&stderr, &["would not open", "tasks_max"]);
    }
}

#[test]
fn a_gpu_that_fails_in_a_search_gives_an_error_and_no_panic() {
    let folder = Folder::new();
    if !has_software_adapter(&folder) {
        return;
    }
    folder.succeeds(
        "train @data --preset transformer --device cpu --steps 1 --limit 9 --validation-pairs 0 \
         --calibration-sites 0 --set max_source_tokens=3000 --set embedding_size=8 --out model",
    );
    // Its attention takes 137 MiB, past the 128 MiB of a buffer of Mesa's software adapter.
    folder.write("input.txt", "a ".repeat(3000));
    let (_, stderr) = folder.exits(
        2,
        "predict input.txt --model model --beam 1 --device software",
    );
    assert!(
        stderr.contains("error: the GPU") && !stderr.contains("panicked"),
        "{stderr}"
    );
}

#[test]
fn wgpu_trains_resumes_and_fixes() {
    let folder = Folder::new();
    if !has_software_adapter(&folder) {
        return;
    }
    let train = "train @data --from @model --device software --set decay=none --set batch_size=4 \
        --set learning_rate=0.001 --limit 40 --validation-pairs 4 --calibration-sites 0 --keep-checkpoint";
    let whole = folder.json(&format!("{train} --steps 4 --out whole"));
    assert!(whole["device"].as_str().unwrap().starts_with("gpu (wgpu"));
    folder.succeeds(&format!("{train} --steps 2 --out parts"));
    let (_, stderr) = folder.exits(0, &format!("{train} --steps 4 --out parts"));
    assert_holds(&stderr, &["checkpoint at step 2"]);
    assert!(folder.weights("whole") == folder.weights("parts"));

    folder.write("app.js", "poll(100, a7);\n");
    let fix = |device| {
        folder.succeeds(&format!(
            "fix app.js --line 1 --top 1 --model parts --device {device}"
        ))
    };
    let patch = fix("software");
    assert_holds(&patch, &["+poll(a7, 100);"]);
    assert_eq!(patch, fix("cpu"));
}
