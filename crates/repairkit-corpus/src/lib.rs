//! Corpus mutation, splits, de-duplication and data sets for learning-based program repair.
