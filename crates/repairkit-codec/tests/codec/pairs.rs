//! The registry, decoding, saving and auditing.

use repairkit_codec::{Audit, Decoded, Error, Input, Registry, Share};
use repairkit_core::{Operand, Operator, Protocol, Sample, Site, SiteKind};
use serde_json::json;

use crate::{codecs, decode, expression_names, patched, sample, site};

#[test]
fn order_and_operator_come_from_the_tokens_and_spellings_from_the_site() {
    for (name, code, output, expected) in [
        (
            "WT1",
            "\u{feff}f(a.b[0], /* c */ 0x10);\r\n",
            "f ( 16 , b )",
            "\u{feff}f(0x10, /* c */ a.b[0]);\r\n",
        ),
        (
            "WT2",
            "max_len < 'it\\'s'",
            "String >= max len",
            "'it\\'s' >= max_len",
        ),
        (
            "TF1",
            "f(a, b, c)",
            "Method_1 ( Var_3 , Var_1 , Var_2 )",
            "f(c, a, b)",
        ),
        ("WT1", "x = a - b * c", "a || <expr>", "x = a || b * c"),
        ("WT1", "x = a - b - c", "c - <expr>", "x = c - (a - b)"),
    ] {
        let site = site(code);
        let change = decode(name, &site, output).unwrap();
        assert_eq!(patched(&site, &change), expected);
    }
}

#[test]
fn tokens_that_describe_no_change_to_the_site_are_an_error() {
    for output in [
        "",
        "g ( a , b )",
        "f ( a , a )",
        "f ( a , <unk> )",
        "f ( a , b ) )",
        "a < b",
    ] {
        let decoded = decode("WT1", &site("f(a, b)"), output);
        assert!(matches!(decoded, Err(Error::Undecodable(_))), "{output}");
    }
}

#[test]
fn a_lossy_target_gives_a_hint_that_says_so() {
    let change = decode("DB3", &site("a < 1"), "ID unknown <= LIT number");
    let Ok(Decoded::Hint(hint)) = change else {
        panic!("{change:?}")
    };
    assert_eq!(
        hint.to_string(),
        "hint, not a patch: ID unknown <= LIT number"
    );
}

#[test]
fn a_site_of_names_decodes_to_names() {
    let binary =
        |operator| Site::binary(Operand::identifier("a"), operator, Operand::identifier("b"));
    let buggy = binary(Operator::BitOr);
    let change = decode("WT1", &buggy, "a || b").unwrap();
    assert!(change.turns(&buggy, &binary(Operator::Or)));
    assert!(!change.keeps(&buggy) && change.edit().is_none());
}

#[test]
fn any_source_goes_with_any_target_and_survives_saving() {
    let registry = Registry::builtin();
    let sample = sample("t.poll(100, fn)", "t.poll(fn, 100)");
    let training = [Sample::correct("", "", site("poll(() => {}, 1)"))];
    for protocol in [Protocol::Paper, Protocol::Strict] {
        let input = Input::of(&sample, protocol);
        let fit = |source: &str, target: &str| {
            registry
                .pair(source, target)
                .unwrap()
                .fit(protocol, &training)
        };
        for source in expression_names() {
            let alone = fit(&source, &source).encode_source(input).unwrap();
            for target in expression_names() {
                let codecs = registry.restore(&fit(&source, &target).save()).unwrap();
                assert_eq!(codecs.encode_source(input).unwrap(), alone);
                let output = codecs.encode_target(input, &sample.fixed).unwrap();
                assert!(codecs.repairs(&sample, &output), "{codecs:?}");
                let change = codecs.decode(input, &output).unwrap();
                assert_eq!(change.edit().is_some(), codecs.target().is_lossless);
            }
        }
    }
}

#[test]
fn the_saved_form_is_pinned() {
    let training = [Sample::correct("", "", site("f(x, 1)"))];
    let pair = Registry::builtin().pair("wt1", "fs1").unwrap();
    let expected = json!({
        "version": 1,
        "protocol": "paper",
        "source": { "name": "WT1", "state": null },
        "target": { "name": "FS1", "state": { "by_position": { "f": [null, "number"] } } },
    });
    assert_eq!(pair.fit(Protocol::Paper, training).save(), expected);
}

#[test]
fn restoring_names_what_is_wrong() {
    let error = |saved| Registry::builtin().restore(&saved).unwrap_err().to_string();
    let saved = |name| json!({ "version": 1, "protocol": "strict", "source": { "name": name, "state": {} } });
    assert!(error(json!({ "version": 2 })).contains("format version 2"));
    assert!(error(saved("MINE")).starts_with("unknown representation `MINE`"));
    assert!(error(saved("TF1")).contains("missing field `kept`"));
}

#[test]
fn the_registry_lists_what_is_valid() {
    let registry = Registry::builtin();
    let unknown = registry.pair("WT1", "WT9").unwrap_err().to_string();
    assert!(unknown.starts_with("unknown representation `WT9`; the valid ones are WT1, WT2, DB1"));
    let wrong = registry.require("fs1", SiteKind::Binary).unwrap_err();
    assert!(wrong.to_string().starts_with("FS1 does not apply to a binary expression; these do: WT1, WT2, DB1, DB2, DB3, TF1, AST1, AST4"));
    assert!(registry.require("fs1", SiteKind::Call).is_ok());
}

#[test]
fn an_audit_keeps_samples_that_cannot_be_told_apart_in_the_denominator() {
    let samples = [
        sample("f(b, a)", "f(a, b)"),
        sample("f(b.x, a.x)", "f(a.x, b.x)"),
        sample("f(1, a)", "f(a, 1)"),
        sample("a < b", "a > b"),
    ];
    let report = |name| {
        let mut audit = Audit::new(&codecs(name));
        for sample in &samples {
            audit.add_site(&sample.fixed);
            audit.add_sample(sample);
            audit.add_sample(&Sample::correct("", "bug", sample.fixed.clone()));
        }
        audit.finish()
    };
    let wt1 = report("WT1");
    let counts = |share: Share| (share.count, share.total);
    assert_eq!(wt1.round_trip.map(counts), Some((4, 4)));
    assert_eq!(counts(wt1.ceilings["bug"]), (3, 4));
    assert_eq!((wt1.vocabulary, wt1.mean_length), (9, Some(21.0 / 4.0)));
    let fs1 = report("FS1");
    assert_eq!((fs1.sites, fs1.round_trip), (3, None));
    assert_eq!(counts(fs1.ceilings["bug"]), (1, 3));
}
