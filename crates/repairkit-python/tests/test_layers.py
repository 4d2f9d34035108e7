import multiprocessing
import pickle
import subprocess
import sys

import pandas
import pytest
from conftest import binary

import repairkit


def test_a_site_is_read_mutated_encoded_and_decoded():
    file = repairkit.parse("a.ts", "function wait(ms: number) {\n  é.poll(() => 1, ms);\n}")
    [site] = file.sites()
    assert (site.kind, site.line, site.column, site.base.name) == ("call", 2, 3, "é")
    assert [it.type for it in site.operands] == ["function", "unknown"]
    assert (site.function.name, site.function.parameters) == ("wait", ["ms"])
    assert site.node.parent.kind == "ExpressionStatement"
    assert site.operands.index(site.operands[1]) == 1
    assert {it.parent for it in site.node.children} == {site.node}
    assert site == file.sites()[0] != site.swap(0, 1)
    assert file.line(2).tokens[:3] == ["é", ".", "poll"]

    sample = site.mutate("swapped-arguments")
    assert sample.buggy.text == site.swap(0, 1).text == "é.poll(ms, () => 1)"
    assert sample.buggy.text in sample.buggy.file.text
    assert site.mutate("wrong-operator") is None
    codec = repairkit.Codec("WT1", "CONTEXT")
    assert codec.encode(sample.buggy) == ["é", ".", "poll", "(", "ms", ",", "<function>", ")"]
    assert codec.encode_target(sample.buggy, site) == ["<swap:1:2>"]
    assert codec.decode(sample.buggy, ["<swap:1:2>"]) == site.text


def test_a_data_set_goes_into_a_data_frame_and_encodes_as_the_binary_exports_it(data, tmp_path):
    frame = pandas.DataFrame(data.records("test", with_files=True))
    assert len(frame) == data.manifest.splits.test.samples > 300
    assert list(frame.is_correct) == list(frame.buggy == frame.fixed)
    assert all(row.buggy in row.file for row in frame.itertuples())
    assert len(list(data.samples("train", limit=10, bug="swapped-operands"))) == 10

    binary("dataset", "export", data.__fspath__(), "--repr", "TF1", "--out", tmp_path / "text")
    exported = pandas.read_json(tmp_path / "text/test.jsonl", lines=True, dtype=False)
    expected = [(it.id, tuple(it.source), tuple(it.target)) for it in exported.itertuples()]
    assert data.encode("test", "TF1") == expected


def test_hugging_face_takes_a_data_set(data):
    import datasets

    rows = datasets.Dataset.from_list(data.records("train", limit=20))
    assert rows["buggy"] == [it.buggy.text for it in data.samples("train", limit=20)]


def test_history_is_mined(tmp_path):
    git = ["git", "-C", tmp_path, "-c", "user.name=A", "-c", "user.email=a@example.com"]
    subprocess.run([*git, "init"], check=True)
    for code in ["f(a < b);", "f(a <= b);"]:
        (tmp_path / "a.js").write_text(code + "\n")
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "-m", "Fix the bound"], check=True)
    [row] = repairkit.mine(tmp_path, out=tmp_path / "data", fixes=True).records("train")
    assert (row["buggy"], row["fixed"], row["is_fix"]) == ("f(a < b);", "f(a <= b);", True)


def test_a_model_predicts_and_scores_as_the_binary_does(data, model, tmp_path):
    [site] = repairkit.parse("a.js", "poll(100, tick);").sites()
    [prediction] = model.predict([site], beam=3)
    assert prediction.candidates[0].text == "poll(tick, 100)"
    assert prediction.suspicion > 0
    assert model.codec.decode(site, prediction.candidates[0].tokens) == "poll(tick, 100)"
    assert model.training.steps == 300
    assert model.training.keys() == repairkit.Training.__annotations__.keys()

    scores = repairkit.evaluate(data, model, device="cpu", out=tmp_path / "ours.jsonl")
    assert scores == binary(
        "eval", data.__fspath__(), "--model", model.__fspath__(), "--device", "cpu"
    )
    assert scores.groups[0].system.top_1.interval.low > 0.5
    paired = repairkit.evaluate(data, model, device="cpu", compare=tmp_path / "ours.jsonl")
    assert {it.p_value for it in paired.comparisons} == {1}


