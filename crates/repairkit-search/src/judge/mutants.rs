//! Mutants that switch off the code that a patch is about. If the tests pass with one, they cannot
//! tell the patch from removing that code.

use std::ops::Range;
use std::path::Path;

use repairkit_core::{
    Edit, FrontEnd, Node, ParsedFile, Role, SourceFile, Span, TokenKind, TokenRef,
};
use repairkit_patch::{Effect, Patch};

use super::syntax;

/// A linter, a formatter or a type checker in the test command must not fail a mutant in the tests' place.
const UNCHECKED_SCRIPT: &str = "/* eslint-disable */\n// @ts-nocheck\n";
/// Each costs a run of the tests.
const MOST_GUARDS: usize = 3;

pub(super) struct Mutant {
    /// It is tried in place of the patch.
    pub patch: Patch,
    /// What it does, to follow "the tests pass as well if".
    pub change: String,
}

/// A patch's file before and after it.
pub(super) struct Patched<'a> {
    pub old: ParsedFile,
    pub new: ParsedFile,
    front_end: &'a dyn FrontEnd,
    /// The tokens that differ.
    old_span: Span,
    new_span: Span,
    /// Whether the new ones are only added.
    is_insertion: bool,
    /// The whole patch for each file, and the index of this one, if it is one place of several.
    whole: Option<(Vec<Patch>, usize)>,
}

impl<'a> Patched<'a> {
    pub fn new(patch: &Patch, front_end: &'a dyn FrontEnd) -> Option<Self> {
        let old = front_end.parse(patch.file().clone()).ok()?;
        let new = front_end
            .parse(SourceFile::edited(&old, patch.edit()).ok()?)
            .ok()?;
        let [before, after] = [&old, &new].map(|file| file.root().tokens().collect::<Vec<_>>());
        let mut start = before
            .iter()
            .zip(&after)
            .take_while(|(a, b)| a.text == b.text)
            .count();
        let ends = before[start..]
            .iter()
            .rev()
            .zip(after[start..].iter().rev());
        let mut end = ends.take_while(|(a, b)| a.text == b.text).count();
        let is_insertion = start + end == before.len();
        if is_insertion {
            let shift = shift_to_line_start(&new, &after, start..after.len() - end);
            (start, end) = (start - shift, end + shift);
        }
        // Where tokens are only added or removed, the other side is the token next to them.
        let [old_span, new_span] = [&before, &after].map(|tokens| {
            let first = tokens
                .get(start)
                .or(tokens.last())
                .map_or(Span::default(), |token| token.span);
            let last = tokens[start..tokens.len() - end]
                .last()
                .map_or(first, |token| token.span);
            Span::new(first.start, last.end)
        });
        Some(Self {
            old_span,
            new_span,
            is_insertion,
            old,
            new,
            front_end,
            whole: None,
        })
    }

    /// Each place of a patch, with all its other places made already.
    pub fn places(
        patch: &Patch,
        front_end: &dyn Fn(&Path) -> Option<&'a dyn FrontEnd>,
    ) -> Vec<Self> {
        let (files, mut found) = (patch.files(), Vec::new());
        for (index, file) in files.iter().enumerate() {
            let Some(front_end) =
                front_end(file.path()).filter(|_| file.effect() == Effect::Change)
            else {
                continue;
            };
            let places = file.places();
            let last_of_all = |place: usize| {
                let others =
                    Patch::combine(&[&places[..place], &places[place + 1..]].concat()).ok()??;
                let base = SourceFile::new(file.path(), others.text()).ok()?;
                Self::new(&Patch::rewrite(&base, &file.text()), front_end)
            };
            // Two places that only parse together, such as a pair of braces, count as one.
            let apart: Option<Vec<_>> = (0..places.len()).map(last_of_all).collect();
            let whole = (files.len() > 1 || apart.is_some()).then(|| (files.clone(), index));
            let own = apart.unwrap_or_else(|| Vec::from_iter(Self::new(file, front_end)));
            found.extend(own.into_iter().map(|place| Self {
                whole: whole.clone(),
                ..place
            }));
        }
        found
    }

    /// Each is tried in place of the whole patch.
    pub fn mutants(&self) -> Vec<Mutant> {
        let with_others = |mutant: Mutant| {
            let Some((mut files, index)) = self.whole.clone() else {
                return Some(mutant);
            };
            files[index] = Patch::rewrite(files[index].file(), &mutant.patch.text());
            let patch = Patch::combine(&files).ok()??;
            Some(Mutant { patch, ..mutant })
        };
        let all = self.own_mutants().into_iter().chain(self.guard_mutants());
        all.filter_map(with_others).collect()
    }

