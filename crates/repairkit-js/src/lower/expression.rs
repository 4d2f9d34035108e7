//! Expressions.

use repairkit_core::Role;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::{Kind, Lowering, Place, SwcSpan, field};

impl Lowering<'_> {
    pub(super) fn expr(&mut self, place: Place, expr: &Expr) {
        match expr {
            Expr::Ident(e) => self.identifier(place, e.span),
            Expr::Lit(e) => self.leaf("Literal", place, e.span()),
            Expr::This(e) => self.leaf("ThisExpression", place, e.span),
            Expr::Member(e) => self.member(place, e, Self::expr),
            Expr::SuperProp(e) => self.super_member(place, e),
            Expr::OptChain(e) => self.chain(place, e),
            Expr::Call(e) => self.node("CallExpression", place.with(Role::CALL), e.span, |l| {
                match &e.callee {
                    Callee::Expr(callee) => l.expr(field("callee"), callee),
                    Callee::Super(callee) => l.leaf("Super", field("callee"), callee.span),
                    Callee::Import(callee) => l.leaf("Import", field("callee"), callee.span),
                }
                l.list("arguments", &e.args);
            }),
            Expr::New(e) => self.node("NewExpression", place.with(Role::CALL), e.span, |l| {
                l.expr(field("callee"), &e.callee);
                l.list("arguments", e.args.iter().flatten());
            }),
            Expr::Bin(e) => {
                let kind = if e.op.may_short_circuit() {
                    "LogicalExpression"
                } else {
                    "BinaryExpression"
                };
                self.node(kind, place.with(Role::BINARY), e.span, |l| {
                    l.expr(field("left"), &e.left);
                    l.expr(field("right"), &e.right);
                });
            }
            Expr::Assign(e) => self.node("AssignmentExpression", place, e.span, |l| {
                l.assign_target(field("left"), &e.left);
                l.expr(field("right"), &e.right);
            }),
            Expr::Cond(e) => self.node("ConditionalExpression", place, e.span, |l| {
                l.expr(field("test"), &e.test);
                l.expr(field("consequent"), &e.cons);
                l.expr(field("alternate"), &e.alt);
            }),
            Expr::Seq(e) => self.node("SequenceExpression", place, e.span, |l| {
                e.exprs
                    .iter()
                    .for_each(|item| l.expr(field("expressions"), item));
            }),
            Expr::Array(e) => self.node("ArrayExpression", place, e.span, |l| {
                l.list("elements", e.elems.iter().flatten());
            }),
            Expr::Object(e) => self.node("ObjectExpression", place, e.span, |l| {
                e.props.iter().for_each(|property| l.property(property));
            }),
            Expr::Paren(e) => self.parenthesized(place, e),
            Expr::Unary(e) => self.prefixed("UnaryExpression", place, e.span, &e.arg),
            Expr::Update(e) => self.prefixed("UpdateExpression", place, e.span, &e.arg),
            Expr::Await(e) => self.prefixed("AwaitExpression", place, e.span, &e.arg),
            Expr::Yield(e) => self.node("YieldExpression", place, e.span, |l| {
                l.optional("argument", &e.arg)
            }),
            Expr::Fn(e) => {
                self.function("FunctionExpression", place, e.ident.as_ref(), &e.function)
            }
            Expr::Arrow(e) => self.arrow(place, e),
            Expr::Class(e) => self.class("ClassExpression", place, e.ident.as_ref(), &e.class),
            Expr::Tpl(e) => self.template(place, e),
            Expr::TaggedTpl(e) => self.node("TaggedTemplateExpression", place, e.span, |l| {
                l.expr(field("tag"), &e.tag);
                l.template(field("quasi"), &e.tpl);
            }),
            Expr::MetaProp(e) => self.leaf("MetaProperty", place, e.span),
            Expr::PrivateName(e) => self.leaf("PrivateIdentifier", place, e.span),
            Expr::JSXElement(e) => self.jsx_element(place, e),
            Expr::JSXFragment(e) => self.jsx_fragment(place, e),
            Expr::TsAs(e) => self.wrapper("TSAsExpression", place, e.span, &e.expr),
            Expr::TsConstAssertion(e) => self.wrapper("TSAsExpression", place, e.span, &e.expr),
            Expr::TsSatisfies(e) => self.wrapper("TSSatisfiesExpression", place, e.span, &e.expr),
            Expr::TsNonNull(e) => self.wrapper("TSNonNullExpression", place, e.span, &e.expr),
            Expr::TsTypeAssertion(e) => self.wrapper("TSTypeAssertion", place, e.span, &e.expr),
            Expr::TsInstantiation(e) => {
                self.wrapper("TSInstantiationExpression", place, e.span, &e.expr)
            }
            Expr::JSXMember(_)
            | Expr::JSXNamespacedName(_)
            | Expr::JSXEmpty(_)
            | Expr::Invalid(_) => {
                self.leaf("Invalid", place, expr.span());
            }
        }
    }

    pub(super) fn optional(&mut self, name: &'static str, expr: &Option<Box<Expr>>) {
        if let Some(expr) = expr {
            self.expr(field(name), expr);
        }
    }

    /// A node whose one child is its `expression`.
    pub(super) fn wrapper(&mut self, kind: Kind, place: Place, span: SwcSpan, inner: &Expr) {
        self.node(kind, place, span, |l| l.expr(field("expression"), inner));
    }

    /// A node whose one child is its `argument`.
    pub(super) fn prefixed(&mut self, kind: Kind, place: Place, span: SwcSpan, inner: &Expr) {
        self.node(kind, place, span, |l| l.expr(field("argument"), inner));
    }

    pub(super) fn parenthesized(&mut self, place: Place, e: &ParenExpr) {
        let place = place.with(Role::PARENTHESES);
        self.wrapper("ParenthesizedExpression", place, e.span, &e.expr);
    }

    pub(super) fn member(
        &mut self,
        place: Place,
        e: &MemberExpr,
        object: impl FnOnce(&mut Self, Place, &Expr),
    ) {
        self.node("MemberExpression", place, e.span, |l| {
            object(l, field("object"), &e.obj);
            match &e.prop {
                MemberProp::Ident(name) => l.identifier(field("property"), name.span),
                MemberProp::PrivateName(name) => {
                    l.leaf("PrivateIdentifier", field("property"), name.span)
                }
                MemberProp::Computed(index) => l.expr(field("property"), &index.expr),
            }
        });
    }

    pub(super) fn super_member(&mut self, place: Place, e: &SuperPropExpr) {
        self.node("MemberExpression", place, e.span, |l| {
            l.leaf("Super", field("object"), e.obj.span);
            match &e.prop {
                SuperProp::Ident(name) => l.identifier(field("property"), name.span),
                SuperProp::Computed(index) => l.expr(field("property"), &index.expr),
            }
        });
    }

    pub(super) fn chain(&mut self, place: Place, e: &OptChainExpr) {
        self.node("ChainExpression", place, e.span, |l| {
            l.link(field("expression"), e)
        });
    }

    fn link(&mut self, place: Place, e: &OptChainExpr) {
        let previous = |l: &mut Self, place, expr: &Expr| match expr {
            Expr::OptChain(link) => l.link(place, link),
            _ => l.expr(place, expr),
        };
        match &*e.base {
            OptChainBase::Member(member) => self.member(place, member, previous),
            OptChainBase::Call(call) => {
                self.node("CallExpression", place.with(Role::CALL), e.span, |l| {
                    previous(l, field("callee"), &call.callee);
                    l.list("arguments", &call.args);
                })
            }
        }
    }

    pub(super) fn key(&mut self, key: &PropName) {
        match key {
            PropName::Ident(name) => self.identifier(Place("key", Role::NAME), name.span),
            PropName::Computed(index) => self.expr(field("key"), &index.expr),
            _ => self.leaf("Literal", field("key"), key.span()),
        }
    }

    fn list<'e>(&mut self, name: &'static str, items: impl IntoIterator<Item = &'e ExprOrSpread>) {
        for item in items {
            match item.spread {
                Some(_) => self.prefixed("SpreadElement", field(name), item.span(), &item.expr),
                None => self.expr(field(name), &item.expr),
            }
        }
    }

    fn property(&mut self, property: &PropOrSpread) {
        let (place, span) = (field("properties"), property.span());
        let property = match property {
            PropOrSpread::Spread(spread) => {
                return self.prefixed("SpreadElement", place, span, &spread.expr);
            }
            PropOrSpread::Prop(property) => &**property,
        };
        match property {
            Prop::Shorthand(name) => self.node("Property", place, span, |l| {
                l.identifier(field("key"), name.span)
            }),
            Prop::KeyValue(p) => self.node("Property", place, span, |l| {
                l.key(&p.key);
                l.expr(field("value"), &p.value);
            }),
            Prop::Assign(p) => self.node("Property", place, span, |l| {
                l.identifier(field("key"), p.key.span);
                l.expr(field("value"), &p.value);
            }),
            Prop::Getter(GetterProp { key, function, .. })
            | Prop::Setter(SetterProp { key, function, .. })
            | Prop::Method(MethodProp { key, function }) => {
                self.method("Property", place, span, function, |l| l.key(key));
            }
        }
    }

    fn template(&mut self, place: Place, template: &Tpl) {
        self.node("TemplateLiteral", place, template.span, |l| {
            for (index, quasi) in template.quasis.iter().enumerate() {
                l.leaf("TemplateElement", field("quasis"), quasi.span);
                if let Some(expr) = template.exprs.get(index) {
                    l.expr(field("expressions"), expr);
                }
            }
        });
    }
}
