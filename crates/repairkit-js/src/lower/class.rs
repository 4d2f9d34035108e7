//! Functions and classes.

use repairkit_core::Role;
use swc_ecma_ast::*;

use super::{Lowering, Place, SwcSpan, field};

const PARAMETER: Place = Place("params", Role::PARAMETER);
const BODY: Place = Place("body", Role::FUNCTION_BODY);

impl Lowering<'_> {
    pub(super) fn function(
        &mut self,
        kind: &'static str,
        place: Place,
        id: Option<&Ident>,
        function: &Function,
    ) {
        self.method(kind, place, function.span, function, |l| l.id(id));
    }

    pub(super) fn method(
        &mut self,
        kind: &'static str,
        place: Place,
        span: SwcSpan,
        function: &Function,
        name: impl FnOnce(&mut Self),
    ) {
        self.node(
            kind,
            place.with(Role::FUNCTION),
            decorated(span, &function.decorators),
            |l| {
                l.decorators(&function.decorators);
                name(l);
                for parameter in &function.params {
                    l.parameter(parameter);
                }
                function.body.iter().for_each(|body| l.body(body));
            },
        );
    }

    pub(super) fn arrow(&mut self, place: Place, arrow: &ArrowExpr) {
        self.node(
            "ArrowFunctionExpression",
            place.with(Role::FUNCTION),
            arrow.span,
            |l| {
                arrow
                    .params
                    .iter()
                    .for_each(|parameter| l.pattern(PARAMETER, parameter));
                match &*arrow.body {
                    ArrowFunctionBody::FunctionBody(body) => l.body(body),
                    ArrowFunctionBody::Expr(body) => l.expr(BODY, body),
                }
            },
        );
    }

    pub(super) fn class(
        &mut self,
        kind: &'static str,
        place: Place,
        id: Option<&Ident>,
        class: &Class,
    ) {
        self.node(
            kind,
            place.with(Role::CLASS),
            decorated(class.span, &class.decorators),
            |l| {
                l.decorators(&class.decorators);
                l.id(id);
                l.optional("superClass", &class.super_class);
                class.body.iter().for_each(|member| l.class_member(member));
            },
        );
    }

    pub(super) fn id(&mut self, id: Option<&Ident>) {
        if let Some(id) = id {
            self.identifier(Place("id", Role::NAME), id.span);
        }
    }

    fn class_member(&mut self, member: &ClassMember) {
        let place = field("body");
        match member {
            ClassMember::Method(m) => {
                self.method("MethodDefinition", place, m.span, &m.function, |l| {
                    l.key(&m.key)
                })
            }
            ClassMember::PrivateMethod(m) => {
                self.method("MethodDefinition", place, m.span, &m.function, |l| {
                    l.private_key(&m.key)
                });
            }
            ClassMember::Constructor(m) => self.constructor(m),
            ClassMember::ClassProp(m) => {
                self.class_field(m.span, &m.decorators, &m.value, |l| l.key(&m.key))
            }
            ClassMember::PrivateProp(m) => {
                self.class_field(m.span, &m.decorators, &m.value, |l| l.private_key(&m.key));
            }
            ClassMember::AutoAccessor(m) => {
                self.class_field(m.span, &m.decorators, &m.value, |l| match &m.key {
                    Key::Public(key) => l.key(key),
                    Key::Private(key) => l.private_key(key),
                })
            }
            ClassMember::StaticBlock(m) => {
                self.node("StaticBlock", place.with(Role::FIELD), m.span, |l| {
                    l.statements("body", &m.body.stmts);
                })
            }
            ClassMember::TsIndexSignature(m) => {
                self.leaf("TSIndexSignature", place.with(Role::FIELD), m.span)
            }
            ClassMember::Empty(_) => {}
        }
    }

    fn constructor(&mut self, constructor: &Constructor) {
        self.node(
            "MethodDefinition",
            Place("body", Role::FUNCTION),
            constructor.span,
            |l| {
                l.key(&constructor.key);
                for parameter in &constructor.params {
                    match parameter {
                        ParamOrTsParamProp::Param(parameter) => l.parameter(parameter),
                        ParamOrTsParamProp::TsParamProp(property) => {
                            l.decorators(&property.decorators);
                            match &property.param {
                                TsParamPropParam::Ident(name) => l.binding(PARAMETER, name),
                                TsParamPropParam::Assign(default) => {
                                    l.defaulted(PARAMETER, default)
                                }
                            }
                        }
                    }
                }
                constructor.body.iter().for_each(|body| l.body(body));
            },
        );
    }

    fn class_field(
        &mut self,
        span: SwcSpan,
        decorators: &[Decorator],
        value: &Option<Box<Expr>>,
        key: impl FnOnce(&mut Self),
    ) {
        self.node(
            "PropertyDefinition",
            Place("body", Role::FIELD),
            decorated(span, decorators),
            |l| {
                l.decorators(decorators);
                key(l);
                l.optional("value", value);
            },
        );
    }

    fn private_key(&mut self, key: &PrivateName) {
        self.leaf("PrivateIdentifier", Place("key", Role::NAME), key.span);
    }

    fn parameter(&mut self, parameter: &Param) {
        self.decorators(&parameter.decorators);
        self.pattern(PARAMETER, &parameter.pat);
    }

    fn body(&mut self, body: &FunctionBody) {
        self.node("BlockStatement", BODY, body.span, |l| {
            l.statements("body", &body.stmts)
        });
    }

    fn decorators(&mut self, decorators: &[Decorator]) {
        for decorator in decorators {
            self.wrapper(
                "Decorator",
                field("decorators"),
                decorator.span,
                &decorator.expr,
            );
        }
    }
}

/// A span that also holds the decorators before it.
pub(super) fn decorated(span: SwcSpan, decorators: &[Decorator]) -> SwcSpan {
    decorators
        .first()
        .map_or(span, |first| span.with_lo(span.lo.min(first.span.lo)))
}
