//! Functions, classes and objects as declarations.

use std::collections::HashSet;

use repairkit_core::{Declaration, DeclarationKind as Kind, Parameter, Reference};
use swc_ecma_ast::*;

use super::types::{Annotation, Reader, public, string};

impl Reader<'_> {
    /// A variable or property, by its written type or else by its value.
    pub fn variable(
        self,
        name: &str,
        annotation: &Annotation,
        value: Option<&Expr>,
    ) -> Declaration {
        match (annotation, value.map(bare)) {
            // The function's own parameters say more than a name for its type.
            (_, Some(value @ (Expr::Fn(_) | Expr::Arrow(_)))) | (None, Some(value)) => {
                self.value(name, value)
            }
            (Some(annotation), _) => self.typed(name, &annotation.type_ann),
            (None, None) => Declaration::new(name, Kind::Variable),
        }
    }

    pub fn value(self, name: &str, value: &Expr) -> Declaration {
        let mut found = Declaration::new(name, Kind::Variable);
        match bare(value) {
            Expr::Fn(it) => return self.function(name, &it.function),
            Expr::Class(it) => return self.class(name, &it.class),
            Expr::Arrow(it) => {
                found.kind = Kind::Function;
                found.parameters = it
                    .params
                    .iter()
                    .map(|param| self.parameter(param))
                    .collect();
                found.type_name = self.annotation(&it.return_type);
            }
            Expr::Object(it) => {
                found.members = self.nested(|inner| {
                    let read = |item: &PropOrSpread| inner.property(item.as_prop()?);
                    it.props.iter().filter_map(read).map(public).collect()
                });
            }
            Expr::New(it) if reference(&it.callee).is_some() => {
                found.type_name = self.written(&it.callee)
            }
            other => {
                return reference(other).map_or(found, |target| Declaration::alias(name, target));
            }
        }
        found
    }

    pub fn function(self, name: &str, function: &Function) -> Declaration {
        let mut found = Declaration::new(name, Kind::Function);
        let parameters = function.params.iter();
        found.parameters = parameters.map(|param| self.parameter(&param.pat)).collect();
        found.type_name = self.annotation(&function.return_type);
        found
    }

    pub fn class(self, name: &str, class: &Class) -> Declaration {
        let mut found = Declaration::new(name, Kind::Class);
        let implemented = class
            .implements
            .iter()
            .filter_map(|written| self.written(written));
        let extended = class
            .super_class
            .iter()
            .filter_map(|written| self.written(written));
        found.supertypes = extended.chain(implemented).collect();
        found.members = self.nested(|inner| {
            let declared = class.body.iter().filter_map(|member| inner.member(member));
            let mut members: Vec<_> = declared.collect();
            let mut names: HashSet<_> = members.iter().map(|member| member.name.clone()).collect();
            let constructors = class.body.iter().filter_map(ClassMember::as_constructor);
            let fields = constructors.flat_map(|constructor| inner.fields_set_by(constructor));
            members.extend(fields.filter(|field| names.insert(field.name.clone())));
            members
        });
        found
    }

    fn member(self, member: &ClassMember) -> Option<Declaration> {
        let private = Some(Accessibility::Private);
        let hashed = |key: &PrivateName| format!("#{}", key.name);
        let (mut found, is_static, access) = match member {
            ClassMember::Constructor(it) => {
                let mut found = Declaration::new("constructor", Kind::Constructor);
                let parameters = it.params.iter().map(|param| match param {
                    ParamOrTsParamProp::Param(param) => self.parameter(&param.pat),
                    ParamOrTsParamProp::TsParamProp(param) => self.property_parameter(param),
                });
                found.parameters = parameters.collect();
                (found, false, it.accessibility)
            }
            ClassMember::Method(method) => {
                let found = self.method(&key(&method.key)?, method.kind, &method.function)?;
                (found, method.is_static, method.accessibility)
            }
            ClassMember::PrivateMethod(method) => {
                let found = self.method(&hashed(&method.key), method.kind, &method.function)?;
                (found, method.is_static, private)
            }
            ClassMember::ClassProp(field) => {
                let found =
                    self.variable(&key(&field.key)?, &field.type_ann, field.value.as_deref());
                (found, field.is_static, field.accessibility)
            }
            ClassMember::PrivateProp(field) => {
                let found =
                    self.variable(&hashed(&field.key), &field.type_ann, field.value.as_deref());
                (found, field.is_static, private)
            }
            _ => return None,
        };
        (found.is_static, found.is_exported) = (is_static, access != private);
        Some(found)
    }

    fn method(self, name: &str, kind: MethodKind, function: &Function) -> Option<Declaration> {
        let mut found = self.function(name, function);
        match kind {
            MethodKind::Method => {}
            MethodKind::Getter => found.kind = Kind::Variable,
            MethodKind::Setter => return None,
        }
        Some(found)
    }

    fn property_parameter(self, property: &TsParamProp) -> Parameter {
        let (binding, has_default) = match &property.param {
            TsParamPropParam::Ident(it) => (Some(it), false),
            TsParamPropParam::Assign(it) => (it.left.as_ident(), true),
        };
        let annotation = binding.and_then(|binding| self.annotation(&binding.type_ann));
        let mut found = Parameter::new(binding.map_or("", |it| &it.id.sym), annotation);
        found.is_optional = has_default || binding.is_some_and(|it| it.id.optional);
        found
    }

    /// The fields of `constructor(private a) { this.b = ... }`.
    fn fields_set_by(self, constructor: &Constructor) -> Vec<Declaration> {
        let declared = constructor.params.iter().filter_map(|param| {
            let property = param.as_ts_param_prop()?;
            let parameter = self.property_parameter(property);
            let mut found = Declaration::new(parameter.name, Kind::Variable);
            found.type_name = parameter.type_name;
            found.is_exported = property.accessibility != Some(Accessibility::Private);
            Some(found)
        });
        let statements = constructor.body.iter().flat_map(|body| &body.stmts);
        let assigned = statements.filter_map(|statement| {
            let assignment = statement.as_expr()?.expr.as_assign()?;
            let target = assignment.left.as_simple()?.as_member()?;
            let name = &target.prop.as_ident().filter(|_| target.obj.is_this())?.sym;
            // A name here may be a parameter, which an alias would mistake for one of the file's.
            let value = Some(&*assignment.right).filter(|value| reference(value).is_none());
            Some(public(self.variable(name, &None, value)))
        });
        declared.chain(assigned).collect()
    }

    fn property(self, property: &Prop) -> Option<Declaration> {
        match property {
            Prop::Shorthand(it) => Some(Declaration::alias(&*it.sym, Reference::local([&*it.sym]))),
            Prop::KeyValue(it) => Some(self.value(&key(&it.key)?, &it.value)),
            Prop::Method(it) => self.method(&key(&it.key)?, MethodKind::Method, &it.function),
            Prop::Getter(it) => self.method(&key(&it.key)?, MethodKind::Getter, &it.function),
            Prop::Setter(_) | Prop::Assign(_) => None,
        }
    }
}

