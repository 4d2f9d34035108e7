//! What assignments declare: `module.exports = a`, `exports.b = c` and `D.prototype.e = f`.

use std::collections::HashMap;

use repairkit_core::{Declaration, DeclarationKind as Kind, Outline, Reference};
use swc_ecma_ast::*;

use super::declaration::{bare, reference};
use super::types::{Reader, public};

/// The members that assignments give to each top-level name.
#[derive(Default)]
pub(super) struct Assignments(HashMap<String, Vec<Declaration>>);

impl Assignments {
    /// Reads a chain `a = b = value`, and gives its value. If the chain initialises a variable,
    /// its targets become aliases of that, so that they share the members that it gains later.
    pub fn read<'e>(
        &mut self,
        reader: Reader<'_>,
        mut value: &'e Expr,
        variable: Option<&str>,
        outline: &mut Outline,
    ) -> &'e Expr {
        let mut targets = Vec::new();
        while let Expr::Assign(assignment) = bare(value)
            && assignment.op == AssignOp::Assign
        {
            targets.extend(path_of(&assignment.left));
            value = &assignment.right;
        }
        // TypeScript's output sets every export to `void 0` before it gives them values.
        if targets.is_empty()
            || value
                .as_unary()
                .is_some_and(|unary| unary.op == UnaryOp::Void)
        {
            return value;
        }
        let declared = |name: &str| {
            public(match variable {
                Some(variable) => Declaration::alias(name, Reference::local([variable])),
                None => reader.value(name, value),
            })
        };
        // Each target gets its own copy of the value, so a long chain is cut short.
        for target in targets.iter().rev().take(4) {
            match target.iter().map(String::as_str).collect::<Vec<_>>()[..] {
                ["module", "exports"] => match bare(value) {
                    Expr::Object(object) if variable.is_none() => {
                        outline.exports.extend(declared("").members);
                        let spreads = object.props.iter().filter_map(PropOrSpread::as_spread);
                        let spread = spreads.filter_map(|spread| reference(&spread.expr));
                        outline.reexports.extend(spread);
                    }
                    _ => outline.exports.push(declared(Outline::WHOLE)),
                },
                ["module", "exports", name] | ["exports", name] => {
                    outline.exports.push(declared(name))
                }
                [owner, "prototype"] => self.of(owner).extend(declared("").members),
                [owner, "prototype", name] => self.of(owner).push(declared(name)),
                [owner, name] => {
                    let mut member = declared(name);
                    member.is_static = true;
                    self.of(owner).push(member);
                }
                _ => {}
            }
        }
        value
    }

    pub fn add_to(mut self, declarations: &mut [Declaration]) {
        for owner in declarations
            .iter_mut()
            .filter(|owner| owner.kind != Kind::Alias)
        {
            for mut member in self.0.remove(&owner.name).unwrap_or_default() {
                member.is_static &= owner.kind != Kind::Variable;
                owner.members.push(member);
            }
        }
    }

    fn of(&mut self, owner: &str) -> &mut Vec<Declaration> {
        self.0.entry(owner.to_owned()).or_default()
    }
}

fn path_of(target: &AssignTarget) -> Option<Vec<String>> {
    let member = target.as_simple()?.as_member()?;
    let owner = reference(&member.obj).filter(|target| target.module.is_none())?;
    Some(owner.member(&*member.prop.as_ident()?.sym).path)
}
