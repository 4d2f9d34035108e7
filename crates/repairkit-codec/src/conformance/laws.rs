//! The laws, on one sample.

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

use proptest::prelude::*;
use proptest::sample::{Index, select};
use repairkit_core::{Protocol, Sample, Site};

use super::{Breach, Law};
use crate::{CodecPair, Decoded, Error, Input, Registry, State, leak};

/// The markers that models add, which no representation may write.
const MODEL_MARKERS: [&str; 4] = ["<unk>", "<pad>", "<s>", "</s>"];

#[derive(Debug)]
pub struct Case {
    pub sample: Sample,
    /// Whether every lossless representation has to tell the bug from its fix.
    pub must_differ: bool,
}

/// Damage to a list of tokens.
#[derive(Debug, Default)]
pub struct Noise(Vec<Damage>);

#[derive(Clone, Debug)]
enum Damage {
    Remove(Index),
    Truncate(Index),
    Swap(Index, Index),
    Repeat(Index, Index),
    Insert(Index, String),
    Replace(Index, String),
}

/// A fitted representation, and a copy that has been through its JSON.
pub struct Subject {
    codecs: CodecPair,
    restored: CodecPair,
}

impl Subject {
    pub fn fit(
        registry: &Registry,
        name: &str,
        protocol: Protocol,
        training: &[Sample],
    ) -> Result<Self, Breach> {
        let pair = || registry.pair(name, name);
        let fit = || guard(Law::Encodes, || Ok(pair()?.fit(protocol, training)));
        let codecs = fit()?;
        let saved = codecs.save();
        if fit()?.save() != saved {
            return Err((Law::Determinism, "fitting twice gave two states".into()));
        }
        let restored = guard(Law::SaveAndRestore, || {
            registry.restore(&saved.to_string().parse::<State>()?)
        })?;
        if restored.save() != saved || restored.uses_fix() != codecs.uses_fix() {
            return Err((Law::SaveAndRestore, "restoring changed the state".into()));
        }
        Ok(Self { codecs, restored })
    }

    pub fn check(&self, case: &Case, noise: &Noise) -> Result<(), Breach> {
        let Sample { buggy, fixed, .. } = &case.sample;
        self.laws(case, noise).map_err(|(law, detail)| {
            let (buggy, fixed, protocol) = (show(buggy), show(fixed), self.codecs.protocol());
            let encodings = self.encodings(&case.sample);
            let about = format!("for `{buggy}` with the fix `{fixed}`, under {protocol}");
            (law, format!("{detail}, {about}{encodings}"))
        })
    }

    /// Lines that show a sample's tokens, if it can be encoded.
    fn encodings(&self, sample: &Sample) -> String {
        let encoded = guard(Law::Encodes, || encode_all(&self.codecs, sample));
        encoded.map_or(String::new(), |[source, own, target]| {
            format!("\n  source: {source:?}\n  as written: {own:?}\n  fixed: {target:?}")
        })
    }

    fn laws(&self, case: &Case, noise: &Noise) -> Result<(), Breach> {
        let Sample { buggy, fixed, .. } = &case.sample;
        let input = Input::of(&case.sample, self.codecs.protocol());
        let encode = |codecs: &CodecPair| {
            guard(Law::Encodes, || match encode_all(codecs, &case.sample) {
                Err(Error::NeedsSource) if buggy.file().is_none() => Ok(None),
                encoded => encoded.map(Some),
            })
        };
        let encoded = encode(&self.codecs)?;
        same(Law::Determinism, &encoded, &encode(&self.codecs)?)?;
        same(Law::SaveAndRestore, &encoded, &encode(&self.restored)?)?;
        let Some([source, own, target]) = encoded else {
            return Ok(());
        };

        if let Some([as_made, afresh]) =
            guard(Law::NoLeak, || Ok(leak::find(&self.codecs, &case.sample)))?
        {
            let detail = format!("it wrote {as_made:?} for a mutant, and {afresh:?} for its text");
            return Err((Law::NoLeak, detail));
        }

        let mut tokens = source.iter().chain(&own).chain(&target);
        if let Some(marker) = tokens.find(|token| MODEL_MARKERS.contains(&token.as_str())) {
            return Err((Law::Markers, format!("source text came out as `{marker}`")));
        }
        if self.codecs.target().is_lossless {
            self.decodes_to(Law::RoundTrip, input, &own, buggy)?;
            if target != own {
                self.decodes_to(Law::Repair, input, &target, fixed)?;
            } else if case.must_differ {
                return Err((Law::Repair, format!("the bug and its fix are both {own:?}")));
            }
        }
        for tokens in [noise.apply(&own), noise.apply(&target), source, Vec::new()] {
            self.is_safe(input, &tokens)?;
        }
        Ok(())
    }

