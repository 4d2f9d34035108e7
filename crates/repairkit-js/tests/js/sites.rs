use repairkit_core::{FrontEnd, LineError, Node, Operand, ParsedFile, Role, Site, TokenKind};
use repairkit_js::JavaScript;

use crate::{parse, parse_as, site};

fn signature(function: Node<'_>) -> String {
    let names = Vec::from_iter(function.parameter_names());
    format!("{}({})", function.name().unwrap_or("-"), names.join(" "))
}

fn joined(file: &ParsedFile) -> String {
    Vec::from_iter(file.root().tokens().texts()).join(" ")
}

fn describe(operand: &Operand) -> String {
    format!("{} {} {}", operand.kind, operand.value_type, operand.name)
}

#[test]
fn an_operand_is_a_name_a_kind_and_a_type() {
    for (operand, expected) in [
        ("x", "ID unknown x"),
        ("undefined", "ID undefined undefined"),
        ("a.undefined", "ID unknown undefined"),
        ("((a.b.c))", "ID unknown c"),
        ("a[i]", "ID unknown a"),
        ("a.b(x)", "ID unknown b"),
        ("a++", "ID unknown a"),
        ("a?.b", "ID unknown b"),
        ("this", "LIT object this"),
        ("'abc'[0]", "LIT unknown abc"),
        ("'it is'", "LIT string it is"),
        (r#""a\"\n\u0041""#, "LIT string a\"\nA"),
        (r"'\ud800'", "LIT string \u{fffd}"),
        ("0x10", "LIT number 16"),
        ("010", "LIT number 8"),
        ("1_0.50", "LIT number 10.5"),
        ("1e21", "LIT number 1e+21"),
        (".5", "LIT number 0.5"),
        ("10n", "LIT number 10"),
        ("false", "LIT boolean false"),
        ("null", "LIT null null"),
        ("/a b/g", "LIT regex /a b/g"),
        ("() => {}", "LIT function <function>"),
        ("{ a }", "LIT object <object>"),
        ("[1]", "LIT object <array>"),
        ("[1][0]", "ID unknown <expr>"),
        ("-1", "ID unknown <expr>"),
        ("...rest", "ID unknown <expr>"),
    ] {
        let call = format!("f({operand}, 1)");
        let site = site(&call, &call);
        assert_eq!(describe(&site.operands()[0]), expected);
        assert_eq!(site.text_of(&site.operands()[0]), Some(operand));
    }
    let long = format!("'{}' + 1", "é".repeat(300));
    assert_eq!(site(&long, &long).operands()[0].name, "é".repeat(200));
}

#[test]
fn a_call_has_a_base_only_if_its_callee_is_dotted() {
    for (text, base, callee) in [
        ("a.b.c(x, y)", Some("b"), "c"),
        ("a[i](x, y)", None, "a"),
        ("a?.b(x, y)", Some("a"), "b"),
        ("new A(x, y)", None, "A"),
    ] {
        let site = site(text, text);
        let call = site.as_call().unwrap();
        assert_eq!(call.base.as_ref().map(|it| &*it.name), base);
        assert_eq!(call.callee.name, callee);
    }
}

#[test]
fn the_paper_keeps_a_subset() {
    let file = parse(
        "f(a); f(a, 1); f(a, b, c); new F(a, b); f(a, -1); f?.(a, b); f(a?.b, c); [].push(a, b);
         a < b.c; a && b; a ?? b; a ** b; -a + b;",
    );
    let sites = JavaScript.sites(&file);
    let kept = sites.iter().filter(|site| site.is_paper_site());
    assert_eq!(sites.len(), 12);
    assert!(kept.filter_map(Site::text).eq(["f(a, 1)", "a < b.c"]));
}

#[test]
fn a_site_reaches_its_context_and_its_callee() {
    let text = "class A { n = 1; grow(by, [to], max = 9) { if (x) return this.grow(1, 2); } }
                a.b.grow = (...sizes) => 0; const o = { grow: function (size) {} };";
    let site = site(text, "this.grow(1, 2)");
    assert_eq!(site.statement().unwrap().text(), "return this.grow(1, 2);");
    let class = site.class().unwrap();
    assert_eq!(site.function().unwrap().name(), Some("grow"));
    assert_eq!(class.name(), Some("A"));
    let members = class
        .outermost(Role::FUNCTION | Role::FIELD)
        .map(Node::kind);
    assert!(members.eq(["PropertyDefinition", "MethodDefinition"]));
    let functions = site.file().unwrap().nodes_with(Role::FUNCTION);
    let signatures = Vec::from_iter(functions.map(signature));
    assert_eq!(signatures, ["grow(by to max)", "grow(sizes)", "grow(size)"]);
}

#[test]
fn a_method_takes_nothing_from_its_class_or_its_decorators() {
    let file = parse(
        "class Point { [key](v) {} 'a-b'(p) {} @Query(() => User) find(id, name) {}
           @Transform((v) => v) set(a, b) {} }",
    );
    let methods = Vec::from_iter(file.root().outermost(Role::FUNCTION).map(signature));
    assert_eq!(methods, ["-(v)", "-(p)", "find(id name)", "set(a b)"]);
}

#[test]
fn a_memo_is_made_once_and_may_use_another() {
    let file = parse("a;");
    assert_eq!(*file.memo(|file| u16::from(*file.memo(|_| 7_u8)) + 1), 8);
    assert_eq!((*file.memo(|_| 0_u8), *file.memo(|_| 0_u16)), (7, 8));
}

#[test]
fn tokens_cover_the_code_and_skip_comments() {
    let text = "#!/bin/node\nclass A { #p = a.in / /x'/g /* c */ + `t${1}u`; j = <b c='d'>it's {e}<i/> </b> }";
    let file = parse(text);
    let tokens: Vec<_> = file.root().tokens().collect();
    assert_eq!(
        joined(&file),
        "class A { #p = a . in / /x'/g + `t${ 1 } u` ; j = < b c = 'd' > it's { e } < i / > </ b > }"
    );
    let kind = |text| tokens.iter().find(|token| token.text == text).unwrap().kind;
    assert_eq!(
        ["class", "in", "/x'/g"].map(kind),
        [TokenKind::Keyword, TokenKind::Identifier, TokenKind::Regex]
    );

    let file = parse_as("a.ts", "let m: Map<A, B<C>> = f<D>((x: E) => x! >> 1);");
    assert_eq!(
        joined(&file),
        "let m : Map < A , B < C > > = f < D > ( ( x : E ) => x ! >> 1 ) ;"
    );
}

#[test]
fn a_line_is_its_code() {
    let file = parse("if (a) {\n\n  // why\n} else if (x) { // note\n\tf(); g(`a\nb`);\n}\n");
    let text = |line| Site::line(&file, line).map(|site| site.text().unwrap().to_owned());
    assert_eq!(text(4).unwrap(), "} else if (x) {");
    assert_eq!(text(5).unwrap(), "f(); g(`a");
    assert_eq!(text(0), Err(LineError::Zero));
    assert_eq!(text(2), Err(LineError::Blank(2)));
    assert_eq!(text(3), Err(LineError::Comment(3)));
    let is_past =
        |error| matches!(error, LineError::PastTheEnd { line, last, .. } if (line, last) == (8, 7));
    assert!(text(8).is_err_and(is_past));
    let site = Site::line(&file, 4).unwrap();
    assert_eq!(site.statement().unwrap().kind(), "IfStatement");
}
