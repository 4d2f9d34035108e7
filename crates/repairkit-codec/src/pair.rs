//! A source and a target representation as one value.

use std::borrow::Borrow;
use std::fmt;
use std::sync::Arc;

use repairkit_atomic::NewerFormat;
use repairkit_core::{Protocol, Sample, Site, SiteKind};
use serde::Deserialize;
use serde_json::json;

use crate::{Codec, Decoded, Error, Fitter, Hint, Info, Input, Representation, State};

const FORMAT_VERSION: u32 = 1;

/// A source and a target representation that are yet to be fitted.
#[derive(Clone)]
pub struct Pair {
    source: Arc<dyn Representation>,
    /// Absent if it is the source's.
    target: Option<Arc<dyn Representation>>,
}

/// A [`Pair`] being fitted, for callers that are handed their samples piece by piece.
pub struct PairFitter {
    protocol: Protocol,
    source: (Info, Box<dyn Fitter>),
    target: Option<(Info, Box<dyn Fitter>)>,
}

/// The fitted codecs for what a model reads and what it writes. Cheap to clone.
///
/// It holds them to their claims: a site of another kind is an error, a lossy target decodes to a
/// hint, and a leaked fix is withheld unless they were fitted under `paper`.
#[derive(Clone)]
pub struct CodecPair {
    protocol: Protocol,
    source: Arc<Side>,
    target: Arc<Side>,
}

type Fitted = (Info, Arc<dyn Codec>);

struct Side {
    info: Info,
    codec: Arc<dyn Codec>,
    uses_fix: bool,
}

impl Pair {
    /// Pairs two representations. One that is on both sides is fitted and saved once.
    pub fn new(source: Arc<dyn Representation>, target: Arc<dyn Representation>) -> Self {
        let target = (!Arc::ptr_eq(&source, &target)).then_some(target);
        Self { source, target }
    }

    /// Fits on the training samples, in one pass and without keeping them.
    pub fn fit(
        &self,
        protocol: Protocol,
        training: impl IntoIterator<Item: Borrow<Sample>>,
    ) -> CodecPair {
        let mut fitter = self.fitter(protocol);
        for sample in training {
            fitter.observe(sample.borrow());
        }
        fitter.finish()
    }

    /// The codecs that [`CodecPair::save`] saved of these two representations.
    pub fn restore(&self, saved: &State) -> Result<CodecPair, Error> {
        let side = |name: &str| match &self.target {
            Some(target) if target.info().name == name && self.source.info().name != name => target,
            _ => &self.source,
        };
        CodecPair::restore(saved, |name| Ok(side(name).clone()))
    }

    /// Starts fitting.
    pub fn fitter(&self, protocol: Protocol) -> PairFitter {
        let start = |side: &Arc<dyn Representation>| (side.info(), side.fitter(protocol));
        PairFitter {
            protocol,
            source: start(&self.source),
            target: self.target.as_ref().map(start),
        }
    }
}

impl PairFitter {
    /// Takes in a training sample. A side that does not apply to it passes it over.
    pub fn observe(&mut self, sample: &Sample) {
        for (info, fitter) in [&mut self.source].into_iter().chain(&mut self.target) {
            if info.accepts(&sample.buggy) {
                fitter.observe(sample);
            }
        }
    }

    /// How many samples are [enough](Fitter::enough) for both sides.
    pub fn enough(&self) -> Option<usize> {
        let target = self
            .target
            .as_ref()
            .map_or(Some(0), |(_, fitter)| fitter.enough());
        Some(self.source.1.enough()?.max(target?))
    }

    /// The fitted codecs.
    pub fn finish(self) -> CodecPair {
        let finish = |(info, fitter): (Info, Box<dyn Fitter>)| (info, fitter.finish());
        CodecPair::new(self.protocol, finish(self.source), self.target.map(finish))
    }
}

impl CodecPair {
    /// The source representation.
    pub fn source(&self) -> &Info {
        &self.source.info
    }

    /// The target representation.
    pub fn target(&self) -> &Info {
        &self.target.info
    }

    /// The protocol it was fitted under.
    pub fn protocol(&self) -> Protocol {
        self.protocol
    }

    /// Whether both sides apply to a kind of site.
    pub fn applies_to(&self, kind: SiteKind) -> bool {
        self.source().applies_to(kind) && self.target().applies_to(kind)
    }

    /// Whether both sides take [hunks](Site::hunk).
    pub fn takes_hunks(&self) -> bool {
        self.source().takes_hunks && self.target().takes_hunks
    }

