//! A file's or a namespace's statements as an outline.

use std::collections::HashSet;
use std::path::Path;

use repairkit_core::{
    Binds, Declaration, DeclarationKind as Kind, Import, Outline, Reference, SourceFile,
};
use swc_ecma_ast::*;

use super::common_js::Assignments;
use super::declaration::{key, reference};
use super::types::{Reader, public, string};
use crate::dialect::Dialect;

struct Scope<'a> {
    reader: Reader<'a>,
    outline: Outline,
    assignments: Assignments,
    /// Whether it only describes code, so that its declarations need no `export`.
    is_ambient: bool,
}

pub(super) fn outline(source: &SourceFile, program: &Program) -> Outline {
    let (text, path) = (source.text(), source.path());
    let is_ambient = Dialect::of(path) == Some(Dialect::Declarations);
    let mut scope = Scope::new(Reader { text, depth: 0 }, is_ambient);
    match program {
        Program::Module(module) => scope.items(&module.body),
        Program::Script(script) => {
            for statement in &script.body {
                match own_module(statement, path) {
                    Some(items) => scope.items(items),
                    None => scope.statement(statement, false),
                }
            }
        }
    }
    scope.finish()
}

/// The body of `declare module "fs" { ... }` in a file that is named after that module.
fn own_module<'a>(statement: &'a Stmt, path: &Path) -> Option<&'a [ModuleItem]> {
    let module = statement.as_decl()?.as_ts_module()?;
    let name = string(module.id.as_str()?);
    let name = name.trim_start_matches("node:");
    let is_own = path.ends_with(format!("{name}.d.ts")) || path.parent()?.ends_with(name);
    let block = module.body.as_ref()?.as_ts_module_block()?;
    is_own.then_some(&block.body)
}

impl<'a> Scope<'a> {
    fn new(reader: Reader<'a>, is_ambient: bool) -> Self {
        Self {
            reader,
            outline: Outline::default(),
            assignments: Assignments::default(),
            is_ambient,
        }
    }

    fn items(&mut self, items: &[ModuleItem]) {
        // An explicit list of exports turns the implicit ones off.
        let mut declarations = items.iter().filter_map(ModuleItem::as_module_decl);
        let lists_exports = declarations.any(|item| {
            item.is_export_named()
                || item.is_ts_export_assignment()
                || item.is_export_default_expr()
        });
        for item in items {
            match item {
                ModuleItem::Stmt(it) => self.statement(it, self.is_ambient && !lists_exports),
                ModuleItem::ModuleDecl(it) => self.module_declaration(it),
            }
        }
    }

    fn statement(&mut self, statement: &Stmt, is_exported: bool) {
        match statement {
            Stmt::Decl(it) => self.declaration(it, is_exported),
            Stmt::Expr(it) => match reference(&it.expr).filter(|target| target.module.is_some()) {
                Some(target) => self.import(target, Binds::Nothing),
                None => _ = (self.assignments).read(self.reader, &it.expr, None, &mut self.outline),
            },
            _ => {}
        }
    }

    fn module_declaration(&mut self, declaration: &ModuleDecl) {
        let module = |source: &Str| Reference::module(string(source));
        match declaration {
            ModuleDecl::Import(it) => {
                for specifier in &it.specifiers {
                    let (local, from) = (&*specifier.local().sym, module(&it.src));
                    let target = match specifier {
                        ImportSpecifier::Namespace(_) => from,
                        ImportSpecifier::Default(_) => from.member(Outline::DEFAULT),
                        ImportSpecifier::Named(it) => {
                            from.member(it.imported.as_ref().map_or(local.into(), export_name))
                        }
                    };
                    self.import(target, Binds::Name(local.into()));
                }
                if it.specifiers.is_empty() {
                    self.import(module(&it.src), Binds::Nothing);
                }
            }
            ModuleDecl::TsImportEquals(it) => {
                if let TsModuleRef::TsExternalModuleRef(source) = &it.module_ref {
                    self.bind(&it.id.sym, module(&source.expr), it.is_export);
                }
            }
            ModuleDecl::ExportDecl(it) => self.declaration(&it.decl, true),
            ModuleDecl::ExportAll(it) => self.outline.reexports.push(module(&it.src)),
            ModuleDecl::ExportNamed(it) => {
                for specifier in &it.specifiers {
                    let from = it.src.as_deref().map(module).unwrap_or_default();
                    self.export(match specifier {
                        ExportSpecifier::Namespace(it) => {
                            Declaration::alias(export_name(&it.name), from)
                        }
                        ExportSpecifier::Default(it) => {
                            Declaration::alias(&*it.exported.sym, from.member(Outline::DEFAULT))
                        }
                        ExportSpecifier::Named(it) => {
                            let name = export_name(it.exported.as_ref().unwrap_or(&it.orig));
                            Declaration::alias(name, from.member(export_name(&it.orig)))
                        }
                    });
                }
            }
            ModuleDecl::ExportDefaultDecl(it) => self.export_default(&it.decl),
            ModuleDecl::ExportDefaultExpr(it) => {
                self.export(self.reader.value(Outline::DEFAULT, &it.expr))
            }
            ModuleDecl::TsExportAssignment(it) => {
                self.export(self.reader.value(Outline::WHOLE, &it.expr))
            }
            ModuleDecl::TsNamespaceExport(_) => {}
        }
    }

    fn export_default(&mut self, declaration: &DefaultDecl) {
        let (reader, name) = (self.reader, Outline::DEFAULT);
        let (mut found, own_name) = match declaration {
            DefaultDecl::Class(it) => (reader.class(name, &it.class), it.ident.as_ref()),
            DefaultDecl::Fn(it) => (reader.function(name, &it.function), it.ident.as_ref()),
            DefaultDecl::TsInterfaceDecl(it) => (reader.interface(it), Some(&it.id)),
        };
        let Some(own_name) = own_name else {
            return self.export(found);
        };
        found.name = own_name.sym.to_string();
        self.declare(found, false);
        self.export(Declaration::alias(name, Reference::local([&*own_name.sym])));
    }

