//! JUnit's XML reports, which most runners can write.

use std::path::Path;

use roxmltree::{Document, Node};

use crate::{Sources, Test};

pub(super) fn tests(text: &str, sources: &Sources) -> Result<Vec<Test>, String> {
    let document = Document::parse(text.trim_start()).map_err(|it| format!("is not XML: {it}"))?;
    let root = document.root_element().tag_name().name();
    if !root.starts_with("testsuite") {
        return Err(format!(
            "is not a JUnit report: it starts with <{root}>, not <testsuite>"
        ));
    }
    let cases = document
        .descendants()
        .filter(|it| it.has_tag_name("testcase"));
    let ran = cases.filter(|it| child(*it, &["skipped"]).is_none());
    Ok(ran.map(|case| test(case, sources)).collect())
}

fn test(case: Node, sources: &Sources) -> Test {
    let [class, name] = ["classname", "name"].map(|it| case.attribute(it).unwrap_or_default());
    let java_file = class
        .split('$')
        .next()
        .unwrap_or_default()
        .replace('.', "/")
        + ".java";
    let files = case.ancestors().filter_map(|it| it.attribute("file"));
    let file = (files.chain([class, &java_file])).find_map(|it| sources.find(Path::new(it)));
    let failure = child(case, &["failure", "error"]).map(|it| {
        let parts = [it.attribute("message"), it.text()];
        parts.into_iter().flatten().collect::<Vec<_>>().join("\n")
    });
    Test {
        file: file.map(Into::into),
        failure,
        selector: vec![class.into(), name.into()],
        ..Test::new(match class.is_empty() || class == name {
            true => name.into(),
            false => format!("{class}.{name}"),
        })
    }
}

fn child<'a, 'b>(node: Node<'a, 'b>, names: &[&str]) -> Option<Node<'a, 'b>> {
    node.children()
        .find(|it| names.contains(&it.tag_name().name()))
}
