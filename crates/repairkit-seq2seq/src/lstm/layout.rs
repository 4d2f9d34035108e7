//! Where each named weight lies. The encoder's and the decoder's are one flat tensor each, so that
//! each is one input of one autodiff operation and one launch of the optimiser.
//!
//! Matrices are `[outputs, inputs]` with gates in the order `i f g o`, as in PyTorch.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::engine::{FLAT_COLS, Window};
use crate::network::{Description, Shape, Weights};
use crate::{Attention, Side};

/// One of something for each of a model's tensors, in the order of the constants below.
pub(crate) type Parts<T> = [T; 4];
pub(crate) const SOURCE_TABLE: usize = 0;
pub(crate) const TARGET_TABLE: usize = 1;
pub(crate) const ENCODER: usize = 2;
pub(crate) const DECODER: usize = 3;

pub(crate) struct Layout {
    pub parts: Parts<Part>,
    /// By layer, then direction.
    pub encoder: Vec<Vec<Lstm>>,
    pub decoder: Vec<Lstm>,
    /// For `h` and for `c`.
    pub bridge: Option<[Linear; 2]>,
    pub query: Window,
    pub scale: Option<Window>,
    /// Reads the context, then the decoder's output.
    pub attentional: Window,
    /// With copying, its last row is the gate's.
    pub generator: Linear,
    pub embedding_size: usize,
    pub memory_size: usize,
    pub decoder_size: usize,
    pub vocabulary: usize,
    pub input_feeding: bool,
    pub copy: bool,
}

pub(crate) struct Part {
    pub weights: Vec<Weight>,
    pub cols: usize,
}

pub(crate) struct Weight {
    pub name: String,
    pub window: Window,
    start: Start,
}

#[derive(Clone, Copy)]
pub(crate) struct Linear {
    pub weight: Window,
    pub bias: Window,
}

#[derive(Clone, Copy)]
pub(crate) struct Lstm {
    pub input: Window,
    pub hidden: Window,
    pub bias: Window,
}

#[derive(Clone, Copy)]
enum Start {
    Embedding,
    Uniform,
    GateBias,
    Constant(f32),
}

impl Layout {
    pub fn new(description: &Description) -> Self {
        let model = &description.settings.model;
        let (embedding_size, memory_size) = (model.embedding_size, model.memory_size());
        let (size, vocabulary) = (model.decoder_size, description.target_vocabulary.len());
        let table = |name: &str, side: Side| {
            let mut part = Part {
                weights: Vec::new(),
                cols: embedding_size,
            };
            part.add(
                name,
                description.table_rows(side),
                embedding_size,
                Start::Embedding,
            );
            part
        };
        let [mut encoding, mut decoding] = [(); 2].map(|()| Part {
            weights: Vec::new(),
            cols: FLAT_COLS,
        });
        let encoder_layer = |layer: usize| {
            let inputs = if layer == 0 {
                embedding_size
            } else {
                memory_size
            };
            let lstm = |direction: &&str| {
                encoding.lstm(
                    &format!("encoder.{layer}.{direction}"),
                    inputs,
                    model.encoder_size,
                )
            };
            ["forward", "backward"][..model.directions()]
                .iter()
                .map(lstm)
                .collect()
        };
        let decoder_layer = |layer: usize| {
            let fed = if model.input_feeding { size } else { 0 };
            let inputs = if layer == 0 {
                embedding_size + fed
            } else {
                size
            };
            decoding.lstm(&format!("decoder.{layer}"), inputs, size)
        };
        Self {
            encoder: (0..model.encoder_layers).map(encoder_layer).collect(),
            decoder: (0..model.decoder_layers).map(decoder_layer).collect(),
            bridge: model.bridge.then(|| {
                ["bridge.hidden", "bridge.cell"]
                    .map(|name| decoding.linear(name, size, memory_size))
            }),
            query: decoding.add("attention.query", memory_size, size, Start::Uniform),
            scale: (model.attention == Attention::Scaled)
                .then(|| decoding.add("attention.scale", 1, 1, Start::Constant(1.0))),
            attentional: decoding.add("attention.output", size, memory_size + size, Start::Uniform),
            generator: decoding.linear("generator", vocabulary + usize::from(model.copy), size),
            parts: [
                table("source_embedding", Side::Source),
                table("target_embedding", Side::Target),
                encoding,
                decoding,
            ],
            embedding_size,
            memory_size,
            decoder_size: size,
            vocabulary,
            input_feeding: model.input_feeding,
            copy: model.copy,
        }
    }

