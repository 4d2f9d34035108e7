//! Representations that look under a mutant are caught, and those that look around it are not.

use repairkit_codec::conformance::{self, Law};
use repairkit_codec::{Audit, AuditReport, Codec, Error, Info, Input, Stateless, Writer};
use repairkit_core::{Edit, FrontEnd, Node, ParsedFile, Role, Sample, Site, SiteKind, Span};
use repairkit_js::JavaScript;

use crate::{custom, only, sites};

/// Writes the operands' names, and whatever a function says of the site's node.
struct WithClue(fn(Node) -> String);

impl Codec for WithClue {
    fn write(&self, site: &Site, input: Input<'_>, out: &mut Writer) -> Result<(), Error> {
        out.text(&self.0(input.site().node().ok_or(Error::NeedsSource)?));
        out.operands(site, |out, operand| out.name(operand));
        Ok(())
    }
}

/// The second of three calls, with its arguments swapped and spaced more widely.
fn mutant() -> Sample {
    let fixed = sites("poll(a, 1);\npoll(b, 2);\npoll(c, 3);").remove(1);
    let edit = Edit::new(fixed.span().unwrap(), "poll(2,   b)");
    let buggy = JavaScript.edited(&fixed, &edit).unwrap();
    Sample::new("test", "swap", buggy, fixed)
}

fn judged(clue: fn(Node) -> String) -> (Option<Law>, AuditReport) {
    let info = Info::lossy("MINE", &[SiteKind::Call]);
    let mine = Stateless::new(info, WithClue(clue));
    let mut audit = Audit::new(&custom(mine.clone()));
    audit.add_sample(&mutant());
    let broken = conformance::check(&only(mine), "mine").err();
    (broken.map(|violation| violation.law), audit.finish())
}

fn calls(file: &ParsedFile) -> Vec<(String, Span, String)> {
    let fact = |call: Node| ("call".into(), call.span(), call.text().into());
    file.nodes_with(Role::CALL).map(fact).collect()
}

#[test]
fn reading_the_fix_or_the_label_breaks_a_law_and_fails_the_audit() {
    let fix: fn(Node) -> String = |node| node.replaced().unwrap_or(node).text().into();
    let label: fn(Node) -> String = |node| node.replaced().is_some().to_string();
    // A fact that misstates its bytes is not withheld.
    let smuggled: fn(Node) -> String = |node| {
        let facts =
            node.elsewhere(|file| vec![((), Span::new(0, 0), file.source().text().to_owned())]);
        facts.get(&()).map(|(_, text)| text.as_str()).collect()
    };
    for clue in [fix, label, smuggled] {
        let (broken, report) = judged(clue);
        assert_eq!(broken, Some(Law::NoLeak));
        assert_eq!(report.without_leak.fraction(), Some(0.0));
        assert_eq!(report.first_leak.as_deref(), Some("test.js:2:1"));
    }
}

#[test]
fn facts_from_elsewhere_leave_out_the_site_and_do_not_leak() {
    let buggy = mutant().buggy;
    let file = buggy.file().unwrap();
    let facts = buggy.node().unwrap().elsewhere(calls);
    let found: Vec<_> = facts
        .get("call")
        .map(|(span, text)| [file.slice(span).into(), text.clone()])
        .collect();
    assert_eq!(found, [["poll(a, 1)"; 2], ["poll(c, 3)"; 2]]);

    let (broken, report) =
        judged(|node| format!("{:?}", Vec::from_iter(node.elsewhere(calls).get("call"))));
    assert_eq!((broken, report.without_leak.fraction()), (None, Some(1.0)));
}

#[test]
fn a_file_and_its_mutants_gather_once_for_each_function() {
    let Sample { buggy, fixed, .. } = mutant();
    let first = |site: &Site| {
        let facts = site.node().unwrap().elsewhere(calls);
        facts.get("call").next().unwrap().1.as_ptr()
    };
    assert_eq!(first(&buggy), first(&fixed));
    let nothing = |_: &ParsedFile| Vec::<(String, Span, String)>::new();
    let facts = buggy.node().unwrap().elsewhere(nothing);
    assert_eq!(facts.get("call").count(), 0);
}
