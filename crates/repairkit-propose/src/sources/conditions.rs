//! A further term in a condition, a guard, a choice or a default.

use std::rc::Rc;

use repairkit_core::semantic::Kind;
use repairkit_core::{Edit, Node, Role, TokenKind};

use super::Draft;
use super::ingredients::{Ingredient, Place, distinct, is_choice, is_path, replacing};
use super::literals::strings_in_reach;
use super::statements::Insertion;
use super::types::fits;
use crate::rules::operator;
use crate::words::{at_least, level, negated};

const LONGEST_TERM: usize = 16;
/// How many terms come from the file, and how many values the library's are asked of.
const BORROWED: usize = 130;
const ASKED: usize = 12;
/// The likeliest terms are also tried in the rarer forms.
const LIKELY: usize = 100;

pub(super) fn drafts(place: &Place) -> Vec<Draft> {
    let tests = Vec::from_iter(place.targets().filter(|node| is_test(place, *node)));
    let statement = place
        .nodes
        .iter()
        .copied()
        .find(|node| may_be_skipped(*node));
    let results = Vec::from_iter(place.targets().filter(|node| is_result(*node)).take(4));
    let insertion = Insertion::at(place);
    if tests.is_empty() && statement.is_none() && results.is_empty() && insertion.is_none() {
        return Vec::new();
    }
    let (terms, mut drafts) = (terms(place, &tests), Vec::new());
    let likely = &terms[..terms.len().min(LIKELY)];
    for (index, &test) in tests.iter().take(4).enumerate() {
        let old = test.text();
        for (rank, term) in (if index == 0 { &terms[..] } else { likely })
            .iter()
            .enumerate()
        {
            for (by, after, before) in [
                ("&&", "and-after", "and-before"),
                ("||", "or-after", "or-before"),
            ] {
                let [old, new] = [&*old, &term.text].map(|side| at_least(level(by), side));
                let mut add = |template, text: String| {
                    drafts.push(Draft::new(template, replacing(test, &text), term))
                };
                add(after, format!("{old} {by} {new}"));
                if rank < 2 * LIKELY {
                    add(before, format!("{new} {by} {old}"));
                }
            }
            drafts.push(Draft::new("other-test", replacing(test, &term.text), term));
        }
    }
    for (statement, term) in statement
        .iter()
        .flat_map(|node| terms.iter().map(move |term| (node, term)))
    {
        let guarded = format!("if ({}) {}", term.text, statement.text());
        drafts.push(Draft::new(
            "guard",
            Edit::new(statement.span(), guarded),
            term,
        ));
    }
    for &result in &results {
        drafts.extend(fallbacks(place, result, likely));
    }
    if let Some(insertion) = insertion {
        for (rank, exit) in insertion.exits().iter().enumerate() {
            let template = ["exit", "second-exit"].get(rank).unwrap_or(&"other-exit");
            for term in if rank < 3 { &terms[..] } else { likely } {
                drafts.push(Draft::new(
                    template,
                    insertion.guard(&term.text, exit),
                    term,
                ));
            }
        }
    }
    drafts
}

/// A value that takes a result's place when that is missing, or when it cannot be computed.
fn fallbacks(place: &Place, result: Node, terms: &[Rc<Ingredient>]) -> Vec<Draft> {
    let (old, family, mut drafts) = (result.text(), place.family(result), Vec::new());
    let constants = place.constants(&family);
    let values = place
        .values()
        .iter()
        .filter(|value| value.text != old && fits(&family, &value.family));
    for value in constants
        .iter()
        .chain(values.take(15))
        .filter(|_| !place.is_typed)
    {
        let [old, new] = [&*old, &value.text].map(|side| at_least(level("||"), side));
        drafts.push(Draft::new(
            "default",
            replacing(result, &format!("{old} || {new}")),
            value,
        ));
        drafts.push(Draft::new(
            "preferred",
            replacing(result, &format!("{new} || {old}")),
            value,
        ));
        if !old.contains("||") && !old.contains("&&") {
            drafts.push(Draft::new(
                "nullish",
                replacing(result, &format!("{old} ?? {new}")),
                value,
            ));
        }
    }
    let is_about_it = |term: &&Rc<Ingredient>| term.distance == 0 && !term.form.contains('#');
    for term in terms.iter().filter(is_about_it).take(12) {
        for constant in &constants {
            let (test, new) = (at_least(1, &term.text), &constant.text);
            drafts.push(Draft::new(
                "or-else",
                replacing(result, &format!("{test} ? {old} : {new}")),
                term,
            ));
            drafts.push(Draft::new(
                "unless",
                replacing(result, &format!("{test} ? {new} : {old}")),
                term,
            ));
        }
    }
    drafts
}

