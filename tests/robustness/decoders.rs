//! Every representation, on damaged tokens, damaged saved state and damaged source.

use rand::RngExt;
use rand::seq::IndexedRandom;
use repairkit::codec::{CodecPair, Decoded, Input, Registry};
use repairkit::core::{FrontEnd, Protocol, Sample, Site, SourceFile};
use repairkit::java::Java;
use repairkit::js::JavaScript;

use crate::fuzz::{self, Random};
use crate::properties::program;
use crate::{JAVA, Outcome, damage, front_ends};

/// The calls, binary expressions and lines of a file.
fn sites(front_end: &dyn FrontEnd, path: &str, text: &str) -> Outcome<Vec<Site>> {
    let file = front_end.parse(SourceFile::new(path, text)?)?;
    let lines = (1..=file.source().line_count()).filter_map(|line| Site::line(&file, line).ok());
    Ok(lines.chain(front_end.sites(&file)).collect())
}

fn some_sites(random: &mut Random) -> Outcome<Vec<Site>> {
    match random.random_ratio(1, 6) {
        true => sites(&Java, "Shelf.java", JAVA),
        false => sites(&JavaScript, "app.js", &program(random)),
    }
}

/// Any representation that applies to `site`, fitted under either protocol.
fn fitted(registry: &Registry, site: &Site, all: &[Site], random: &mut Random) -> CodecPair {
    let names = Vec::from_iter(registry.iter().filter(|info| info.applies_to(site.kind())));
    let name = &names.choose(random).unwrap().name;
    let protocol = *[Protocol::Strict, Protocol::Paper].choose(random).unwrap();
    let as_sample = |site: &Site| Sample::correct("", "", site.clone());
    let samples = all.iter().take(3).map(as_sample);
    registry.pair(name, name).unwrap().fit(protocol, samples)
}

/// Encodes a site, and decodes the target that leaves it alone.
fn round_trip(codecs: &CodecPair, site: &Site) -> Outcome<Outcome> {
    let input = Input::new(site);
    codecs.encode_source(input)?;
    Ok(decode(codecs, site, &codecs.encode_target(input, site)?))
}

/// A patch stays in its site, and one that claims to need no check parses.
fn decode(codecs: &CodecPair, site: &Site, tokens: &[String]) -> Outcome {
    if let Decoded::Patch(patch) = codecs.decode(Input::new(site), tokens)? {
        let edited = site.text_after(&patch.edit).unwrap();
        let (file, front_ends) = (site.file().unwrap(), front_ends());
        let parsed = front_ends
            .for_path(file.path())?
            .parse(SourceFile::edited(file, &patch.edit)?);
        assert!(
            patch.needs_check || parsed.is_ok(),
            "{edited} in {}",
            file.source().text()
        );
    }
    Ok(())
}

#[test]
fn any_tokens() {
    let registry = Registry::builtin();
    fuzz::cases(400, |random| {
        let sites = some_sites(random)?;
        let site = sites.choose(random).unwrap();
        let codecs = fitted(&registry, site, &sites, random);
        // The target of another site is a valid edit, or is made of valid parts.
        let others: Vec<_> = sites
            .iter()
            .filter(|other| other.kind() == site.kind())
            .collect();
        let mut outcome = Err("nothing decodes".into());
        for _ in 0..20 {
            let other = *[site, others.choose(random).unwrap()]
                .choose(random)
                .unwrap();
            let Ok(mut tokens) = codecs.encode_target(Input::new(site), other) else {
                continue;
            };
            for _ in 0..random.random_range(0..4) {
                damage::tokens(&mut tokens, random);
            }
            outcome = outcome.or(decode(&codecs, site, &tokens));
        }
        outcome
    });
}

#[test]
fn any_saved_state() {
    let registry = Registry::builtin();
    fuzz::cases(400, |random| {
        let sites = some_sites(random)?;
        let site = sites.choose(random).unwrap();
        let mut saved = fitted(&registry, site, &sites, random).save();
        match &mut saved["source"]["state"] {
            state if !state.is_null() => damage::json(state, random),
            _ => damage::json(&mut saved, random),
        }
        round_trip(&registry.restore(&saved)?, site)?
    });
}

#[test]
fn any_source() {
    let registry = Registry::builtin();
    fuzz::cases(400, |random| {
        let path = *["app.js", "app.tsx", "Shelf.java"].choose(random).unwrap();
        let mut text = match path {
            "Shelf.java" => JAVA.into(),
            _ => program(random),
        };
        for _ in 0..random.random_range(1..3) {
            text = damage::text(&text, random);
        }
        let sites = sites(front_ends().for_path(path.as_ref())?, path, &text)?;
        for site in &sites {
            _ = round_trip(&fitted(&registry, site, &sites, random), site)?;
        }
        Ok(())
    });
}
