//! Checks on CodRep, by Zimin Chen and Martin Monperrus.

use std::path::PathBuf;
use std::{env, fs};

use repairkit_core::{Edit, FrontEnd, LineError, Site};
use repairkit_java::Java;

use crate::{assert_same, parse, source};

/// The fixed line, the buggy file and the buggy line's number, for every twentieth task.
fn sample() -> Vec<(String, String, u32)> {
    let root = PathBuf::from(env::var_os("REPAIRKIT_CODREP").expect("REPAIRKIT_CODREP is set"));
    let mut tasks = Vec::new();
    for set in 1..=5 {
        let read = |part, number| {
            let bytes = fs::read(root.join(format!("Dataset{set}/{part}/{number}.txt")));
            Some(String::from_utf8_lossy(&bytes.ok()?).into_owned())
        };
        tasks.extend((1..).step_by(20).map_while(|number| {
            let (task, line) = (read("Tasks", number)?, read("Solutions", number)?);
            let mut parts = task.splitn(3, '\n').map(str::to_owned);
            Some((parts.next()?, parts.nth(1)?, line.trim().parse().ok()?))
        }));
    }
    tasks
}

#[test]
#[ignore = "needs CodRep's Datasets folder, named by REPAIRKIT_CODREP"]
fn buggy_lines_are_sites_and_the_shortcuts_agree_with_parsing_afresh() {
    let tasks = sample();
    let (mut sites, mut broken, mut allowed) = (0, 0, 0);
    for (fix, text, line) in &tasks {
        let (file, allows) = (parse(text), Java.edit_check(&source(text)));
        let errors = Java.syntax_errors(&source(text));
        broken += usize::from(errors > 0);
        let site = match Site::line(&file, *line) {
            // Some tasks change a comment, or code that is commented out.
            Err(LineError::Comment(_)) => continue,
            site => site.unwrap(),
        };
        sites += 1;
        let edit = Edit::new(site.span().unwrap(), fix.trim());
        let fixed = edit.apply(text).unwrap();
        assert_same(&Java.reparse(&file, &edit).unwrap(), &parse(&fixed));
        allowed += usize::from(allows(&edit));
        if errors == 0 {
            let is_clean = Java.syntax_errors(&source(&fixed)) == 0;
            assert_eq!(allows(&edit), is_clean, "{fix}");
        }
    }
    let count = tasks.len();
    println!("{count} tasks, {broken} with errors, {sites} sites, {allowed} fixes allowed");
    assert!(count > 2_500 && sites * 100 >= count * 98 && allowed * 100 >= sites * 99);
}
