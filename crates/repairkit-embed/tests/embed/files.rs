use std::{env, fs, process::Command};

use repairkit_embed::{Embeddings, Error, Method, Settings, train};

const AWKWARD: [&str; 10] = [
    "plain",
    "two words",
    "a\nb\r\n",
    "\t",
    "",
    "\\n",
    "\\u{20}",
    "\\u{}",
    "é\u{a0}\u{2028}",
    "\\ ",
];

fn awkward() -> Embeddings {
    train([AWKWARD; 2], &Settings::new(Method::Glove), |_| {}).unwrap()
}

fn load(text: &str) -> Result<Embeddings, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("vectors.txt");
    fs::write(&path, text).unwrap();
    Embeddings::load(path)
}

#[test]
fn any_token_and_every_bit_survive_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let (saved, path) = (awkward(), folder.path().join("my vectors.txt"));
    saved.save(&path).unwrap();
    let loaded = Embeddings::load(&path).unwrap();
    assert_eq!(loaded.tokens(), AWKWARD);
    assert_eq!(loaded.matrix(), saved.matrix());

    let text = fs::read_to_string(path).unwrap();
    assert!(text.starts_with("10 100\nplain "));
    assert!(text.contains("\ntwo\\u{20}words ") && text.contains("\n\\n "));
}

#[test]
#[ignore = "needs gensim in the interpreter that PYTHON names"]
fn gensim_opens_a_saved_file_and_we_open_its_copy() {
    let folder = tempfile::tempdir().unwrap();
    let saved = awkward();
    saved.save(folder.path().join("ours")).unwrap();
    let copy = "from gensim.models import KeyedVectors as K\n\
                K.load_word2vec_format('ours').save_word2vec_format('theirs')";
    let mut python = Command::new(env::var("PYTHON").unwrap_or("python3".into()));
    let status = python.args(["-c", copy]).current_dir(&folder).status();
    assert!(status.unwrap().success());
    let loaded = Embeddings::load(folder.path().join("theirs")).unwrap();
    assert_eq!(loaded.tokens(), AWKWARD);
    assert_eq!(loaded.matrix(), saved.matrix());
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    for text in [
        "2 2\na 1 0\nb -0.5 2e-3",
        "\u{feff}2 2\r\na 1 0 \r\nb -0.5 2e-3 \r\n\r\n",
    ] {
        let embeddings = load(text).unwrap();
        assert_eq!(embeddings.tokens(), ["a", "b"]);
        assert_eq!(embeddings.matrix(), [1.0, 0.0, -0.5, 0.002]);
    }
}

#[test]
fn a_damaged_file_is_named_with_its_line() {
    for (text, cause) in [
        ("", "line 1: expected the number of tokens"),
        ("1 0\na\n", "line 1: expected the number of tokens"),
        ("2 2\na 1 0\n", "line 1: expected 2 tokens, found 1"),
        ("2 2\na 1 0\nb 1", "line 3: expected 2 numbers, found 1"),
        ("1 2\na 1 nan\n", "line 2: `nan` is not a finite number"),
        ("99999999999 99999999999\na 1\n", "line 2: expected 9"),
    ] {
        let message = load(text).unwrap_err().to_string();
        assert!(
            message.contains(&format!("vectors.txt: {cause}")),
            "{message}"
        );
    }
}

#[test]
fn neighbours_are_ranked_by_cosine() {
    let embeddings = load("4 2\nx 1 0\nback -1 0\nzero 0 0\nnear 4 3\n").unwrap();
    let nearest = embeddings.nearest("x", 10).unwrap();
    let ranked: Vec<_> = nearest.iter().map(|n| (n.token, n.similarity)).collect();
    assert_eq!(ranked, [("near", 0.8), ("zero", 0.0), ("back", -1.0)]);
    assert!(matches!(
        embeddings.nearest("y", 1),
        Err(Error::UnknownToken(_))
    ));
}

#[test]
fn a_table_follows_the_vocabulary_and_tells_markers_apart() {
    let embeddings = load("2 2\na 1 2\nb 3 4\n").unwrap();
    let table = embeddings.table(["b", "<s>", "</s>", "a"], 7);
    assert_eq!(
        (&table[..2], &table[6..]),
        (&[3.0, 4.0][..], &[1.0, 2.0][..])
    );
    assert_ne!(table[2..4], table[4..6]);
    assert_eq!(table, embeddings.table(["b", "<s>", "</s>", "a"], 7));
}

#[test]
fn glove_vectors_are_read_and_binary_ones_are_named() {
    let embeddings = load("the 1 0\n. . . -0.5 2e-3\n").unwrap();
    assert_eq!(embeddings.tokens(), ["the", ". . ."]);
    assert_eq!(embeddings.matrix(), [1.0, 0.0, -0.5, 0.002]);

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, [&b"1 1\nthe "[..], &1.0f32.to_le_bytes()].concat()).unwrap();
    let message = Embeddings::load(&file).unwrap_err().to_string();
    assert!(message.contains("is binary"), "{message}");
}
