//! Code with probes compiles, and does what it did without them.

use repairkit_core::{FrontEnd, SourceFile};
use repairkit_java::Java;
use repairkit_js::JavaScript;

use crate::installed::is_installed;
use crate::{Project, has};

#[track_caller]
fn assert_same_output(front_end: &dyn FrontEnd, name: &str, text: &str, command: &str) {
    let file = front_end
        .parse(SourceFile::new(name, text).unwrap())
        .unwrap();
    let probed = front_end
        .probed(&file, 1, &Vec::from_iter(1..40))
        .unwrap()
        .text;
    let [plain, with_probes] =
        [text, &probed].map(|text| Project::new(&[(name, text)]).shell(command));
    assert!(!plain.is_empty());
    assert_eq!(plain, with_probes);
}

#[test]
fn javascript() {
    let text = r"#!/usr/bin/env node
'use strict'
const log = console.log
class A { constructor() { this.a = 1 } }
class B extends A { b = () => ({ c: 1 }); constructor() { super()
  log(this.a, this.b()) } }
new B
outer: for (const n of [1, 2, 3])
  if (n === 1)
    continue outer
  else if (n === 2) log('two')
  else
    do
      log(n)
    while (false)
;[0].map((n) =>
  n ||
  (n ?
    'a' :
    'b')).forEach(function () { 'use strict'; log(this, arguments[0]) })
log(new Function(`return ${() => { return 5 }}`)()(), new Error().stack.match(/js:(\d+)/)[1]) // no newline";
    if has("node") {
        assert_same_output(&JavaScript, "a.js", text, "node a.js");
    }
}

#[test]
fn typescript() {
    let text = "declare const console: { log(value: unknown): void };
export declare function outside(): void;
namespace Types { export type Size = number; }
const enum Colour { Red = 1 }
function size(text: string): Types.Size;
function size(text?: string): Types.Size {
  return text !== undefined &&
    text.length > 0
    ? text.length
    : Colour.Red;
  function hoisted() {}
}
export const sizes: number[] = [1, undefined].filter((value) => value !== undefined);
console.log([size('ab'), sizes]);
";
    let modules = std::env::var("REPAIRKIT_NODE_MODULES");
    if is_installed("REPAIRKIT_NODE_MODULES", modules.is_ok()) {
        let options = "--strict --allowUnreachableCode false --module nodenext --lib es2020";
        let command = format!(
            "'{}/.bin/tsc' {options} a.ts && node a.js",
            modules.unwrap()
        );
        assert_same_output(&JavaScript, "a.ts", text, &command);
    }
}

#[test]
fn java() {
    let text = r#"public class A {
    sealed interface Shape permits Square {}
    record Square(int side) implements Shape { Square { if (side < 0)
        throw new Error(); } }
    static final int ONE = 1;
    static { System.out.println(ONE); }
    A() { this(ONE); }
    A(int n) { }
    static int of(Object shape, int n) {
        if (!(shape instanceof Square square))
            return 0;
        outer:
        for (
            int i = 0; i < 3; i++)
            switch (i) {
                case ONE -> n++;
                case 2 -> { break outer; }
                default -> System.out.println(i);
            }
        switch (n) { case 0: n--; default: }
        return switch (n) {
            case 0 -> throw new Error();
            case 2 -> switch (n) { default -> (square.side()) + 1; };
            default -> { yield n; }
        };
    }
    public static void main(String[] none) {
        new A();
        Runnable print = () -> { System.out.println(of(new Square(4), 1) + " " + new Error().getStackTrace()[0].getLineNumber()); };
        print.run();
    }
} // no newline"#;
    if has("javac") {
        assert_same_output(
            &Java,
            "A.java",
            text,
            "javac -Werror -Xlint:all,-fallthrough A.java && java A",
        );
    }
}