    /// Those of the patched file: its changed condition, term or statement does nothing.
    fn own_mutants(&self) -> Vec<Mutant> {
        let mut edits = Vec::new();
        let inner = self.new.covering(self.new_span);
        let is_in_statement =
            |node: &Node| !node.has(Role::STATEMENT | Role::FUNCTION | Role::FUNCTION_BODY);
        let around = std::iter::once(inner)
            .chain(inner.ancestors())
            .take_while(is_in_statement);
        let inside = inner.subtree().skip(1).filter(|node| {
            self.new_span.contains(node.span())
                || node.span().overlaps(self.new_span) && !is_in_statement(&inner)
        });
        let mut outermost_logical = None;
        for node in around.chain(inside.filter(|node| syntax::is_condition(*node))) {
            let parent = node.parent().unwrap_or(node);
            let is_spared = self.moves_boundary() && !parent.subtree().any(syntax::is_throw);
            if syntax::is_condition(node) {
                outermost_logical = None;
                if !is_spared && !syntax::is_loop(parent) {
                    edits.extend((!self.adds_branch(parent)).then(|| forced(node, false)));
                    edits.push(forced(node, true));
                }
            } else if syntax::logical_operator(node).is_some_and(|operator| operator != "??") {
                outermost_logical = Some(node);
            }
            if let Some(operator) =
                syntax::logical_operator(parent).filter(|operator| !is_spared && *operator != "??")
                && !self.adds(node)
            {
                edits.push(replaced(node, operator == "&&"));
            }
        }
        if !self.moves_boundary() {
            if let Some(node) = outermost_logical {
                edits.extend([false, true].map(|value| replaced(node, value)));
            }
            edits.extend(result_edits(inner, self.old.covering(self.old_span)));
            let statement = inner
                .enclosing(Role::STATEMENT | Role::FUNCTION_BODY)
                .filter(|node| {
                    syntax::is_expression_statement(*node)
                        || syntax::is_throw(*node)
                        || syntax::is_loop(*node)
                });
            edits.extend(statement.filter(|node| !self.adds(*node)).map(skipped));
        }
        let mutants = edits
            .into_iter()
            .filter_map(|edit| mutant(self.old.source(), &self.new, self.front_end, edit));
        mutants.collect()
    }

    /// Switching off what was only added gives the old behaviour back, and so takes none away.
    fn adds(&self, node: Node) -> bool {
        self.is_insertion && self.new_span.contains(node.span())
    }

    /// Whether all that an `if` does when its condition holds was added.
    fn adds_branch(&self, choice: Node) -> bool {
        let branch = choice.child("consequent").or(choice.child("consequence"));
        let actions = branch.into_iter().flat_map(Node::subtree);
        let mut actions = actions.filter(|node| syntax::is_action(*node)).peekable();
        actions.peek().is_some() && actions.all(|node| self.adds(node))
    }

    /// Those of the unpatched file: a guard further down, which reads what the changed statement sets, lets all through.
    fn guard_mutants(&self) -> Vec<Mutant> {
        let statement = self.new.covering(self.new_span).enclosing(Role::STATEMENT);
        let target = statement.filter(|node| node.tokens().any(|token| token.text == "="));
        let names = target
            .into_iter()
            .flat_map(Node::tokens)
            .take_while(|token| token.text != "=");
        let Some(name) = names
            .filter(|token| token.kind == TokenKind::Identifier)
            .last()
        else {
            return Vec::new();
        };
        let scope = self
            .old
            .covering(self.old_span)
            .enclosing(Role::FUNCTION)
            .unwrap_or(self.old.root());
        let guards = scope.subtree().filter(|node| {
            let is_guard =
                |parent: Node| !syntax::is_loop(parent) && parent.subtree().any(syntax::is_jump);
            syntax::is_condition(*node)
                && node.span().end > self.old_span.start
                && node.tokens().any(|token| token.text == name.text)
                && node.parent().is_some_and(is_guard)
        });
        let edits = guards
            .take(MOST_GUARDS)
            .flat_map(|node| [false, true].map(|value| forced(node, value)));
        edits
            .filter_map(|edit| mutant(self.old.source(), &self.old, self.front_end, edit))
            .collect()
    }

    /// Whether the changed statement names a delay.
    pub fn changes_wait(&self) -> bool {
        let statement = self.old.covering(self.old_span).enclosing(Role::STATEMENT);
        let code = statement
            .map(|statement| statement.text().to_lowercase())
            .unwrap_or_default();
        ["settimeout", "sleep", "delay", "interval", "backoff"]
            .iter()
            .any(|word| code.contains(word))
    }

