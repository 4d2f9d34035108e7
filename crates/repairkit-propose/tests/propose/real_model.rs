use std::time::Instant;
use std::{env, fs};

use repairkit_core::{FrontEnd, SourceFile};
use repairkit_java::Java;
use repairkit_propose::{Candidate, Fingerprint, OpenOptions, Request};
use serde_json::Value;

use crate::open;

#[test]
#[ignore = "needs a model: set REPAIRKIT_MODEL, and REPAIRKIT_MODEL_NAME for a server"]
fn a_real_model_gives_patches_for_the_example_bugs() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/java");
    let mut options = OpenOptions::default();
    options.model_name = env::var("REPAIRKIT_MODEL_NAME").ok();
    let proposer = open(&env::var("REPAIRKIT_MODEL").unwrap(), &options);
    let mut patches = 0;
    for bug in fs::read_to_string(format!("{folder}/bugs.jsonl"))
        .unwrap()
        .lines()
    {
        let bug: Value = bug.parse().unwrap();
        let text = |key: &str| bug[key].as_str().unwrap();
        let source = SourceFile::read(format!("{folder}/{}/{}", text("project"), text("file")));
        let file = Java.parse(source.unwrap()).unwrap();
        let mut request =
            Request::line(&file, bug["line"].as_u64().unwrap() as u32, &Java).unwrap();
        request.top = 5;
        let start = Instant::now();
        let found = proposer.suggest(&request).unwrap();
        let after = |edit| Fingerprint::after(&file, edit, &Java);
        let fix = request.edit(&Candidate::new(text("fix"))).unwrap();
        println!("{} in {:.0?}", text("id"), start.elapsed());
        for patch in found.iter().filter_map(|it| it.patch()) {
            let mark = if after(patch.edit()) == after(&fix) {
                "fix"
            } else {
                ""
            };
            println!("  {mark:3} {:?}", patch.new_line());
        }
        patches += found.len();
    }
    assert!(patches > 0);
}
