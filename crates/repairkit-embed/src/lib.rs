//! CBOW, skip-gram, GloVe and fastText token embeddings.
