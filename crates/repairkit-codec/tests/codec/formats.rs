//! What each representation writes.

use repairkit_codec::{Error, Input};
use repairkit_core::Protocol;

use crate::{codecs, fitted, site, source};

/// Gives `fn` and the first argument of `startPoll` the type `function`, and the second `number`.
/// The 300 names that follow are more frequent than any that the tests use.
fn training() -> String {
    let idioms: String = (0..300)
        .map(|n| format!("idiom{n} + idiom{n}; idiom{n} - idiom{n};"))
        .collect();
    format!("startPoll(() => {{}}, 5); startPoll(fn, delay); {idioms}")
}

#[track_caller]
fn check_under(protocol: Protocol, name: &str, code: &str, expected: &str) {
    let tokens = source(&fitted(name, protocol, &training()), &site(code));
    assert_eq!(tokens.join(" "), expected, "{name} of {code}");
}

#[track_caller]
fn check(name: &str, code: &str, expected: &str) {
    check_under(Protocol::Strict, name, code, expected);
}

const CALL: &str = "timer.startPoll(fn, 100)";
const BINARY: &str = "rowCount < 10";

#[test]
fn calls() {
    let head = "Program ExpressionStatement CallExpression MemberExpression Identifier timer Identifier startPoll";
    for (name, expected) in [
        ("WT1", "timer . startPoll ( fn , 100 )"),
        ("WT2", "timer . start <CAMEL> Poll ( fn , Number )"),
        ("DB1", "ID timer . ID startPoll ( ID fn , LIT 100 )"),
        (
            "DB2",
            "ID timer . ID startPoll ( ID unknown fn , LIT number 100 )",
        ),
        ("DB3", "ID timer . ID startPoll ( ID unknown , LIT number )"),
        ("FS1", "timer . startPoll ( function , number )"),
        ("FS2", "timer . startPoll ( arg0 function , arg1 number )"),
        ("FS3", "timer . startPoll ( ID function , LIT number )"),
        (
            "FS4",
            "timer . startPoll ( arg0 ID function , arg1 LIT number )",
        ),
        ("AST1", &format!("{head} Identifier fn Literal 100")),
        (
            "AST2",
            &format!("{head} Identifier function fn Literal number 100"),
        ),
        (
            "AST3",
            &format!("{head} Identifier function Literal number"),
        ),
        ("AST4", "CallExpression Identifier Identifier Literal"),
    ] {
        check(name, CALL, expected);
        check_under(Protocol::Paper, name, CALL, expected);
    }
    check("TF1", CALL, "Var_1 . Method_1 ( Var_2 , Number_1 )");
    let typed = "Var_1 . Method_1 ( Method_2 , Number_1 )";
    check_under(Protocol::Paper, "TF1", CALL, typed);
}

#[test]
fn binary_expressions() {
    for (name, expected) in [
        ("WT1", "rowCount < 10"),
        ("WT2", "row <CAMEL> Count < Number"),
        ("DB1", "ID rowCount < LIT 10"),
        ("DB2", "ID unknown rowCount < LIT number 10"),
        ("DB3", "ID unknown < LIT number"),
        ("TF1", "Var_1 < Number_1"),
        (
            "AST1",
            "Program ExpressionStatement BinaryExpression operator < left Identifier rowCount right Literal 10",
        ),
        ("AST4", "BinaryExpression Identifier Literal"),
    ] {
        check(name, BINARY, expected);
    }
    for name in ["FS1", "FS2", "FS3", "FS4", "AST2", "AST3"] {
        let outcome = codecs(name).encode_source(Input::new(&site(BINARY)));
        let is_refused = matches!(outcome, Err(Error::NotApplicable { .. }));
        assert!(is_refused, "{name}");
    }
}

#[test]
fn calls_beyond_the_papers() {
    check(
        "WT1",
        "new Timer(100, () => {}, [], -x)",
        "new Timer ( 100 , <function> , <array> , <expr> )",
    );
    check(
        "FS2",
        "f(1, 'a', null)",
        "f ( arg0 number , arg1 string , arg2 null )",
    );
    check(
        "AST1",
        "new T(a, {})",
        "Program ExpressionStatement NewExpression Identifier T Identifier a Literal <object>",
    );
}

#[test]
fn wt2_splits_names() {
    check(
        "WT2",
        "WebGLBuffer + MAX_SIZE",
        "Web <CAMEL> GL <CAMEL> Buffer + MAX SIZE",
    );
    check("WT2", "utf8Text + _x12y", "utf 8 Text + x 12 y");
    check("WT2", "größeÄ + $aB", "größeÄ + $a <CAMEL> B");
    check(
        "WT2",
        "f(0, 1, 2, '1', 'a', true)",
        "f ( 0 , 1 , Number , 1 , String , true )",
    );
}

#[test]
fn tf1_keeps_idioms_and_numbers_the_rest() {
    check(
        "TF1",
        "idiom7(this, null, idiom299)",
        "idiom7 ( this , null , idiom299 )",
    );
    check(
        "TF1",
        "a.f(b, a, 'b', 'c', 'b', 7)",
        "Var_1 . Method_1 ( Var_2 , Var_1 , String_1 , String_2 , String_1 , Number_1 )",
    );
}

#[test]
fn source_that_spells_a_marker_is_escaped() {
    check(
        "WT1",
        "f('<unk>', '<START_BUG>', '<array>', [])",
        r"f ( \<unk> , \<START_BUG> , \<array> , <array> )",
    );
    check("WT2", "String + 's'", r"\String + String");
    check("WT2", "a_in_b in c", r"a \in b in c");
    check("DB1", "ID + '<CAMEL>'", r"ID \ID + LIT \<CAMEL>");
    let tf1 = fitted("TF1", Protocol::Strict, "Var_1 + 1");
    assert_eq!(source(&tf1, &site("Var_1 - x")), [r"\Var_1", "-", "Var_1"]);
}

#[test]
fn a_string_with_spaces_is_one_token() {
    let tokens = source(&codecs("WT1"), &site("'a \"b\"\\n' + ''"));
    assert_eq!(tokens, ["a \"b\"\n", "+", ""]);
}
