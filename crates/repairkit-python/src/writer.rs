//! What a Python representation writes its tokens to. Rust's writer cannot leave its call, so this
//! one records each step, to replay it afterwards.

use parking_lot::Mutex;
use pyo3::prelude::*;
use repairkit::{codec, core};

use crate::source::{Operand, Site};

/// Collects a site's tokens, and remembers which of them are its operands and its operator.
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
    Name(core::Operand),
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
    fn word(&self, word: String) {
        self.steps.lock().push(Step::Word(word));
    }

    /// Write an operand's name as a word, or a marker such as "<function>" if it has none.
    fn name(&self, operand: &Operand) {
        self.steps.lock().push(Step::Name(operand.0.clone()));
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

    pub fn play_to(&self, out: &mut codec::Writer) {
        play(&self.steps.lock(), out);
    }
}

fn play(steps: &[Step], out: &mut codec::Writer) {
    for step in steps {
        match step {
            Step::Marker(marker) => out.marker(marker),
            Step::Text(text) => out.text(text),
            Step::Word(word) => out.word(word),
            Step::Name(operand) => out.name(operand),
            Step::Operands(site, written) => {
                let mut written = written.iter();
                out.operands(site, |out, _| {
                    play(written.next().map_or(&[], Vec::as_slice), out)
                });
            }
        }
    }
}