def test_a_model_shows_its_attention_and_its_embeddings(model):
    [site] = repairkit.parse("a.js", "poll(100, tick);").sites()
    [prediction] = model.predict([site], beam=2, attention=True)
    best = prediction.candidates[0]
    assert prediction.source == ["poll", "(", "100", ",", "tick", ")"]
    assert [sum(row) for row in best.attention] == pytest.approx([1] * 7, abs=1e-4)
    # The model does not know `tick`, so it can only copy it.
    place = best.tokens.index("tick")
    assert best.copying[place] > 0.5 and best.attention[place][4] > 0.5

    source, target = model.embeddings(), model.embeddings("target")
    assert "tick" not in source and len(source["poll"]) == 16 and source["poll"] != target["poll"]
    assert [len(state) for state in model.states(site)] == [32] * 7
    with pytest.raises(repairkit.UsageError, match="source, target"):
        model.embeddings("both")


def test_plain_values_get_intervals_and_paired_tests():
    score = repairkit.exact_match([1, 3, None, 1], 5)
    assert score.interval.low < score.value == 0.75
    assert repairkit.mcnemar([True, True, False, True], [True, False, False, False]).p_value == 0.5


def test_pass_at_k_and_codebleu_score_plain_values():
    assert repairkit.pass_at_k([[True, False, False, False], [False] * 2], 2).value == 0.25
    fix, renamed = "int f(int a) { return a+1; }", "int f(int b) { return b + 1; }"
    score = repairkit.codebleu([fix], [renamed], "java")
    assert score.ngrams < score.value < score.syntax == score.data_flow == 100
    with pytest.raises(repairkit.Error, match="k must be"):
        repairkit.pass_at_k([[True]], 2)


def test_each_kind_of_error_has_its_class(data, tmp_path):
    [site] = repairkit.parse("a.js", "a < b").sites()
    for kind, text, attempt in [
        (repairkit.SourceError, "a.js: syntax error", lambda: repairkit.parse("a.js", "f(")),
        (repairkit.SourceError, "line 9", lambda: site.file.line(9)),
        (repairkit.FileError, "missing.js", lambda: repairkit.fix("missing.js")),
        (repairkit.UsageError, "WT1", lambda: repairkit.Codec("nothing")),
        (repairkit.UsageError, "--no-such", lambda: repairkit.command("check", no_such=1)),
        (repairkit.UsageError, "--predictions", lambda: repairkit.evaluate(data)),
        (repairkit.UsageError, "--from", lambda: repairkit.train(data, "m", from_="a", preset="b")),
        (repairkit.UsageError, "--max-lines", lambda: repairkit.mine(".", out="d", max_hunks=1)),
        (repairkit.UsageError, "sole-changes", lambda: repairkit.evaluate(data, "m", only="x")),
        (repairkit.UsageError, "from 1", lambda: repairkit.exact_match([0, 1])),
        (repairkit.DecodeError, "decode", lambda: repairkit.Codec("WT1").decode(site, ["x"])),
        (repairkit.DataError, "manifest", lambda: repairkit.Dataset(tmp_path)),
        (repairkit.DataError, "manifest", lambda: repairkit.train(tmp_path, tmp_path / "m")),
        (repairkit.ModelError, "model.json", lambda: repairkit.evaluate(data, tmp_path)),
        (repairkit.StudyError, "rowz", lambda: repairkit.run_study({"rowz": []}, tmp_path)),
    ]:
        with pytest.raises(kind, match=text):
            attempt()


def test_other_processes_get_data_and_models_and_a_fork_does_not_hang(data, model):
    model.predict([])
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        scores = pool.apply(repairkit.evaluate, (data, model), {"limit": 10, "device": "cpu"})
    assert scores.samples == 10
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(data.records, ("test",)).get(60) == data.records("test")
        answer = pool.apply_async(repairkit.evaluate, (data, model))
        with pytest.raises(repairkit.Error, match="spawn"):
            answer.get(60)


def test_a_fork_has_workers_after_a_transformer_was_only_opened(data, tmp_path):
    repairkit.train(data, tmp_path / "model", preset="transformer", steps=1, device="cpu")
    script = """
import multiprocessing, pickle, sys, repairkit
repairkit.Model(sys.argv[1]).codec
data = pickle.load(sys.stdin.buffer)
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply_async(data.encode, ("test", repairkit.Codec("WT1"))).get(60)
"""
    command = [sys.executable, "-c", script, tmp_path / "model"]
    subprocess.run(command, input=pickle.dumps(data), check=True)
