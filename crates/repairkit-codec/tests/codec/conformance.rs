//! The kit passes what keeps the laws, and names the law that something breaks.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use repairkit_codec::conformance::{self, Kit, Law};
use repairkit_codec::{
    Audit, Codec, Decoded, Error, Fitter, Info, Input, Patch, Registry, Representation, State,
    Stateless, Writer,
};
use repairkit_core::{Edit, Node, Operand, Protocol, Site, SiteKind, Span};

use crate::{custom, only, site, sites};

const KINDS: &[SiteKind] = &[SiteKind::Call, SiteKind::Binary];

#[test]
fn every_built_in_representation_conforms() {
    let registry = Registry::builtin();
    let real = sites(
        r"f(a.x, b.x, ...rest); s = '\ud800' + `t${u - 1}`; new A(() => {}, (1, 2)); o?.[k](-a, 10n);",
    );
    let kit = Kit::default().sites(real);
    for info in registry.iter() {
        kit.check(&registry, &info.name).unwrap();
    }
}

/// A codec that writes each operand with a function.
struct EachOperand(fn(&Site, &Operand, &mut Writer));

impl Codec for EachOperand {
    fn write(&self, site: &Site, _: Input<'_>, out: &mut Writer) -> Result<(), Error> {
        out.operands(site, |out, operand| self.0(site, operand, out));
        Ok(())
    }
}

/// A codec that writes names and decodes with a function.
struct Decoder(fn(&Site, &[String]) -> Edit);

impl Codec for Decoder {
    fn write(&self, site: &Site, input: Input<'_>, out: &mut Writer) -> Result<(), Error> {
        site.span().ok_or(Error::NeedsSource)?;
        NAMES.write(site, input, out)
    }

    fn decode(&self, input: Input<'_>, tokens: &[String]) -> Result<Decoded, Error> {
        let fallback = || Decoded::Patch(Patch::new(self.0(input.site(), tokens)));
        Ok(NAMES.decode(input, tokens).unwrap_or_else(|_| fallback()))
    }
}

/// A codec whose decoder drops the site's text.
struct Eraser;

impl Codec for Eraser {
    fn write(&self, site: &Site, input: Input<'_>, out: &mut Writer) -> Result<(), Error> {
        NAMES.write(site, input, out)
    }

    fn decode(&self, input: Input<'_>, _: &[String]) -> Result<Decoded, Error> {
        let span = input.site().span().ok_or(Error::NeedsSource)?;
        Ok(Decoded::Patch(Patch::new(Edit::new(span, ""))))
    }
}

const NAMES: EachOperand = EachOperand(|_, operand, out| out.name(operand));
const TYPES: EachOperand = EachOperand(|_, operand, out| out.marker(operand.value_type.as_str()));

fn mine(codec: impl Codec + 'static) -> Stateless {
    Stateless::new(Info::lossless("MINE", KINDS), codec)
}

fn broken_law(representation: impl Representation + 'static) -> Option<Law> {
    Some(conformance::check(&only(representation), "mine").err()?.law)
}

#[test]
fn a_consumers_representation_of_the_tree_conforms() {
    struct Subtrees;

    impl Codec for Subtrees {
        fn write(&self, site: &Site, _: Input<'_>, out: &mut Writer) -> Result<(), Error> {
            out.marker(site.statement().ok_or(Error::NeedsSource)?.kind());
            out.operands(site, |out, operand| {
                for node in site.node_of(operand).into_iter().flat_map(Node::subtree) {
                    if node.is_leaf() {
                        out.text(&node.text())
                    } else {
                        out.marker(node.kind())
                    }
                }
            });
            Ok(())
        }
    }

    assert_eq!(broken_law(mine(Subtrees)), None);
}

#[test]
fn a_false_claim_to_be_lossless_is_rejected() {
    assert_eq!(broken_law(mine(TYPES)), Some(Law::Repair));
    let honest = Stateless::new(Info::lossy("MINE", KINDS), TYPES);
    assert_eq!(broken_law(honest), None);
    let case_blind = EachOperand(|_, operand, out| out.word(&operand.name.to_lowercase()));
    assert_eq!(broken_law(mine(case_blind)), Some(Law::Repair));
    let digit_blind =
        EachOperand(|_, operand, out| out.word(&operand.name.replace(char::is_numeric, "0")));
    assert_eq!(broken_law(mine(digit_blind)), Some(Law::Repair));
}