    /// Whether the patch only makes a comparison strict or loose, which leaves it in force for all other values.
    pub fn moves_boundary(&self) -> bool {
        let (old, new) = (self.old.slice(self.old_span), self.new.slice(self.new_span));
        matches!(
            (&*old, &*new),
            ("<", "<=") | ("<=", "<") | (">", ">=") | (">=", ">")
        )
    }
}

/// Added lines that start as the next one does can be placed in several ways. This is how many
/// tokens earlier they start a line, or 0.
fn shift_to_line_start(file: &ParsedFile, tokens: &[TokenRef], added: Range<usize>) -> usize {
    let can_move = |by: &usize| tokens[added.start - by].text == tokens[added.end - by].text;
    let starts_line = |by: &usize| {
        let pair = tokens.get((added.start - by).saturating_sub(1)..=added.start - by);
        matches!(pair, Some([a, b]) if file.slice(Span::new(a.span.end, b.span.start)).contains('\n'))
    };
    let mut shifts = std::iter::once(0).chain((1..=added.start).take_while(can_move));
    shifts.find(starts_line).unwrap_or(0)
}

/// The unpatched file without the `throw` on a line, if that has one.
pub(super) fn without_throw(
    file: &ParsedFile,
    front_end: &dyn FrontEnd,
    line: u32,
) -> Option<Mutant> {
    let span = file.source().line_span(line)?;
    let throw = file
        .root()
        .subtree()
        .find(|node| node.span().overlaps(span) && syntax::is_throw(*node))?;
    mutant(file.source(), file, front_end, skipped(throw))
}

/// For a change to what a function returns, or to its parameters: a predicate is a constant, or the guard that returns is off.
fn result_edits(changed: Node, before: Node) -> Vec<(Edit, String)> {
    let is_in_header =
        changed.has(Role::FUNCTION | Role::PARAMETER) || changed.kind() == "formal_parameters";
    let result = match changed.enclosing(Role::FUNCTION).filter(|_| is_in_header) {
        Some(function) => function.subtree().find(|node| syntax::is_result(*node)),
        None => result_around(changed),
    };
    let was_predicate = result_around(before).is_some_and(syntax::is_predicate);
    let mut edits = Vec::new();
    if let Some(node) = result {
        // A callback that is always true filters nothing out.
        let is_callback = node.has(Role::FUNCTION_BODY);
        let is_predicate = was_predicate || syntax::is_predicate(node);
        edits.extend((is_predicate || is_callback).then(|| replaced(node, true)));
        edits.extend(is_predicate.then(|| replaced(node, false)));
        let branch = node
            .ancestors()
            .take(3)
            .take_while(|node| !node.has(Role::FUNCTION) && !syntax::is_loop(*node));
        let guard = branch
            .flat_map(Node::children)
            .find(|child| syntax::is_condition(*child));
        edits.extend(guard.map(|condition| forced(condition, false)));
    }
    edits
}

fn result_around(node: Node) -> Option<Node> {
    let mut around = std::iter::once(node)
        .chain(node.ancestors())
        .take_while(|node| !node.has(Role::STATEMENT));
    around.find(|node| syntax::is_result(*node))
}

/// It keeps the condition's side effects, and the names that it binds.
fn forced(condition: Node, value: bool) -> (Edit, String) {
    let inner = condition.without_parentheses();
    let has_effect = inner.subtree().any(syntax::is_call)
        || inner
            .tokens()
            .any(|token| matches!(token.text, "=" | "++" | "--" | "instanceof"));
    if !has_effect {
        return replaced(inner, value);
    }
    let is_loose = inner
        .tokens()
        .any(|token| matches!(token.text, "??" | "?" | "="))
        || !value && syntax::logical_operator(inner) == Some("||");
    let code = if is_loose {
        format!("({})", inner.text())
    } else {
        inner.text().into()
    };
    let operator = if value { "||" } else { "&&" };
    (
        Edit::new(inner.span(), format!("{code} {operator} {value}")),
        format!("{} is always {value}", quoted(inner)),
    )
}

fn replaced(node: Node, value: bool) -> (Edit, String) {
    (
        Edit::new(node.span(), value.to_string()),
        format!("{} is always {value}", quoted(node)),
    )
}

fn skipped(statement: Node) -> (Edit, String) {
    // Java would refuse a `catch` for what is no longer thrown.
    let is_caught = statement
        .ancestors()
        .any(|node| node.kind().starts_with("try_"));
    let code = if is_caught {
        format!("{{ if (false) {} }}", statement.text())
    } else {
        "{}".into()
    };
    (
        Edit::new(statement.span(), code),
        format!("{} never runs", quoted(statement)),
    )
}

