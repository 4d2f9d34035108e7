//! Expressions that similar code has: in the place of one, around it, or beside it in a list.

use std::rc::Rc;

use repairkit_core::{Edit, Node, Role, Span};

use super::Draft;
use super::ingredients::{Ingredient, Place, distinct, is_path, replacing};
use super::types::{fits, member_of};
use crate::rules::{arguments, is_call, operator};
use crate::words::level;

const MOST_TARGETS: usize = 14;
const LONGEST: usize = 20;

pub(super) fn drafts(place: &Place) -> Vec<Draft> {
    let mut drafts = Vec::new();
    let wrappers = wrappers(place);
    for target in place.targets().take(MOST_TARGETS) {
        let (text, family) = (target.text(), place.family(target));
        let mut add = |template, ingredient: &Rc<Ingredient>| {
            drafts.push(Draft::new(
                template,
                replacing(target, &ingredient.text),
                ingredient,
            ));
        };
        let values = place
            .values()
            .iter()
            .filter(|value| fits(&family, &value.family));
        values.take(30).for_each(|value| add("value", value));
        place
            .constants(&family)
            .iter()
            .for_each(|constant| add("constant", constant));
        in_same_context(place, target)
            .iter()
            .for_each(|found| add("same-context", found));
        if target
            .parent()
            .is_some_and(|parent| parent.has(Role::STATEMENT))
            && target.field() == "expression"
        {
            continue;
        }
        let own = Ingredient {
            text: text.into(),
            family: family.clone(),
            ..Ingredient::default()
        };
        let idioms = place.applied(&own, 6, |gives| {
            gives != "boolean" && (!place.is_typed || fits(&family, gives))
        });
        idioms
            .into_iter()
            .for_each(|idiom| add("idiom", &Rc::new(idiom)));
        wrapped(place, target, &wrappers)
            .iter()
            .for_each(|found| add("wrap", found));
    }
    for &node in &place.nodes {
        drafts.extend(longer_lists(place, node));
        drafts.extend(regrouped(node));
        drafts.extend(assigned(place, node));
    }
    drafts
}

/// The expressions that follow the same words elsewhere, or come before them.
fn in_same_context<'a>(place: &Place<'a>, target: Node<'a>) -> Vec<Rc<Ingredient>> {
    let file = place.file;
    let context = |node: Node| {
        let mut before = file.tokens(Span::new(0, node.span().start)).texts().rev();
        let mut after = file.tokens_from(node.span().end).texts();
        [[before.next(), before.next()], [after.next(), after.next()]]
    };
    let own = context(target);
    let is_telling = |side: &[Option<&str>; 2]| {
        side.iter()
            .flatten()
            .any(|word| crate::words::is_name(word))
    };
    let callee = |node: Node<'a>| Some(member_of(node)?.1);
    let is_alike = |node: &Node<'a>| {
        let other = context(*node);
        let shares_side = (0..2).any(|side| own[side] == other[side] && is_telling(&own[side]));
        shares_side || is_call(target) && is_call(*node) && callee(target) == callee(*node)
    };
    let donors = place.donors.iter().filter(|(distance, node)| {
        *distance > 0
            && (node.field() == target.field() || node.kind() == target.kind())
            && !node.has(Role::STATEMENT)
    });
    let alike = donors
        .take(1500)
        .filter(|(_, node)| is_alike(node) && node.tokens().len() <= LONGEST);
    let adapted = alike.flat_map(|&(distance, node)| {
        let similarity =
            Some(place.similarity([place.lines.start, file.position(node.span().start).line]));
        place
            .adapted(distance, node)
            .into_iter()
            .map(move |found| Ingredient {
                similarity,
                ..found
            })
    });
    distinct(adapted, 25)
}

/// Code with a hole for one of its operands.
struct Wrapper<'a> {
    distance: u32,
    whole: Node<'a>,
    hole: Node<'a>,
}

/// Those that need nothing which is out of reach here.
fn wrappers<'a>(place: &Place<'a>) -> Vec<Wrapper<'a>> {
    let mut all = Vec::new();
    let short = place.donors.iter().filter(|(_, node)| {
        !node.is_leaf() && !node.has(Role::STATEMENT) && node.tokens().len() <= LONGEST
    });
    for &(distance, whole) in short.take(if place.tokens.is_empty() { 0 } else { 800 }) {
        let mut holes = arguments(whole);
        match operator(whole) {
            Some(operator) if matches!(level(operator), 2 | 4 | 5) => {}
            Some(_) => holes.extend(whole.children()),
            None if whole.kind() == "cast_expression" => holes.extend(whole.child("value")),
            None => holes.extend(
                whole
                    .child("callee")
                    .unwrap_or(whole)
                    .child("object")
                    .or(whole.child("array")),
            ),
        }
        let Some(variables) = place.variables(whole).filter(|_| !holes.is_empty()) else {
            continue;
        };
        for hole in holes.into_iter().filter(|hole| is_path(*hole)) {
            let outside = whole
                .tokens()
                .filter(|token| !hole.span().contains(token.span));
            if outside
                .filter(|token| variables.contains(&token.text))
                .all(|token| place.sees(&[token.text]))
            {
                all.push(Wrapper {
                    distance,
                    whole,
                    hole,
                });
            }
        }
    }
    all
}

