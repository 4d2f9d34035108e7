//! Facts about the rest of a file, gathered once for the file and all its mutants.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::hash::Hash;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::{Node, ParsedFile, Span};

type Facts<K, V> = HashMap<K, Vec<(Span, V)>>;

/// What a file says outside one of its nodes. See [`Node::elsewhere`].
pub struct Elsewhere<K, V> {
    facts: Arc<Facts<K, V>>,
    /// The node in the file that the facts were gathered from.
    hidden: Span,
    /// Where the node ends in its own file.
    end: u32,
}

/// A memo of its own for each function that gathers.
struct Gathered<Gather, K, V>(Arc<Facts<K, V>>, PhantomData<fn(Gather)>);

impl Node<'_> {
    /// The facts that `gather` finds in the rest of the file. Each has a key, the bytes that it was
    /// read from, and a value.
    ///
    /// `gather` runs once for a file and all its mutants, so it must not capture anything that
    /// varies. It is shown the file as it was before a mutation. Facts whose bytes overlap this
    /// node are therefore withheld, in a mutant and in correct code alike.
    pub fn elsewhere<Gather, K, V>(self, gather: Gather) -> Elsewhere<K, V>
    where
        Gather: FnOnce(&ParsedFile) -> Vec<(K, Span, V)> + 'static,
        K: Eq + Hash + Send + Sync + 'static,
        V: Send + Sync + 'static,
    {
        let original = self.replaced().unwrap_or(self);
        let gathered = original.file().memo(|file| {
            let mut found = gather(file);
            found.sort_by_key(|(_, span, _)| span.start);
            let mut facts = Facts::new();
            for (key, span, value) in found {
                facts.entry(key).or_default().push((span, value));
            }
            Gathered::<Gather, K, V>(Arc::new(facts), PhantomData)
        });
        Elsewhere {
            facts: gathered.0.clone(),
            hidden: original.span(),
            end: self.span().end,
        }
    }
}

impl<K: Eq + Hash, V> Elsewhere<K, V> {
    /// The facts under a key in source order, each with its bytes in the node's own file.
    pub fn get<Q>(&self, key: &Q) -> impl DoubleEndedIterator<Item = (Span, &V)> + use<'_, K, V, Q>
    where
        K: Borrow<Q>,
        Q: Eq + Hash + ?Sized,
    {
        let moved = |offset: u32| offset - self.hidden.end + self.end;
        let facts = self.facts.get(key).into_iter().flatten();
        facts.filter_map(move |(span, value)| {
            if span.end <= self.hidden.start {
                return Some((*span, value));
            }
            let is_after = span.start >= self.hidden.end;
            is_after.then(|| (Span::new(moved(span.start), moved(span.end)), value))
        })
    }
}
