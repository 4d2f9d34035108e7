//! The pre-order of a site's tree, once each operand is reduced to a name.

use repairkit_core::{Call, Operand, OperandKind, Site, ValueType};

use super::typed::TypedFormat;
use crate::{Codec, Error, Input, Writer};

/// AST1: `Program ExpressionStatement CallExpression Identifier f Identifier fn Literal 100`.
pub struct Named;

/// AST2 and AST3: as AST1, an argument being `Identifier function fn` or `Identifier function`.
#[derive(Clone, Copy)]
pub struct TypedTree {
    /// Whether arguments keep their names.
    pub names: bool,
}

/// AST4: `CallExpression Identifier Identifier Literal`.
pub struct Kinds;

impl Codec for Named {
    fn write(&self, site: &Site, _: Input<'_>, out: &mut Writer) -> Result<(), Error> {
        write_head(site, out);
        for (index, operand) in site.operands().iter().enumerate() {
            if site.as_binary().is_some() {
                out.marker(["left", "right"][index]);
            }
            out.operand(|out| write_leaf(operand, out));
        }
        Ok(())
    }
}

impl TypedFormat for TypedTree {
    fn write(&self, site: &Site, types: &[ValueType], out: &mut Writer) {
        write_head(site, out);
        for (operand, value_type) in site.operands().iter().zip(types) {
            out.operand(|out| {
                out.marker(leaf_kind(operand));
                out.marker(value_type.as_str());
                if self.names {
                    out.name(operand);
                }
            });
        }
    }
}

impl Codec for Kinds {
    fn write(&self, site: &Site, _: Input<'_>, out: &mut Writer) -> Result<(), Error> {
        out.marker(root_kind(site));
        let callee = site.as_call().map(|call| &call.callee);
        for operand in callee.into_iter().chain(site.operands()) {
            out.marker(leaf_kind(operand));
        }
        Ok(())
    }
}

/// Writes all that comes before the first operand.
fn write_head(site: &Site, out: &mut Writer) {
    for kind in ["Program", "ExpressionStatement", root_kind(site)] {
        out.marker(kind);
    }
    if let Some(operator) = site.operator() {
        out.marker("operator");
        out.operator(operator);
    }
    if let Some(call) = site.as_call() {
        if let Some(base) = &call.base {
            out.marker("MemberExpression");
            write_leaf(base, out);
        }
        write_leaf(&call.callee, out);
    }
}

fn write_leaf(operand: &Operand, out: &mut Writer) {
    out.marker(leaf_kind(operand));
    out.name(operand);
}

fn root_kind(site: &Site) -> &'static str {
    match site.as_call() {
        Some(Call { is_new: true, .. }) => "NewExpression",
        Some(_) => "CallExpression",
        None => "BinaryExpression",
    }
}

fn leaf_kind(operand: &Operand) -> &'static str {
    match operand.kind {
        OperandKind::Identifier => "Identifier",
        OperandKind::Literal => "Literal",
    }
}
