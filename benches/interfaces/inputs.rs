//! The inputs of one size. Each grows in proportion to it.

use std::fmt::Write;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use repairkit::files::{WalkOptions, walk};
use repairkit::workflow::{Monitor, MutateOptions, Toolkit};
use repairkit_js::JavaScript;

use crate::Result;

const FILES: usize = 10;
/// One bundle would outweigh all other files of a size.
const MOST_BYTES: u64 = 50_000;
const CART: &str = include_str!("../../examples/cart/cart.js");
const CART_TESTS: &str = include_str!("../../examples/cart/cart.test.js");
const FIX: &str = "--- a/cart0.js\n+++ b/cart0.js\n@@ -17 +17 @@
-  return goods > FREE_SHIPPING_FROM ? goods : goods + SHIPPING;
+  return goods >= FREE_SHIPPING_FROM ? goods : goods + SHIPPING;\n";

pub fn steps(size: usize) -> usize {
    4 * size
}

pub fn write(packages: &Path, size: usize, folder: &Path) -> Result {
    let files = draw(packages, FILES * size)?;
    for (path, text) in &files {
        save(folder.join("corpus").join(path), text)?;
    }
    let planting = MutateOptions::new(folder.join("corpus"), folder.join("data"));
    Toolkit::builtin().mutate(&planting, &Monitor::default())?;
    history(&files, folder)?;

    let rows = r#"rows = [{ representation = "WT1" }, { representation = "DB2" }]"#;
    let base = format!("base = {{ steps = {}, beam = 5 }}", steps(size));
    let study = format!("data = 'data'\nbugs = ['wrong-operator']\n{rows}\n{base}\n");
    save(folder.join("study.toml"), &study)?;

    let copies = (1..5 * size).map(|copy| format!("function copy{copy}() {{\n{CART}}}\n"));
    save(
        folder.join("long.js"),
        &copies.fold(CART.into(), |all: String, copy| all + &copy),
    )?;
    save(folder.join("fix.diff"), FIX)?;
    project(size, &folder.join("project"))
}

/// Files with a comparison that [`history`] can change.
fn draw(packages: &Path, count: usize) -> Result<Vec<(PathBuf, String)>> {
    let mut options = WalkOptions::default();
    options.honours_gitignore = false;
    let mut paths = walk(packages, &JavaScript, &options)?.paths;
    paths.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(0));
    let read = |path: PathBuf| {
        let is_small = path.metadata().ok()?.len() <= MOST_BYTES;
        let text = is_small.then(|| fs::read_to_string(&path).ok())??;
        let relative = path.strip_prefix(packages).ok()?;
        text.contains(" === ").then(|| (relative.to_owned(), text))
    };
    let files: Vec<_> = paths.into_iter().filter_map(read).take(count).collect();
    match files.len() {
        found if found < count => Err(format!("{count} files are needed, and {found} fit").into()),
        _ => Ok(files),
    }
}

/// A repository that adds each file, and then changes one of its lines.
fn history(files: &[(PathBuf, String)], folder: &Path) -> Result {
    let mut commits = String::new();
    for (path, text) in files {
        for text in [&text.replacen(" === ", " !== ", 1), text] {
            writeln!(
                commits,
                "commit refs/heads/main\ncommitter <> 0 +0000\ndata 3\nFix"
            )?;
            writeln!(
                commits,
                "M 644 inline {}\ndata {}\n{text}",
                path.display(),
                text.len()
            )?;
        }
    }
    save(folder.join("commits"), &commits)?;
    let mut git = Command::new("sh");
    git.args([
        "-c",
        "git init -q -b main history && git -C history fast-import --quiet",
    ]);
    git.stdin(File::open(folder.join("commits"))?);
    match git.current_dir(folder).status()?.success() {
        true => Ok(()),
        false => Err("git cannot write the history".into()),
    }
}

/// Copies of the example `cart` with their tests. Only the first has its bug.
fn project(modules: usize, folder: &Path) -> Result {
    let mut tests = String::new();
    for module in 0..modules {
        let name = format!("cart{module}");
        let comparison = if module == 0 { " > " } else { " >= " };
        save(
            folder.join(format!("{name}.js")),
            &CART.replace(" > ", comparison),
        )?;
        let own = CART_TESTS.replace("./cart", &format!("./{name}"));
        writeln!(
            tests,
            "{{\n{}}}",
            own.replace("test(\"", &format!("test(\"{name}: "))
        )?;
    }
    save(folder.join("cart.test.js"), &tests)?;
    save(
        folder.join("package.json"),
        include_str!("../../examples/cart/package.json"),
    )
}

fn save(path: PathBuf, text: &str) -> Result {
    fs::create_dir_all(path.parent().unwrap_or(&path))?;
    Ok(fs::write(path, text)?)
}
