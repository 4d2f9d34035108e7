//! Findings as a compiler prints them.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Level, Patch, Renderer, Snippet};
use anstream::{AutoStream, ColorChoice};
use repairkit_core::{Edit, Operand, Site, SourceFile, Span};
use repairkit_repair::Finding;

use crate::cli::output::visible;
use crate::workflow::check::report::message;

pub fn write(out: &mut dyn Write, file: &SourceFile, findings: &[Finding]) -> io::Result<()> {
    let renderer = match AutoStream::choice(&io::stdout()) {
        ColorChoice::Never => Renderer::plain(),
        _ => Renderer::styled(),
    };
    let path = visible(file.path().display());
    for finding in findings {
        let site = finding.suggestion.site.span().unwrap_or_default();
        // Only the site's lines are given, which leaves out a byte-order mark.
        let [first, last] = [site.start, site.end].map(|offset| file.position(offset).line);
        let [start, end] = [first, last].map(|line| file.line_span(line).unwrap_or(site));
        let lines = &file.text()[start.start as usize..end.end.max(site.end) as usize];
        let place =
            |span: Span| (span.start - start.start) as usize..(span.end - start.start) as usize;

        let confidence = format!("confidence {:.2}", finding.confidence);
        let warning = Snippet::source(lines)
            .line_start(first as usize)
            .path(&path)
            .annotation(AnnotationKind::Primary.span(place(site)).label(confidence));
        let title = Level::WARNING.primary_title(message(finding));
        let mut groups = vec![title.id(&*finding.bug).element(warning)];
        if let Some(edit) = finding.suggestion.patch().map(|patch| patch.edit()) {
            let pieces = pieces(&finding.suggestion.site, edit).into_iter();
            let fixed = Snippet::source(lines)
                .line_start(first as usize)
                .path(&path)
                .patches(pieces.map(|(span, text)| Patch::new(place(span), text)));
            groups.push(Level::HELP.secondary_title("did you mean").element(fixed));
        }
        writeln!(out, "{}\n", renderer.render(&groups))?;
    }
    Ok(())
}

/// An edit that moves a function is shown as what moves around it, so that its body is folded away.
fn pieces<'a>(site: &Site, edit: &'a Edit) -> Vec<(Span, &'a str)> {
    let around = |operand: &Operand| {
        let kept = operand.span.filter(|&span| edit.span.contains(span))?;
        let text = site.text_of(operand).filter(|text| text.contains('\n'))?;
        let (before, after) = edit.replacement.split_once(text)?;
        let mut pieces = vec![
            (Span::new(edit.span.start, kept.start), before),
            (Span::new(kept.end, edit.span.end), after),
        ];
        pieces.retain(|(span, text)| !span.is_empty() || !text.is_empty());
        Some((kept.len(), pieces))
    };
    let longest = site.operands().iter().filter_map(around).max();
    longest.map_or(vec![(edit.span, &edit.replacement)], |(_, pieces)| pieces)
}
