use repairkit_corpus::{ImportOptions, LineOptions, ParallelFiles, Split};
use repairkit_corpus::{file_pairs, import_methods};
use repairkit_java::Java;
use repairkit_js::JavaScript;

use super::samples;
use crate::{Folder, assert_says};

fn files(folder: &Folder, name: &str, source: &[u8], target: &str) -> ParallelFiles {
    let source = folder.write(&format!("{name}.buggy"), source);
    ParallelFiles::new(source, folder.write(&format!("{name}.fixed"), target))
}

#[test]
fn given_splits_are_kept_and_a_method_is_one_hunk() {
    let folder = Folder::new();
    let method = |value: &str| format!("int f ( ) {{ return {value} ; }}");
    let pairs = |name, values: &[&str]| {
        let source = String::from_iter(values.iter().map(|value| method(value) + " \r\n"));
        let target = format!("{}\n", method("0")).repeat(values.len());
        files(&folder, name, source.as_bytes(), &target)
    };
    let mut options = ImportOptions::default();
    options.validation = Some(pairs("valid", &["b"]));
    options.test = Some(pairs("test", &["c", "c"]));
    let train = pairs("train", &["\"a  a\"", "c"]);
    import_methods(&train, &Java, &options, &folder.path("data"), |_| {}).unwrap();

    let expected: [&[&str]; 3] = [&["\"a  a\""], &["b"], &["c", "c"]];
    for (split, values) in Split::ALL.into_iter().zip(expected) {
        let samples = samples(&folder, &Java, &[split]);
        assert_eq!(samples.len(), values.len());
        for (sample, value) in samples.iter().zip(values) {
            assert_eq!(sample.buggy.text().unwrap(), method(value) + "\n");
            assert_eq!(sample.fixed.text().unwrap(), method("0") + "\n");
        }
    }
}

#[test]
fn a_bad_line_is_named() {
    let folder = Folder::new();
    let import = |source: &[u8]| {
        let files = files(&folder, "all", source, &"function () { }\n".repeat(4));
        let (options, data) = (ImportOptions::default(), folder.path("data"));
        import_methods(&files, &JavaScript, &options, &data, |_| {})
    };
    let manifest = import(b"function (a) {}\nfunction ( {\nb() {}\nc() {}").unwrap();
    assert!(manifest.skipped[0].path.ends_with("all.buggy:2"));
    let manifest = import(b"a() {\r}\nb() {}\nc() {}\nd() {}").unwrap();
    assert_eq!(manifest.skipped[0].kind, "CR line ends");
    assert_says(import(b"a\nb\n\xe9\nd"), "all.buggy … line 3 … UTF-8");
}

#[test]
fn the_functions_of_a_commit_stay_together_and_are_taken_whole() {
    let folder = Folder::new();
    for (commit, function) in (0..3).flat_map(|commit| [(commit, 1), (commit, 2)]) {
        for (side, value) in [("before", "a"), ("after", "b")] {
            let text = format!("function() {{\n  f({commit}, {function});\n  return {value};\n}}");
            folder.write(&format!("in/50/{side}/{commit:040}_{function}.js"), text);
        }
    }
    let (mut options, data) = (LineOptions::default(), folder.path("data"));
    options.whole = true;
    file_pairs(&folder.path("in"), &JavaScript, &options, &data, |_| {}).unwrap();
    for split in Split::ALL {
        let [first, second] = &samples(&folder, &JavaScript, &[split])[..] else {
            panic!("{split} does not have one commit");
        };
        assert_eq!(first.id.split('_').next(), second.id.split('_').next());
        assert_eq!(first.buggy.text().unwrap().lines().count(), 4);
        assert!(first.fixed.text().unwrap().ends_with("return b;\n}"));
    }
}
