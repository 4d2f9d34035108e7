//! Layers that run on the LSTM's tuned kernels, each as one operation with its own backward pass.
//!
//! Use them in an [`EncoderDecoder`](super::EncoderDecoder) in place of Burn's, whose weights
//! they share by name and shape. On a GPU, and outside this crate's training and search, each
//! runs as the ordinary Burn operations that stand beside it in its source. So it does on a
//! thread that your module starts, which can change the last bits of a result.

mod attention;
mod embedding;
mod history;
mod linear;
mod loss;
mod norm;
mod operand;
#[cfg(test)]
mod tests;

pub use self::attention::attention;
pub use self::embedding::embed;
pub use self::history::History;
pub use self::linear::Linear;
pub(super) use self::loss::cross_entropy;
pub use self::norm::LayerNorm;
use self::operand::groups;
pub(super) use self::operand::{Operand, kernels, operation, with_kernels};
