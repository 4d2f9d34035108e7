//! Measurements on CodRep, by Zimin Chen and Martin Monperrus.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::time::Instant;
use std::{env, fs, thread};

use repairkit_codec::Input;
use repairkit_core::{Edit, FrontEnd, LineError, Site, SourceFile};
use repairkit_java::Java;

use super::{codecs, texts};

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
            let file = Java
                .parse(SourceFile::new("A.java", parts[2]).unwrap())
                .unwrap();
            Some((
                Site::line(&file, line.trim().parse().unwrap()),
                parts[0].trim().to_owned(),
            ))
        })
    })
}

#[test]
#[ignore = "needs CodRep's Datasets folder, named by REPAIRKIT_CODREP"]
fn every_line_of_code_has_a_context() {
    let (started, threads) = (
        Instant::now(),
        thread::available_parallelism().unwrap().get(),
    );
    let abc = codecs("ABC");
    let outcome = |(site, _): (Result<Site, LineError>, _)| match site {
        Ok(site) => {
            let source = abc.encode_source(Input::new(&site)).unwrap();
            assert!(source.len() <= 1000 && source.contains(&"<START_BUG>".to_owned()));
            "context"
        }
        Err(LineError::Comment(_)) => "comment",
        Err(LineError::Blank(_)) => "blank",
        Err(_) => "no such line",
    };
    let mut counts = BTreeMap::<&str, usize>::new();
    thread::scope(|scope| {
        let work = |first| {
            scope.spawn(move || {
                tasks(&[1, 2, 3, 4, 5], first, threads)
                    .map(outcome)
                    .collect::<Vec<_>>()
            })
        };
        for worker in (1..=threads).map(work).collect::<Vec<_>>() {
            (worker.join().unwrap().into_iter())
                .for_each(|what| *counts.entry(what).or_default() += 1);
        }
    });
    println!(
        "{counts:?} in {:.0?} on {threads} threads",
        started.elapsed()
    );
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
        for token in abc.encode_source(Input::new(&site)).unwrap() {
            *counts.entry(token).or_default() += 1;
        }
    }
    let mut frequent: Vec<_> = counts
        .into_iter()
        .map(|(token, count)| (Reverse(count), token))
        .collect();
    frequent.sort();
    let vocabulary: HashSet<_> = frequent
        .into_iter()
        .take(1000)
        .map(|(_, token)| token)
        .collect();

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
        let input = Input::new(&buggy);
        let needed = line.encode_target(input, &fixed).unwrap();
        for (codecs, covered, length) in &mut rows {
            let source = codecs.encode_source(input).unwrap();
            *covered += usize::from(
                needed
                    .iter()
                    .all(|t| vocabulary.contains(t) || source.contains(t)),
            );
            *length += source.len();
        }
        let decoded = edit
            .decode(input, &edit.encode_target(input, &fixed).unwrap())
            .unwrap();
        let patched = Java.edited(&buggy, decoded.edit().unwrap()).unwrap();
        assert!(
            texts(&patched) == texts(&fixed) && decoded.turns(&buggy, &fixed),
            "{:?}",
            fixed.text()
        );
        same_bytes += usize::from(patched.text() == fixed.text());
        fixes += 1;
    }
    println!("{fixes} fixes, {same_bytes} decoded with the developer's spacing");
    for (name, (_, covered, length)) in names.iter().zip(&rows) {
        println!(
            "{name}: {:.1}% with {} tokens",
            100.0 * *covered as f64 / fixes as f64,
            length / fixes
        );
    }
    assert!(rows[6].1 >= rows[3].1);
}
