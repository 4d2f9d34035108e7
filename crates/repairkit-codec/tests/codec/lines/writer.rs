//! A consumer's representation of lines, which gets its decoder from the writer.

use repairkit_codec::{Codec, Error, Info, Input, Stateless, Writer, conformance};
use repairkit_core::{Site, SiteKind};
use repairkit_js::JavaScript;

use super::{js, source};
use crate::{custom, fix, only, patched, target, tokens};

/// The line above, and then the line in pieces of this many characters.
struct Chopped(usize);

impl Codec for Chopped {
    fn write(&self, site: &Site, _: Input, out: &mut Writer) -> Result<(), Error> {
        let (file, lines) = site.file().zip(site.lines()).ok_or(Error::NeedsSource)?;
        if let Ok(above) = Site::line(file, lines.start - 1) {
            out.line(&above)?;
        }
        out.marker("<BUG>");
        out.line_in_pieces(site, |token| {
            let characters = Vec::from_iter(token.chars());
            characters.chunks(self.0).map(String::from_iter).collect()
        })
    }
}

fn chopped(length: usize) -> Stateless {
    let info = Info::lossless("CHOPPED", &[SiteKind::Line]).hunks();
    Stateless::new(info, Chopped(length))
}

#[test]
fn it_conforms_however_tokens_are_split() {
    for length in [1, 3, 1000] {
        conformance::check(&only(chopped(length)), "CHOPPED").unwrap();
    }
}

#[test]
fn the_target_is_the_line_alone_and_its_patch_keeps_the_spacing() {
    let (codecs, line) = (
        custom(chopped(3)),
        js("start();\n  »if (i<size /* rows */) grow( i );"),
    );
    let read = "start ( ) ; <BUG> if ( i < siz ##e ) gro ##w ( i ) ;";
    assert_eq!(source(&codecs, &line), read);

    let sample = fix(&JavaScript, line, "if (i <= size) grown(i);");
    let written = target(&codecs, &sample.buggy, &sample.fixed);
    assert_eq!(written, tokens("if ( i <= siz ##e ) gro ##wn ( i ) ;"));
    let decode = |tokens: &[String]| codecs.decode(Input::new(&sample.buggy), tokens);
    let fixed = patched(&sample.buggy, &decode(&written).unwrap());
    assert_eq!(fixed, "start();\n  if (i<=size /* rows */) grown( i );");
    assert!(decode(&tokens("##if ( i ) ;")).is_err());
}

#[test]
fn source_text_is_never_taken_for_a_piece() {
    let (codecs, line) = (custom(chopped(9)), js("»x = <b>##a</b>;"));
    let written = target(&codecs, &line, &line);
    assert!(written.contains(&r"\##a".into()));
    let decoded = codecs.decode(Input::new(&line), &written).unwrap();
    assert_eq!(patched(&line, &decoded), "x = <b>##a</b>;");
}
