//! For each two neighbouring operands, what speaks for their order and what against it.

use std::cmp::Ordering;

use repairkit_core::{Node, Role};

use super::declarations::ASSIGNED;
use super::factors::{Factors, magnitude, mark};
use super::index::Mention;
use super::spelling::parts;
use super::term::{self, Key, Term};
use super::view::View;

/// How many calls, or mentions of a name, are looked at on each side of the site.
const REACH: usize = 12;
/// Two names with fewer identifiers than this between them stand together.
const TOGETHER: u32 = 3;
const COMPARED_TOKENS: usize = 16;

/// The ways in which an operand can match another call's, or a parameter.
const MEASURES: [(&str, Measure); 6] = [
    ("text", |a, b| both(a.text, b.text)),
    ("name", |a, b| both(a.name, b.name)),
    ("base", |a, b| both(a.base, b.base)),
    ("parts", Term::overlap),
    ("type", |a, b| both(a.value_type, b.value_type)),
    ("kind", |a, b| usize::from(a.kind == b.kind)),
];
type Measure = fn(&Term, &Term) -> usize;

/// How often something speaks for the order as written, and how often against it.
#[derive(Clone, Copy, Default)]
struct Votes(usize, usize);

pub(super) fn write(view: &View<'_>, callee: Option<Key>, out: &mut Factors) {
    for (number, pair) in view.operands.windows(2).enumerate() {
        let [(first_node, first), (second_node, second)] = pair else {
            continue;
        };
        out.start(format_args!("pair:{number}"));
        write_difference([*first_node, *second_node], out);
        write_declared_order(view, [first, second], out);
        write_mentioned_order(view, [first, second], out);
        let typed = [first, second].map(|term| view.typed(term, view.hole));
        let [first_type, second_type] = typed.map(|term| term.value_type.unwrap_or("unknown"));
        mark!(out, "types:{first_type}:{second_type}");

        write_dependence(view, [&pair[0], &pair[1]], out);

        let Some(callee) = callee else {
            let alike = view.index.binaries(view.hole, 2 * REACH);
            let alike = alike.filter(|peer| peer.operator == view.site.operator());
            let sides = alike.map(|peer| [0, 1].map(|side| Some(peer.operands[side])));
            out.start("binaries");
            write_matches("binaries", [*first, *second], sides, out);
            continue;
        };
        out.start(format_args!("matches:{number}"));
        let parameters = [number, number + 1].map(|place| Some(view.parameter(place)?.1));
        write_matches("parameters", typed, [parameters], out);
        let calls = view.index.calls(callee, view.hole, REACH).map(|peer| {
            let argument = |place: usize| peer.operands.get(place.checked_sub(view.shift)?);
            [number, number + 1].map(|place| Some(view.typed(argument(place)?, peer.span)))
        });
        write_matches("calls", typed, calls, out);
    }
}

/// Whether the operands match `others` in their places better than the other way round.
pub(super) fn write_matches(
    topic: &str,
    own: [Term; 2],
    others: impl IntoIterator<Item = [Option<Term>; 2]>,
    out: &mut Factors,
) {
    let others = Vec::from_iter(others);
    let known = others.iter().filter(|pair| pair[0].is_some()).count();
    mark!(out, "{topic}:{}", magnitude(known));
    for (name, measure) in MEASURES {
        let mut votes = Votes::default();
        for other in &others {
            let side = |ours: usize, theirs: usize| {
                other[theirs].map_or(0, |theirs| measure(&own[ours], &theirs))
            };
            votes.add((side(0, 0) + side(1, 1)).cmp(&(side(0, 1) + side(1, 0))));
        }
        votes.write(format_args!("{topic}:{name}"), out);
    }
}

