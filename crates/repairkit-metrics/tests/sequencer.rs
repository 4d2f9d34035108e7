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
    let references = read("medium-references.txt");
    let predictions = read("medium-predictions.txt");
    assert_eq!((references.len(), predictions.len()), (1077, 1077 * BEAM));
    let (mut ranks, mut stats) = (Vec::new(), Vec::new());
    for (reference, beam) in references.iter().zip(predictions.chunks(BEAM)) {
        ranks.push(first_match(reference, beam));
        stats.push(BleuStats::new(reference, &beam[0]));
    }

    let exact = [1, 5, 10, 25, 50].map(|k| ExactMatch::at(k).count(&ranks));
    assert_eq!(exact, [31, 129, 195, 287, 334]);
    let position = MeanPosition.value(&ranks).unwrap();
    let bleu = Bleu::Plain.value(&stats).unwrap();
    assert_eq!(format!("{position:.4} {bleu:.2}"), "12.2425 61.53");
}
