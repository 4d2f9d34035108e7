//! Every representation on every site of a real corpus.

use std::path::PathBuf;

use repairkit_codec::{Audit, CodecPair, PairFitter, Registry, Share};
use repairkit_core::{FrontEnd, Protocol, Sample};
use repairkit_corpus::{Dataset, MutateOptions, Operators, ReadOptions, Split, load, mutate};
use repairkit_files::{WalkOptions, walk};
use repairkit_js::JavaScript;

use crate::{expression_names, target};

fn each_sample(data: &Dataset, split: Split, mut take: impl FnMut(&Sample)) {
    let sink = |sample| {
        take(&sample);
        Ok::<_, repairkit_corpus::Error>(())
    };
    let all = ReadOptions::default();
    let streamed = data.stream(split, &JavaScript, &all, Sample::clone, sink);
    streamed.unwrap();
}

fn assert_repairs_what_it_tells_apart(codecs: &CodecPair, sample: &Sample) {
    if sample.is_correct || !codecs.target().is_lossless || !codecs.applies_to(sample.buggy.kind())
    {
        return;
    }
    let target = |site| target(codecs, &sample.buggy, site);
    let fix = target(&sample.fixed);
    assert!(
        codecs.repairs(sample, &fix) || fix == target(&sample.buggy),
        "{codecs:?} on {:?} for {:?}",
        sample.buggy.text(),
        sample.fixed.text()
    );
}

fn percent(share: Share) -> String {
    let percent = 100.0 * share.fraction().unwrap();
    format!("{percent:.2}% of {}", share.total)
}

#[test]
#[ignore = "needs REPAIRKIT_CORPUS, a folder of JavaScript projects"]
fn every_lossless_representation_round_trips_every_site() {
    let corpus =
        PathBuf::from(std::env::var_os("REPAIRKIT_CORPUS").expect("REPAIRKIT_CORPUS is not set"));
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("data");
    let options = MutateOptions::new(Operators::builtin());
    mutate(&corpus, &JavaScript, &options, &folder, |_| {}).unwrap();
    let data = Dataset::open(&folder).unwrap();

    let registry = Registry::builtin();
    let fitter = |name: &String| registry.pair(name, name).unwrap().fitter(Protocol::Strict);
    let mut fitters: Vec<_> = expression_names().iter().map(fitter).collect();
    each_sample(&data, Split::Train, |sample| {
        fitters.iter_mut().for_each(|fitter| fitter.observe(sample))
    });
    let codecs: Vec<_> = fitters.into_iter().map(PairFitter::finish).collect();
    let mut audits: Vec<_> = codecs.iter().map(Audit::new).collect();

    let paths = (walk(&corpus, &JavaScript, &WalkOptions::default()).unwrap()).paths;
    for file in paths.iter().filter_map(|path| load(path, &JavaScript).ok()) {
        for site in JavaScript.sites(&file) {
            audits.iter_mut().for_each(|audit| audit.add_site(&site));
        }
    }
    for split in [Split::Train, Split::Validation, Split::Test] {
        each_sample(&data, split, |sample| {
            audits.iter_mut().for_each(|audit| audit.add_sample(sample));
            codecs
                .iter()
                .for_each(|codecs| assert_repairs_what_it_tells_apart(codecs, sample));
        });
    }

    for report in audits.into_iter().map(Audit::finish) {
        let (name, length) = (&report.representation, report.mean_length.unwrap());
        let round_trip = report.round_trip.map_or("lossy".into(), percent);
        println!(
            "{name}: round trip {round_trip}, vocabulary {}, mean length {length:.1}",
            report.vocabulary
        );
        for (bug, ceiling) in &report.ceilings {
            println!("    {bug}: ceiling {}", percent(*ceiling));
        }
        assert_eq!(report.first_failure, None, "{name}");
    }
}
