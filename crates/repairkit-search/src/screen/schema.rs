//! Mutant schemata: JavaScript files that hold many candidates, of which one at a time is switched on.

use std::collections::BTreeMap;
use std::iter::Peekable;

use repairkit_core::{Edit, ParsedFile, Span};
use repairkit_patch::Patch;

use super::variant::{Slot, Variant};
use crate::Error;

/// The files with some variants in them.
pub(super) struct Schema {
    pub patches: Vec<Patch>,
    /// As in [`repairkit_locate::Plan::variants`].
    pub slots: Vec<Option<usize>>,
}

/// The index and the code of each variant of a slot.
type Choices<'a> = Vec<(usize, &'a str)>;

impl Schema {
    pub fn new(variants: &BTreeMap<usize, &Variant>) -> Result<Self, Error> {
        let mut files = BTreeMap::<_, (_, BTreeMap<Slot, Choices>)>::new();
        for (
            &index,
            Variant {
                file, slot, code, ..
            },
        ) in variants
        {
            let (_, slots) = files.entry(file.path()).or_insert((file, BTreeMap::new()));
            slots.entry(*slot).or_default().push((index, code));
        }
        let count = variants.last_key_value().map_or(0, |last| last.0 + 1);
        let (mut patches, mut slot_of) = (Vec::new(), vec![None; count]);
        for (file, slots) in files.into_values() {
            for choices in slots.values() {
                // A slot is known by its first variant.
                (choices.iter()).for_each(|choice| slot_of[choice.0] = Some(choices[0].0));
            }
            let source = file.source();
            let shebang = source
                .line_span(1)
                .filter(|span| file.slice(*span).starts_with("#!"));
            let start = shebang.map_or(0, |it| it.end);
            let span = Span::new(start, source.text().len() as u32);
            // One variant with a wrong type must not stop the others from compiling.
            let mut text = String::from("\n// @ts-nocheck\n");
            write_slots(&mut text, file, span, &mut slots.iter().peekable());
            patches.push(Patch::new(source, Edit::new(span, text))?);
        }
        Ok(Self {
            patches,
            slots: slot_of,
        })
    }
}

/// Writes a span of the file, with a switch at each slot in it.
fn write_slots<'a>(
    text: &mut String,
    file: &ParsedFile,
    mut span: Span,
    slots: &mut Peekable<impl Iterator<Item = (&'a Slot, &'a Choices<'a>)>>,
) {
    let ends = span.end;
    while let Some((slot, choices)) = slots.next_if(|next| next.0.span().start < ends) {
        let is_on = format!(
            "typeof __repairkit === \"function\" && __repairkit({})",
            choices[0].0
        );
        let mut original = String::new();
        write_slots(&mut original, file, slot.span(), slots);
        *text += &file.slice(Span::new(span.start, slot.span().start));
        *text += &either(*slot, &is_on, &choose(*slot, choices), &original);
        span.start = slot.span().end;
    }
    *text += &file.slice(span);
}

/// A balanced tree, since compilers recurse into a chain.
fn choose(slot: Slot, choices: &[(usize, &str)]) -> String {
    if let [(_, code)] = choices {
        return (*code).into();
    }
    let (low, high) = choices.split_at(choices.len() / 2);
    let is_low = format!("__repairkit.variant < {}", high[0].0);
    either(slot, &is_low, &choose(slot, low), &choose(slot, high))
}

/// The line breaks end any comment in the code.
fn either(slot: Slot, condition: &str, then: &str, otherwise: &str) -> String {
    match slot.is_expression {
        true => format!("({condition} ? ({then}\n) : ({otherwise}\n))"),
        false => format!("{{ if ({condition}) {{ {then}\n}} else {{ {otherwise}\n}} }}"),
    }
}
