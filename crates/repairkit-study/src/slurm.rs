//! A study as Slurm jobs: one that makes the data sets, then a job array for each stage.

use std::fs;
use std::path::{Path, PathBuf};

use crate::run::files;
use crate::runner::claim;
use crate::{Error, Row, Runner, Study};

/// Slurm's default `MaxArraySize` allows indices up to this.
const LONGEST_ARRAY: usize = 1000;

impl Runner {
    /// Writes job scripts into `out/slurm`, and gives the path of the script that submits them.
    ///
    /// Each job runs `command` followed by `STUDY.toml --out OUT`, and `--prepare` or `--row ID`.
    /// For this project's binary, `command` is its path and `study run`.
    pub fn write_slurm(
        &self,
        study: &Study,
        out: impl AsRef<Path>,
        command: &[String],
    ) -> Result<PathBuf, Error> {
        let (rows, out) = (self.plan(study)?, out.as_ref());
        let study = claim(study, out)?;
        let out = fs::canonicalize(out).map_err(Error::io(out))?;
        let (folder, logs) = (out.join("slurm"), out.join("slurm/logs"));
        fs::create_dir_all(&logs).map_err(Error::io(&logs))?;
        let file = folder.join("study.toml");
        let text = toml::to_string(&study).map_err(|error| Error::invalid(&file, error))?;
        files::write(&file, &text)?;

        let [file, out] = [&file, &out].map(|path| {
            let unspellable = || Error::invalid(path, "is not UTF-8, which a job script needs");
            path.to_str().ok_or_else(unspellable)
        });
        let words = command.iter().map(String::as_str);
        let command = quoted(words.chain([file?, "--out", out?]), " ")?;
        let prepare = job("prepare", "", &format!("exec {command} --prepare"));
        files::write(&folder.join("prepare.sbatch"), &prepare)?;

        let mut submit = SUBMIT.to_owned();
        let mut after = "afterok:$prepared".to_owned();
        for stage in 1..=rows.iter().map(|row| row.stage).max().unwrap_or(0) {
            let of_stage: Vec<&Row> = rows.iter().filter(|row| row.stage == stage).collect();
            let mut finished = String::new();
            for (part, rows) in (1..).zip(of_stage.chunks(LONGEST_ARRAY)) {
                let name = format!("stage-{stage}-{part}");
                let id = format!("stage_{stage}_{part}");
                let script = array(&name, rows, &command)?;
                files::write(&folder.join(format!("{name}.sbatch")), &script)?;
                submit +=
                    &format!("{id}=$(submit \"$@\" --dependency=\"{after}\" {name}.sbatch)\n");
                submit += &format!("echo \"{name} ${id}\"\n");
                finished += &format!(":${id}");
            }
            // A failed row must not hold up the next stage, which chooses among the others.
            after = format!("afterok:$prepared,afterany{finished}");
        }
        let path = folder.join("submit.sh");
        files::write(&path, &submit)?;
        Ok(path)
    }
}

const SUBMIT: &str = r#"#!/bin/bash
# Submits the study. Arguments go to every sbatch, as in: bash submit.sh --partition=gpu --gpus=1
set -euo pipefail
cd "$(dirname "$0")"
submit() { sbatch --parsable --kill-on-invalid-dep=yes "$@" | cut -d';' -f1; }
prepared=$(submit "$@" prepare.sbatch)
echo "prepare $prepared"
"#;

fn array(name: &str, rows: &[&Row], command: &str) -> Result<String, Error> {
    let ids = quoted(rows.iter().map(|row| row.id.as_str()), "\n    ")?;
    let mut body =
        format!("rows=(\n    {ids}\n)\nexec {command} --row=\"${{rows[$SLURM_ARRAY_TASK_ID]}}\"");
    // A program starts in the current folder, as it would under `study run`.
    let mut models = rows.iter().filter_map(|row| row.model.as_ref());
    if models.any(|model| model.starts_with("exec:")) {
        let here = std::env::current_dir().map_err(Error::io(Path::new(".")))?;
        let here = quoted([&*here.to_string_lossy()].into_iter(), "")?;
        body.insert_str(0, &format!("cd {here} || exit\n"));
    }
    let indices = format!("#SBATCH --array=0-{}\n", rows.len() - 1);
    Ok(job(name, &indices, &body))
}

fn job(name: &str, options: &str, body: &str) -> String {
    format!(
        "#!/bin/bash\n\
         #SBATCH --job-name={name}\n\
         #SBATCH --output=logs/%x-%j.log\n\
         {options}\
         export RAYON_NUM_THREADS=\"${{SLURM_CPUS_PER_TASK:-1}}\"\n\
         {body}\n"
    )
}

fn quoted<'a>(words: impl Iterator<Item = &'a str>, between: &str) -> Result<String, Error> {
    let quote = |word| {
        let unspellable = |_| Error::Study(format!("a job script cannot hold {word:?}"));
        shlex::try_quote(word).map_err(unspellable)
    };
    let words: Vec<_> = words.map(quote).collect::<Result<_, _>>()?;
    Ok(words.join(between))
}
