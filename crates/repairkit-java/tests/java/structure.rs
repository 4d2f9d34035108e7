use repairkit_core::{FrontEnd, Node, Role, Site};
use repairkit_java::Java;

use crate::{SHOP, line_of, parse, source};

fn label(node: Option<Node<'_>>) -> &str {
    node.map_or("-", |node| node.name().unwrap_or(node.kind()))
}

#[test]
fn a_line_knows_its_statement_function_and_class() {
    let file = parse(SHOP);
    for (needle, expected) in [
        ("import", "import_declaration - -"),
        ("stock = 1", "field_declaration - Shop"),
        ("LIMIT", "static_initializer - Shop"),
        ("stock = 3", "expression_statement - Shop"),
        ("start + 4", "explicit_constructor_invocation Shop Shop"),
        ("@Override", "Shop sell Shop"),
        ("sold++", "Shop sell Shop"),
        ("else if", "if_statement sell Shop"),
        ("take(5)", "expression_statement sell Shop"),
        ("log(", "expression_statement run class_body"),
        ("switch", "switch_expression sell Shop"),
        ("SMALL", "Shop - Size"),
        ("return 9", "LARGE weight class_body"),
        ("check(price)", "expression_statement Item Item"),
        ("FEE", "constant_declaration - Till"),
    ] {
        let site = line_of(&file, needle);
        let around = [site.statement(), site.function(), site.class()].map(label);
        assert_eq!(around.join(" "), expected, "{needle}");
    }
}

#[test]
fn a_class_lists_its_members() {
    let file = parse(SHOP);
    let members = |needle| {
        let site = line_of(&file, needle);
        let roles = Role::FUNCTION | Role::FIELD | Role::CLASS;
        let members = site.class().unwrap().outermost(roles);
        let labels: Vec<_> = members.map(|member| label(Some(member))).collect();
        labels.join(" ")
    };
    assert_eq!(
        members("sold++"),
        "field_declaration static_initializer block Shop sell Size Item Till"
    );
    assert_eq!(members("SMALL"), "SMALL LARGE weight");
}

#[test]
fn functions_have_parameters_and_bodies() {
    let file = parse(&format!("{SHOP} class B {{ F f = x -> y; }}"));
    let describe = |function: Node<'_>| {
        let names: Vec<_> = function.parameter_names().collect();
        let body = function.body().map_or("-", Node::kind);
        format!("{}({}) {body}", label(Some(function)), names.join(" "))
    };
    let functions = file.nodes_with(Role::FUNCTION);
    assert_eq!(
        functions.map(describe).collect::<Vec<_>>(),
        [
            "Shop(start names) constructor_body",
            "sell(items) block",
            "lambda_expression(item i) method_invocation",
            "run() block",
            "weight() block",
            "weight() block",
            "Item() block",
            "open(code) -",
            "f(x) identifier",
        ]
    );
}

#[test]
fn errors_elsewhere_leave_a_line_its_context() {
    let broken = SHOP
        .replace("+ 4);", "+ # ;")
        .replace("FEE = 11;", "FEE = 11");
    let file = parse(&broken);
    let site = line_of(&file, ">> 7");
    assert_eq!([site.function(), site.class()].map(label), ["sell", "Shop"]);
    let errors = file.nodes_with(Role::ERROR).count();
    assert!(errors >= 2);
    assert_eq!(Java.syntax_errors(&source(&broken)), errors);
}

#[test]
fn depth_does_not_need_stack() {
    const DEPTH: usize = 20_000;
    let check = || {
        for (open, close) in [("(", ")"), ("a + ", ""), ("x -> {f(", ");}"), ("(", "")] {
            let (open, close) = (open.repeat(DEPTH), close.repeat(DEPTH));
            let file = parse(&format!("class A {{ int a = {open}\nb\n{close}; }}"));
            assert_eq!(Site::line(&file, 2).unwrap().text(), Some("b"));
        }
    };
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    thread.spawn(check).unwrap().join().unwrap();
}
