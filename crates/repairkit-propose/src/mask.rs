//! Keeping the values of environment variables out of what a model is sent.

use std::cmp::Reverse;
use std::path::{self, Path};
use std::{env, fs};

const SECRET_NAMES: [&str; 6] = ["KEY", "TOKEN", "SECRET", "PASS", "AUTH", "CREDENTIAL"];
/// A shorter value would match ordinary code.
const SHORTEST_SECRET: usize = 4;
const SHORTEST_VALUE: usize = 8;

/// Puts a name such as `__ENV_API_KEY__` in the place of each value from the environment.
pub struct Mask {
    /// Values with their placeholders, longest first.
    values: Vec<(String, String)>,
}

impl Mask {
    /// For this process's variables, and those of the `.env` files in and above a file or folder.
    pub fn near(path: &Path) -> Self {
        let path = path::absolute(path).unwrap_or_default();
        let entries = path.ancestors().flat_map(fs::read_dir).flatten().flatten();
        let files: Vec<_> = entries
            .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b".env"))
            .filter(|entry| entry.path().is_file())
            .flat_map(|entry| fs::read_to_string(entry.path()))
            .collect();
        let in_files = (files.iter().flat_map(|text| text.lines())).filter_map(assignment);
        let own = env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let mut values = Vec::<(String, String)>::new();
        for (name, value) in own.chain(in_files) {
            // A value of several lines is printed with escapes, so each line counts alone.
            for line in value.lines().filter(|line| is_telling(&name, line)) {
                let mut placeholder = format!("__ENV_{name}__");
                if values.iter().any(|(_, taken)| *taken == placeholder) {
                    placeholder = format!("__ENV_{name}_{}__", values.len());
                }
                values.push((line.into(), placeholder));
            }
        }
        values.sort_by_key(|(value, _)| Reverse(value.len()));
        Self { values }
    }

    /// A text without the values.
    pub fn hide(&self, text: &str) -> String {
        (self.values.iter()).fold(text.into(), |text, (value, name)| text.replace(value, name))
    }

    /// Puts back into a model's code those values that `source` spells out. No other gets into a patch.
    pub fn restore(&self, code: &str, source: &str) -> String {
        let known = self.values.iter().rev();
        (known.filter(|(value, _)| source.contains(value)))
            .fold(code.into(), |code, (value, name)| code.replace(name, value))
    }
}

fn assignment(line: &str) -> Option<(String, String)> {
    let (name, value) = line.split_once('=')?;
    let value = value.trim();
    let value = match value.strip_prefix(['"', '\'']) {
        Some(quoted) => quoted.split(&value[..1]).next()?,
        None => value.split(" #").next()?.trim_end(),
    };
    Some((name.split_whitespace().last()?.into(), value.into()))
}

/// A plain word such as `production` tells nothing, unless its variable is named like a secret.
fn is_telling(name: &str, value: &str) -> bool {
    let name = name.to_uppercase();
    match SECRET_NAMES.iter().any(|word| name.contains(word)) {
        true => value.len() >= SHORTEST_SECRET && !matches!(value, "true" | "false"),
        false => value.len() >= SHORTEST_VALUE && !value.bytes().all(|b| b.is_ascii_lowercase()),
    }
}
