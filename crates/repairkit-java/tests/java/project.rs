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

fn describe(it: &Declaration) -> String {
    let parameters = it
        .parameters
        .iter()
        .map(|it| format!(" {}:{}", it.name, it.type_name.as_ref().unwrap()));
    let result = it.type_name.as_ref().map(|name| format!(" -> {name}"));
    [it.name.clone()]
        .into_iter()
        .chain(parameters)
        .chain(result)
        .collect()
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
        let found = view(
            "src/test/java/shop/A.java",
            &format!("package shop; {import} class A {{}}"),
        )
        .lookup(name);
        assert_eq!(found.len(), count, "{import} {name}");
        assert!(
            found.iter().all(|it| it.path().ends_with(file)),
            "{found:?}"
        );
    }
}

#[test]
fn a_field_has_the_members_of_its_type_and_of_the_supertypes() {
    let view = view(
        "src/main/java/shop/A.java",
        "package shop; class A { Cart cart; Item[] items; int }",
    );
    assert_eq!(
        names(&view.lookup("A.cart")[0].members()),
        ["add", "size", "clear"]
    );
    assert!(view.lookup("A.items")[0].members().is_empty());
    assert!(view.lookup("Helper").is_empty());
    let item = &view.lookup("Item")[0];
    assert_eq!(names(&item.members()), ["name", "price"]);
    assert_eq!(
        describe(item.signatures()[0].declaration()),
        "Item name:String price:int"
    );
}

#[test]
fn a_file_sees_its_own_text_and_not_the_projects_copy() {
    let view = view(
        "src/main/java/util/Base.java",
        "package util; import shop.*; public class Base { int buggy; }",
    );
    assert_eq!(
        names(&view.lookup("Cart")[0].members()),
        ["add", "size", "buggy"]
    );
    assert_eq!(names(&view.imported()), ["Cart", "Item"]);
    let siblings = view.siblings();
    assert_eq!(
        siblings
            .iter()
            .map(|it| it.path().file_stem().unwrap())
            .collect::<Vec<_>>(),
        ["Item", "Text"]
    );
}

#[test]
fn an_outline_has_each_member_with_its_types() {
    let outline = |text: &str| {
        Java.module_system()
            .unwrap()
            .outline(&crate::source(text))
            .unwrap()
    };
    let found = outline(crate::SHOP);
    assert_eq!(
        found,
        outline(&format!("\u{feff}{}", crate::SHOP.replace('\n', "\r\n")))
    );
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
    assert_eq!(
        (&*describe(field), field.is_exported, field.is_static),
        ("m -> Map<K, ? extends V>[]", false, true)
    );
}