/// `edit` is one of `file`, which is `original` with or without the patch.
fn mutant(
    original: &repairkit_core::SourceFile,
    file: &ParsedFile,
    front_end: &dyn FrontEnd,
    (edit, change): (Edit, String),
) -> Option<Mutant> {
    let mut text = edit.apply(file.source().text()).ok()?;
    if front_end.language() == "javascript" {
        let statement = file
            .covering(edit.span)
            .enclosing(Role::STATEMENT)
            .map_or(edit.span, Node::span);
        let line = text[..statement.start as usize]
            .rfind('\n')
            .map(|end| end + 1);
        if let Some(start) = line {
            let indentation =
                text[start..].len() - text[start..].trim_start_matches([' ', '\t']).len();
            let comment = format!("{}// prettier-ignore\n", &text[start..start + indentation]);
            text.insert_str(start, &comment);
        }
        let mark = text.len() - text.trim_start_matches('\u{feff}').len();
        let shebang = text.find('\n').filter(|_| text[mark..].starts_with("#!"));
        text.insert_str(shebang.map_or(mark, |end| end + 1), UNCHECKED_SCRIPT);
    }
    let whole = Span::new(0, original.text().len() as u32);
    let patch = Patch::new(original, Edit::new(whole, text)).ok()?;
    Some(Mutant { patch, change })
}

fn quoted(node: Node) -> String {
    const LONGEST: usize = 60;
    let code = node.text().split_whitespace().collect::<Vec<_>>().join(" ");
    let shown = &code[..code.floor_char_boundary(LONGEST)];
    format!(
        "`{shown}{}`",
        if shown.len() < code.len() { "…" } else { "" }
    )
}

#[cfg(test)]
mod tests {
    use repairkit_core::SourceFile;
    use repairkit_java::Java;
    use repairkit_js::JavaScript;

    use super::*;

    #[test]
    fn the_code_that_a_patch_is_about_is_switched_off() {
        for (old, new, expected) in [
            (
                "if (a) g();",
                "if (!a) g();",
                "`!a` is always false; `!a` is always true",
            ),
            ("if (a < b) g();", "if (a <= b) g();", ""),
            (
                "if (a < b) throw e;",
                "if (a <= b) throw e;",
                "`a <= b` is always false; `a <= b` is always true",
            ),
            (
                "if (a) throw e;",
                "if (a && b) throw e;",
                "`a && b` is always false; `a && b` is always true",
            ),
            ("g();", "if (a) return;\ng();", "`a` is always true"),
            (
                "if (a) {\ng();\n} else if (b > 0) {\nh();\n}",
                "if (a) {\ng();\n} else if (b < 0) {\ng();\n} else if (b > 0) {\nh();\n}",
                "`b < 0` is always true",
            ),
            (
                "g();",
                "if (a) g();",
                "`a` is always false; `a` is always true",
            ),
            ("g();", "h();\ng();", ""),
            (
                "return a && b;",
                "return a && c;",
                "`c` is always true; `a && c` is always false; `a && c` is always true",
            ),
            ("check(a);", "log(a);", "`log(a);` never runs"),
            (
                "while (a < b) g();",
                "while (a > b) g();",
                "`while (a > b) g();` never runs",
            ),
            (
                "ok = g(a);\nif (!ok) return;",
                "ok = g(b);\nif (!ok) return;",
                "`ok = g(b);` never runs; `!ok` is always false; `!ok` is always true",
            ),
            (
                "return a == b;",
                "return a != b;",
                "`a != b` is always true; `a != b` is always false",
            ),
            (
                "if (a) return 403;",
                "if (a) return 200;",
                "`a` is always false",
            ),
            ("return a + b;", "return a - b;", ""),
        ] {
            for (front_end, name, head) in [
                (&JavaScript as &dyn FrontEnd, "a.js", ""),
                (&Java, "A.java", "int"),
            ] {
                let [old, new] =
                    [old, new].map(|code| format!("class A {{ {head} f() {{\n{code}\n}} }}"));
                let file = SourceFile::new(name, old).unwrap();
                let patch = Patch::new(
                    &file,
                    Edit::new(Span::new(0, file.text().len() as u32), &*new),
                )
                .unwrap();
                let patched = Patched::new(&patch, front_end).unwrap();
                let mutants: Vec<_> = patched
                    .own_mutants()
                    .into_iter()
                    .chain(patched.guard_mutants())
                    .collect();
                let changes: Vec<_> = mutants.iter().map(|mutant| &*mutant.change).collect();
                assert_eq!(changes.join("; "), expected, "{new}");
                for mutant in mutants {
                    let text = SourceFile::new(name, mutant.patch.text()).unwrap();
                    assert_eq!(front_end.syntax_errors(&text), 0, "{}", text.text());
                }
            }
        }
    }
}
