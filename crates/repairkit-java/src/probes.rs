//! Probes that stamp the array `repairkit.Agent.hits`, whose first element is a clock.
//!
//! Each file gets a class of its own that finds the array by reflection, so no build needs a library.

use repairkit_core::{Node, ParsedFile, Probed, Probes, Role, Span};

pub(crate) fn insert(file: &ParsedFile, first: u32, watched: &[u32]) -> Option<Probed> {
    let (mut probes, class) = (Probes::new(file, first, watched), format!("Probes${first}"));
    for node in file.root().subtree().skip(1) {
        let hit = format!("{class}.hit({});", probes.arguments(node));
        let (span, parent) = (node.span(), node.parent()?);
        if node.has(Role::ERROR) {
            return None;
        } else if node.has(Role::FUNCTION_BODY) && is_block(node) {
            let chained = node.children().find(|child| is_chained_call(*child));
            let entry = chained.map_or(span.start + 1, |call| call.span().end);
            probes.add(parent.span(), Span::new(entry, entry), hit, "");
        } else if node.has(Role::STATEMENT) && !is_block(node) && !is_chained_call(node) {
            match parent.kind() {
                "block" | "constructor_body" | "switch_block_statement_group" => {
                    probes.add(span, span, hit, "");
                }
                "switch_rule" if node.kind() == "expression_statement" && gives_value(parent) => {
                    probes.add(span, span, format!("{{{hit}yield "), "}");
                }
                // The declaration in the head of a `for` is no body.
                "program" | "labeled_statement" | "expression_statement" => {}
                _ if node.kind() == "local_variable_declaration" => {}
                _ if node.starts_below_parent() || parent.kind() == "switch_rule" => {
                    probes.add(span, span, format!("{{{hit}"), "}");
                }
                _ => {}
            }
        }
    }
    let count = probes.next_number();
    probes.finish(&format!(
        "final class {class} {{
    private static final long[] HITS = find();
    static void hit(int probe) {{ HITS[probe] = ++HITS[0]; }}
    static void hit(int probe, java.lang.Object... values) {{
        hit(probe);
        try {{
            agent().getMethod(\"see\", int.class, java.lang.Object[].class).invoke(null, probe, values);
        }} catch (java.lang.Exception withoutAgent) {{
            return;
        }}
    }}
    private static java.lang.Class<?> agent() throws java.lang.Exception {{
        return java.lang.Class.forName(\"repairkit.Agent\", true, null);
    }}
    private static long[] find() {{
        try {{
            return (long[]) agent().getField(\"hits\").get(null);
        }} catch (java.lang.Exception withoutAgent) {{
            return new long[{count}];
        }}
    }}
}}
"
    ))
}

fn is_block(node: Node<'_>) -> bool {
    matches!(node.kind(), "block" | "constructor_body")
}

/// `this(…)` or `super(…)`, before which nothing may stand.
fn is_chained_call(node: Node<'_>) -> bool {
    node.kind() == "explicit_constructor_invocation"
}

/// Whether the switch of a rule is an expression. The grammar has one kind for both.
fn gives_value(rule: Node<'_>) -> bool {
    rule.ancestors().nth(1).is_some_and(|switch| {
        let mut above = switch.ancestors().map(Node::kind);
        match above.next() {
            Some("expression_statement") if above.next() == Some("switch_rule") => {
                switch.ancestors().nth(1).is_some_and(gives_value)
            }
            Some("expression_statement" | "labeled_statement") => false,
            Some("lambda_expression") => true,
            _ => !switch.has(Role::STATEMENT),
        }
    })
}