    /// Whether either side reads the leaked fix. A model trained so is of no use for repair.
    /// Given no fix, such a codec takes the site for its own fix.
    pub fn uses_fix(&self) -> bool {
        self.source.uses_fix || self.target.uses_fix
    }

    /// What the model reads.
    pub fn encode_source(&self, input: Input<'_>) -> Result<Vec<String>, Error> {
        self.source.codec.encode_source(self.source.admit(input)?)
    }

    /// What the model should write to turn the input into `fixed`. With the input's own site as
    /// `fixed`, that is the target that leaves it alone.
    pub fn encode_target(&self, input: Input<'_>, fixed: &Site) -> Result<Vec<String>, Error> {
        self.target.check(fixed)?;
        let input = self.target.admit(input)?;
        self.target.codec.encode_target(input, fixed)
    }

    /// What the model's output says about the input.
    pub fn decode(&self, input: Input<'_>, tokens: &[String]) -> Result<Decoded, Error> {
        let input = self.target.admit(input)?;
        if !self.target().is_lossless {
            return Ok(Decoded::Hint(Hint::new(crate::token::readable(tokens))));
        }
        self.target.codec.decode(input, tokens)
    }

    /// Whether the model's output repairs a sample, by the `strict` rule.
    ///
    /// A lossless target must decode to the fixed text. A lossy one must equal the fix's tokens,
    /// and misses where a bug and its fix encode alike.
    pub fn repairs(&self, sample: &Sample, tokens: &[String]) -> bool {
        let input = Input::of(sample, self.protocol);
        if self.target().is_lossless {
            let decoded = self.decode(input, tokens);
            return decoded.is_ok_and(|change| change.turns(&sample.buggy, &sample.fixed));
        }
        let spells = |site| matches!(self.encode_target(input, site), Ok(own) if own == tokens);
        spells(&sample.fixed) && (sample.is_correct || !spells(&sample.buggy))
    }

    /// The names, protocol and fitted state, for [`Registry::restore`](crate::Registry::restore).
    pub fn save(&self) -> State {
        let side = |side: &Side| json!({ "name": side.info.name, "state": side.codec.state() });
        let target = (!Arc::ptr_eq(&self.source, &self.target)).then(|| side(&self.target));
        json!({ "version": FORMAT_VERSION, "protocol": self.protocol, "source": side(&self.source), "target": target })
    }

    pub(crate) fn restore(
        saved: &State,
        find: impl Fn(&str) -> Result<Arc<dyn Representation>, Error>,
    ) -> Result<Self, Error> {
        NewerFormat::check(u32::deserialize(&saved["version"])?, FORMAT_VERSION)?;
        let saved = Saved::deserialize(saved)?;
        let restore = |side: SavedSide| -> Result<_, Error> {
            let representation = find(&side.name)?;
            Ok((representation.info(), representation.restore(&side.state)?))
        };
        let (source, target) = (restore(saved.source)?, saved.target.map(restore));
        Ok(Self::new(saved.protocol, source, target.transpose()?))
    }

    fn new(protocol: Protocol, source: Fitted, target: Option<Fitted>) -> Self {
        let side = |(info, codec): Fitted| {
            Arc::new(Side {
                uses_fix: protocol == Protocol::Paper && codec.uses_fix(),
                info,
                codec,
            })
        };
        let source = side(source);
        let target = target.map_or_else(|| source.clone(), side);
        Self {
            protocol,
            source,
            target,
        }
    }
}

impl Side {
    /// The input as this side may see it.
    fn admit<'a>(&self, input: Input<'a>) -> Result<Input<'a>, Error> {
        self.check(input.site())?;
        let alone = Input::new(input.site());
        Ok(if self.uses_fix { input } else { alone })
    }

    fn check(&self, site: &Site) -> Result<(), Error> {
        if self.info.accepts(site) {
            return Ok(());
        }
        if self.info.applies_to(site.kind()) {
            return Err(Error::NoHunks(self.info.name.clone()));
        }
        Err(Error::NotApplicable {
            name: self.info.name.clone(),
            kind: site.kind(),
            valid: self.info.kinds.clone(),
        })
    }
}

impl fmt::Debug for Pair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let target = self.target.as_ref().unwrap_or(&self.source).info().name;
        write!(f, "Pair({} to {target})", self.source.info().name)
    }
}

impl fmt::Debug for CodecPair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (source, target) = (&self.source().name, &self.target().name);
        write!(f, "CodecPair({source} to {target}, {})", self.protocol)
    }
}

#[derive(Deserialize)]
struct Saved {
    protocol: Protocol,
    source: SavedSide,
    target: Option<SavedSide>,
}

#[derive(Deserialize)]
struct SavedSide {
    name: String,
    state: State,
}