/// What `a.b.c` or `require("a").b.c` refers to.
pub(super) fn reference(mut expr: &Expr) -> Option<Reference> {
    let mut names = Vec::new();
    let start = loop {
        match bare(expr) {
            Expr::Member(it) => {
                names.push(&*it.prop.as_ident()?.sym);
                expr = &it.obj;
            }
            Expr::Ident(it) => break Reference::local([&*it.sym]),
            Expr::Call(it) if it.callee.as_expr()?.is_ident_ref_to("require") => {
                break Reference::module(string(it.args.first()?.expr.as_lit()?.as_str()?));
            }
            _ => return None,
        }
    };
    Some(names.into_iter().rev().fold(start, Reference::member))
}

/// An expression without the parentheses and assertions around it.
pub(super) fn bare(mut expr: &Expr) -> &Expr {
    loop {
        expr = match expr {
            Expr::Paren(it) => &it.expr,
            Expr::TsAs(it) => &it.expr,
            Expr::TsConstAssertion(it) => &it.expr,
            Expr::TsSatisfies(it) => &it.expr,
            Expr::TsNonNull(it) => &it.expr,
            _ => return expr,
        }
    }
}

pub(super) fn key(key: &PropName) -> Option<String> {
    match key {
        PropName::Ident(it) => Some(it.sym.to_string()),
        PropName::Str(it) => Some(string(it)),
        _ => None,
    }
}
