//! Exact match, BLEU, edit distance, detection scores, intervals and paired tests.
