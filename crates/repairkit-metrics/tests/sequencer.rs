//! The figures of SequenceR's published predictions (`ASSERT-KTH/sequencer`).

use std::path::PathBuf;

use repairkit_metrics::{Bleu, BleuStats, ExactMatch, MeanPosition, Metric, first_match};

const BEAM: usize = 50;

fn read(name: &str) -> Vec<Vec<String>> {
    let folder = std::env::var_os("REPAIRKIT_SEQUENCER").expect("REPAIRKIT_SEQUENCER is not set");
    let text = std::fs::read_to_string(PathBuf::from(folder).join(name)).expect(name);
    text.lines()
        .map(|line| line.split_whitespace().map(String::from).collect())
        .collect()
}

#[test]
#[ignore = "needs REPAIRKIT_SEQUENCER, a folder with medium-references.txt and medium-predictions.txt"]
fn gives_the_known_answers() {
    let (references, predictions) = (
        read("medium-references.txt"),
        read("medium-predictions.txt"),
    );
    assert_eq!((references.len(), predictions.len()), (1077, 1077 * BEAM));
    let (ranks, stats): (Vec<_>, Vec<_>) = references
        .iter()
        .zip(predictions.chunks(BEAM))
        .map(|(reference, beam)| {
            (
                first_match(reference, beam),
                BleuStats::new(reference, &beam[0]),
            )
        })
        .unzip();

    let exact = [1, 5, 10, 25, 50].map(|k| ExactMatch::at(k).count(&ranks));
    assert_eq!(exact, [31, 129, 195, 287, 334]);
    assert_eq!(
        format!("{:.4}", MeanPosition.value(&ranks).unwrap()),
        "12.2425"
    );
    assert_eq!(
        format!("{:.2}", Bleu::Plain.value(&stats).unwrap()),
        "61.53"
    );
}