/// The target in the holes of wrappers, first in those that held the same or a like expression.
fn wrapped(place: &Place, target: Node, wrappers: &[Wrapper]) -> Vec<Rc<Ingredient>> {
    let last_name = |node: Node| {
        member_of(node)
            .map(|member| member.1.to_owned())
            .unwrap_or_else(|| node.text().into())
    };
    let (text, name, family) = (target.text(), last_name(target), place.family(target));
    let form = |wrapper: &Wrapper| match () {
        _ if wrapper.hole.text() == text => "same-operand",
        _ if last_name(wrapper.hole).eq_ignore_ascii_case(&name) => "like-operand",
        _ => "any-operand",
    };
    let (like, others): (Vec<_>, Vec<_>) =
        (wrappers.iter().map(|wrapper| (form(wrapper), wrapper)))
            .partition(|found| found.0 != "any-operand");
    let others = others
        .into_iter()
        .filter(|(_, wrapper)| fits(&family, &place.family(wrapper.hole)));
    let filled = |(form, wrapper): (&'static str, &Wrapper)| {
        let Wrapper {
            distance,
            whole,
            hole,
        } = *wrapper;
        let text = replacing(hole, &text)
            .apply_at(&whole.text(), whole.span().start)
            .ok()?;
        Some(Ingredient {
            text,
            ..place.borrowed(distance, whole, form)
        })
    };
    [
        distinct(like.into_iter().filter_map(filled), 25),
        distinct(others.filter_map(filled), 30),
    ]
    .concat()
}

/// One more argument or element, at any position.
fn longer_lists<'a>(place: &Place<'a>, list: Node<'a>) -> Vec<Draft> {
    let items = match list.kind() {
        "ArrayExpression" | "array_initializer" => Vec::from_iter(list.children()),
        _ if is_call(list) => arguments(list),
        _ => return Vec::new(),
    };
    let Some(closing) = list
        .tokens()
        .next_back()
        .filter(|token| matches!(token.text, ")" | "]" | "}"))
    else {
        return Vec::new();
    };
    let callee = member_of(list).map(|member| member.1);
    let is_namesake = |node: &Node<'a>| {
        callee.is_some() && is_call(*node) && member_of(*node).map(|member| member.1) == callee
    };
    let longer = place
        .donors
        .iter()
        .filter(|(_, node)| is_namesake(node) && arguments(*node).len() > items.len());
    let passed = longer.flat_map(|&(distance, call)| {
        arguments(call)
            .into_iter()
            .flat_map(move |node| place.adapted(distance, node))
    });
    let passed = distinct(passed.filter(|found| found.form == "as-is"), 12);
    let others = [
        place.constants(""),
        place.values().iter().take(20).cloned().collect(),
    ]
    .concat();
    let all =
        (passed.iter().map(|value| (true, value))).chain(others.iter().map(|value| (false, value)));
    let mut drafts = Vec::new();
    for (rank, (is_passed, value)) in all.enumerate() {
        let (end, comma) = items
            .last()
            .map_or((closing.span.start, ""), |last| (last.span().end, ", "));
        let template = if is_passed {
            "passed-elsewhere"
        } else {
            "last-argument"
        };
        drafts.push(Draft::new(
            template,
            Edit::new(Span::new(end, end), [comma, &value.text].concat()),
            value,
        ));
        for item in items.iter().take(if rank < 25 { 4 } else { 0 }) {
            let start = Span::new(item.span().start, item.span().start);
            drafts.push(Draft::new(
                "inner-argument",
                Edit::new(start, format!("{}, ", value.text)),
                value,
            ));
        }
    }
    drafts
}

/// Parentheses taken away, or put round the other pair of three operands.
fn regrouped(node: Node) -> Vec<Draft> {
    if node.has(Role::PARENTHESES) && node.parent().and_then(operator).is_some() {
        let bare = Edit::new(node.span(), node.without_parentheses().text());
        return vec![Draft::plain("ungroup", bare)];
    }
    let sides = |node: Node| Some([node.child("left")?.span(), node.child("right")?.span()]);
    let Some([left, right]) = operator(node).and_then(|_| sides(node)) else {
        return Vec::new();
    };
    let inner = |field| {
        node.child(field)
            .filter(|side| operator(*side).is_some())
            .and_then(sides)
    };
    let spans = [
        inner("left").map(|[_, middle]| Span::new(middle.start, right.end)),
        inner("right").map(|[middle, _]| Span::new(left.start, middle.end)),
    ];
    let grouped = |span| {
        Draft::plain(
            "regroup",
            Edit::new(span, format!("({})", node.file().slice(span))),
        )
    };
    spans.into_iter().flatten().map(grouped).collect()
}

/// The result of a lone call is kept, or a parameter gets a default.
fn assigned(place: &Place, node: Node) -> Vec<Draft> {
    if node.has(Role::PARAMETER) && node.kind() == "Identifier" {
        let draft = |value: &Rc<Ingredient>| {
            Draft::new(
                "parameter",
                Edit::new(node.span(), format!("{} = {}", node.text(), value.text)),
                value,
            )
        };
        return place.constants("").iter().map(draft).collect();
    }
    let is_lone = node
        .parent()
        .is_some_and(|parent| parent.kind().to_lowercase().starts_with("expression"));
    let variables = place
        .values()
        .iter()
        .filter(|value| value.form == "value" && is_lone && is_call(node));
    let draft = |value: &Rc<Ingredient>| {
        Draft::new(
            "keep",
            Edit::new(node.span(), format!("{} = {}", value.text, node.text())),
            value,
        )
    };
    variables.take(5).map(draft).collect()
}
