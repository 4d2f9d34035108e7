//! LINE, and what the other representations of lines share with it.

use std::sync::Arc;

use repairkit_core::{Edit, Protocol, Site, SiteKind};
use serde::de::DeserializeOwned;

use super::vocabulary::{read, spell};
use super::{render, rewrite};
use crate::lines::rows::Line;
use crate::{Codec, Decoded, Error, Fitter, Info, Input, Patch, Representation};
use crate::{State, Stateless, Writer};

pub(super) fn info(name: impl Into<String>) -> Info {
    Info::lossless(name, &[SiteKind::Line]).hunks()
}

/// LINE: `return w * h ;`.
pub(super) struct WholeLine;

impl Codec for WholeLine {
    fn write(&self, site: &Site, _: Input<'_>, out: &mut Writer) -> Result<(), Error> {
        out.markers(Line::of(site)?.words.into_iter().map(spell));
        Ok(())
    }

    fn decode(&self, input: Input<'_>, tokens: &[String]) -> Result<Decoded, Error> {
        let line = Line::of(input.site())?;
        let words: Result<Vec<_>, _> = tokens.iter().map(|token| read(token, &line)).collect();
        patch(&line, &words?)
    }
}

/// A codec whose state is its settings, so that a saved model keeps those it was trained with.
pub(super) struct WithSettings<C>(pub Info, pub C);

impl<C: Codec + Clone + DeserializeOwned + 'static> Representation for WithSettings<C> {
    fn info(&self) -> Info {
        self.0.clone()
    }

    fn fitter(&self, protocol: Protocol) -> Box<dyn Fitter> {
        Stateless::new(self.info(), self.1.clone()).fitter(protocol)
    }

    fn restore(&self, state: &State) -> Result<Arc<dyn Codec>, Error> {
        Ok(Arc::new(C::deserialize(state)?))
    }
}

/// The patch that gives a line or a hunk these words.
pub(super) fn patch(line: &Line<'_>, words: &[&str]) -> Result<Decoded, Error> {
    let edit = match &line.hunk {
        Some(lines) => rewrite::hunk(line.file, lines.clone(), words)?,
        None if words.is_empty() => return Err(Error::undecodable("the line would be empty")),
        None => Edit::new(line.span, render::text(line.file, &line.tokens, words, &[])),
    };
    Ok(Decoded::Patch(Patch::new(edit)))
}
