//! The formats after Pradel and Sen's DeepBugs, which tag each name as `ID` or `LIT`.

use repairkit_core::Site;

use super::infix::{self, Place};
use crate::{Codec, Error, Input, Writer};

/// What follows an operand's tag. A base or callee always has its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DeepBugs {
    /// DB1: `ID rowCount < LIT 10`.
    Names,
    /// DB2: `ID unknown rowCount < LIT number 10`.
    TypesAndNames,
    /// DB3: `ID unknown < LIT number`.
    Types,
}

impl Codec for DeepBugs {
    fn write(&self, site: &Site, _: Input<'_>, out: &mut Writer) -> Result<(), Error> {
        infix::write(site, out, |out, place, operand| {
            let shown = match place {
                Place::Operand(_) => *self,
                Place::Base | Place::Callee => Self::Names,
            };
            out.marker(operand.kind.as_str());
            if shown != Self::Names {
                out.marker(operand.value_type.as_str());
            }
            if shown != Self::Types {
                out.name(operand);
            }
        });
        Ok(())
    }
}
