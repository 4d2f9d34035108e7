//! Code representations for learning-based program repair, with a registry and a conformance kit.
