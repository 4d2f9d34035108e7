//! Measurements on CodRep, by Zimin Chen and Martin Monperrus.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::time::Instant;
use std::{env, fs, thread};

use repairkit_core::{Edit, FrontEnd, LineError, Site, SourceFile};
use repairkit_java::Java;

use super::texts;
use crate::{codecs, source, target, there_and_back};

/// The buggy line and the text of the fixed one, for every `step`th task from `first`.
fn tasks(
    sets: &[u32],
    first: usize,
    step: usize,
) -> impl Iterator<Item = (Result<Site, LineError>, String)> {
    let root = PathBuf::from(env::var_os("REPAIRKIT_CODREP").expect("REPAIRKIT_CODREP is set"));
    sets.iter().flat_map(move |set| {
        let folder = root.join(format!("Dataset{set}"));
        (first..).step_by(step).map_while(move |number| {
            let read = |part| fs::read(folder.join(format!("{part}/{number}.txt"))).ok();
            let [task, line] =
                [read("Tasks")?, read("Solutions")?].map(|bytes| String::from_utf8(bytes).unwrap());
            let parts: Vec<_> = task.splitn(3, '\n').collect();
            let file = Java.parse(SourceFile::new("A.java", parts[2]).unwrap());
            let site = Site::line(&file.unwrap(), line.trim().parse().unwrap());
            Some((site, parts[0].trim().to_owned()))
        })
    })
}

#[test]
#[ignore = "needs CodRep's Datasets folder, named by REPAIRKIT_CODREP"]
fn every_line_of_code_has_a_context() {
    let started = Instant::now();
    let threads = thread::available_parallelism().unwrap().get();
    let abc = codecs("ABC");
    let outcome = |(site, _): (Result<Site, LineError>, _)| match site {
        Ok(site) => {
            let source = source(&abc, &site);
            assert!(source.len() <= 1000 && source.contains(&"<START_BUG>".to_owned()));
            "context"
        }
        Err(LineError::Comment(_)) => "comment",
        Err(LineError::Blank(_)) => "blank",
        Err(_) => "no such line",
    };
    let mut counts = BTreeMap::<&str, usize>::new();
    thread::scope(|scope| {
        let outcomes = |first| Vec::from_iter(tasks(&[1, 2, 3, 4, 5], first, threads).map(outcome));
        let work = |first| scope.spawn(move || outcomes(first));
        for worker in (1..=threads).map(work).collect::<Vec<_>>() {
            (worker.join().unwrap().into_iter())
                .for_each(|what| *counts.entry(what).or_default() += 1);
        }
    });
    let time = started.elapsed();
    println!("{counts:?} in {time:.0?} on {threads} threads");
    // A line that holds only a comment is not a site.
    let expected = BTreeMap::from([("comment", 617), ("context", 57_452)]);
    assert_eq!(counts, expected);
}

#[test]
#[ignore = "needs CodRep's Datasets folder, named by REPAIRKIT_CODREP"]
fn edit_holds_what_fixes_need_as_often_as_abc() {
    let training =
        |first| tasks(&[1, 2, 3, 5], first, 9).filter_map(|(site, fix)| Some((site.ok()?, fix)));
    let (abc, line, edit) = (codecs("ABC"), codecs("LINE"), codecs("EDIT"));
    let mut counts = HashMap::<String, u32>::new();
    for (site, _) in training(2) {
        for token in source(&abc, &site) {
            *counts.entry(token).or_default() += 1;
        }
    }
    let mut frequent = Vec::from_iter(counts.keys());
    frequent.sort_by_key(|&token| (Reverse(counts[token]), token));
    let vocabulary: HashSet<_> = frequent.into_iter().take(1000).collect();

    let names = [
        "LINE",
        "ABC-METHOD",
        "ABC-500",
        "ABC",
        "ABC-4000",
        "EDIT-SHORT",
        "EDIT",
    ];
    let mut rows = names.map(|name| (codecs(name), 0, 0));
    let (mut fixes, mut same_bytes) = (0, 0);
    for (buggy, fix) in training(3) {
        let fixed = Java.edited(&buggy, &Edit::new(buggy.span().unwrap(), fix));
        let Some(fixed) = fixed.ok().filter(|fixed| texts(fixed) != texts(&buggy)) else {
            continue;
        };
        let needed = target(&line, &buggy, &fixed);
        for (codecs, covered, length) in &mut rows {
            let source = source(codecs, &buggy);
            let is_known = |token| vocabulary.contains(token) || source.contains(token);
            *covered += usize::from(needed.iter().all(is_known));
            *length += source.len();
        }
        let decoded = there_and_back(&edit, &buggy, &fixed);
        let patched = Java.edited(&buggy, decoded.edit().unwrap()).unwrap();
        assert_eq!(texts(&patched), texts(&fixed));
        assert!(decoded.turns(&buggy, &fixed), "{:?}", fixed.text());
        same_bytes += usize::from(patched.text() == fixed.text());
        fixes += 1;
    }
    println!("{fixes} fixes, {same_bytes} decoded with the developer's spacing");
    for (name, (_, covered, length)) in names.iter().zip(&rows) {
        let percent = 100.0 * *covered as f64 / fixes as f64;
        println!("{name}: {percent:.1}% with {} tokens", length / fixes);
    }
    assert!(rows[6].1 >= rows[3].1);
}
