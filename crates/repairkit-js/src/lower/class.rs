//! Functions and classes.

use repairkit_core::Role;
use swc_ecma_ast::*;

use super::{Kind, Lowering, Place, SwcSpan, field};

const PARAMETER: Place = Place("params", Role::PARAMETER);
const METHOD: Place = Place("body", Role::FUNCTION);
const FIELD: Place = Place("body", Role::FIELD);
const BODY: Place = Place("body", Role::FUNCTION_BODY);

impl Lowering<'_> {
    pub(super) fn function(
        &mut self,
        kind: Kind,
        place: Place,
        id: Option<&Ident>,
        function: &Function,
    ) {
        self.method(kind, place, function.span, function, |l| l.id(id));
    }

    pub(super) fn method(
        &mut self,
        kind: Kind,
        place: Place,
        span: SwcSpan,
        function: &Function,
        name: impl FnOnce(&mut Self),
    ) {
        let span = decorated(span, &function.decorators);
        self.node(kind, place.with(Role::FUNCTION), span, |l| {
            l.decorators(&function.decorators);
            name(l);
            function.params.iter().for_each(|param| l.parameter(param));
            function.body.iter().for_each(|body| l.body(body));
        });
    }

    pub(super) fn arrow(&mut self, place: Place, arrow: &ArrowExpr) {
        let place = place.with(Role::FUNCTION);
        self.node("ArrowFunctionExpression", place, arrow.span, |l| {
            for parameter in &arrow.params {
                l.pattern(PARAMETER, parameter);
            }
            match &*arrow.body {
                ArrowFunctionBody::FunctionBody(body) => l.body(body),
                ArrowFunctionBody::Expr(body) => l.expr(BODY, body),
            }
        });
    }

    pub(super) fn class(&mut self, kind: Kind, place: Place, id: Option<&Ident>, class: &Class) {
        let span = decorated(class.span, &class.decorators);
        self.node(kind, place.with(Role::CLASS), span, |l| {
            l.decorators(&class.decorators);
            l.id(id);
            l.optional("superClass", &class.super_class);
            class.body.iter().for_each(|member| l.class_member(member));
        });
    }

    pub(super) fn id(&mut self, id: Option<&Ident>) {
        if let Some(id) = id {
            self.identifier(Place("id", Role::NAME), id.span);
        }
    }

    pub(super) fn class_member(&mut self, member: &ClassMember) {
        match member {
            ClassMember::Method(m) => self.class_method(m.span, &m.function, |l| l.key(&m.key)),
            ClassMember::PrivateMethod(m) => {
                self.class_method(m.span, &m.function, |l| l.private_key(&m.key))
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
            ClassMember::StaticBlock(m) => self.node("StaticBlock", FIELD, m.span, |l| {
                l.statements("body", &m.body.stmts)
            }),
            ClassMember::TsIndexSignature(m) => self.leaf("TSIndexSignature", FIELD, m.span),
            ClassMember::Empty(_) => {}
        }
    }

    fn class_method(&mut self, span: SwcSpan, function: &Function, key: impl FnOnce(&mut Self)) {
        self.method("MethodDefinition", METHOD, span, function, key);
    }

    fn constructor(&mut self, constructor: &Constructor) {
        self.node("MethodDefinition", METHOD, constructor.span, |l| {
            l.key(&constructor.key);
            for parameter in &constructor.params {
                match parameter {
                    ParamOrTsParamProp::Param(parameter) => l.parameter(parameter),
                    ParamOrTsParamProp::TsParamProp(property) => {
                        l.decorators(&property.decorators);
                        match &property.param {
                            TsParamPropParam::Ident(name) => l.binding(PARAMETER, name),
                            TsParamPropParam::Assign(default) => l.defaulted(PARAMETER, default),
                        }
                    }
                }
            }
            constructor.body.iter().for_each(|body| l.body(body));
        });
    }

    fn class_field(
        &mut self,
        span: SwcSpan,
        decorators: &[Decorator],
        value: &Option<Box<Expr>>,
        key: impl FnOnce(&mut Self),
    ) {
        let span = decorated(span, decorators);
        self.node("PropertyDefinition", FIELD, span, |l| {
            l.decorators(decorators);
            key(l);
            l.optional("value", value);
        });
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
        for Decorator { span, expr } in decorators {
            self.wrapper("Decorator", field("decorators"), *span, expr);
        }
    }
}

/// A span that also holds the decorators before it.
pub(super) fn decorated(span: SwcSpan, decorators: &[Decorator]) -> SwcSpan {
    decorators
        .first()
        .map_or(span, |first| span.with_lo(span.lo.min(first.span.lo)))
}
