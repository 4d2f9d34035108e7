//! `CONTEXT`: a site as a reader of its file sees it, and the edit that mends it. `rk-PROJECT`
//! adds what the files around it say.
//!
//! Each source token is a list of factors, which a model embeds as a sum. So about 18 tokens hold
//! about 110 facts. Facts about the rest of the file never come from the site or from an expression
//! that holds it, since in a mutant's file those still stand as they were before the mutation.

mod branches;
mod conventions;
mod declarations;
mod edit;
mod factors;
mod index;
mod lists;
mod nearby;
mod operands;
mod operators;
mod order;
mod place;
mod signature;
mod spelling;
mod term;
mod view;

use repairkit_core::Site;

use self::factors::Factors;
use self::index::Index;
use self::term::{MOST_OPERANDS, Term};
use self::view::View;
use crate::{Codec, Decoded, Error, Input, Writer};

/// How far a description looks.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Context {
    File,
    Project,
}

impl Codec for Context {
    fn write(&self, site: &Site, _: Input<'_>, out: &mut Writer) -> Result<(), Error> {
        out.markers(describe(site, *self)?);
        Ok(())
    }

    fn encode_source(&self, input: Input<'_>) -> Result<Vec<String>, Error> {
        describe(input.site(), *self)
    }

    fn encode_target(&self, input: Input<'_>, fixed: &Site) -> Result<Vec<String>, Error> {
        edit::encode(input.site(), fixed)
    }

    fn decode(&self, input: Input<'_>, tokens: &[String]) -> Result<Decoded, Error> {
        edit::decode(input.site(), tokens)
    }
}

fn describe(site: &Site, context: Context) -> Result<Vec<String>, Error> {
    let node = site.node().ok_or(Error::NeedsSource)?;
    // The index is searched by position, and hides the site itself.
    let anchor = node.replaced().unwrap_or(node);
    let (index, hole) = (anchor.file().memo(Index::new), anchor.span());
    let operands = (site.operands().iter().take(MOST_OPERANDS))
        .filter_map(|operand| Some(site.node_of(operand)?.without_parentheses()));
    let callee = node.child("callee").map(term::called);
    let mut view = View {
        site,
        anchor,
        hole,
        index: &index,
        operands: operands.map(|node| (node, Term::of(node))).collect(),
        parameters: (callee.and_then(|(name, _)| index.declarations.signature(name, hole)))
            .map_or(&[], |it| &it.parameters),
        shift: callee.map_or(0, |(_, shift)| shift),
    };
    let resolved = (context == Context::Project)
        .then(|| signature::resolve(&view))
        .flatten();
    if let Some(resolved) = &resolved {
        view.parameters = &resolved.parameters;
    }

    let mut out = Factors::new(site);
    place::write_place(&view, &mut out);
    place::write_words_before(&view, &mut out);
    operands::write(&view, &mut out);
    place::write_words_after(&view, &mut out);
    if let Some(operator) = site.operator() {
        branches::write(&view, &mut out);
        operators::write(&view, operator, &mut out);
    }
    order::write(&view, callee.map(|(name, _)| name), &mut out);
    if context == Context::Project {
        conventions::write(&view, &mut out);
        signature::write(&view, resolved.as_deref(), &mut out);
        nearby::write(&view, &mut out);
    }
    Ok(out.finish())
}
