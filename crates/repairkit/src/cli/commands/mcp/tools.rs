//! The tools that an agent can call, and their answers at a length that suits its context.

use std::path::PathBuf;
use std::time::Duration;

use repairkit_locate::TraceCache;
use repairkit_propose::Mask;
use repairkit_search::Verifier;
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::cli::{Result, Toolkit};
use crate::workflow::{LocateOptions, Monitor, RepairOptions, VerifyOptions, at, values};

const MOST_ITEMS: usize = 10;
const MOST_FAILURES: usize = 3;
const MOST_BYTES: usize = 1500;

pub struct Tools {
    toolkit: Toolkit,
    options: RepairOptions,
    project: PathBuf,
    verifier: Verifier,
}

#[derive(Deserialize)]
#[serde(
    tag = "tool",
    content = "arguments",
    rename_all = "lowercase",
    deny_unknown_fields
)]
enum Call {
    Locate {},
    Repair {
        #[serde(default, deserialize_with = "values::read::seconds")]
        budget: Option<Duration>,
    },
    Verify {
        patch: String,
    },
}

pub fn list() -> Vec<Tool> {
    let tool = |name: &'static str,
                description: &'static str,
                properties: Value,
                required: &[&str]| {
        let schema = json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false});
        Tool::new(name, description, rmcp::model::object(schema))
            .annotate(ToolAnnotations::new().read_only(true))
    };
    vec![
        tool(
            "locate",
            "Run the project's tests in a copy. Gives the failures, and the lines most likely to hold the bug, by coverage. Call it first when a test fails.",
            json!({}),
            &[],
        ),
        tool(
            "repair",
            "Search for a small patch that makes the failing tests pass. Gives recommended `patches` as diffs, and `doubtful` ones with the reasons. It changes no file: read a diff, then apply it yourself.",
            json!({"budget": {"type": "number", "description": "Seconds after which no further candidate is tried"}}),
            &[],
        ),
        tool(
            "verify",
            "Try a diff in a copy of the project, before you apply it. Gives the tests that it mends and breaks, and doubts, such as that it only removes a check or changes a test. It is good if `status` is `plausible` and `doubts` is empty.",
            json!({"patch": {"type": "string", "description": "A unified diff against the files as they are now, with paths from the project's folder"}}),
            &["patch"],
        ),
    ]
}

impl Tools {
    pub fn new(toolkit: &Toolkit, mut options: RepairOptions) -> Result<Self> {
        options.failing.cache = TraceCache::keeping();
        let project = options.failing.project.clone().unwrap_or(".".into());
        project.read_dir().map_err(at(&project))?;
        Ok(Self {
            toolkit: toolkit.clone(),
            verifier: Verifier::default(),
            options,
            project,
        })
    }

    /// Removes the copies that are kept warm.
    pub fn close(&mut self) {
        self.options.failing.cache = TraceCache::default();
        self.verifier = Verifier::default();
    }

    pub fn call(
        &mut self,
        tool: &str,
        arguments: JsonObject,
        monitor: &Monitor,
    ) -> std::result::Result<Value, String> {
        let answer = self.run(json!({"tool": tool, "arguments": arguments}), monitor);
        let mask = Mask::near(&self.project);
        let mut answer = answer.map_err(|error| mask.hide(&error.to_string()))?;
        self.shorten("", &mut answer, &mask);
        Ok(answer)
    }

    fn run(&mut self, call: Value, monitor: &Monitor) -> Result<Value> {
        let mut options = self.options.clone();
        Ok(match serde_json::from_value(call)? {
            Call::Locate {} => {
                let (failing, top) = (options.failing, Some(MOST_ITEMS));
                json!(
                    self.toolkit
                        .locate(&LocateOptions { failing, top }, monitor)?
                )
            }
            Call::Repair { budget } => {
                options.budget = budget.or(options.budget);
                let mut repaired = self.toolkit.repair(&options, monitor)?;
                for passing in repaired.patches.iter_mut().chain(&mut repaired.doubtful) {
                    passing.offer.diff = passing.offer.patch.diff_in(&self.project);
                }
                json!(repaired)
            }
            Call::Verify { patch } => {
                let options = VerifyOptions {
                    project: options.failing.project,
                    commands: options.failing.commands,
                    diff: Some(patch),
                    patch: None,
                };
                json!(
                    self.toolkit
                        .verify_with(&mut self.verifier, &options, monitor)?
                )
            }
        })
    }

    /// Cuts lists and texts short, masks what the tests have printed, and names files from the project.
    fn shorten(&self, key: &str, value: &mut Value, mask: &Mask) {
        match value {
            Value::String(text) => match key {
                "diff" | "new_line" => {}
                "path" | "file" => {
                    let project = self.project.strip_prefix(".").unwrap_or(&self.project);
                    if let Ok(inside) = PathBuf::from(&text).strip_prefix(project) {
                        *text = inside.display().to_string();
                    }
                }
                _ => *text = repairkit_propose::abridged(&mask.hide(text), MOST_BYTES),
            },
            Value::Array(items) => items
                .iter_mut()
                .for_each(|item| self.shorten(key, item, mask)),
            Value::Object(object) => {
                let mut left_out = JsonObject::new();
                for (key, value) in object.iter_mut() {
                    let most = if key == "failures" {
                        MOST_FAILURES
                    } else {
                        MOST_ITEMS
                    };
                    if let Some(items) = value.as_array_mut().filter(|items| items.len() > most) {
                        left_out.insert(format!("more_{key}"), items.drain(most..).count().into());
                    }
                    self.shorten(key, value, mask);
                }
                object.extend(left_out);
            }
            _ => {}
        }
    }
}