    fn declaration(&mut self, declaration: &Decl, is_exported: bool) {
        let reader = self.reader;
        let found = match declaration {
            Decl::Fn(it) => reader.function(&it.ident.sym, &it.function),
            Decl::Class(it) => reader.class(&it.ident.sym, &it.class),
            Decl::TsInterface(it) => reader.interface(it),
            Decl::TsTypeAlias(it) => reader.type_alias(it),
            Decl::TsEnum(it) => enumeration(it),
            Decl::TsModule(module) => {
                let is_ambient = self.is_ambient || module.declare;
                let Some(name) = module.id.as_ident().filter(|_| !module.global) else {
                    return;
                };
                namespace(reader, name, module.body.as_ref(), is_ambient)
            }
            Decl::Var(variables) => {
                for declarator in &variables.decls {
                    self.variables(declarator, is_exported);
                }
                return;
            }
            Decl::Using(_) => return,
        };
        self.declare(found, is_exported);
    }

    fn variables(&mut self, declarator: &VarDeclarator, is_exported: bool) {
        let name = declarator.name.as_ident().map(|it| &*it.id.sym);
        let value = (declarator.init.as_deref())
            .map(|init| (self.assignments).read(self.reader, init, name, &mut self.outline));
        match (&declarator.name, value.and_then(reference)) {
            (Pat::Ident(it), Some(target)) if target.module.is_some() => {
                self.bind(&it.id.sym, target, is_exported)
            }
            (Pat::Ident(it), _) => {
                let found = self.reader.variable(&it.id.sym, &it.type_ann, value);
                self.declare(found, is_exported);
            }
            (Pat::Object(pattern), owner) => {
                for (property, name) in pattern.props.iter().filter_map(destructured) {
                    match &owner {
                        Some(owner) => self.bind(name, owner.clone().member(property), is_exported),
                        None => self.declare(Declaration::new(name, Kind::Variable), is_exported),
                    }
                }
            }
            _ => {}
        }
    }

    /// Gives a name to what is declared elsewhere, in this file or in another.
    fn bind(&mut self, name: &str, target: Reference, is_exported: bool) {
        if target.module.is_none() {
            return self.declare(Declaration::alias(name, target), is_exported);
        }
        if is_exported {
            self.export(Declaration::alias(name, target.clone()));
        }
        self.import(target, Binds::Name(name.into()));
    }

    fn import(&mut self, target: Reference, binds: Binds) {
        self.outline.imports.push(Import::new(target, binds));
    }

    fn export(&mut self, declaration: Declaration) {
        self.outline.exports.push(public(declaration));
    }

    fn declare(&mut self, mut declaration: Declaration, is_exported: bool) {
        declaration.is_exported = is_exported;
        self.outline.declarations.push(declaration);
    }

    /// `export { a }` and `exports.a = a` become marks on the declarations of `a`.
    fn finish(self) -> Outline {
        let mut outline = self.outline;
        self.assignments.add_to(&mut outline.declarations);
        let declared: HashSet<_> = outline.declarations.iter().map(|it| &it.name).collect();
        let is_plain = |export: &mut Declaration| {
            export.target == Some(Reference::local([&export.name]))
                && declared.contains(&export.name)
        };
        let plain = outline.exports.extract_if(.., is_plain);
        let plain: HashSet<_> = plain.map(|it| it.name).collect();
        for declaration in &mut outline.declarations {
            declaration.is_exported |= plain.contains(&declaration.name);
        }
        outline
    }
}

fn namespace(
    reader: Reader<'_>,
    name: &Ident,
    body: Option<&TsNamespaceBody>,
    is_ambient: bool,
) -> Declaration {
    let mut found = Declaration::new(&*name.sym, Kind::Module);
    found.members = reader.nested(|inner| match body {
        Some(TsNamespaceBody::TsModuleBlock(block)) => {
            let mut scope = Scope::new(inner, is_ambient);
            scope.items(&block.body);
            let mut outline = scope.finish();
            outline.declarations.extend(outline.exports);
            outline.declarations
        }
        Some(TsNamespaceBody::TsNamespaceDecl(it)) => {
            vec![public(namespace(inner, &it.id, Some(&it.body), is_ambient))]
        }
        None => Vec::new(),
    });
    found
}

fn enumeration(declaration: &TsEnumDecl) -> Declaration {
    let mut found = Declaration::new(&*declaration.id.sym, Kind::Enum);
    for member in &declaration.members {
        let name = match &member.id {
            TsEnumMemberId::Ident(it) => it.sym.to_string(),
            TsEnumMemberId::Str(it) => string(it),
        };
        let mut member = public(Declaration::new(name, Kind::Variable));
        member.is_static = true;
        found.members.push(member);
    }
    found
}

/// The property and the new name in `{ a }` or `{ a: b }`.
fn destructured(property: &ObjectPatProp) -> Option<(String, &str)> {
    match property {
        ObjectPatProp::Assign(it) => Some((it.key.id.sym.to_string(), &it.key.id.sym)),
        ObjectPatProp::KeyValue(it) => Some((key(&it.key)?, &it.value.as_ident()?.id.sym)),
        ObjectPatProp::Rest(_) => None,
    }
}

fn export_name(name: &ModuleExportName) -> String {
    match name {
        ModuleExportName::Ident(it) => it.sym.to_string(),
        ModuleExportName::Str(it) => string(it),
    }
}
