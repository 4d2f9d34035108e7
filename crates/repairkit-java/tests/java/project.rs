//! What a file learns from the other files of its project.

use repairkit_core::{
    Declaration, FrontEnd, MemoryFiles, Project, ProjectView, SourceFile, Symbol,
};
use repairkit_java::Java;

const FILES: [(&str, &str); 8] = [
    (
        "src/main/java/shop/Cart.java",
        "package shop; import util.Base; class Cart extends Base<Item> { void add(Item item) {} public int size() {} }",
    ),
    (
        "src/main/java/shop/Item.java",
        "package shop; record Item(String name, int price) {}",
    ),
    (
        "src/main/java/shop/Broken.java",
        "package shop; class Broken { int }",
    ),
    ("src/main/java/shop/notes.txt", ""),
    (
        "src/main/java/util/Base.java",
        "package util; public class Base<T> { public int size() {} void clear() {} }",
    ),
    (
        "src/main/java/util/Item.java",
        "package util; public class Item {}",
    ),
    (
        "src/main/java/util/Text.java",
        "package util; public class Text { static void pad(String text) {} static void pad(String text, int width) {} enum Side { LEFT } }",
    ),
    (
        "src/test/java/shop/Helper.java",
        "package shop; class Helper {}",
    ),
];

fn view(path: &str, text: &str) -> ProjectView {
    let project = Project::new(MemoryFiles::from_iter(FILES), &Java);
    let source = SourceFile::new(path, text).unwrap().with_project(&project);
    Java.parse(source).unwrap().project()
}

fn describe(declaration: &Declaration) -> String {
    let mut text = declaration.name.clone();
    for parameter in &declaration.parameters {
        let written = parameter.type_name.as_ref().unwrap();
        text += &format!(" {}:{written}", parameter.name);
    }
    let result = declaration.type_name.as_ref();
    text + &result.map_or(String::new(), |name| format!(" -> {name}"))
}

/// The names of the members of what a name means.
fn members(view: &ProjectView, name: &str) -> String {
    names(&view.lookup(name)[0].members()).join(" ")
}

fn names(symbols: &[Symbol]) -> Vec<&str> {
    symbols.iter().map(Symbol::name).collect()
}

#[test]
fn each_kind_of_import_finds_its_declarations() {
    for (import, name, file, count) in [
        ("import util.Text;", "Text.pad", "util/Text.java", 2),
        ("import util.*;", "Text.pad", "util/Text.java", 2),
        ("import static util.Text.pad;", "pad", "util/Text.java", 2),
        ("import static util.Text.*;", "pad", "util/Text.java", 2),
        ("import util.Text.Side;", "Side.LEFT", "util/Text.java", 1),
        ("import util.Item;", "Item", "util/Item.java", 1),
        ("import util.*;", "Item", "shop/Item.java", 1),
        ("", "Helper", "shop/Helper.java", 1),
        ("import java.util.Item;", "Item", "", 0),
        ("", "Text", "", 0),
        ("", "Broken", "", 0),
    ] {
        let text = format!("package shop; {import} class A {{}}");
        let found = view("src/test/java/shop/A.java", &text).lookup(name);
        assert_eq!(found.len(), count, "{import} {name}");
        let is_right = |symbol: &Symbol| symbol.path().ends_with(file);
        assert!(found.iter().all(is_right), "{found:?}");
    }
}

#[test]
fn a_field_has_the_members_of_its_type_and_of_the_supertypes() {
    let view = view(
        "src/main/java/shop/A.java",
        "package shop; class A { Cart cart; Item[] items; int }",
    );
    assert_eq!(members(&view, "A.cart"), "add size clear");
    assert_eq!(members(&view, "A.items"), "");
    assert!(view.lookup("Helper").is_empty());
    assert_eq!(members(&view, "Item"), "name price");
    let constructor = describe(view.lookup("Item")[0].signatures()[0].declaration());
    assert_eq!(constructor, "Item name:String price:int");
}

#[test]
fn a_file_sees_its_own_text_and_not_the_projects_copy() {
    let view = view(
        "src/main/java/util/Base.java",
        "package util; import shop.*; public class Base { int buggy; }",
    );
    assert_eq!(members(&view, "Cart"), "add size buggy");
    assert_eq!(names(&view.imported()), ["Cart", "Item"]);
    let siblings = view.siblings();
    let stems = siblings.iter().flat_map(|file| file.path().file_stem());
    assert_eq!(Vec::from_iter(stems), ["Item", "Text"]);
}

#[test]
fn an_outline_has_each_member_with_its_types() {
    let system = Java.module_system().unwrap();
    let outline = |text: &str| system.outline(&crate::source(text)).unwrap();
    let found = outline(crate::SHOP);
    let saved = format!("\u{feff}{}", crate::SHOP.replace('\n', "\r\n"));
    assert_eq!(found, outline(&saved));
    assert_eq!((&*found.package, found.imports.len()), ("shop", 1));
    let members: Vec<_> = found.declarations[0].members.iter().map(describe).collect();
    let expected = [
        "stock -> int",
        "sold -> int",
        "Shop start:int names:String[]",
        "sell items:List<List<Item>> -> int",
        "Size",
        "Item",
        "Till",
    ];
    assert_eq!(members, expected);

    let class =
        &outline("class A extends B implements C, D<E> { private static Map<K,? extends V> m[]; }")
            .declarations[0];
    let field = &class.members[0];
    assert_eq!(class.supertypes, ["B", "C", "D<E>"]);
    assert_eq!(describe(field), "m -> Map<K, ? extends V>[]");
    assert!(field.is_static && !field.is_exported);
}
