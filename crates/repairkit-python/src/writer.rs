//! What a Python representation writes its tokens to. Rust's writer cannot leave its call, so this
//! one records each step, to replay it afterwards.

use std::collections::HashMap;

use parking_lot::Mutex;
use pyo3::prelude::*;
use repairkit::{codec, core};

use crate::errors::exception;
use crate::source::{Operand, Site};

/// Collects a site's tokens, and remembers which of them are its operands, its operator or its line.
#[pyclass(frozen, module = "repairkit")]
pub struct Writer {
    /// The site that is to be repaired. The site being written is this one, or a repair of it.
    #[pyo3(get)]
    input: Site,
    steps: Mutex<Vec<Step>>,
}

enum Step {
    Marker(String),
    Text(String),
    Word(String),
    Pieces(Vec<String>),
    Name(core::Operand),
    /// With the pieces of each token that is to be split.
    Line(core::Site, HashMap<String, Vec<String>>),
    Operands(core::Site, Vec<Vec<Step>>),
}

#[pymethods]
impl Writer {
    /// Write a word of the format itself. Spell it like "<THIS>", and no source text is mistaken for it.
    fn marker(&self, marker: String) {
        self.steps.lock().push(Step::Marker(marker));
    }

    /// Write source text as one token, escaped if it looks like a marker.
    fn text(&self, text: String) {
        self.steps.lock().push(Step::Text(text));
    }

    /// Write a name or a value as one token, also escaped if it spells an operator or a separator.
    ///
    /// With `split`, it is written as the pieces that this cuts it into: "row", "##Count".
    #[pyo3(signature = (word, split = None))]
    fn word(&self, word: String, split: Option<Bound<'_, PyAny>>) -> PyResult<()> {
        let step = match split.filter(|_| !word.is_empty()) {
            Some(split) => Step::Pieces(pieces(&word, &split)?),
            None => Step::Word(word),
        };
        self.steps.lock().push(step);
        Ok(())
    }

    /// Write an operand's name as a word, or a marker such as "<function>" if it has none.
    #[pyo3(signature = (operand, split = None))]
    fn name(&self, operand: &Operand, split: Option<Bound<'_, PyAny>>) -> PyResult<()> {
        if operand.0.is_named && split.is_some() {
            return self.word(operand.0.name.to_string(), split);
        }
        self.steps.lock().push(Step::Name(operand.0.clone()));
        Ok(())
    }

    /// Write the tokens of a line or a hunk, each cut into pieces by `split` if that is given.
    ///
    /// For the site that is being written they alone are the target, and the rest is context. Decoding
    /// then accepts any tokens, and keeps the spacing and the comments of what is unchanged.
    #[pyo3(signature = (site, split = None))]
    fn line(&self, site: Site, split: Option<Bound<'_, PyAny>>) -> PyResult<()> {
        let mut cut = HashMap::new();
        if let Some((split, tokens)) = split.zip(site.0.tokens()) {
            for text in tokens.texts().filter(|text| !text.is_empty()) {
                cut.insert(text.to_owned(), pieces(text, &split)?);
            }
        }
        self.steps.lock().push(Step::Line(site.0, cut));
        Ok(())
    }

    /// Call `write` with each operand, and put the operator or commas between them.
    ///
    /// Decoding then accepts the operands in any order, with any operator.
    fn operands(&self, site: Site, write: Bound<'_, PyAny>) -> PyResult<()> {
        let mut written = Vec::new();
        for operand in site.operands() {
            let start = self.steps.lock().len();
            write.call1((operand,))?;
            written.push(self.steps.lock().split_off(start));
        }
        self.steps.lock().push(Step::Operands(site.0, written));
        Ok(())
    }
}

impl Writer {
    pub fn new(input: Site) -> Self {
        Self {
            input,
            steps: Mutex::default(),
        }
    }

    pub fn play_to(&self, out: &mut codec::Writer) -> Result<(), codec::Error> {
        play(&self.steps.lock(), out)
    }
}

/// Pieces that do not spell their text would decode to other code.
fn pieces(text: &str, split: &Bound<'_, PyAny>) -> PyResult<Vec<String>> {
    let refusal = |found: &dyn std::fmt::Display| {
        let cause = format!(
            "`split` must give pieces that join into {text:?}, and gave {found}; wrap a Hugging Face \
             tokenizer in `repairkit.Subwords`"
        );
        exception("RepresentationError", cause)
    };
    let found = split.call1((text,))?;
    let pieces = found.extract::<Vec<String>>().ok();
    let mut pieces =
        (pieces.filter(|pieces| pieces.concat() == text)).ok_or_else(|| refusal(&found))?;
    pieces.retain(|piece| !piece.is_empty());
    Ok(pieces)
}

fn play(steps: &[Step], out: &mut codec::Writer) -> Result<(), codec::Error> {
    for step in steps {
        match step {
            Step::Marker(marker) => out.marker(marker),
            Step::Text(text) => out.text(text),
            Step::Word(word) => out.word(word),
            Step::Pieces(pieces) => out.pieces(pieces),
            Step::Name(operand) => out.name(operand),
            Step::Line(site, cut) => out.line_in_pieces(site, |token| {
                cut.get(token)
                    .cloned()
                    .unwrap_or_else(|| vec![token.into()])
            })?,
            Step::Operands(site, written) => {
                let (mut written, mut played) = (written.iter(), Ok(()));
                out.operands(site, |out, _| {
                    if played.is_ok() {
                        played = play(written.next().map_or(&[], Vec::as_slice), out);
                    }
                });
                played?;
            }
        }
    }
    Ok(())
}
