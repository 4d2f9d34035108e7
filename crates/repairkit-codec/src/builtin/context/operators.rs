//! Which operators the rest of the file puts between operands like the site's.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use repairkit_core::{Operator, Role};

use super::factors::{Factors, magnitude, mark};
use super::index::{self, Peer};
use super::term::{Likeness, Term};
use super::view::View;

/// How many binary expressions are looked at on each side of the site, in each list.
const REACH: usize = 8;
/// How many of the most alike are written.
const ANALOGUES: usize = 2;

/// Another binary expression, laid beside the site the way round in which they are more alike.
struct Analogue<'a> {
    peer: &'a Peer,
    sides: [Likeness; 2],
    is_crossed: bool,
    /// Whether it is as alike either way round.
    is_even: bool,
    is_in_like_place: bool,
}

pub(super) fn write(view: &View<'_>, written: Operator, out: &mut Factors) {
    let [(_, left), (_, right)] = &view.operands[..] else {
        return;
    };
    write_habits(view, written, [left, right], out);

    let (index, hole) = (view.index, view.hole);
    let sharing = [left, right].into_iter().filter_map(|it| it.name);
    let sharing = sharing.flat_map(|name| index.binaries_with(name, hole, REACH));
    let place = index::place(view.anchor);
    let mut analogues = Vec::<Analogue<'_>>::new();
    for peer in index.binaries(hole, REACH).chain(sharing) {
        if analogues.iter().all(|known| known.peer.span != peer.span) {
            analogues.push(Analogue::new(peer, [left, right], place));
        }
    }
    analogues.sort_by_key(|known| Reverse(known.score()));
    write_vote(&analogues, out);
    let function = view.anchor.enclosing(Role::FUNCTION);
    for (rank, analogue) in analogues.iter().take(ANALOGUES).enumerate() {
        out.start(format_args!("analogue:{rank}"));
        analogue.write(written, out);
        if function.is_some_and(|function| function.span().contains(analogue.peer.span)) {
            mark!(out, "analogue:in-function");
        }
    }
}

/// The operators that each operand has elsewhere, on its own side and on the other.
fn write_habits(view: &View<'_>, written: Operator, operands: [&Term; 2], out: &mut Factors) {
    let count = |operator| view.index.count(operator, view.hole);
    out.start("habits");
    mark!(out, "in-file:{}", magnitude(count(written)));
    let strict = count(Operator::StrictEqual) + count(Operator::StrictNotEqual);
    let loose = count(Operator::Equal) + count(Operator::NotEqual);
    mark!(out, "equality:{}:{}", magnitude(strict), magnitude(loose));
    for (side, operand) in operands.into_iter().enumerate() {
        let names = operand.name.into_iter();
        let peers = names.flat_map(|name| view.index.binaries_with(name, view.hole, REACH));
        let mut seen: Vec<_> = peers
            .filter_map(|peer| Some((peer.operands[side].name == operand.name, peer.operator?)))
            .collect();
        let times =
            |wanted| magnitude(seen.iter().filter(|&&other| other == wanted).count()).min(3);
        let (same, crossed) = (times((true, written)), times((false, written)));
        mark!(out, "habit:{side}:{same}:{crossed}");
        seen.sort_unstable();
        seen.dedup();
        for (is_same_side, operator) in seen {
            let place = if is_same_side { "here" } else { "across" };
            mark!(out, "habit:{side}:{place}:{operator}");
        }
    }
}

/// The operator that the analogues favour, each counting by the cube of its score.
fn write_vote(analogues: &[Analogue<'_>], out: &mut Factors) {
    let mut votes = BTreeMap::<Operator, usize>::new();
    for analogue in analogues {
        if let Some(operator) = analogue.peer.operator {
            *votes.entry(operator).or_default() += analogue.score().pow(3);
        }
    }
    let total = votes.values().sum::<usize>().max(1);
    for (operator, votes) in votes {
        if let fifths @ 1.. = 5 * votes / total {
            mark!(out, "vote:{operator}:{}", fifths.min(4));
        }
    }
}

impl<'a> Analogue<'a> {
    fn new(peer: &'a Peer, operands: [&Term; 2], place: (&str, &str)) -> Self {
        let [straight, crossed] = [0, 1]
            .map(|shift| [0, 1].map(|side| operands[side].likeness(&peer.operands[side ^ shift])));
        let is_crossed = worth(crossed) > worth(straight);
        Self {
            peer,
            sides: if is_crossed { crossed } else { straight },
            is_crossed,
            is_even: worth(crossed) == worth(straight),
            is_in_like_place: peer.place == place,
        }
    }

    fn score(&self) -> usize {
        worth(self.sides) + 3 * usize::from(self.is_in_like_place)
    }

    fn write(&self, written: Operator, out: &mut Factors) {
        let way = match self.is_crossed {
            _ if self.is_even => "even",
            true => "crossed",
            false => "straight",
        };
        let is_same = self.peer.operator == Some(written);
        let [left, right] = self.sides;
        if let Some(operator) = self.peer.operator {
            mark!(out, "analogue:{way}:{operator}");
        }
        mark!(out, "analogue:{left:?}:{right:?}");
        let (same, strength) = (if is_same { "same" } else { "other" }, self.score() / 4);
        mark!(out, "analogue:{way}:{same}:{strength}");
        if self.is_in_like_place {
            mark!(out, "analogue:in-place:{same}");
        }
    }
}

/// Two sides that are somewhat alike say more than one that is the same.
fn worth(sides: [Likeness; 2]) -> usize {
    let [left, right] = sides.map(|likeness| likeness as usize);
    left + right + 2 * left.min(right)
}
