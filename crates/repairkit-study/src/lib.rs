//! Controlled experiments on code representations.
