//! Word tokenisation.

use repairkit_core::{Site, ValueType};

use super::infix;
use crate::{Codec, Error, Input, Writer};

/// WT1: `timer . startPoll ( fn , 100 )`.
pub struct Words;

/// WT2: `timer . start <CAMEL> Poll ( fn , Number )`.
pub struct SplitWords;

impl Codec for Words {
    fn write(&self, site: &Site, _: Input<'_>, out: &mut Writer) -> Result<(), Error> {
        infix::write(site, out, |out, _, operand| out.name(operand));
        Ok(())
    }
}

impl Codec for SplitWords {
    fn write(&self, site: &Site, _: Input<'_>, out: &mut Writer) -> Result<(), Error> {
        infix::write(site, out, |out, _, operand| match operand.value_type {
            _ if !operand.is_named || matches!(&*operand.name, "0" | "1") => out.name(operand),
            ValueType::String => out.marker("String"),
            ValueType::Number => out.marker("Number"),
            _ => (operand.name.split('_')).for_each(|piece| write_split(piece, out)),
        });
        Ok(())
    }
}

/// Splits a name without underscores at changes of case, and around runs of digits.
fn write_split(name: &str, out: &mut Writer) {
    let bytes = name.as_bytes();
    let mut start = 0;
    for at in 1..bytes.len() {
        let (before, here) = (bytes[at - 1], bytes[at]);
        let ends_acronym =
            before.is_ascii_uppercase() && bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        let is_hump = here.is_ascii_uppercase() && (before.is_ascii_lowercase() || ends_acronym);
        if is_hump || before.is_ascii_digit() != here.is_ascii_digit() {
            out.word(&name[start..at]);
            start = at;
        }
        if is_hump {
            out.marker("<CAMEL>");
        }
    }
    if start < name.len() {
        out.word(&name[start..]);
    }
}
