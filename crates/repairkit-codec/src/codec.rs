//! A representation once it is fitted.

use repairkit_core::{Protocol, Sample, Site};

use crate::{Decoded, Error, State, Writer};

/// Turns sites into tokens, and tokens into changes.
///
/// Only [`write`](Self::write) is required. Where it marks the operands and the operator, the
/// provided [`decode`](Self::decode) reads any order of those operands with any operator, and where
/// it writes a [line](Writer::line), any tokens. A codec whose targets are something else, such as an
/// edit, overrides the verbs.
///
/// ```
/// use repairkit_codec::{Codec, Error, Info, Input, Registry, Stateless, Writer};
/// use repairkit_core::{Site, SiteKind};
///
/// /// Where the site stands, then each operand's node kind and tokens.
/// struct InContext;
///
/// impl Codec for InContext {
///     fn write(&self, site: &Site, _: Input, out: &mut Writer) -> Result<(), Error> {
///         let node = site.node().ok_or(Error::NeedsSource)?;
///         node.ancestors().take(2).for_each(|parent| out.marker(parent.kind()));
///         out.operands(site, |out, operand| {
///             if let Some(node) = site.node_of(operand) {
///                 out.marker(node.kind());
///                 node.tokens().take(8).for_each(|token| out.text(token.text));
///             }
///         });
///         Ok(())
///     }
/// }
///
/// let info = Info::lossless("CTX", &[SiteKind::Call, SiteKind::Binary]);
/// let registry = Registry::builtin().with(Stateless::new(info, InContext))?;
/// assert!(registry.pair("ctx", "WT1").is_ok());
/// # Ok::<(), Error>(())
/// ```
pub trait Codec: Send + Sync {
    /// Writes `site`, which is the input's own site or a repair of it. Anything that spans the two,
    /// such as a numbering of names, must be worked out from `input` alone.
    fn write(&self, site: &Site, input: Input<'_>, out: &mut Writer) -> Result<(), Error>;

    /// What a model reads.
    fn encode_source(&self, input: Input<'_>) -> Result<Vec<String>, Error> {
        Ok(written(self, input.site(), input)?.into_tokens())
    }

    /// What a model should write to turn the input into `fixed`.
    fn encode_target(&self, input: Input<'_>, fixed: &Site) -> Result<Vec<String>, Error> {
        Ok(written(self, fixed, input)?.into_target(fixed))
    }

    /// The change that target tokens describe. It must not panic, whatever they are.
    fn decode(&self, input: Input<'_>, tokens: &[String]) -> Result<Decoded, Error> {
        let site = input.site();
        written(self, site, input)?.decode(site, tokens)
    }

    /// What [`Representation::restore`](crate::Representation::restore) needs to make this codec again.
    fn state(&self) -> State {
        State::Null
    }

    /// Whether it reads [`Input::leaked_fix`]. A codec is given the fix only if it says so and was
    /// fitted under the `paper` protocol.
    fn uses_fix(&self) -> bool {
        false
    }
}

/// The site to be repaired.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    site: &'a Site,
    leaked_fix: Option<&'a Site>,
}

impl<'a> Input<'a> {
    /// The site alone, which is all that anyone has at repair time.
    pub fn new(site: &'a Site) -> Self {
        Self {
            site,
            leaked_fix: None,
        }
    }

    /// The site together with its fix. The `paper` protocol numbers names and assigns types from
    /// the fix, which gives the answer away.
    pub fn with_leaked_fix(site: &'a Site, fix: &'a Site) -> Self {
        Self {
            site,
            leaked_fix: Some(fix),
        }
    }

    /// A sample's input as a protocol prescribes it: under `paper`, with the fix leaked.
    pub fn of(sample: &'a Sample, protocol: Protocol) -> Self {
        match protocol {
            Protocol::Paper => Self::with_leaked_fix(&sample.buggy, &sample.fixed),
            _ => Self::new(&sample.buggy),
        }
    }

    /// The site as written.
    pub fn site(self) -> &'a Site {
        self.site
    }

    /// The fix, if it was leaked.
    pub fn leaked_fix(self) -> Option<&'a Site> {
        self.leaked_fix
    }
}

fn written(codec: &(impl Codec + ?Sized), site: &Site, input: Input<'_>) -> Result<Writer, Error> {
    let mut out = Writer::new();
    codec.write(site, input, &mut out)?;
    Ok(out)
}
