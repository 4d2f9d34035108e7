//! The target: `<keep>`, a swap such as `<swap:1:2>`, or the new operator.
//!
//! Every built-in bug takes one token. Any other rearrangement is a list of them.

use repairkit_core::{Operator, Site};

use crate::{Arrangement, Decoded, Error};

const KEEP: &str = "<keep>";

pub(super) fn encode(site: &Site, fixed: &Site) -> Result<Vec<String>, Error> {
    let wanted = Arrangement::between(site, fixed)
        .ok_or_else(|| Error::Inexpressible("it has other operands".into()))?;
    let mut order = Arrangement::of(site).order;
    let mut tokens = Vec::new();
    for (place, operand) in wanted.order.iter().enumerate() {
        if let Some(distance @ 1..) = order[place..].iter().position(|other| other == operand) {
            order.swap(place, place + distance);
            tokens.push(format!("<swap:{}:{}>", place + 1, place + distance + 1));
        }
    }
    let operator = wanted.operator.filter(|&new| Some(new) != site.operator());
    tokens.extend(operator.map(|new| new.symbol().to_owned()));
    if tokens.is_empty() {
        tokens.push(KEEP.into());
    }
    Ok(tokens)
}

pub(super) fn decode(site: &Site, tokens: &[String]) -> Result<Decoded, Error> {
    let mut arrangement = Arrangement::of(site);
    match tokens {
        [] => return Err(Error::Undecodable("there is no edit".into())),
        [only] if only == KEEP => return arrangement.apply(site),
        _ => {}
    }
    for token in tokens {
        if let Some(operator) = Operator::from_symbol(token) {
            arrangement.operator = Some(operator);
        } else if let Some((first, second)) = swap(token, arrangement.order.len()) {
            arrangement.order.swap(first, second);
        } else {
            let cause = format!("`{token}` is no edit to this site");
            return Err(Error::Undecodable(cause));
        }
    }
    arrangement.apply(site)
}

fn swap(token: &str, operands: usize) -> Option<(usize, usize)> {
    let places = token.strip_prefix("<swap:")?.strip_suffix('>')?;
    let (first, second) = places.split_once(':')?;
    let place = |number: &str| {
        let place = number.parse::<usize>().ok()?.checked_sub(1)?;
        (place < operands).then_some(place)
    };
    place(first).zip(place(second))
}