#[test]
fn a_failed_round_trip_is_rejected_and_audited() {
    assert_eq!(broken_law(mine(Eraser)), Some(Law::RoundTrip));
    let mut audit = Audit::new(&custom(mine(Eraser)));
    audit.add_site(&site("x = a + b"));
    let report = audit.finish();
    assert_eq!(report.round_trip.unwrap().fraction(), Some(0.0));
    assert_eq!(report.first_failure.unwrap(), "test.js:1:5");
}

#[test]
fn an_unsafe_decoder_is_rejected() {
    let reaches_outside = Decoder(|_, _| Edit::new(Span::new(0, 1), ""));
    let panics_on_nothing = Decoder(|site, tokens| Edit::new(site.span().unwrap(), &tokens[0]));
    for decoder in [reaches_outside, panics_on_nothing] {
        assert_eq!(broken_law(mine(decoder)), Some(Law::AnyOutputIsSafe));
    }
}

#[test]
fn unescaped_source_text_is_rejected() {
    let raw = EachOperand(|_, operand, out| out.marker(&operand.name));
    assert_eq!(broken_law(mine(raw)), Some(Law::Markers));
}

#[test]
fn changing_output_is_rejected() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let counts =
        EachOperand(|_, _, out| out.marker(CALLS.fetch_add(1, Ordering::Relaxed).to_string()));
    assert_eq!(broken_law(mine(counts)), Some(Law::Determinism));
}

#[test]
fn restoring_another_codec_is_rejected() {
    struct Forgetful;

    impl Representation for Forgetful {
        fn info(&self) -> Info {
            mine(NAMES).info()
        }

        fn fitter(&self, protocol: Protocol) -> Box<dyn Fitter> {
            mine(NAMES).fitter(protocol)
        }

        fn restore(&self, _: &State) -> Result<Arc<dyn Codec>, Error> {
            Ok(Arc::new(TYPES))
        }
    }

    assert_eq!(broken_law(Forgetful), Some(Law::SaveAndRestore));
}

#[test]
fn real_sites_can_break_what_generated_ones_do_not() {
    let fragile = EachOperand(|site, operand, out| {
        assert!(site.operands().len() < 6);
        out.name(operand);
    });
    let registry = only(mine(fragile));
    conformance::check(&registry, "mine").unwrap();
    let kit = Kit::default().sites(sites("f(1, 2, 3, 4, 5, 6)"));
    let message = kit.check(&registry, "mine").unwrap_err().to_string();
    let expected = "it panicked, for `f(1, 2, 3, 4, 5, 6)`";
    assert!(message.contains(expected), "{message}");
}

#[test]
fn a_name_is_taken_in_any_letter_case() {
    let taken = Stateless::new(Info::lossy("wt1", KINDS), TYPES);
    let message = Registry::builtin().with(taken).unwrap_err().to_string();
    assert_eq!(
        message,
        "a representation named `wt1` is already registered"
    );
}

#[test]
fn a_broken_law_shows_the_tokens_of_the_bug_and_of_its_fix() {
    let violation = conformance::check(&only(mine(TYPES)), "mine").unwrap_err();
    for side in ["as written: [\"", "fixed: [\""] {
        assert!(violation.to_string().contains(side), "{violation}");
    }
}

#[test]
fn a_line_decoder_that_loses_the_spacing_has_no_round_trip() {
    struct Joined;
    impl Codec for Joined {
        fn write(&self, site: &Site, _: Input<'_>, out: &mut Writer) -> Result<(), Error> {
            let tokens = site.tokens().ok_or(Error::NeedsSource)?;
            tokens.for_each(|token| out.text(token.text));
            Ok(())
        }

        fn decode(&self, input: Input<'_>, tokens: &[String]) -> Result<Decoded, Error> {
            let span = input.site().span().ok_or(Error::NeedsSource)?;
            let text = repairkit_codec::token::readable(tokens);
            Ok(Decoded::Patch(Patch::new(Edit::new(span, text))))
        }
    }
    let joined = || Stateless::new(Info::lossless("MINE", &[SiteKind::Line]), Joined);
    assert_eq!(broken_law(joined()), Some(Law::RoundTrip));

    let mut audit = Audit::new(&custom(joined()));
    for code in ["pages.size(a, b)", "a < b"] {
        audit.add_site(&Site::line(site(code).file().unwrap(), 1).unwrap());
    }
    let round_trip = audit.finish().round_trip.unwrap();
    assert_eq!((round_trip.count, round_trip.total), (1, 2));
}
