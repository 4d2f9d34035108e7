//! CodeBLEU on real parsers.

use repairkit_core::FrontEnd;
use repairkit_java::Java;
use repairkit_js::JavaScript;
use repairkit_score::{CodeBleuScore, Error, ReportSettings, Tokeniser};

fn score(
    front_end: &dyn FrontEnd,
    reference: &str,
    candidate: &str,
) -> Result<CodeBleuScore, Error> {
    let mut settings = ReportSettings::default();
    settings.resamples = 0;
    CodeBleuScore::of_texts(
        &[reference],
        &[candidate],
        front_end,
        Tokeniser::Lexer,
        &settings,
    )
}

/// N-grams, weighted n-grams, syntax and data flow, to three decimals.
fn parts(front_end: &dyn FrontEnd, reference: &str, candidate: &str) -> [f64; 4] {
    let score = score(front_end, reference, candidate).unwrap();
    let parts = [
        score.ngrams,
        score.weighted_ngrams,
        score.syntax.unwrap(),
        score.data_flow.unwrap(),
    ];
    parts.map(|part| (part * 1e3).round() / 1e3)
}

/// Expected values are those of the Python package `codebleu` 0.7.0.
#[test]
fn java_agrees_with_the_public_program() {
    for (reference, candidate, expected) in [
        (
            "int f ( int a , int b ) { int c = a + b ; return c ; }",
            "int f ( int a , int b ) { int c = a ; return c * 2 ; }",
            [74.171, 75.105, 50.0, 50.0],
        ),
        (
            "void g ( int n ) { for ( int i = 0 ; i < n ; i ++ ) { sum += i ; } }",
            "void g ( int n ) { for ( int i = 1 ; i <= n ; i ++ ) sum = sum + n ; }",
            [57.437, 58.811, 53.333, 75.0],
        ),
        (
            "T h ( List < T > all ) { T last = null ; for ( T one : all ) last = one ; return last ; }",
            "T h ( List < T > all ) { for ( T one : all ) return one ; return null ; }",
            [55.819, 57.442, 38.462, 25.0],
        ),
        (
            "void k ( ) { if ( open ) log ( 1 ) ; else log ( 2 ) ; while ( more ( ) ) open = next ; }",
            "void k ( ) { if ( open ) log ( 1 ) ; log ( 2 ) ; if ( more ( ) ) open = next ; }",
            [82.422, 78.848, 72.222, 66.667],
        ),
    ] {
        assert_eq!(parts(&Java, reference, candidate), expected, "{reference}");
    }
}

/// The same package parses JavaScript into other trees, so its syntax match is not ours.
#[test]
fn javascript_agrees_with_it_but_for_syntax() {
    let (reference, candidate, mut expected) = (
        "function f ( a ) { var n = a . length ; while ( n > 0 ) n -- ; return n ; }",
        "function f ( a ) { var n = a . size ; return n - 1 ; }",
        [44.992, 47.344, 38.462, 71.429],
    );
    // Four of 11 subtrees match: `a.length`, its declarator, its declaration and `n > 0`.
    expected[2] = 36.364;
    assert_eq!(parts(&JavaScript, reference, candidate), expected);
}

#[test]
fn spacing_and_comments_count_for_nothing_and_names_only_as_ngrams() {
    let reference = "function f(a) { let b; b = a * 2; return b; }";
    let spaced = "function f( a ) {\n  let b; // later\n  b = a*2;\n  return b;\n}\n";
    assert_eq!(parts(&JavaScript, reference, spaced), [100.0; 4]);
    let [ngrams, _, rest @ ..] = parts(&JavaScript, reference, &reference.replace('b', "z"));
    assert!(ngrams < 100.0 && rest == [100.0; 2]);
    let [.., syntax, data_flow] = parts(&JavaScript, reference, &reference.replace("= a", "= b"));
    assert!(syntax == 100.0 && data_flow < 100.0);
}

#[test]
fn a_broken_candidate_keeps_its_ngrams_and_a_broken_reference_is_an_error() {
    let (whole, broken) = ("let a = b + c ;", "let a = b + ;");
    let [ngrams, _, rest @ ..] = parts(&JavaScript, whole, broken);
    assert!(ngrams > 0.0 && rest == [0.0; 2]);
    let error = score(&JavaScript, broken, whole).unwrap_err().to_string();
    assert!(error.starts_with("reference 1: syntax error"), "{error}");
}

#[test]
fn deep_nesting_neither_overflows_the_stack_nor_takes_for_ever() {
    let code = format!("void f() {{ {} a = b; }}", "while (a) if (b) ".repeat(1000));
    assert_eq!(parts(&Java, &code, &code), [100.0; 4]);
}