/// Where two operands are nearly the same, the first parts in which they differ: `x` and `y`.
fn write_difference(nodes: [Node<'_>; 2], out: &mut Factors) {
    let [first, second] = nodes.map(|node| {
        let tokens = node.tokens().texts().take(COMPARED_TOKENS);
        Vec::from_iter(tokens.flat_map(parts).take(COMPARED_TOKENS))
    });
    let same = |(a, b): &(&&str, &&str)| a.eq_ignore_ascii_case(b);
    let head = first.iter().zip(&second).take_while(same).count();
    let (first, second) = (&first[head..], &second[head..]);
    let ends = first.iter().rev().zip(second.iter().rev());
    let tail = ends.take_while(same).count();
    let [first, second] = [first, second].map(|rest| &rest[..rest.len() - tail]);
    let is_alike = head + tail > 0;
    let [left, right] = [first, second].map(|rest| rest.len().min(3));
    mark!(out, "differ:{left}:{right}:{is_alike}");
    let (Some(first), Some(second)) = (first.first(), second.first()) else {
        return;
    };
    out.word("1:", first);
    out.word("2:", second);
    let (sort, order) = match (first.parse::<u64>(), second.parse::<u64>()) {
        (Ok(first), Ok(second)) => ("numbers", first.cmp(&second)),
        _ if first.len() + second.len() == 2 => ("letters", first.cmp(second)),
        _ => ("words", first.len().cmp(&second.len())),
    };
    mark!(out, "{sort}:{order:?}:{is_alike}");
}

/// Whether one operand, or the value that it was given, holds the other's name.
fn write_dependence(view: &View<'_>, operands: [&(Node<'_>, Term); 2], out: &mut Factors) {
    let (file, hole) = (view.anchor.file(), view.hole);
    for (side, (node, term)) in operands.into_iter().enumerate() {
        let (other_node, other) = operands[1 - side];
        // `a` is the subject of `a !== null`.
        let subject = match other_node.has(Role::BINARY) {
            true => other_node.children().next().map(Term::of),
            false => Some(*other),
        };
        let Some(name) = subject.and_then(|it| it.name) else {
            continue;
        };
        let mut inner = node.subtree().take(2 * COMPARED_TOKENS);
        if let Some(found) = inner.find(|leaf| leaf.is_leaf() && term::key(&leaf.text()) == name) {
            let usage = Mention::new(found, 0).usage;
            mark!(out, "holds:{side}:{usage}");
        }
        let mut declarations = view.index.declarations.of(term, hole, hole);
        if let Some(value) = declarations.find_map(|known| file.node(known.value?))
            && let Some(mention) = view.index.mentions_in(name, value.span()).first()
        {
            mark!(out, "derives:{side}:{}", mention.usage);
        }
    }
    mark!(out, "likeness:{:?}", operands[0].1.likeness(&operands[1].1));
}

fn write_declared_order(view: &View<'_>, terms: [&Term; 2], out: &mut Factors) {
    let declared = |term: &Term| {
        let mut all = view.index.declarations.of(term, view.hole, view.hole);
        all.find(|known| known.kind != ASSIGNED || term.base.is_some())
    };
    let [first, second] = terms.map(declared);
    let [first_kind, second_kind] =
        [first, second].map(|declared| declared.map_or("none", |declared| declared.kind));
    mark!(out, "declarations:{first_kind}:{second_kind}");
    if let Some((first, second)) = first.zip(second) {
        let order = first.span.start.cmp(&second.span.start);
        let is_alike = (first.kind, first.scope) == (second.kind, second.scope);
        let kind = if is_alike { first.kind } else { "apart" };
        mark!(out, "declared:{order:?}:{kind}");
    }
}

/// Which name comes first where the two stand together, and which was mentioned last.
fn write_mentioned_order(view: &View<'_>, terms: [&Term; 2], out: &mut Factors) {
    let [first, second] = terms;
    for (topic, names) in [
        ("names", first.name.zip(second.name)),
        ("bases", first.base.zip(second.base)),
    ] {
        let Some((first, second)) = names.filter(|(first, second)| first != second) else {
            continue;
        };
        let [first, second] = [first, second].map(|name| {
            let mentions = view.index.mentions(name, view.hole, REACH);
            let place = |mention: &Mention| (mention.span.start < view.hole.start, mention.ordinal);
            mentions.map(place).collect::<Vec<_>>()
        });
        let (mut adjacent, mut close) = (Votes::default(), Votes::default());
        for &(side, ours) in &first {
            let near = second.iter().filter(|&&(other, _)| other == side);
            if let Some(&(_, theirs)) = near.min_by_key(|(_, at)| (at.abs_diff(ours), *at)) {
                match ours.abs_diff(theirs) {
                    1 => adjacent.add(theirs.cmp(&ours)),
                    ..=TOGETHER => close.add(theirs.cmp(&ours)),
                    _ => {}
                }
            }
        }
        adjacent.write(format_args!("{topic}:adjacent"), out);
        close.write(format_args!("{topic}:close"), out);
        let latest = |mentions: &[(bool, u32)]| {
            mentions
                .first()
                .and_then(|&(is_before, at)| is_before.then_some(at))
        };
        let (first, second) = (latest(&first), latest(&second));
        let are_both = first.is_some() && second.is_some();
        mark!(out, "{topic}:latest:{:?}:{are_both}", first.cmp(&second));
    }
}

impl Votes {
    /// `Greater` is a vote for the order as written.
    fn add(&mut self, vote: Ordering) {
        self.0 += usize::from(vote.is_gt());
        self.1 += usize::from(vote.is_lt());
    }

    fn write(self, topic: std::fmt::Arguments<'_>, out: &mut Factors) {
        if self.0 + self.1 > 0 {
            let [pro, contra] = [self.0, self.1].map(|count| magnitude(count).min(3));
            mark!(out, "{topic}:{pro}:{contra}");
        }
    }
}

fn both<T: PartialEq>(first: Option<T>, second: Option<T>) -> usize {
    usize::from(first.is_some() && first == second)
}
