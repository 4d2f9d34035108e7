//! The layout of lines and hunks, which both writing a patch and judging one depend on.

pub(crate) mod offside;
pub(crate) mod reading;
pub(crate) mod rows;
pub(crate) mod spacing;
