//! JUnit's XML reports, which most runners can write.

use roxmltree::{Document, Node, ParsingOptions};

use super::files::Origin;
use crate::{Error, Test};

/// Whether some XML is meant as a report, though it may be damaged.
pub(super) fn is_report(text: &str) -> bool {
    text.contains("<testsuite")
        && parse(text).map_or(true, |document| root(&document).starts_with("testsuite"))
}

pub(super) fn tests(text: &str, origin: &Origin) -> Result<Vec<Test>, String> {
    let document = parse(text).map_err(|cause| format!("is not XML: {cause}"))?;
    let root = root(&document);
    if !root.starts_with("testsuite") {
        return Err(format!(
            "is not a JUnit report: it starts with <{root}>, not <testsuite>"
        ));
    }
    let cases = document
        .descendants()
        .filter(|it| it.has_tag_name("testcase"));
    let ran = cases.filter(|case| child(*case, &["skipped"]).is_none());
    let tests = ran.map(|case| test(case, origin).map_err(|cause| cause.to_string()));
    tests.collect()
}

fn test(case: Node, origin: &Origin) -> Result<Test, Error> {
    let [class, name] = ["classname", "name"].map(|key| case.attribute(key).unwrap_or_default());
    let failure = child(case, &["failure", "error"]).map(|node| {
        let parts = [node.attribute("message"), node.text()];
        parts.into_iter().flatten().collect::<Vec<_>>().join("\n")
    });
    let outer_class = class.split('$').next().unwrap_or_default();
    let java_file = outer_class.replace('.', "/") + ".java";
    let files = case.ancestors().filter_map(|it| it.attribute("file"));
    let file = (files.chain([class, &java_file])).find_map(|named| origin.find(named).transpose());
    let file = match file.transpose() {
        // No line is suspected for the file of a test that passed.
        Err(_) if failure.is_none() => None,
        file => file?,
    };
    Ok(Test {
        file: file.map(Into::into),
        frames: origin.frames(failure.as_deref().unwrap_or_default(), file)?,
        failure,
        selector: vec![class.into(), name.into()],
        ..Test::new(match class.is_empty() || class == name {
            true => name.into(),
            false => format!("{class}.{name}"),
        })
    })
}

fn parse(text: &str) -> Result<Document<'_>, roxmltree::Error> {
    let options = ParsingOptions {
        allow_dtd: true,
        ..ParsingOptions::default()
    };
    Document::parse_with_options(text.trim_start(), options)
}

fn root<'a>(document: &'a Document) -> &'a str {
    document.root_element().tag_name().name()
}

fn child<'a, 'b>(node: Node<'a, 'b>, names: &[&str]) -> Option<Node<'a, 'b>> {
    node.children()
        .find(|child| names.contains(&child.tag_name().name()))
}
