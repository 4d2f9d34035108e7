use std::fs;

use repairkit_seq2seq::{Device, Error, Model, Precision, Side};

use crate::messages::assert_refused;
use crate::{loss, swaps, tiny, trained};

fn folder_and_model() -> (tempfile::TempDir, Model) {
    let model = trained(&tiny(1, ""), &swaps(0..5));
    (tempfile::tempdir().unwrap(), model)
}

#[test]
fn a_saved_model_scores_as_before() {
    let (folder, pairs) = (tempfile::tempdir().unwrap(), swaps(0..30));
    let mut model = trained(&tiny(20, ""), &pairs);
    model.set_metadata("mine".into());
    for (precision, tolerance) in [(Precision::Full, 0.0), (Precision::Half, 2e-3)] {
        let path = folder.path().join("a/model");
        model.save(&path, precision).unwrap();
        let loaded = Model::load(path, &Device::cpu()).unwrap();
        assert!((loss(&loaded, &pairs) - loss(&model, &pairs)).abs() <= tolerance);
        assert_eq!(loaded.metadata(), model.metadata());
        assert_eq!(loaded.settings(), model.settings());
    }
    assert_eq!(fs::read_dir(folder.path().join("a")).unwrap().count(), 1);
}

#[test]
fn saving_leaves_a_folder_with_other_things_alone() {
    let (folder, model) = folder_and_model();
    for name in ["model.json", "weights.safetensors"] {
        let path = folder.path().join(name);
        fs::write(&path, "another program's").unwrap();
        let saved = model.save(folder.path(), Precision::Full);
        assert!(matches!(saved, Err(Error::Occupied { .. })));
        assert_eq!(fs::read(path).unwrap(), b"another program's");
    }
}

#[test]
fn weights_that_could_not_be_read_back_replace_nothing() {
    let (folder, mut model) = folder_and_model();
    model.save(folder.path(), Precision::Half).unwrap();
    (model.set_embeddings(Side::Source, |_| Some([70_000.0; 12]))).unwrap();
    assert_refused(model.save(folder.path(), Precision::Half), &["holds 70000"]);
    Model::load(folder.path(), &Device::cpu()).unwrap();
}

#[test]
fn a_damaged_or_newer_model_is_refused_by_name() {
    let (folder, model) = folder_and_model();
    let load = |name: &str, change: &dyn Fn(Vec<u8>) -> Vec<u8>| {
        let folder = tempfile::tempdir_in(&folder).unwrap();
        model.save(folder.path(), Precision::Full).unwrap();
        let path = folder.path().join(name);
        fs::write(&path, change(fs::read(&path).unwrap())).unwrap();
        Model::load(folder.path(), &Device::cpu())
    };
    for name in ["weights.safetensors", "model.json"] {
        let cut = load(name, &|bytes| bytes[..bytes.len() - 9].to_vec());
        assert_refused(cut, &[&format!("{name} is damaged")]);
    }
    for (old, new, cause) in [
        ("_version\":2", "_version\":3", "format version 3"),
        ("decoder_size\":24", "decoder_size\":25", "settings need"),
    ] {
        let replaced = |bytes| String::from_utf8(bytes).unwrap().replace(old, new).into();
        assert_refused(load("model.json", &replaced), &[cause]);
    }
}
