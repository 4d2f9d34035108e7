//! Rule-made edits, and patches that cannot compile.

use repairkit_core::{Edit, FrontEnd, ParsedFile, Site};
use repairkit_java::Java;
use repairkit_js::JavaScript;
use repairkit_propose::{Request, UndeclaredNames};

use crate::{java, js, open, options};

/// Line 2 of a method, in a class with these words after its name.
fn in_method(header: &str, line: &str) -> (ParsedFile, &'static dyn FrontEnd) {
    let members = "int rows; int low() { int foreign; } int high() { }";
    let method = "void f(int i, int n, String s, boolean done) {";
    (
        java(&format!(
            "class A {header} {{ {members} {method}\n{line}\nuse(kept); }} }}"
        )),
        &Java,
    )
}

fn in_function(line: &str) -> (ParsedFile, &'static dyn FrontEnd) {
    let others = "function g(foreign) { $(user.name); }";
    (
        js(&format!(
            "{others} async function f(i, n, user) {{\n{line}\nuse(kept); }}"
        )),
        &JavaScript,
    )
}

fn offered((file, front_end): &(ParsedFile, &dyn FrontEnd)) -> Vec<String> {
    let mut request = Request::line(file, 2, *front_end).unwrap();
    request.top = 1000;
    let found = open("rk-rules", &options()).suggest(&request).unwrap();
    found
        .iter()
        .map(|it| it.patch().unwrap().new_line())
        .collect()
}

#[test]
fn each_rule_makes_its_edit() {
    let method = |line| in_method("", line);
    for (file, fixes) in [
        (
            method("use(i < n);"),
            &[
                "use(i <= n);",
                "use(n < i);",
                "use(i < rows);",
                "use(i < n - 1);",
            ][..],
        ),
        (
            method("put(i, low());"),
            &[
                "put(low(), i);",
                "put(i, high());",
                "put(i);",
                "put(i, low(), n);",
            ],
        ),
        (
            method("if (s.isEmpty()) n = 0;"),
            &[
                "if (!s.isEmpty()) n = 0;",
                "if (s == null || s.isEmpty()) n = 0;",
                "if (s.isEmpty() && !done) n = 0;",
                "while (s.isEmpty()) n = 0;",
                "if (s.isEmpty()) n += 0;",
                "if (s.isEmpty()) n = 1;",
            ],
        ),
        (
            method("s.trim();"),
            &["if (s != null) s.trim();", "return s.trim();"],
        ),
        (method("use(s.trim());"), &["use(s);"]),
        (
            method("if (!done && i > 0) { }"),
            &["if (done && i > 0) { }", "if (i > 0) { }"],
        ),
        (
            in_function("n = load(user.id).size;"),
            &[
                "n = (await load(user.id)).size;",
                "n = load(user?.id).size;",
                "n = load(user.name).size;",
            ],
        ),
        (
            in_function("return await i == n;"),
            &["return i == n;", "return await i === n;"],
        ),
    ] {
        let found = offered(&file);
        for fix in fixes {
            assert!(
                found.iter().any(|it| it == fix),
                "{fix} is not in {found:#?}"
            );
        }
    }
}

#[test]
fn rules_keep_to_the_scope_the_types_and_the_language() {
    let found = offered(&in_method("", "use(i == n, s);")).join("\n");
    for wrong in ["foreign", "===", "use(s == n, s", "s + 1", "await"] {
        assert!(!found.contains(wrong), "{wrong} is in {found}");
    }
}

#[test]
fn only_a_name_that_cannot_be_there_is_undeclared() {
    let (script, plain) = (in_function("let kept = i;"), in_method("", "int kept = i;"));
    let derived = in_method("extends B", "int kept = i;");
    for ((file, front_end), patch, is_undeclared) in [
        (&script, "let kept = foreign;", true),
        (&script, "let kept = name;", true),
        (&script, "let other = i;", true),
        (
            &script,
            "let kept = n.foreign + { missing: undefined };",
            false,
        ),
        (&script, "let kept = $(Math.max(n), g);", false),
        (&script, "let kept = user.map((each) => each);", false),
        (&script, "let kept = encodeURI(JSON.parse(atob(n)));", false),
        (&script, "let kept = alert(localStorage, __dirname);", false),
        (&script, "let kept = length;", true),
        (&plain, "int kept = i; notifyAll();", false),
        (&plain, "int kept = missing;", true),
        (&plain, "int kept = missing();", true),
        (&plain, "int kept = MISSING;", true),
        (&plain, "i = 0;", true),
        (
            &plain,
            "int kept = rows + high() + Math.abs(s.length());",
            false,
        ),
        (&derived, "int kept = missing();", false),
        (&derived, "int kept = foreign;", true),
    ] {
        let site = Site::line(file, 2).unwrap();
        let patched = front_end.edited(&site, &Edit::new(site.span().unwrap(), patch));
        let found = UndeclaredNames::new(&site)
            .unwrap()
            .are_in(&patched.unwrap());
        assert_eq!(found, is_undeclared, "{patch}");
    }
}
