//! Behaviour that a patch takes away whatever the input, which the trees before and after it show.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use repairkit_core::{Node, ParsedFile, Role, TokenKind};

use super::syntax;

/// In words, such as "a `throw` is gone".
pub(super) fn removed(old: &ParsedFile, new: &ParsedFile) -> Option<&'static str> {
    let change = |test: fn(Node) -> bool| {
        let [old, new] =
            [old, new].map(|file| file.root().subtree().filter(|node| test(*node)).count());
        new.cmp(&old)
    };
    // `size()` may become `length`, and that takes nothing away.
    let names = |file| -> Vec<&str> {
        let tokens = ParsedFile::root(file).tokens();
        tokens
            .filter(|token| token.kind == TokenKind::Identifier)
            .map(|token| token.text)
            .collect()
    };
    let (old_names, new_names) = (names(old), names(new));
    let has_lost_a_name = new_names.len() < old_names.len() && {
        let known: HashSet<_> = old_names.iter().collect();
        new_names.iter().all(|name| known.contains(name))
    };
    let choices = [
        change(syntax::is_condition),
        change(|node| syntax::logical_operator(node).is_some()),
        new.source()
            .text()
            .matches("?.")
            .count()
            .cmp(&old.source().text().matches("?.").count()),
    ];
    // `a ? a : b` may become `a || b`, and `a && a.b` may become `a?.b`.
    let has_lost_a_choice =
        choices.contains(&Ordering::Less) && !choices.contains(&Ordering::Greater);
    let actions = change(syntax::is_action);
    let findings = [
        (change(syntax::is_throw).is_lt(), "a `throw` is gone"),
        (actions.is_lt(), "a statement is gone"),
        (
            change(is_unreachable).is_gt(),
            "the code after it can no longer run",
        ),
        (has_lost_a_choice, "a term of a condition is gone"),
        (
            change(syntax::is_call).is_lt() && has_lost_a_name,
            "a call is gone",
        ),
        (
            change(is_fixed).is_gt() && actions.is_eq(),
            "a condition or result no longer varies",
        ),
        (
            change(is_boolean).is_gt() && has_lost_a_name,
            "a condition or result no longer varies",
        ),
        (
            change(is_self_comparison).is_gt(),
            "a value is compared or combined with itself",
        ),
        (
            leaves_name_unused(new, &old_names, &new_names),
            "a name that it no longer uses is now used nowhere",
        ),
    ];
    findings
        .into_iter()
        .find_map(|(is_found, words)| is_found.then_some(words))
}

/// As in `a.id === a.id` and `allowed(user, user)`.
fn is_self_comparison(node: Node) -> bool {
    let is_argument_list = syntax::is_call(node) || node.kind() == "argument_list";
    let operands = node
        .children()
        .filter(|child| child.field() != "callee" && !syntax::is_constant(*child));
    (syntax::is_comparison(node) || is_argument_list && node.kind() != "method_invocation")
        && matches!(&Vec::from_iter(operands)[..], [left, right] if left.text() == right.text())
}

/// Whether only its declaration is left of a name that was used.
fn leaves_name_unused(new: &ParsedFile, old_names: &[&str], new_names: &[&str]) -> bool {
    let [before, after] = [old_names, new_names].map(|names| {
        let mut counts = HashMap::<&str, usize>::new();
        names
            .iter()
            .for_each(|name| *counts.entry(name).or_default() += 1);
        counts
    });
    let is_alone = |name: &str| after.get(name) == Some(&1) && before.get(name) > Some(&1);
    let mut left = new
        .root()
        .tokens()
        .filter(|token| token.kind == TokenKind::Identifier && is_alone(token.text));
    left.any(|token| {
        let node = new.covering(token.span);
        let is_imported = |node: Node| matches!(node.kind(), "ImportDeclaration" | "ObjectPattern");
        let is_assigned = node.field() == "left";
        node.has(Role::NAME | Role::PARAMETER) && !is_assigned
            || is_imported(node)
            || node.ancestors().take(2).any(is_imported)
    })
}

fn is_unreachable(node: Node) -> bool {
    let is_list = node.has(Role::STATEMENT | Role::FUNCTION_BODY) && !syntax::is_action(node)
        || node.kind() == "SwitchCase"
        || node.kind() == "switch_block_statement_group";
    let mut rest = node
        .children()
        .skip_while(|child| !syntax::is_jump(*child))
        .skip(1);
    is_list && rest.any(|child| syntax::is_action(child) && !child.has(Role::FUNCTION))
}

/// A condition or a function's result that is a literal.
fn is_fixed(node: Node) -> bool {
    (syntax::is_condition(node) || syntax::is_result(node)) && syntax::is_constant(node)
}

fn is_boolean(node: Node) -> bool {
    node.is_leaf() && matches!(&*node.text(), "true" | "false")
}

#[cfg(test)]
mod tests {
    use repairkit_core::{FrontEnd, SourceFile};
    use repairkit_java::Java;
    use repairkit_js::JavaScript;

    #[test]
    fn only_what_takes_behaviour_away_counts() {
        for (old, new, expected) in [
            ("check(a);", "", "a statement"),
            ("check(a);", "// check(a);", "a statement"),
            ("check(a);", "return;", "can no longer run"),
            ("check(a);", "return check(a);", "can no longer run"),
            ("if (a) throw new E();", "if (a) new E();", "`throw`"),
            ("if (a && b) g();", "if (a) g();", "a term"),
            ("c = a ? b : d;", "c = b;", "a term"),
            ("g(escape(a));", "g(a);", "a call"),
            ("if (a < 0) g();", "if (1 < 0) g();", "no longer varies"),
            (
                "if (b) return a < 0;",
                "if (b) return true;",
                "no longer varies",
            ),
            ("c = a < b;", "c = true;", "no longer varies"),
            ("g(a.id == b.id);", "g(a.id == a.id);", "with itself"),
            ("g(allowed(a, b));", "g(allowed(a, a));", "with itself"),
            ("var s = e(a); g(s);", "var s = e(a); g(a);", "used nowhere"),
            ("c = a * b;", "c = a * a;", ""),
            ("if (b) return NaN;", "if (b) return 0;", ""),
            ("check(a);", "if (!a) return 0;\ncheck(a);", ""),
            ("if (a < b - 1) g();", "if (a < b) g();", ""),
            ("if (a && b) g();", "if (a || b) g();", ""),
            ("if (a) continue;", "if (a) break;", ""),
            ("c = a.size();", "c = a.length;", ""),
            ("c = a;", "c = 0;", ""),
            ("c = true;", "c = false;", ""),
        ] {
            for (front_end, name, head) in [
                (&JavaScript as &dyn FrontEnd, "a.js", ""),
                (&Java, "A.java", "int"),
            ] {
                let [old, new] = [old, new].map(|code| {
                    let text =
                        format!("class A {{ {head} f() {{ for (;;) {{\n{code}\nnext();\n}} }} }}");
                    front_end
                        .parse(SourceFile::new(name, text).unwrap())
                        .unwrap()
                });
                let found = super::removed(&old, &new).unwrap_or_default();
                assert!(
                    found.contains(expected) && found.is_empty() == expected.is_empty(),
                    "{}: {found}",
                    new.source().text()
                );
            }
        }
    }
}
