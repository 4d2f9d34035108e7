use std::fs;

use repairkit_seq2seq::{Device, Error, Model, Precision, Side};

use crate::{swaps, tiny, trained};

#[test]
fn a_saved_model_scores_as_before() {
    let (folder, pairs) = (tempfile::tempdir().unwrap(), swaps(0..30));
    let mut model = trained(&tiny(20), &pairs);
    model.set_metadata("mine".into());
    for (precision, tolerance) in [(Precision::Full, 0.0), (Precision::Half, 2e-3)] {
        model
            .save(folder.path().join("a/model"), precision)
            .unwrap();
        let loaded = Model::load(folder.path().join("a/model"), &Device::cpu()).unwrap();
        assert!(
            (loaded.try_loss(&pairs).unwrap().unwrap() - model.try_loss(&pairs).unwrap().unwrap())
                .abs()
                <= tolerance
        );
        assert_eq!(
            (loaded.metadata(), loaded.settings()),
            (model.metadata(), model.settings())
        );
    }
    assert_eq!(fs::read_dir(folder.path().join("a")).unwrap().count(), 1);
}

#[test]
fn saving_leaves_a_folder_with_other_things_alone() {
    let (folder, model) = (
        tempfile::tempdir().unwrap(),
        trained(&tiny(1), &swaps(0..5)),
    );
    for name in ["model.json", "weights.safetensors"] {
        fs::write(folder.path().join(name), "another program's").unwrap();
        assert!(matches!(
            model.save(folder.path(), Precision::Full),
            Err(Error::Occupied { .. })
        ));
        assert_eq!(
            fs::read(folder.path().join(name)).unwrap(),
            b"another program's"
        );
    }
}

#[test]
fn weights_that_could_not_be_read_back_replace_nothing() {
    let (folder, mut model) = (
        tempfile::tempdir().unwrap(),
        trained(&tiny(1), &swaps(0..5)),
    );
    model.save(folder.path(), Precision::Half).unwrap();
    (model.set_embeddings(Side::Source, |_| Some([70_000.0; 12]))).unwrap();
    let refusal = model.save(folder.path(), Precision::Half).unwrap_err();
    assert!(refusal.to_string().contains("holds 70000"), "{refusal}");
    Model::load(folder.path(), &Device::cpu()).unwrap();
}

#[test]
fn a_damaged_or_newer_model_is_refused_by_name() {
    let (folder, model) = (
        tempfile::tempdir().unwrap(),
        trained(&tiny(1), &swaps(0..5)),
    );
    let refusal = |name: &str, change: &dyn Fn(Vec<u8>) -> Vec<u8>| {
        let folder = tempfile::tempdir_in(&folder).unwrap();
        model.save(folder.path(), Precision::Full).unwrap();
        let path = folder.path().join(name);
        fs::write(&path, change(fs::read(&path).unwrap())).unwrap();
        Model::load(folder.path(), &Device::cpu())
            .unwrap_err()
            .to_string()
    };
    let cut = |bytes: Vec<u8>| bytes[..bytes.len() - 9].to_vec();
    let replaced = |from: &'static str, to: &'static str| {
        move |bytes| {
            String::from_utf8(bytes)
                .unwrap()
                .replace(from, to)
                .into_bytes()
        }
    };
    assert!(refusal("weights.safetensors", &cut).contains("weights.safetensors is damaged"));
    assert!(refusal("model.json", &cut).contains("model.json is damaged"));
    assert!(
        refusal("model.json", &replaced("_version\":2", "_version\":3"))
            .contains("format version 3")
    );
    assert!(
        refusal(
            "model.json",
            &replaced("decoder_size\":24", "decoder_size\":25")
        )
        .contains("settings need")
    );
}
