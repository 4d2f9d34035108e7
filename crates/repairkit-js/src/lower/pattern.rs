//! What a value can be bound or assigned to.

use repairkit_core::Role;
use swc_common::{BytePos, Spanned};
use swc_ecma_ast::*;

use super::{Lowering, Place, field};

impl Lowering<'_> {
    pub(super) fn pattern(&mut self, place: Place, pattern: &Pat) {
        match pattern {
            Pat::Ident(p) => self.binding(place, p),
            Pat::Array(p) => self.array_pattern(place, p),
            Pat::Object(p) => self.object_pattern(place, p),
            Pat::Rest(p) => self.rest(place, p),
            Pat::Assign(p) => self.defaulted(place, p),
            Pat::Expr(p) => self.expr(place, p),
            Pat::Invalid(p) => self.leaf("Invalid", place, p.span),
        }
    }

    /// As `pattern`, where a lone identifier names what is declared.
    pub(super) fn declared(&mut self, name: &'static str, pattern: &Pat) {
        match pattern.as_ident() {
            Some(identifier) => self.binding(Place(name, Role::NAME), identifier),
            None => self.pattern(field(name), pattern),
        }
    }

    pub(super) fn assign_target(&mut self, place: Place, target: &AssignTarget) {
        use SimpleAssignTarget as Simple;
        let simple = match target {
            AssignTarget::Simple(simple) => simple,
            AssignTarget::Pat(AssignTargetPat::Array(p)) => return self.array_pattern(place, p),
            AssignTarget::Pat(AssignTargetPat::Object(p)) => return self.object_pattern(place, p),
            AssignTarget::Pat(AssignTargetPat::Invalid(p)) => {
                return self.leaf("Invalid", place, p.span);
            }
        };
        match simple {
            Simple::Ident(e) => self.binding(place.with(Role::NAME), e),
            Simple::Member(e) if e.prop.is_computed() => self.member(place, e, Self::expr),
            Simple::Member(e) => self.member(place.with(Role::NAME), e, Self::expr),
            Simple::SuperProp(e) => self.super_member(place, e),
            Simple::Paren(e) => self.parenthesized(place, e),
            Simple::OptChain(e) => self.chain(place, e),
            Simple::TsAs(e) => self.wrapper("TSAsExpression", place, e.span, &e.expr),
            Simple::TsSatisfies(e) => self.wrapper("TSSatisfiesExpression", place, e.span, &e.expr),
            Simple::TsNonNull(e) => self.wrapper("TSNonNullExpression", place, e.span, &e.expr),
            Simple::TsTypeAssertion(e) => self.wrapper("TSTypeAssertion", place, e.span, &e.expr),
            Simple::TsInstantiation(e) => {
                self.wrapper("TSInstantiationExpression", place, e.span, &e.expr)
            }
            Simple::Invalid(e) => self.leaf("Invalid", place, e.span),
        }
    }

    pub(super) fn binding(&mut self, place: Place, binding: &BindingIdent) {
        let mut span = binding.id.span;
        // swc's span can take in the annotation.
        if binding.type_ann.is_some() || binding.id.optional {
            span.hi = span.lo + BytePos(binding.id.sym.len() as u32);
        }
        self.identifier(place, span);
    }

    pub(super) fn defaulted(&mut self, place: Place, p: &AssignPat) {
        self.node("AssignmentPattern", place, p.span, |l| {
            l.declared("left", &p.left);
            l.expr(field("right"), &p.right);
        });
    }

    fn rest(&mut self, place: Place, p: &RestPat) {
        self.node("RestElement", place, p.span, |l| {
            l.pattern(field("argument"), &p.arg)
        });
    }

    fn array_pattern(&mut self, place: Place, p: &ArrayPat) {
        self.node("ArrayPattern", place, p.span, |l| {
            for element in p.elems.iter().flatten() {
                l.pattern(field("elements"), element);
            }
        });
    }

    fn object_pattern(&mut self, place: Place, p: &ObjectPat) {
        self.node("ObjectPattern", place, p.span, |l| {
            let place = field("properties");
            for property in &p.props {
                match property {
                    ObjectPatProp::Rest(p) => l.rest(place, p),
                    ObjectPatProp::KeyValue(p) => l.node("Property", place, p.span(), |l| {
                        l.key(&p.key);
                        l.pattern(field("value"), &p.value);
                    }),
                    ObjectPatProp::Assign(p) => l.node("Property", place, p.span, |l| {
                        l.binding(Place("key", Role::NAME), &p.key);
                        l.optional("value", &p.value);
                    }),
                }
            }
        });
    }
}
