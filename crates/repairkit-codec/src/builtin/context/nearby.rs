//! How the files around a site's own call the same function, or join the same two names.

use std::collections::BTreeSet;
use std::sync::Arc;

use repairkit_core::{Operator, ParsedFile, Span};
use rustc_hash::FxHashMap;

use super::factors::{Factors, magnitude, mark};
use super::index::Index;
use super::lists::listed;
use super::order::write_matches;
use super::term::{self, Key, Term};
use super::view::View;

/// How many uses of one function or pair of names are kept of a file, so that no file outvotes the rest.
const USES_PER_FILE: usize = 3;
const MOST_CALLS: usize = 24;

/// What one file does.
#[derive(Default)]
struct Uses {
    calls: FxHashMap<Key, Vec<Call>>,
    operators: FxHashMap<[Key; 2], Vec<Operator>>,
}

struct Call {
    receiver: Option<Key>,
    arguments: Box<[Term]>,
}

struct Nearby(Vec<Arc<Uses>>);

pub(super) fn write(view: &View<'_>, out: &mut Factors) {
    let nearby = (view.anchor.file()).memo(|file| Nearby(file.project().nearby(Uses::of)));
    write_calls(view, &nearby.0, out);
    write_operators(view, &nearby.0, out);
}

fn write_calls(view: &View<'_>, files: &[Arc<Uses>], out: &mut Factors) {
    let Some(callee) = view.callee() else {
        return;
    };
    let (name, receiver) = (term::called(callee).0, term::receiver(callee));
    let all = || files.iter().flat_map(|file| listed(&file.calls, name));
    // Unrelated objects have methods of one name, so calls on the same receiver alone count if there are any.
    let is_exact = all().any(|call| call.receiver == receiver);
    let calls = all().filter(|call| !is_exact || call.receiver == receiver);
    let calls: Vec<_> = calls.take(MOST_CALLS).collect();
    if calls.is_empty() {
        return;
    }
    for (number, pair) in view.operands.windows(2).enumerate() {
        out.start(format_args!("nearby:{number}"));
        mark!(out, "same-receiver:{is_exact}");
        let theirs = calls.iter().map(|call| {
            let argument = |place: usize| call.arguments.get(place.checked_sub(view.shift)?);
            [number, number + 1].map(|place| argument(place).copied())
        });
        let ours = [0, 1].map(|side| view.typed(&pair[side].1, view.hole));
        write_matches("nearby", ours, theirs, out);
    }
}

fn write_operators(view: &View<'_>, files: &[Arc<Uses>], out: &mut Factors) {
    let (Some(written), [(_, left), (_, right)]) = (view.site.operator(), &view.operands[..])
    else {
        return;
    };
    let Some((left, right)) = left.name.zip(right.name) else {
        return;
    };
    for (way, names) in [("straight", [left, right]), ("crossed", [right, left])] {
        let found = files.iter().flat_map(|file| listed(&file.operators, names));
        let found: Vec<_> = found.copied().collect();
        if found.is_empty() {
            continue;
        }
        out.start(format_args!("nearby:{way}"));
        let same = found.iter().filter(|&&other| other == written).count();
        let [same, other] = [same, found.len() - same].map(|count| magnitude(count).min(3));
        mark!(out, "nearby:{way}:{same}:{other}");
        for operator in BTreeSet::from_iter(found) {
            mark!(out, "nearby:{way}:{operator}");
        }
    }
}

impl Uses {
    fn of(file: &ParsedFile) -> Self {
        let (index, mut uses) = (Index::new(file), Self::default());
        for (&name, calls) in &index.calls {
            let calls = calls.iter().filter(|call| call.operands.len() > 1);
            for call in calls.take(USES_PER_FILE) {
                let typed = |term| index.declarations.typed(term, call.span, Span::default());
                uses.calls.entry(name).or_default().push(Call {
                    receiver: call.receiver,
                    arguments: call.operands.iter().map(typed).collect(),
                });
            }
        }
        for binary in &index.binaries {
            if let (Some(left), Some(right)) = (binary.operands[0].name, binary.operands[1].name) {
                let operators = uses.operators.entry([left, right]).or_default();
                operators.extend(binary.operator.filter(|_| operators.len() < USES_PER_FILE));
            }
        }
        uses
    }
}