/// The conditions that can be asked here, each beside its opposite, the likeliest first.
fn terms(place: &Place, tests: &[Node]) -> Vec<Rc<Ingredient>> {
    let is_term = |node: &Node| {
        is_test(place, *node) && !is_logical(*node) && node.tokens().len() <= LONGEST_TERM
    };
    let donors = place.donors.iter().filter(|(_, node)| is_term(node));
    let borrowed = distinct(
        donors.flat_map(|&(distance, node)| place.adapted(distance, node)),
        BORROWED,
    );
    let mut all = Vec::from_iter(
        borrowed
            .iter()
            .enumerate()
            .map(|(rank, term)| (rank, Ingredient::clone(term))),
    );
    for (rank, value) in place.values().iter().enumerate() {
        let others = 8_usize.saturating_sub(2 * rank);
        let mut asked = place.applied(value, others, |gives| gives == "boolean");
        asked.retain(|term| rank < ASKED || term.text == value.text);
        // A type that is not known leaves many idioms, of which the first are the common ones.
        all.extend(
            (asked.into_iter().enumerate())
                .map(|(index, term)| (3 * rank + index * (rank + 2), term)),
        );
    }
    all.extend(
        questions(place)
            .into_iter()
            .enumerate()
            .map(|(rank, term)| (10 + 5 * rank, term)),
    );
    all.extend(
        variations(place, tests)
            .into_iter()
            .enumerate()
            .map(|(rank, term)| (5 + 2 * rank, term)),
    );
    all.sort_by_key(|term| term.0);
    let with_opposite = |(_, term): (usize, Ingredient)| {
        let opposite = Ingredient {
            text: negated(&term.text),
            is_negated: true,
            ..term.clone()
        };
        [term, opposite]
    };
    let mut terms = distinct(all.into_iter().flat_map(with_opposite), 700);
    terms.retain(|term| tests.iter().all(|test| test.text() != term.text));
    terms
}

/// Calls of the methods that answer yes or no and take nothing.
fn questions(place: &Place) -> Vec<Ingredient> {
    let receivers = place.values().iter().take(4).map(|value| &*value.text);
    let mut all = Vec::new();
    for (rank, receiver) in (0..).zip(["this"].into_iter().chain(receivers)) {
        let asks = place.scope.members(receiver).into_iter().filter(|member| {
            let is_boolean = member
                .type_name
                .as_deref()
                .map_or(member.text.starts_with("is"), |name| name == "boolean");
            member.kind == Kind::Function
                && is_boolean
                && member.parameters.as_ref().is_some_and(Vec::is_empty)
        });
        let is_implied = receiver == "this" && place.file.semantics().has_implicit_this();
        all.extend(asks.take(8).map(|member| Ingredient {
            text: if is_implied {
                format!("{}()", member.text)
            } else {
                format!("{receiver}.{}()", member.text)
            },
            origin: "file",
            form: "question",
            distance: rank,
            ..Ingredient::default()
        }));
    }
    all
}

/// The line's own terms about another string, and its values compared with the failing test's strings.
fn variations(place: &Place, tests: &[Node]) -> Vec<Ingredient> {
    let (strings, mut all) = (strings_in_reach(place), Vec::new());
    for test in tests.iter().filter(|test| !is_logical(**test)) {
        for token in test
            .tokens()
            .filter(|token| token.kind == TokenKind::String)
            .take(1)
        {
            all.extend(strings.iter().take(25).filter_map(|string| {
                let text = Edit::new(token.span, &*string.text)
                    .apply_at(&test.text(), test.span().start)
                    .ok()?;
                Some(Ingredient {
                    text,
                    form: "other-string",
                    ..Ingredient::clone(string)
                })
            }));
        }
    }
    all
}

fn is_logical(node: Node) -> bool {
    matches!(operator(node), Some("&&" | "||"))
}

/// Whether an expression is used for its truth.
fn is_test(place: &Place, node: Node) -> bool {
    let outer = node
        .upwards()
        .take_while(|above| above.without_parentheses().id() == node.id());
    let Some((outer, parent)) = outer
        .last()
        .and_then(|outer| Some((outer, outer.parent()?)))
    else {
        return false;
    };
    let is_case = parent.kind().to_lowercase().starts_with("switch");
    let is_condition = matches!(outer.field(), "test" | "condition") && !is_case;
    let is_comparison = operator(node).is_some_and(|operator| matches!(level(operator), 2 | 4 | 5));
    let is_answer = || is_result(outer) && (is_logical(node) || place.family(node) == "boolean");
    !node.has(Role::PARENTHESES)
        && node
            .tokens()
            .any(|token| token.kind == TokenKind::Identifier)
        && (is_condition || is_logical(parent) || is_comparison || is_answer())
}

/// A value that is returned, stored or passed on.
fn is_result(node: Node) -> bool {
    let parent = node.parent().unwrap_or(node);
    let is_returned =
        parent.kind().to_lowercase().starts_with("return") || node.has(Role::FUNCTION_BODY);
    let is_stored =
        matches!(node.field(), "init" | "value" | "right") && operator(parent).is_none();
    let is_passed = node.field() == "arguments" || parent.kind() == "argument_list";
    (is_returned || is_stored || is_passed && is_path(node))
        && !is_choice(node)
        && node
            .tokens()
            .any(|token| token.kind == TokenKind::Identifier)
}

fn may_be_skipped(node: Node) -> bool {
    let kind = node.kind().to_lowercase();
    let is_plain = ["expression", "throw", "break", "continue"]
        .iter()
        .any(|start| kind.starts_with(start));
    // An `else` after it would change hands.
    node.has(Role::STATEMENT) && is_plain && !matches!(node.field(), "consequent" | "consequence")
}
