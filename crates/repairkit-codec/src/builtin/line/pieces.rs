//! A line's tokens as [`Writer::line`](crate::Writer::line) writes them: those of LINE, perhaps in pieces.

use repairkit_core::Site;

use super::vocabulary::{read, spell};
use super::whole::patch;
use crate::lines::rows::Line;
use crate::token::{self, CONTINUATION};
use crate::{Decoded, Error};

pub(crate) fn write(
    site: &Site,
    mut split: impl FnMut(&str) -> Vec<String>,
) -> Result<Vec<String>, Error> {
    let mut tokens = Vec::new();
    for word in Line::of(site)?.words {
        // Layout has no pieces, and a blank first piece could not be read back.
        let pieces = match word.starts_with(char::is_whitespace) {
            true => vec![word.to_owned()],
            false => split(word),
        };
        tokens.extend(token::of_pieces(&pieces, spell));
    }
    Ok(tokens)
}

pub(crate) fn decode(site: &Site, tokens: &[String]) -> Result<Decoded, Error> {
    let line = Line::of(site)?;
    let mut words: Vec<String> = Vec::new();
    for token in tokens {
        match (token.strip_prefix(CONTINUATION), words.last_mut()) {
            (None, _) => words.push(read(token, &line)?.into()),
            (Some(piece), Some(word)) if !word.contains('\n') && !piece.contains('\n') => {
                word.push_str(piece);
            }
            _ => return Err(Error::Undecodable(format!("{token:?} continues no token"))),
        }
    }
    patch(&line, &Vec::from_iter(words.iter().map(String::as_str)))
}
