//! An LSTM encoder-decoder with attention and copying, on Burn.
