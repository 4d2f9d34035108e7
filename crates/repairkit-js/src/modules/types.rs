//! Parameters, type annotations and the members of TypeScript's types.

use repairkit_core::{Declaration, DeclarationKind as Kind, Parameter};
use swc_common::Spanned;
use swc_ecma_ast::*;

use crate::dialect::ORIGIN;

/// A type that is longer than this many bytes is left out, to keep outlines small.
const LONGEST_TYPE: usize = 200;

/// The text of a file, and how deep in its declarations the reading is.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub text: &'a str,
    pub depth: usize,
}

impl Reader<'_> {
    /// What `read` finds one level further in, or nothing past the limit.
    pub fn nested(self, read: impl FnOnce(Self) -> Vec<Declaration>) -> Vec<Declaration> {
        let depth = self.depth + 1;
        match depth < Declaration::MAX_DEPTH {
            true => read(Self { depth, ..self }),
            false => Vec::new(),
        }
    }

    /// A node's text, with one space for each run of white space.
    pub fn written(self, node: &impl Spanned) -> Option<String> {
        let offset = |position: u32| position.saturating_sub(ORIGIN) as usize;
        let text = (self.text).get(offset(node.span().lo.0)..offset(node.span().hi.0))?;
        let words: Vec<_> = text.split_whitespace().take(LONGEST_TYPE).collect();
        Some(words.join(" ")).filter(|text| text.len() <= LONGEST_TYPE)
    }

    pub fn annotation(self, annotation: Option<&TsTypeAnn>) -> Option<String> {
        self.written(&annotation?.type_ann)
    }

    pub fn parameter(self, pattern: &Pat) -> Parameter {
        let (inner, rest_type) = match pattern {
            Pat::Assign(it) => (&*it.left, None),
            Pat::Rest(it) => (&*it.arg, it.type_ann.as_deref()),
            _ => (pattern, None),
        };
        let (name, annotation, is_optional) = match inner {
            Pat::Ident(it) => (&*it.id.sym, it.type_ann.as_deref(), it.id.optional),
            Pat::Array(it) => ("", it.type_ann.as_deref(), it.optional),
            Pat::Object(it) => ("", it.type_ann.as_deref(), it.optional),
            _ => ("", None, false),
        };
        let mut parameter = Parameter::new(name, self.annotation(rest_type.or(annotation)));
        parameter.is_rest = pattern.is_rest();
        parameter.is_optional = is_optional || pattern.is_assign() || pattern.is_rest();
        parameter
    }

    /// A variable or property with a written type.
    pub fn typed(self, name: &str, written: &TsType) -> Declaration {
        let mut found = Declaration::new(name, Kind::Variable);
        match written {
            TsType::TsFnOrConstructorType(TsFnOrConstructorType::TsFnType(it)) => {
                return self.signature(name, Kind::Function, &it.params, Some(&it.type_ann));
            }
            TsType::TsTypeLit(it) => found.members = self.type_members(&it.members),
            _ => {}
        }
        found.type_name = self.written(written);
        found
    }

    pub fn interface(self, interface: &TsInterfaceDecl) -> Declaration {
        let mut found = Declaration::new(&*interface.id.sym, Kind::Interface);
        let supertypes = interface.extends.iter();
        found.supertypes = supertypes.filter_map(|it| self.written(it)).collect();
        found.members = self.type_members(&interface.body.body);
        found
    }

    /// `type A = B & { c: C }` reads as an interface that extends `B`.
    pub fn type_alias(self, alias: &TsTypeAliasDecl) -> Declaration {
        let mut found = Declaration::new(&*alias.id.sym, Kind::Interface);
        let parts = match &*alias.type_ann {
            TsType::TsUnionOrIntersectionType(TsUnionOrIntersectionType::TsIntersectionType(
                it,
            )) => &it.types[..],
            _ => std::slice::from_ref(&alias.type_ann),
        };
        for part in parts {
            let mut typed = self.typed("", part);
            if typed.kind == Kind::Function {
                typed.kind = Kind::CallSignature;
                found.members.push(public(typed));
            } else if part.is_ts_type_ref() {
                found.supertypes.extend(typed.type_name);
            } else {
                found.members.extend(typed.members);
            }
        }
        found
    }

    fn type_members(self, members: &[TsTypeElement]) -> Vec<Declaration> {
        self.nested(|inner| {
            let members = members.iter().filter_map(|it| inner.type_member(it));
            members.map(public).collect()
        })
    }

    fn type_member(self, member: &TsTypeElement) -> Option<Declaration> {
        let name = |key: &Expr, is_computed: bool| match key {
            Expr::Ident(it) if !is_computed => Some(it.sym.to_string()),
            Expr::Lit(Lit::Str(it)) => Some(string(it)),
            _ => None,
        };
        let property = |name: String, annotation: &Option<Box<TsTypeAnn>>| match annotation {
            Some(it) => self.typed(&name, &it.type_ann),
            None => Declaration::new(name, Kind::Variable),
        };
        Some(match member {
            TsTypeElement::TsPropertySignature(it) => {
                property(name(&it.key, it.computed)?, &it.type_ann)
            }
            TsTypeElement::TsGetterSignature(it) => {
                property(name(&it.key, it.computed)?, &it.type_ann)
            }
            TsTypeElement::TsMethodSignature(it) => {
                let name = name(&it.key, it.computed)?;
                self.signature(&name, Kind::Function, &it.params, it.type_ann.as_deref())
            }
            TsTypeElement::TsCallSignatureDecl(it) => {
                self.signature("", Kind::CallSignature, &it.params, it.type_ann.as_deref())
            }
            TsTypeElement::TsConstructSignatureDecl(it) => self.signature(
                "constructor",
                Kind::Constructor,
                &it.params,
                it.type_ann.as_deref(),
            ),
            TsTypeElement::TsSetterSignature(_) | TsTypeElement::TsIndexSignature(_) => {
                return None;
            }
        })
    }

    fn signature(
        self,
        name: &str,
        kind: Kind,
        parameters: &[TsFnParam],
        result: Option<&TsTypeAnn>,
    ) -> Declaration {
        let parameter = |it: &TsFnParam| {
            let (name, annotation, is_optional) = match it {
                TsFnParam::Ident(it) => (&*it.id.sym, &it.type_ann, it.id.optional),
                TsFnParam::Rest(it) => (
                    it.arg.as_ident().map_or("", |it| &it.id.sym),
                    &it.type_ann,
                    true,
                ),
                TsFnParam::Array(it) => ("", &it.type_ann, it.optional),
                TsFnParam::Object(it) => ("", &it.type_ann, it.optional),
            };
            let mut parameter = Parameter::new(name, self.annotation(annotation.as_deref()));
            (parameter.is_optional, parameter.is_rest) = (is_optional, it.is_rest());
            parameter
        };
        let mut found = Declaration::new(name, kind);
        // A parameter named `this` gives the receiver's type, and takes no argument.
        found.parameters = (parameters.iter().map(parameter))
            .filter(|it| it.name != "this")
            .collect();
        found.type_name = self.annotation(result);
        found
    }
}

pub(super) fn public(mut declaration: Declaration) -> Declaration {
    declaration.is_exported = true;
    declaration
}

pub(super) fn string(literal: &Str) -> String {
    literal.value.to_string_lossy().into_owned()
}
