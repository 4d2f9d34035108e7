//! A file that is one method, or one function without a name, as benchmarks of repair have them.

use repairkit_core::{Token, Tree};
use swc_ecma_ast::{ClassMember, Expr, FnExpr, Stmt};

use crate::dialect::{Dialect, ORIGIN};
use crate::lower::Lowering;
use crate::stack::Guard;

pub(crate) enum Lone<'a> {
    Function(&'a Expr),
    Method(&'a ClassMember),
}

/// The tokens and the tree, which hold nothing of the brackets that the code is parsed in.
pub(crate) fn parse(
    dialect: Dialect,
    code: &str,
    mark: &'static str,
    guard: &Guard,
) -> Option<(Vec<Token>, Tree)> {
    let parse_between = |(opening, closing): (&str, &str)| {
        let wrapped = [opening, code, closing].concat();
        let mut parser = dialect.parser(&wrapped, guard);
        let script = parser.parse_script().ok()?;
        let lone = lone_in(&script.body).filter(|_| parser.take_errors().is_empty())?;
        let origin = ORIGIN + opening.len() as u32;
        let (tree, names) = Lowering::new(origin, code.len(), guard).lone(lone, mark, code.len());
        Some((parser.input().iter().tokens(code, origin, &names), tree))
    };
    [("(", "\n)"), ("class _{", "\n}")]
        .into_iter()
        .find_map(parse_between)
}

fn lone_in(statements: &[Stmt]) -> Option<Lone<'_>> {
    match statements {
        [Stmt::Expr(statement)] => {
            let inner = &*statement.expr.as_paren()?.expr;
            matches!(inner, Expr::Fn(FnExpr { ident: None, .. })).then_some(Lone::Function(inner))
        }
        [Stmt::Decl(declaration)] => match &declaration.as_class()?.class.body[..] {
            [member] => {
                let has_body = match member {
                    ClassMember::Method(method) => method.function.body.is_some(),
                    ClassMember::PrivateMethod(method) => method.function.body.is_some(),
                    ClassMember::Constructor(constructor) => constructor.body.is_some(),
                    _ => false,
                };
                has_body.then_some(Lone::Method(member))
            }
            _ => None,
        },
        _ => None,
    }
}
