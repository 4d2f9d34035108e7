//! The frame that the token-based formats share: `base . callee ( a , b )` and `a < b`.

use repairkit_core::{Operand, Site};

use crate::Writer;

/// Which part of a site an operand is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Base,
    Callee,
    /// The argument or side with this index.
    Operand(usize),
}

/// Writes the frame, and has `part` write each name in it.
pub fn write(site: &Site, out: &mut Writer, part: impl FnMut(&mut Writer, Place, &Operand)) {
    write_anchored(site, out, false, part);
}

/// As [`write`]. With `anchors`, each operand follows `arg0`, `arg1` and so on, which do not move with it.
pub fn write_anchored(
    site: &Site,
    out: &mut Writer,
    anchors: bool,
    mut part: impl FnMut(&mut Writer, Place, &Operand),
) {
    let call = site.as_call();
    if let Some(call) = call {
        if call.is_new {
            out.marker("new");
        }
        if let Some(base) = &call.base {
            part(out, Place::Base, base);
            out.marker(".");
        }
        part(out, Place::Callee, &call.callee);
        out.marker("(");
    }
    for (index, operand) in site.operands().iter().enumerate() {
        out.separator(site, index);
        if anchors {
            out.marker(format!("arg{index}"));
        }
        out.operand(|out| part(out, Place::Operand(index), operand));
    }
    if call.is_some() {
        out.marker(")");
    }
}

/// Every name of a site, in the order of writing.
pub fn parts(site: &Site) -> impl Iterator<Item = (Place, &Operand)> {
    let call = site.as_call();
    let base = call.and_then(|call| Some((Place::Base, call.base.as_ref()?)));
    let callee = call.map(|call| (Place::Callee, &call.callee));
    let operands = site.operands().iter().enumerate();
    base.into_iter()
        .chain(callee)
        .chain(operands.map(|(index, operand)| (Place::Operand(index), operand)))
}
