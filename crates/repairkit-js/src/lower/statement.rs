//! Statements, declarations and module items.

use repairkit_core::Role;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::class::decorated;
use super::{Lowering, Place, SwcSpan, field};

impl Lowering<'_> {
    pub(super) fn module_items(&mut self, items: &[ModuleItem]) {
        for item in items {
            match item {
                ModuleItem::Stmt(statement) => self.statement("body", statement),
                ModuleItem::ModuleDecl(declaration) => self.module_declaration(declaration),
            }
        }
    }

    pub(super) fn statements(&mut self, name: &'static str, statements: &[Stmt]) {
        statements
            .iter()
            .for_each(|statement| self.statement(name, statement));
    }

    fn statement(&mut self, name: &'static str, statement: &Stmt) {
        let place = Place(name, Role::STATEMENT);
        match statement {
            Stmt::Expr(s) => self.wrapper("ExpressionStatement", place, s.span, &s.expr),
            Stmt::Decl(s) => self.declaration(place, s),
            Stmt::Block(s) => self.block(name, s),
            Stmt::Empty(s) => self.leaf("EmptyStatement", place, s.span),
            Stmt::Debugger(s) => self.leaf("DebuggerStatement", place, s.span),
            Stmt::Break(s) => self.leaf("BreakStatement", place, s.span),
            Stmt::Continue(s) => self.leaf("ContinueStatement", place, s.span),
            Stmt::Throw(s) => self.prefixed("ThrowStatement", place, s.span, &s.arg),
            Stmt::Return(s) => self.node("ReturnStatement", place, s.span, |l| {
                l.optional("argument", &s.arg)
            }),
            Stmt::Labeled(s) => self.node("LabeledStatement", place, s.span, |l| {
                l.statement("body", &s.body)
            }),
            Stmt::With(s) => self.node("WithStatement", place, s.span, |l| {
                l.expr(field("object"), &s.obj);
                l.statement("body", &s.body);
            }),
            Stmt::If(s) => self.node("IfStatement", place, s.span, |l| {
                l.expr(field("test"), &s.test);
                l.statement("consequent", &s.cons);
                s.alt
                    .iter()
                    .for_each(|alternate| l.statement("alternate", alternate));
            }),
            Stmt::Switch(s) => self.node("SwitchStatement", place, s.span, |l| {
                l.expr(field("discriminant"), &s.discriminant);
                for case in &s.cases {
                    l.node("SwitchCase", field("cases"), case.span, |l| {
                        l.optional("test", &case.test);
                        l.statements("consequent", &case.cons);
                    });
                }
            }),
            Stmt::Try(s) => self.node("TryStatement", place, s.span, |l| {
                l.block("block", &s.block);
                if let Some(handler) = &s.handler {
                    l.node("CatchClause", field("handler"), handler.span, |l| {
                        if let Some(param) = &handler.param {
                            l.pattern(field("param"), param);
                        }
                        l.block("body", &handler.body);
                    });
                }
                s.finalizer
                    .iter()
                    .for_each(|finalizer| l.block("finalizer", finalizer));
            }),
            Stmt::While(s) => self.node("WhileStatement", place, s.span, |l| {
                l.expr(field("test"), &s.test);
                l.statement("body", &s.body);
            }),
            Stmt::DoWhile(s) => self.node("DoWhileStatement", place, s.span, |l| {
                l.statement("body", &s.body);
                l.expr(field("test"), &s.test);
            }),
            Stmt::For(s) => self.node("ForStatement", place, s.span, |l| {
                match &s.init {
                    Some(VarDeclOrExpr::VarDecl(init)) => {
                        l.variables(field("init"), init.span, &init.decls)
                    }
                    Some(VarDeclOrExpr::Expr(init)) => l.expr(field("init"), init),
                    None => {}
                }
                l.optional("test", &s.test);
                l.optional("update", &s.update);
                l.statement("body", &s.body);
            }),
            Stmt::ForIn(s) => self.node("ForInStatement", place, s.span, |l| {
                l.for_each(&s.left, &s.right, &s.body)
            }),
            Stmt::ForOf(s) => self.node("ForOfStatement", place, s.span, |l| {
                l.for_each(&s.left, &s.right, &s.body)
            }),
        }
    }

    fn block(&mut self, name: &'static str, block: &BlockStmt) {
        let place = Place(name, Role::STATEMENT);
        self.node("BlockStatement", place, block.span, |l| {
            l.statements("body", &block.stmts);
        });
    }

    fn for_each(&mut self, left: &ForHead, right: &Expr, body: &Stmt) {
        match left {
            ForHead::VarDecl(head) => self.variables(field("left"), head.span, &head.decls),
            ForHead::UsingDecl(head) => self.variables(field("left"), head.span, &head.decls),
            ForHead::Pat(head) => self.pattern(field("left"), head),
        }
        self.expr(field("right"), right);
        self.statement("body", body);
    }

    fn variables(&mut self, place: Place, span: SwcSpan, declarators: &[VarDeclarator]) {
        self.node("VariableDeclaration", place, span, |l| {
            for declarator in declarators {
                let place = field("declarations");
                l.node("VariableDeclarator", place, declarator.span, |l| {
                    l.declared("id", &declarator.name);
                    l.optional("init", &declarator.init);
                });
            }
        });
    }

    fn declaration(&mut self, place: Place, declaration: &Decl) {
        match declaration {
            Decl::Var(d) => self.variables(place, d.span, &d.decls),
            Decl::Using(d) => self.variables(place, d.span, &d.decls),
            Decl::Fn(d) => self.function("FunctionDeclaration", place, Some(&d.ident), &d.function),
            Decl::Class(d) => self.class("ClassDeclaration", place, Some(&d.ident), &d.class),
            Decl::TsInterface(d) => self.leaf("TSInterfaceDeclaration", place, d.span),
            Decl::TsTypeAlias(d) => self.leaf("TSTypeAliasDeclaration", place, d.span),
            Decl::TsEnum(d) => self.node("TSEnumDeclaration", place, d.span, |l| {
                l.id(Some(&d.id));
                for member in &d.members {
                    l.node("TSEnumMember", field("members"), member.span, |l| {
                        l.optional("initializer", &member.init);
                    });
                }
            }),
            Decl::TsModule(d) => self.node("TSModuleDeclaration", place, d.span, |l| {
                d.body.iter().for_each(|body| l.namespace(body));
            }),
        }
    }

    fn namespace(&mut self, body: &TsNamespaceBody) {
        match body {
            TsNamespaceBody::TsModuleBlock(block) => {
                self.node("TSModuleBlock", field("body"), block.span, |l| {
                    l.module_items(&block.body)
                });
            }
            TsNamespaceBody::TsNamespaceDecl(inner) => {
                self.node("TSModuleDeclaration", field("body"), inner.span, |l| {
                    l.namespace(&inner.body)
                });
            }
        }
    }

    fn module_declaration(&mut self, declaration: &ModuleDecl) {
        let (place, inner) = (Place("body", Role::STATEMENT), field("declaration"));
        let span = declaration.span();
        // A class's decorators may stand before `export`.
        let around =
            |class: Option<&Class>| class.map_or(span, |class| decorated(span, &class.decorators));
        match declaration {
            ModuleDecl::Import(_) => self.leaf("ImportDeclaration", place, span),
            ModuleDecl::ExportNamed(_) => self.leaf("ExportNamedDeclaration", place, span),
            ModuleDecl::ExportAll(_) => self.leaf("ExportAllDeclaration", place, span),
            ModuleDecl::TsImportEquals(_) => self.leaf("TSImportEqualsDeclaration", place, span),
            ModuleDecl::TsNamespaceExport(_) => {
                self.leaf("TSNamespaceExportDeclaration", place, span)
            }
            ModuleDecl::TsExportAssignment(d) => {
                self.wrapper("TSExportAssignment", place, span, &d.expr)
            }
            ModuleDecl::ExportDefaultExpr(d) => {
                self.node("ExportDefaultDeclaration", place, span, |l| {
                    l.expr(inner, &d.expr)
                });
            }
            ModuleDecl::ExportDecl(d) => {
                let span = around(d.decl.as_class().map(|declared| &*declared.class));
                self.node("ExportNamedDeclaration", place, span, |l| {
                    l.declaration(inner, &d.decl)
                });
            }
            ModuleDecl::ExportDefaultDecl(d) => {
                let span = around(d.decl.as_class().map(|declared| &*declared.class));
                self.node("ExportDefaultDeclaration", place, span, |l| match &d.decl {
                    DefaultDecl::Class(d) => {
                        l.class("ClassDeclaration", inner, d.ident.as_ref(), &d.class)
                    }
                    DefaultDecl::Fn(d) => {
                        l.function("FunctionDeclaration", inner, d.ident.as_ref(), &d.function)
                    }
                    DefaultDecl::TsInterfaceDecl(d) => {
                        l.leaf("TSInterfaceDeclaration", inner, d.span)
                    }
                });
            }
        }
    }
}
