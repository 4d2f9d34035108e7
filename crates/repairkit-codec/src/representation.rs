//! A representation before it is fitted.

use std::sync::Arc;

use repairkit_core::{Protocol, Sample, Shape, Site, SiteKind};

use crate::{Codec, Error, State};

/// A named way to write sites as tokens. It makes a [`Codec`], by fitting or from saved state.
///
/// One that learns nothing from data need not implement this: see [`Stateless`].
pub trait Representation: Send + Sync {
    /// Its name and what it claims.
    fn info(&self) -> Info;

    /// Starts fitting under a protocol.
    fn fitter(&self, protocol: Protocol) -> Box<dyn Fitter>;

    /// The codec whose [`Codec::state`] this is.
    fn restore(&self, state: &State) -> Result<Arc<dyn Codec>, Error>;
}

/// Learns from training samples, one at a time. It should keep counts and not sites, since a site
/// keeps its whole file in memory.
pub trait Fitter: Send {
    /// Takes in a sample of a kind that the representation applies to.
    fn observe(&mut self, sample: &Sample);

    /// How many samples are enough, if it need not see them all. It is then shown a seeded draw of
    /// that many, which spares a pass over a large data set.
    fn enough(&self) -> Option<usize> {
        None
    }

    /// The fitted codec.
    fn finish(self: Box<Self>) -> Arc<dyn Codec>;
}

/// A representation's name, and what it claims.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Info {
    /// The name that users choose it by, in any letter case.
    pub name: String,
    /// The kinds of site it has a format for.
    pub kinds: Vec<SiteKind>,
    /// Whether its tokens decode to patches. If not, they give hints.
    pub is_lossless: bool,
    /// Whether it writes a syntax tree. Its edit distance is then measured to AST1, and not to WT1.
    pub is_tree: bool,
    /// Whether its line sites may be [hunks](Site::hunk), and not only single lines.
    pub takes_hunks: bool,
}

/// The representation of a codec that has nothing to fit.
#[derive(Clone)]
pub struct Stateless {
    info: Info,
    codec: Arc<dyn Codec>,
}

impl Info {
    /// A representation whose tokens decode to patches.
    pub fn lossless(name: impl Into<String>, kinds: &[SiteKind]) -> Self {
        Self {
            name: name.into(),
            kinds: kinds.to_vec(),
            is_lossless: true,
            is_tree: false,
            takes_hunks: false,
        }
    }

    /// A representation whose tokens give only hints.
    pub fn lossy(name: impl Into<String>, kinds: &[SiteKind]) -> Self {
        Self {
            is_lossless: false,
            ..Self::lossless(name, kinds)
        }
    }

    /// The same for a representation that writes a syntax tree.
    #[must_use]
    pub fn tree(mut self) -> Self {
        self.is_tree = true;
        self
    }

    /// The same for a line representation that also has a format for [hunks](Site::hunk).
    #[must_use]
    pub fn hunks(mut self) -> Self {
        self.takes_hunks = true;
        self
    }

    /// Whether it has a format for this site: for its kind, and for hunks if it is one.
    pub fn accepts(&self, site: &Site) -> bool {
        self.applies_to(site.kind())
            && (self.takes_hunks || !matches!(site.shape(), Shape::Hunk(_)))
    }

    /// Whether it has a format for this kind of site.
    pub fn applies_to(&self, kind: SiteKind) -> bool {
        self.kinds.contains(&kind)
    }
}

impl Stateless {
    /// Names a codec.
    pub fn new(info: Info, codec: impl Codec + 'static) -> Self {
        let codec = Arc::new(codec);
        Self { info, codec }
    }
}

impl Representation for Stateless {
    fn info(&self) -> Info {
        self.info.clone()
    }

    fn fitter(&self, _: Protocol) -> Box<dyn Fitter> {
        Box::new(self.clone())
    }

    fn restore(&self, _: &State) -> Result<Arc<dyn Codec>, Error> {
        Ok(self.codec.clone())
    }
}

impl Fitter for Stateless {
    fn observe(&mut self, _: &Sample) {}

    fn enough(&self) -> Option<usize> {
        Some(0)
    }

    fn finish(self: Box<Self>) -> Arc<dyn Codec> {
        self.codec
    }
}
