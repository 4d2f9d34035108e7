//! What every sequence model shares, without Burn: token pairs, vocabularies and beam search.
//! `repairkit-seq2seq` builds models on it, and re-exports it.
//!
//! ```
//! use repairkit_sequence::beam::{Beam, Best, Continuation, Prefix, Scorer};
//! use repairkit_sequence::vocabulary::END;
//! use repairkit_sequence::{Error, Search};
//!
//! /// After any prefix, it ends with a chance of 0.6 and otherwise writes token 2.
//! struct Coin;
//!
//! impl Scorer for Coin {
//!     fn continuations(&mut self, prefixes: &[Prefix], count: usize) -> Result<Vec<Vec<Continuation>>, Error> {
//!         let mut best = Best::new(count);
//!         for (row, prefix) in prefixes.iter().enumerate() {
//!             best.offer(row, END, prefix.score + 0.6f32.ln());
//!             best.offer(row, 2, prefix.score + 0.4f32.ln());
//!         }
//!         Ok(vec![best.finish()])
//!     }
//! }
//!
//! let found = Beam::new(Search::new(3), 10).run(&mut Coin, 1)?;
//! assert_eq!(found[0][2].tokens, [2, 2]);
//! # Ok::<(), Error>(())
//! ```

pub mod beam;
mod error;
mod pairs;
mod search;
pub mod vocabulary;

pub use error::Error;
pub use pairs::{Pairs, Side};
pub use search::{Hypothesis, Search};
