//! Whether a representation can tell how a sample was made.
//!
//! A mutant is stored as an edit laid over the correct file. A representation that looks under the
//! edit reads the fix, and one that only notices it knows the label. Either scores well and repairs nothing.

use repairkit_core::{Sample, Site};

use crate::{CodecPair, Input};

/// The tokens of a sample's input, and those of its text in a file of its own, if the two differ.
pub(crate) fn find(codecs: &CodecPair, sample: &Sample) -> Option<[Vec<String>; 2]> {
    let encode = |buggy: Site| {
        let mut sample = sample.clone();
        sample.buggy = buggy;
        let input = Input::of(&sample, codecs.protocol());
        let encoded = [
            codecs.encode_source(input),
            codecs.encode_target(input, input.site()),
            codecs.encode_target(input, &sample.fixed),
        ];
        encoded.map(|tokens| tokens.unwrap_or_else(|error| vec![error.to_string()]))
    };
    let [as_made, afresh] = [sample.buggy.clone(), sample.buggy.detached()].map(encode);
    let mut pairs = std::iter::zip(as_made, afresh);
    pairs
        .find(|(as_made, afresh)| as_made != afresh)
        .map(Into::into)
}
