//! Function signatures: a call whose arguments are reduced to their synthesized types.

use repairkit_core::{Site, ValueType};

use super::infix::{self, Place};
use super::typed::TypedFormat;
use crate::Writer;

/// FS1 to FS4: `timer . startPoll ( arg0 ID function , arg1 LIT number )` with both options.
#[derive(Clone, Copy)]
pub struct Signature {
    /// Whether arguments are numbered.
    pub anchors: bool,
    /// Whether arguments are tagged `ID` or `LIT`.
    pub kinds: bool,
}

impl TypedFormat for Signature {
    fn write(&self, site: &Site, types: &[ValueType], out: &mut Writer) {
        infix::write_anchored(site, out, self.anchors, |out, place, operand| {
            let Place::Operand(index) = place else {
                return out.name(operand);
            };
            if self.kinds {
                out.marker(operand.kind.as_str());
            }
            out.marker(types[index].as_str());
        });
    }
}
