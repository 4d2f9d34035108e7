//! Learning-based program repair: every layer's library under one name, and the command line.
//!
//! Each layer is a crate of its own, behind the feature of the same name. With
//! `default-features = false`, only what is named gets built.
//!
//! | Feature | What it gives | Heavy dependency |
//! |---|---|---|
//! | always | `core`: files, trees, sites and edits | |
//! | `js`, `java` | Front ends | swc, tree-sitter |
//! | `files` | A project's source files, and what git has changed | |
//! | `corpus` | Mutation operators and data sets, with `files` | |
//! | `codec` | Representations and their registry | |
//! | `conformance` | The kit that checks a representation, and `codec` | |
//! | `embed`, `metrics`, `patch` | Embeddings, scores, and diffs with validation | |
//! | `propose` | Proposers of source text and the filter, with `patch` | |
//! | `server` | Proposers that ask a model server, and `propose` | ureq, rustls |
//! | `score` | The scorer and its baselines, with `codec`, `corpus`, `metrics` and `propose` | |
//! | `locate` | Fault localisation from a failing test, with `files` and `patch` | |
//! | `search` | The search for a patch that passes, with `locate` and `propose` | |
//! | `benchmark` | Trying a proposer on bugs with tests, with `search` | |
//! | `seq2seq` | Models: the LSTM, and the seam for other architectures | Burn |
//! | `transformer` | The Transformer, and `seq2seq` | Burn |
//! | `repair` | Training, checking and suggesting, with `embed`, `score` and `transformer` | Burn |
//! | `study` | Controlled experiments and their reports, and `repair` | Burn |
//! | `cli` | Each `workflow` and the command line as a function, with `benchmark`, `server` and `study` | Burn |
//! | `model-js`, `model-js-lines`, `model-java` | The bundled models | |
//! | `wgpu` | GPUs, for `seq2seq` | wgpu |
//!
//! ```
//! # #[cfg(all(feature = "js", feature = "codec"))] {
//! use repairkit::codec::{Input, Registry};
//! use repairkit::core::{FrontEnd, Protocol, SourceFile};
//! use repairkit::js::JavaScript;
//!
//! let file = JavaScript.parse(SourceFile::new("rows.js", "if (rowCount < 10) grow();")?)?;
//! let site = &JavaScript.sites(&file)[0];
//! let codecs = Registry::builtin().pair("DB1", "DB1")?.fitter(Protocol::Strict).finish();
//! assert_eq!(codecs.encode_source(Input::new(site))?, ["ID", "rowCount", "<", "LIT", "10"]);
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "cli")]
pub mod workflow;

#[cfg(feature = "benchmark")]
pub use repairkit_benchmark as benchmark;
#[cfg(feature = "codec")]
pub use repairkit_codec as codec;
pub use repairkit_core as core;
#[cfg(feature = "corpus")]
pub use repairkit_corpus as corpus;
#[cfg(feature = "embed")]
pub use repairkit_embed as embed;
#[cfg(feature = "files")]
pub use repairkit_files as files;
#[cfg(feature = "java")]
pub use repairkit_java as java;
#[cfg(feature = "js")]
pub use repairkit_js as js;
#[cfg(feature = "locate")]
pub use repairkit_locate as locate;
#[cfg(feature = "metrics")]
pub use repairkit_metrics as metrics;
#[cfg(feature = "model-java")]
pub use repairkit_model_java as model_java;
#[cfg(feature = "model-js")]
pub use repairkit_model_js as model_js;
#[cfg(feature = "model-js-lines")]
pub use repairkit_model_js_lines as model_js_lines;
#[cfg(feature = "patch")]
pub use repairkit_patch as patch;
#[cfg(feature = "propose")]
pub use repairkit_propose as propose;
#[cfg(feature = "score")]
pub use repairkit_score as score;
#[cfg(feature = "search")]
pub use repairkit_search as search;
#[cfg(feature = "seq2seq")]
pub use repairkit_seq2seq as seq2seq;
#[cfg(feature = "study")]
pub use repairkit_study as study;
#[cfg(feature = "transformer")]
pub use repairkit_transformer as transformer;

/// Repairers: the crate `repairkit-repair`, and what tries them on bugs with tests.
#[cfg(feature = "repair")]
pub mod repair {
    #[cfg(feature = "benchmark")]
    pub use repairkit_benchmark as benchmark;
    pub use repairkit_repair::*;
}