    fn decodes_to(
        &self,
        law: Law,
        input: Input<'_>,
        tokens: &[String],
        wanted: &Site,
    ) -> Result<(), Breach> {
        for (law, codecs) in [(law, &self.codecs), (Law::SaveAndRestore, &self.restored)] {
            let change = guard(law, || codecs.decode(input, tokens))?;
            let holds = match law {
                Law::RoundTrip => change.restores(wanted),
                _ => change.turns(input.site(), wanted),
            };
            ensure(law, holds, || format!("{tokens:?} decode to {change:?}"))?;
        }
        Ok(())
    }

    fn is_safe(&self, input: Input<'_>, tokens: &[String]) -> Result<(), Breach> {
        let law = Law::AnyOutputIsSafe;
        let outcome = guard(law, || Ok(self.codecs.decode(input, tokens)));
        let outcome = outcome.map_err(|(law, detail)| (law, format!("{detail} on {tokens:?}")))?;
        let edit = outcome.as_ref().ok().and_then(Decoded::edit);
        let fits = edit.is_none_or(|edit| input.site().text_after(edit).is_ok());
        ensure(law, fits, || {
            format!("{tokens:?} decode to an edit outside the site")
        })
    }
}

impl Noise {
    pub fn any() -> impl Strategy<Value = Self> {
        let odd = &[
            "", "<unk>", "<CAMEL>", "Var_0", "Var_99", "ID", "(", ")", ",", "**", "??", "in", "\\",
        ][..];
        let token = prop_oneof![
            select(odd).prop_map(String::from),
            any::<char>().prop_map(String::from)
        ];
        let at = any::<Index>;
        let damage = prop_oneof![
            at().prop_map(Damage::Remove),
            at().prop_map(Damage::Truncate),
            (at(), at()).prop_map(|(a, b)| Damage::Swap(a, b)),
            (at(), at()).prop_map(|(a, b)| Damage::Repeat(a, b)),
            (at(), token.clone()).prop_map(|(a, token)| Damage::Insert(a, token)),
            (at(), token).prop_map(|(a, token)| Damage::Replace(a, token)),
        ];
        prop::collection::vec(damage, 1..5).prop_map(Self)
    }

    fn apply(&self, tokens: &[String]) -> Vec<String> {
        let mut tokens = tokens.to_vec();
        for damage in &self.0 {
            let len = tokens.len();
            match damage {
                Damage::Insert(at, token) => tokens.insert(at.index(len + 1), token.clone()),
                _ if len == 0 => {}
                Damage::Remove(at) => drop(tokens.remove(at.index(len))),
                Damage::Truncate(at) => tokens.truncate(at.index(len)),
                Damage::Swap(a, b) => tokens.swap(a.index(len), b.index(len)),
                Damage::Repeat(from, to) => tokens[to.index(len)] = tokens[from.index(len)].clone(),
                Damage::Replace(at, token) => tokens[at.index(len)] = token.clone(),
            }
        }
        tokens
    }
}

fn encode_all(codecs: &CodecPair, sample: &Sample) -> Result<[Vec<String>; 3], Error> {
    let [source, own, target] = leak::encode_all(codecs, sample);
    Ok([source?, own?, target?])
}

/// Blames an error or a panic on a law.
fn guard<T>(law: Law, run: impl FnOnce() -> Result<T, Error>) -> Result<T, Breach> {
    let outcome =
        catch_unwind(AssertUnwindSafe(run)).map_err(|_| (law, "it panicked".to_owned()))?;
    outcome.map_err(|error| (law, error.to_string()))
}

fn ensure(law: Law, holds: bool, detail: impl FnOnce() -> String) -> Result<(), Breach> {
    if holds { Ok(()) } else { Err((law, detail())) }
}

fn same<T: PartialEq + Debug>(law: Law, first: &T, second: &T) -> Result<(), Breach> {
    ensure(law, first == second, || {
        format!("it wrote {first:?} and then {second:?}")
    })
}

fn show(site: &Site) -> String {
    let names = Vec::from_iter(site.operands().iter().map(|operand| &*operand.name));
    match (site.text(), site.operator()) {
        (Some(text), _) => text.to_owned(),
        (None, Some(operator)) => names.join(&format!(" {operator} ")),
        (None, None) => names.join(", "),
    }
}
