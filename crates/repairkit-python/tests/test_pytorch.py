"""Pickling, a DataLoader's workers, and Hugging Face's tokenizers."""

import pickle
from itertools import islice

import pytest
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

import repairkit


class Frequent(repairkit.Representation):
    name = "FREQUENT"

    def fit(self, samples):
        return len(samples)

    def write(self, site, out):
        out.marker(f"<{self.state}>")
        out.operands(site, out.name)


class Pieces(repairkit.Representation):
    name = "PIECES"
    kinds = ("call", "binary", "line")
    takes_hunks = True

    def __init__(self, split=None):
        self.split = split

    def write(self, site, out):
        if site.kind != "line":
            return out.operands(site, lambda operand: out.name(operand, self.split))
        out.marker("<in-function>" if site.function else "<top>")
        out.line(site, self.split)


class Encode:
    def __init__(self, codec):
        self.codec = codec

    def __call__(self, samples):
        return [(it.id, tuple(self.codec.encode(it.buggy))) for it in samples]


class Stream(IterableDataset):
    def __init__(self, data):
        self.data = data

    def __iter__(self):
        worker = get_worker_info()
        return islice(self.data.samples("test"), worker.id, None, worker.num_workers)


def copied(value):
    return pickle.loads(pickle.dumps(value))


def test_files_and_sites_are_equal_after_pickling():
    script = repairkit.parse("a.ts", "\ufeffif (é < 2 * n)\r\n  f(a, g(b, c)); // note\r\n")
    java = repairkit.parse("A.java", "class A {\n  int f() { return 1; }\n}")
    sites = [*script.sites(), script.line(2), script.hunk(1, 2), script.hunk(2, 1), java.line(2)]
    sites += [sites[0].with_operator("||"), java.line(2).replace("int g;")]
    assert copied(sites) == sites and len({*sites, *copied(sites)}) == len(sites)
    assert copied(script) == script != java

    sample = script.sites()[1].mutate("wrong-operator", seed=3)
    assert (copied(sample).buggy, copied(sample).fixed) == (sample.buggy, sample.fixed)


def test_a_pickled_file_still_reads_its_imports(tmp_path):
    (tmp_path / "lib.js").write_text("export function move(x, y) {}")
    (tmp_path / "a.js").write_text("import { move } from './lib.js';\nmove(y, x);")
    [site] = repairkit.parse(tmp_path / "a.js").sites()
    codec = repairkit.Codec("rk-PROJECT")
    tokens, stored = codec.encode(site), pickle.dumps(site)
    assert codec.encode(pickle.loads(stored)) == tokens
    (tmp_path / "lib.js").unlink()
    assert codec.encode(pickle.loads(stored)) != tokens


def test_samples_keep_all_they_have_and_share_their_file(data):
    samples = list(data.samples("test"))
    keys = ["id", "bug", "variant", "project", "commit", "is_correct", "buggy", "fixed"]
    for copy, sample in zip(copied(samples), samples, strict=True):
        assert [getattr(copy, key) for key in keys] == [getattr(sample, key) for key in keys]
    assert pickle.dumps(samples).count(samples[0].fixed.file.text.encode()) == 1


def test_a_codec_keeps_what_it_was_fitted_on(data, model):
    [site] = repairkit.parse("a.js", "poll(100, tick);").sites()
    fitted = repairkit.Codec("TF1", data=data)
    assert copied(fitted).encode(site) == fitted.encode(site) != repairkit.Codec("TF1").encode(site)
    assert copied(model.codec).encode(site) == model.codec.encode(site)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_the_workers_of_a_data_loader_read_a_data_set(data, method):
    codec = repairkit.Codec(Frequent(), data=data)
    expected = sorted((key, source) for key, source, _ in data.encode("test", codec))
    options = {"num_workers": 2, "multiprocessing_context": method, "timeout": 120}
    for samples in [list(data.samples("test")), Stream(data)]:
        loader = DataLoader(samples, batch_size=16, collate_fn=Encode(codec), **options)
        assert sorted(row for batch in loader for row in batch) == expected


def test_a_line_is_decoded_with_the_spacing_of_its_source():
    repairkit.check_representation(Pieces())
    line = repairkit.parse("a.js", "  if (i<n /* rows */) grow( i );").line(1)
    codec, fixed = repairkit.Codec(Pieces()), "if (i<=n /* rows */) grow( i );"
    assert codec.encode(line) == ["<top>", *line.tokens]
    target = codec.encode_target(line, line.replace(fixed))
    assert target[:4] == ["if", "(", "i", "<="]
    assert codec.decode(line, target) == fixed


def test_a_tokenizer_splits_names_and_loses_nothing():
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained("google-t5/t5-small")
    representation = Pieces(repairkit.Subwords(tokenizer))
    repairkit.check_representation(representation)
    file = repairkit.parse("a.js", "f(rowCount, '{ 名 }');")
    codec, [call], line = copied(repairkit.Codec(representation)), file.sites(), file.line(1)
    assert codec.encode(call)[:3] == ["row", "##Count", ","]
    assert codec.decode(call, codec.encode_target(call, call.swap(0, 1))) == "f('{ 名 }', rowCount)"
    tokens = ["column" if token == "row" else token for token in codec.encode_target(line, line)]
    assert codec.decode(line, tokens) == "f(columnCount, '{ 名 }');"

    for split in [tokenizer.tokenize, tokenizer]:
        with pytest.raises(repairkit.RepresentationError, match="Subwords"):
            repairkit.Codec(Pieces(split)).encode(call)
    with pytest.raises(repairkit.UsageError, match="offsets"):
        repairkit.Subwords("google-t5/t5-small")
