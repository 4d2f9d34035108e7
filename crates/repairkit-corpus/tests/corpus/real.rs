//! Checks on the default corpus, which is fetched into `REPAIRKIT_CORPUS` if it is not there yet.

use std::iter::zip;
use std::path::PathBuf;
use std::sync::OnceLock;

use repairkit_core::{FrontEnd, Node, Protocol, Sample, SourceFile};
use repairkit_corpus::{Dataset, FetchOptions, PackageList, ReadOptions, Split, fetch, mutate};
use repairkit_js::JavaScript;

use crate::{Folder, options};

fn dataset(protocol: Protocol) -> (Folder, Dataset) {
    static CORPUS: OnceLock<PathBuf> = OnceLock::new();
    let corpus = CORPUS.get_or_init(|| {
        let corpus = std::env::var_os("REPAIRKIT_CORPUS").expect("REPAIRKIT_CORPUS names a folder");
        let list = PackageList::builtin();
        fetch(&list, &FetchOptions::default(), corpus.as_ref(), |_| {}).unwrap();
        corpus.into()
    });
    let (folder, options) = (Folder::new(), options("all", protocol));
    mutate(corpus, &JavaScript, &options, &folder.path("data"), |_| {}).unwrap();
    let dataset = folder.dataset();
    (folder, dataset)
}

#[test]
#[ignore = "needs npm, or the fetched corpus in REPAIRKIT_CORPUS"]
fn site_counts_agree_with_acorn() {
    let (_folder, dataset) = dataset(Protocol::Strict);
    println!("{}", serde_json::to_string(dataset.manifest()).unwrap());
    let acorn = [[75_542, 185_026], [7_182, 17_811], [6_851, 18_819]];
    for (split, acorn) in zip(Split::ALL, acorn) {
        let sites = dataset.manifest().splits[&split].sites;
        for (ours, theirs) in zip([sites.paper_calls, sites.paper_binary], acorn) {
            let is_close = ours.abs_diff(theirs) * 50 <= theirs;
            assert!(is_close, "{split}: {ours} against {theirs}");
        }
    }
}

#[test]
#[ignore = "needs npm, or the fetched corpus in REPAIRKIT_CORPUS"]
fn every_mutant_has_the_intended_tree_and_can_be_undone() {
    for protocol in [Protocol::Strict, Protocol::Paper] {
        let (_folder, dataset) = dataset(protocol);
        for split in Split::ALL {
            let checked = dataset.map(split, &JavaScript, &ReadOptions::default(), |s| {
                assert_undone(s, protocol)
            });
            assert_eq!(checked.unwrap().len() as u64, dataset.len(split));
            println!("{protocol} {split}: {} samples", dataset.len(split));
        }
    }
}

/// A whole file is parsed for each, so this takes a seeded draw.
#[test]
#[ignore = "needs npm, or the fetched corpus in REPAIRKIT_CORPUS"]
fn mutants_equal_their_text_parsed_afresh() {
    for protocol in [Protocol::Strict, Protocol::Paper] {
        let (_folder, dataset) = dataset(protocol);
        let drawn = ReadOptions::limited(Some(1000), 0);
        let checked = dataset.map(Split::Train, &JavaScript, &drawn, assert_fresh);
        assert_eq!(checked.unwrap().len(), 1000);
    }
}

fn assert_undone(sample: &Sample, protocol: Protocol) {
    let Sample { buggy, fixed, .. } = sample;
    let [wrong, right] = [buggy, fixed]
        .map(|site| Vec::from_iter(site.operands().iter().map(|operand| site.text_of(operand))));
    let mut order: Vec<usize> = (0..right.len()).collect();
    if let Some(first) = order.iter().position(|&index| wrong[index] != right[index]) {
        order.swap(first, (first + 1) % right.len());
    }
    let undone = buggy
        .rearrange(&order, fixed.operator())
        .map(|splice| buggy.text_after(&splice.edit).unwrap());
    // `paper` keeps mutants that needed spaces or parentheses, and undoing them leaves those.
    let normal = |text: &str| match protocol {
        Protocol::Paper => text.replace([' ', '(', ')'], ""),
        _ => text.to_owned(),
    };
    let place = (fixed.file().unwrap().path(), fixed.position());
    assert_eq!(
        undone.map(|text| normal(&text)),
        Ok(normal(fixed.text().unwrap())),
        "{place:?}"
    );
}

fn assert_fresh(sample: &Sample) {
    if sample.is_correct {
        return;
    }
    let (mutant, file) = (&sample.buggy, sample.buggy.file().unwrap());
    let source = SourceFile::new(file.path(), file.source().text()).unwrap();
    let (id, fresh) = (&sample.id, JavaScript.parse(source).unwrap());
    let [ours, theirs] = [file, &fresh].map(|file| {
        file.root().subtree().map(|node| {
            let links = (node.parent().map(Node::id), node.subtree().len());
            (node.kind(), node.field(), node.role(), node.span(), links)
        })
    });
    assert!(ours.eq(theirs), "{id}");
    assert!(file.root().tokens().eq(fresh.root().tokens()), "{id}");
    let node = fresh.covering(mutant.span().unwrap());
    let site = JavaScript.site_at(node).unwrap();
    assert_eq!(site.shape(), mutant.shape());
    assert_eq!(site.position(), mutant.position());
}
