//! Tests of the public API.

mod codrep;
mod edits;
mod project;
mod structure;
mod tokens;

use repairkit_core::{FrontEnd, ParsedFile, Site, SourceFile};
use repairkit_java::Java;

const SHOP: &str = r#"package shop;

import java.util.List;

class Shop {
    int stock = 1, sold;
    static { LIMIT = 2; }
    {
        stock = 3;
    }
    Shop(int start, String... names) {
        this(start + 4);
    }
    /** Sells. */
    @Override
    int sell(List<List<Item>> items) {
        // Just above.
        stock--; sold++; // Trailing.
        if (a) {
        } else if (b) {
            items.forEach((item, i) ->
                item.take(5));
        }
        Runnable task = new Runnable() {
            public void run() {
                log("a \"b\" // c");
            }
        };
        switch (stock) { case 6: break; }
        return stock >> 7;
    }
    enum Size {
        SMALL(8),
        LARGE {
            int weight() { return 9; }
        };
        int weight() { return 10; }
    }
    record Item(int price) {
        Item {
            check(price);
        }
    }
    interface Till {
        int FEE = 11;
        void open(int code);
    }
}
"#;

fn source(text: &str) -> SourceFile {
    SourceFile::new("Shop.java", text).unwrap()
}

fn parse(text: &str) -> ParsedFile {
    Java.parse(source(text)).unwrap()
}

fn texts(text: &str) -> Vec<String> {
    Vec::from_iter(parse(text).root().tokens().texts().map(String::from))
}

/// The line that holds `needle`.
fn line_of(file: &ParsedFile, needle: &str) -> Site {
    let offset = file.source().text().find(needle).unwrap();
    Site::line(file, file.position(offset as u32).line).unwrap()
}

fn assert_same(a: &ParsedFile, b: &ParsedFile) {
    let nodes = |file: &ParsedFile| -> Vec<_> {
        let nodes = file.root().subtree();
        let parent = |node: repairkit_core::Node<'_>| node.parent().map(|parent| parent.id());
        nodes
            .map(|n| (n.kind(), n.field(), n.role(), n.span(), parent(n)))
            .collect()
    };
    assert_eq!(nodes(a), nodes(b));
    assert!(a.root().tokens().eq(b.root().tokens()));
}
