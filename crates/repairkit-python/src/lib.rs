//! The native half of the Python package. It converts values, and holds no logic of its own.
//!
//! Whatever may call Python from another thread runs with the interpreter's lock released.

#![cfg(feature = "python")]

mod codec;
mod command;
mod dataset;
mod errors;
mod metrics;
mod model;
mod proposer;
mod representation;
mod source;
mod threads;
mod toolkit;
mod trainable;
mod workflow;
mod writer;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        codec::{Codec, escape, unescape},
        command::{Command, main},
        dataset::{Dataset, SampleIterator},
        metrics::{codebleu, exact_match, mcnemar, pass_at_k},
        model::Model,
        proposer::Request,
        source::{
            File, Node, Operand, Sample, Site, parse, restore_file, restore_sample, restore_site,
        },
        threads::claim_threads,
        toolkit::Toolkit,
        writer::Writer,
    };
}
