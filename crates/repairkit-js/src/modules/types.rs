//! Parameters, type annotations and the members of TypeScript's types.

use repairkit_core::{Declaration, DeclarationKind as Kind, Parameter};
use swc_common::Spanned;
use swc_ecma_ast::*;

use crate::dialect::ORIGIN;

/// A type that is longer than this many bytes is left out, to keep outlines small.
const LONGEST_TYPE: usize = 200;

/// The `: T` after a name or a list of parameters.
pub(super) type Annotation = Option<Box<TsTypeAnn>>;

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

    pub fn annotation(self, annotation: &Annotation) -> Option<String> {
        self.written(&annotation.as_ref()?.type_ann)
    }

    pub fn parameter(self, pattern: &Pat) -> Parameter {
        let inner = match pattern {
            Pat::Assign(defaulted) => &*defaulted.left,
            Pat::Rest(rest) => &*rest.arg,
            _ => pattern,
        };
        let (name, annotation, is_optional) = match inner {
            Pat::Ident(it) => (&*it.id.sym, &it.type_ann, it.id.optional),
            Pat::Array(it) => ("", &it.type_ann, it.optional),
            Pat::Object(it) => ("", &it.type_ann, it.optional),
            _ => ("", &None, false),
        };
        let annotation = match pattern {
            Pat::Rest(rest) if rest.type_ann.is_some() => &rest.type_ann,
            _ => annotation,
        };
        let mut parameter = Parameter::new(name, self.annotation(annotation));
        parameter.is_rest = pattern.is_rest();
        parameter.is_optional = is_optional || pattern.is_assign() || pattern.is_rest();
        parameter
    }

    /// A variable or property with a written type.
    pub fn typed(self, name: &str, written: &TsType) -> Declaration {
        let mut found = Declaration::new(name, Kind::Variable);
        match written {
            TsType::TsFnOrConstructorType(TsFnOrConstructorType::TsFnType(it)) => {
                let result = self.written(&it.type_ann.type_ann);
                return self.signature(name, Kind::Function, &it.params, result);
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
        found.supertypes = supertypes
            .filter_map(|written| self.written(written))
            .collect();
        found.members = self.type_members(&interface.body.body);
        found
    }

    /// `type A = B & { c: C }` reads as an interface that extends `B`.
    pub fn type_alias(self, alias: &TsTypeAliasDecl) -> Declaration {
        let mut found = Declaration::new(&*alias.id.sym, Kind::Interface);
        let combined = alias.type_ann.as_ts_union_or_intersection_type();
        let intersection = combined.and_then(|types| types.as_ts_intersection_type());
        let parts = intersection.map_or(std::slice::from_ref(&alias.type_ann), |it| &it.types);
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
            let members = members
                .iter()
                .filter_map(|member| inner.type_member(member));
            members.map(public).collect()
        })
    }

    fn type_member(self, member: &TsTypeElement) -> Option<Declaration> {
        use TsTypeElement::*;
        let name = |key: &Expr, is_computed: bool| match key {
            Expr::Ident(it) if !is_computed => Some(it.sym.to_string()),
            Expr::Lit(Lit::Str(it)) => Some(string(it)),
            _ => None,
        };
        let property = |name: String, annotation: &Annotation| match annotation {
            Some(it) => self.typed(&name, &it.type_ann),
            None => Declaration::new(name, Kind::Variable),
        };
        let signature = |name: &str, kind, parameters, result| {
            self.signature(name, kind, parameters, self.annotation(result))
        };
        Some(match member {
            TsPropertySignature(it) => property(name(&it.key, it.computed)?, &it.type_ann),
            TsGetterSignature(it) => property(name(&it.key, it.computed)?, &it.type_ann),
            TsMethodSignature(it) => {
                let name = name(&it.key, it.computed)?;
                signature(&name, Kind::Function, &it.params, &it.type_ann)
            }
            TsCallSignatureDecl(it) => signature("", Kind::CallSignature, &it.params, &it.type_ann),
            TsConstructSignatureDecl(it) => {
                signature("constructor", Kind::Constructor, &it.params, &it.type_ann)
            }
            TsSetterSignature(_) | TsIndexSignature(_) => return None,
        })
    }

    fn signature(
        self,
        name: &str,
        kind: Kind,
        parameters: &[TsFnParam],
        result: Option<String>,
    ) -> Declaration {
        let parameter = |written: &TsFnParam| {
            let (name, annotation, is_optional) = match written {
                TsFnParam::Ident(it) => (&*it.id.sym, &it.type_ann, it.id.optional),
                TsFnParam::Rest(rest) => {
                    let name = rest.arg.as_ident().map_or("", |it| &it.id.sym);
                    (name, &rest.type_ann, true)
                }
                TsFnParam::Array(it) => ("", &it.type_ann, it.optional),
                TsFnParam::Object(it) => ("", &it.type_ann, it.optional),
            };
            let mut parameter = Parameter::new(name, self.annotation(annotation));
            (parameter.is_optional, parameter.is_rest) = (is_optional, written.is_rest());
            parameter
        };
        let mut found = Declaration::new(name, kind);
        // A parameter named `this` gives the receiver's type, and takes no argument.
        found.parameters = (parameters.iter().map(parameter))
            .filter(|parameter| parameter.name != "this")
            .collect();
        found.type_name = result;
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
