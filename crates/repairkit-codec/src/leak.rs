//! Whether a representation can tell how a sample was made.
//!
//! A mutant is stored as an edit laid over the correct file. A representation that looks under the
//! edit reads the fix, and one that only notices it knows the label. Either scores well and repairs nothing.

use repairkit_core::{Sample, Site};

use crate::{CodecPair, Error, Input};

/// A sample's source, the target that leaves it alone, and the target that fixes it.
pub(crate) fn encode_all(codecs: &CodecPair, sample: &Sample) -> [Result<Vec<String>, Error>; 3] {
    let input = Input::of(sample, codecs.protocol());
    [
        codecs.encode_source(input),
        codecs.encode_target(input, &sample.buggy),
        codecs.encode_target(input, &sample.fixed),
    ]
}

/// The tokens of a sample's input, and those of its text in a file of its own, if the two differ.
pub(crate) fn find(codecs: &CodecPair, sample: &Sample) -> Option<[Vec<String>; 2]> {
    let encode = |buggy: Site| {
        let mut sample = sample.clone();
        sample.buggy = buggy;
        encode_all(codecs, &sample)
            .map(|tokens| tokens.unwrap_or_else(|error| vec![error.to_string()]))
    };
    let [as_made, afresh] = [sample.buggy.clone(), sample.buggy.detached()].map(encode);
    let mut pairs = std::iter::zip(as_made, afresh).map(<[_; 2]>::from);
    pairs.find(|[as_made, afresh]| as_made != afresh)
}
