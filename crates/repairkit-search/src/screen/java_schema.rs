//! Mutant schemata for Java. Each candidate is a patched copy of its method, which the original hands over to.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use repairkit_core::{Edit, Node, ParsedFile, Span};

/// It lets the worker end a loop without ending the JVM.
const TICK: &str = "repairkit.Worker.tick();";

/// A file with some candidates in it.
pub(super) struct JavaSchema {
    pub text: String,
    /// The lines of each candidate's copy.
    copies: Vec<(Range<usize>, usize)>,
}

impl JavaSchema {
    /// The method whose body holds an edit. A constructor cannot hand over, since it sets final fields.
    pub fn method_of<'a>(file: &'a ParsedFile, edit: &Edit) -> Option<Node<'a>> {
        let is_inside =
            |body: Node| body.span().start < edit.span.start && edit.span.end < body.span().end;
        (file.covering(edit.span).upwards())
            .filter(|node| {
                node.kind() == "method_declaration" && node.body().is_some_and(is_inside)
            })
            .last()
    }

    /// `edits` are by their candidates' numbers, and each has a [method](Self::method_of).
    pub fn new(file: &ParsedFile, edits: &BTreeMap<usize, Edit>) -> Option<Self> {
        let mut methods = BTreeMap::<u32, (Node, Vec<_>)>::new();
        for (&number, edit) in edits {
            let method = Self::method_of(file, edit)?;
            let own = methods.entry(method.span().start);
            own.or_insert((method, Vec::new())).1.push((number, edit));
        }
        let (mut text, mut copies, mut written) = (String::new(), Vec::new(), 0);
        for (method, edits) in methods.into_values() {
            let (entry, end) = (method.body()?.span().start + 1, method.span().end);
            text += &file.slice(Span::new(written, entry));
            text += &switch(method, edits.iter().map(|edit| edit.0))?;
            text += &file.slice(Span::new(entry, end));
            text += "\n";
            let mut line = 1 + text.matches('\n').count();
            for (number, edit) in edits {
                let copy = copy(method, number, edit)?;
                let next = line + copy.matches('\n').count();
                copies.push((line..next, number));
                (line, text) = (next, text + &copy);
            }
            written = end;
        }
        text += &file.slice(Span::new(written, file.span().end));
        Some(Self { text, copies })
    }

    /// The candidate whose copy holds a line.
    pub fn candidate_at(&self, line: usize) -> Option<usize> {
        let found = self.copies.iter().find(|copy| copy.0.contains(&line));
        found.map(|copy| copy.1)
    }
}

fn switch(method: Node, numbers: impl Iterator<Item = usize>) -> Option<String> {
    let (name, is_void) = (method.name()?, method.child("type")?.text() == "void");
    let arguments = Vec::from_iter(method.parameter_names()).join(", ");
    let mut text = String::from("switch (repairkit.Worker.variant) {");
    for number in numbers {
        let call = format!("{name}${number}({arguments});");
        match is_void {
            true => write!(text, "case {number}: {call} return;").ok()?,
            false => write!(text, "case {number}: return {call}").ok()?,
        }
    }
    Some(text + "}")
}

/// It has no annotations, so that nothing takes it for an override, a test or a bean's property.
fn copy(method: Node, number: usize, edit: &Edit) -> Option<String> {
    let (file, name, body) = (method.file(), method.child("name")?, method.body()?);
    let modifiers = method.children().find(|child| child.kind() == "modifiers");
    let has = |word| modifiers.is_some_and(|all| all.tokens().any(|token| token.text == word));
    // An interface of Java 8 has no private methods.
    let kept = ["default", "static"].into_iter().find(|word| has(*word));
    let start = modifiers.map_or(method.span().start, |all| all.span().end);
    let head = format!(
        "{} {}${number}{}",
        kept.unwrap_or("private"),
        file.slice(Span::new(start, name.span().end)),
        file.slice(Span::new(name.span().end, body.span().start)),
    );
    let is_loop = |node: &Node| {
        ["for_statement", "while_statement", "do_statement"]
            .iter()
            .any(|kind| node.kind().ends_with(kind))
    };
    let entries = (body.subtree().filter(is_loop))
        .filter_map(|node| node.child("body").filter(|body| body.kind() == "block"))
        .map(|block| block.span().start + 1)
        .filter(|&at| at < edit.span.start || at > edit.span.end);
    let mut edits = Vec::from_iter(entries.map(|at| Edit::new(Span::new(at, at), TICK)));
    edits.push(edit.clone());
    edits.sort_by_key(|edit| edit.span.start);
    let apply = |text: String, edit: &Edit| edit.apply_at(&text, body.span().start).ok();
    let patched = edits.iter().rev().try_fold(body.text().into(), apply)?;
    Some(format!("{head}{patched}\n"))
}