    pub fn shapes(&self) -> Vec<Shape> {
        let shape = |Weight { name, window, .. }: &Weight| Shape {
            name: name.clone(),
            dimensions: vec![window.rows, window.cols],
        };
        self.parts
            .iter()
            .flat_map(|part| &part.weights)
            .map(shape)
            .collect()
    }

    /// Takes the flat tensors apart. An empty one gives empty weights.
    pub fn split(&self, parts: &Parts<Vec<f32>>) -> Weights {
        let of_parts = self.parts.iter().zip(parts).flat_map(|(part, values)| {
            let of = |weight: &Weight| {
                values
                    .get(weight.window.extent())
                    .unwrap_or_default()
                    .to_vec()
            };
            part.weights.iter().map(of)
        });
        of_parts.collect()
    }

    /// The reverse of [`split`](Self::split).
    pub fn join(&self, mut weights: &[Vec<f32>]) -> Parts<Vec<f32>> {
        self.parts.each_ref().map(|part| {
            let mut values = weights
                .split_off(..part.weights.len())
                .unwrap_or_default()
                .concat();
            if !values.is_empty() {
                values.resize(part.rows() * part.cols, 0.0);
            }
            values
        })
    }

    pub fn initial_weights(&self, description: &Description) -> Parts<Vec<f32>> {
        let model = &description.settings.model;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(description.settings.training.seed);
        let mut uniform = |range: f32| range * random.random_range(-1.0..1.0f32);
        self.parts.each_ref().map(|part| {
            let mut values = vec![0.0; part.rows() * part.cols];
            for Weight { window, start, .. } in &part.weights {
                for (index, value) in values[window.extent()].iter_mut().enumerate() {
                    *value = match *start {
                        Start::Embedding => uniform(model.initial_embedding_range),
                        Start::Uniform => uniform(model.initial_range),
                        Start::GateBias if 4 * index / window.cols == 1 => {
                            model.initial_forget_bias
                        }
                        Start::GateBias => 0.0,
                        Start::Constant(value) => value,
                    };
                }
            }
            values
        })
    }
}

impl Part {
    /// How many weights it holds.
    pub fn used(&self) -> usize {
        self.weights
            .last()
            .map_or(0, |weight| weight.window.extent().end)
    }

    pub fn rows(&self) -> usize {
        self.used().div_ceil(self.cols)
    }

    /// The unused end of the last row.
    pub fn padding(&self) -> Window {
        Window::dense(self.used(), 1, self.rows() * self.cols - self.used())
    }

    fn add(&mut self, name: &str, rows: usize, cols: usize, start: Start) -> Window {
        let window = Window::dense(self.used(), rows, cols);
        self.weights.push(Weight {
            name: name.into(),
            window,
            start,
        });
        window
    }

    fn linear(&mut self, name: &str, outputs: usize, inputs: usize) -> Linear {
        Linear {
            weight: self.add(&format!("{name}.weight"), outputs, inputs, Start::Uniform),
            bias: self.add(&format!("{name}.bias"), 1, outputs, Start::Constant(0.0)),
        }
    }

    fn lstm(&mut self, name: &str, inputs: usize, size: usize) -> Lstm {
        Lstm {
            input: self.add(&format!("{name}.input"), 4 * size, inputs, Start::Uniform),
            hidden: self.add(&format!("{name}.hidden"), 4 * size, size, Start::Uniform),
            bias: self.add(&format!("{name}.bias"), 1, 4 * size, Start::GateBias),
        }
    }
}

impl Lstm {
    pub fn size(&self) -> usize {
        self.hidden.cols
    }
}
