//! rk-SCOPE: EDIT's changes, from a source that says what each name is.

mod clues;
mod features;
mod ranker;
mod settings;
mod source;
mod spelling;
mod view;

use std::sync::Arc;

use parking_lot::Mutex;
use repairkit_core::{Protocol, Sample, Site, Span};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::ranker::{Examples, Ranker};
pub use self::settings::ScopedEdit;
use self::source::Source;
use self::view::View;
use super::edit::LineEdit;
use super::whole::info;
use crate::lines::rows::Line;
use crate::{Codec, Decoded, Error, Fitter, Info, Input, Representation, State, Writer};

/// Enough for the ranker's few weights.
const FITTED_SAMPLES: usize = 20_000;

impl ScopedEdit {
    /// A representation to register. A model saves these settings beside the name.
    pub fn named(self, name: impl Into<String>) -> impl Representation {
        Unfitted(info(name), self)
    }
}

struct Unfitted(Info, ScopedEdit);

struct Fitting(ScopedEdit, Examples);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Fitted {
    settings: ScopedEdit,
    ranker: Ranker,
}

/// The words that a file's latest source showed. Many targets are written for one site.
#[derive(Default)]
struct LastShown(Mutex<Option<(Span, Fitted, Shown)>>);

type Shown = Arc<FxHashSet<String>>;

impl Representation for Unfitted {
    fn info(&self) -> Info {
        self.0.clone()
    }

    fn fitter(&self, _: Protocol) -> Box<dyn Fitter> {
        Box::new(Fitting(self.1.clone(), Examples::default()))
    }

    fn restore(&self, state: &State) -> Result<Arc<dyn Codec>, Error> {
        Ok(Arc::new(Fitted::deserialize(state)?))
    }
}

impl Fitter for Fitting {
    fn observe(&mut self, sample: &Sample) {
        if self.1.len() < FITTED_SAMPLES
            && let (Ok(view), Ok(fixed)) = (View::of(&sample.buggy), Line::of(&sample.fixed))
        {
            let source = Source::without_names(&self.0, &view);
            let candidates = clues::candidates(&view, &source.shown);
            (self.1).add(&candidates, |text| fixed.words.contains(&text));
        }
    }

    fn enough(&self) -> Option<usize> {
        Some(FITTED_SAMPLES)
    }

    fn finish(self: Box<Self>) -> Arc<dyn Codec> {
        Arc::new(Fitted {
            settings: self.0,
            ranker: self.1.fit(),
        })
    }
}

impl Fitted {
    /// The source, and the words that can be copied from it.
    fn source(&self, site: &Site) -> Result<(Vec<String>, Shown), Error> {
        let view = View::of(site)?;
        let Source { tokens, shown, .. } = Source::whole(&self.settings, &self.ranker, &view);
        let shown = Arc::new(shown);
        let entry = (site.span().unwrap_or_default(), self.clone(), shown.clone());
        *view.line.file.memo(|_| LastShown::default()).0.lock() = Some(entry);
        Ok((tokens, shown))
    }

    fn shown(&self, site: &Site) -> Result<Shown, Error> {
        let last = (site.file().ok_or(Error::NeedsSource)?).memo(|_| LastShown::default());
        if let Some((span, codec, shown)) = &*last.0.lock()
            && Some(*span) == site.span()
            && codec == self
        {
            return Ok(shown.clone());
        }
        Ok(self.source(site)?.1)
    }
}

impl Codec for Fitted {
    fn write(&self, site: &Site, input: Input<'_>, out: &mut Writer) -> Result<(), Error> {
        for token in LineEdit::default().encode_target(input, site)? {
            match spelling::spell(&token) {
                Some(parts) if !self.shown(input.site())?.contains(&token) => out.markers(parts),
                _ => out.marker(token),
            }
        }
        Ok(())
    }

    fn encode_source(&self, input: Input<'_>) -> Result<Vec<String>, Error> {
        Ok(self.source(input.site())?.0)
    }

    fn decode(&self, input: Input<'_>, tokens: &[String]) -> Result<Decoded, Error> {
        LineEdit::default().decode(input, &spelling::join(tokens)?)
    }

    fn state(&self) -> State {
        json!(self)
    }
}
