"""Models in Python as rows of a study."""

import json
import math
import os
import signal
import subprocess
import sys
import time

import pytest
from conftest import EXAMPLES, TINY

import repairkit

SAMPLES = {"training": 60, "validation": 10, "test": 40}


class Memorised(repairkit.Trainable):
    """Learns how pairs rearrange their tokens, by where the source has its `100`."""

    name = "memorised"
    batch_size = 7

    def __init__(self):
        self.orders = {}

    def fit(self, training, validation, settings):
        assert not self.orders and (len(training), len(validation)) == (60, 10)
        for source, target in training:
            self.orders[source.index("100")] = [source.index(token) for token in target]
        self.parameter_count, self.seed = len(self.orders), settings.seed
        yield 2.0
        yield 1.0, 1.5

    def propose(self, sources, beam):
        assert len(sources) <= 7 and beam == 5
        for source in sources:
            target = [source[place] for place in self.orders[source.index("100")]]
            yield [(["nonsense"], -9.0), (target, -3.0), (target, -1.0)]

    def score(self, pairs):
        return [-4.0 for _ in pairs]

    def save(self, folder):
        (folder / "seed").write_text(str(self.seed))


def study(data, *rows):
    keys = {"data": data, "bugs": ["swapped-arguments"], "samples": SAMPLES}
    return keys | {"base": {"steps": 2, **TINY}, "rows": [*rows]}


def row_folders(run):
    return [
        run / "rows" / it["folder"] for it in json.loads((run / "run.json").read_text())["rows"]
    ]


def test_a_row_gets_every_figure_of_a_built_in_one(data, tmp_path):
    own = {"model": Memorised(), "vary": {"representation": ["WT1", "DB1"]}, "name": "own"}
    seen = []
    report = repairkit.run_study(
        study(data, {"name": "lstm"}, own),
        tmp_path,
        seed=[3, 4],
        progress=lambda *it: seen.append(it),
    )
    lstm, words, _ = report.tables[0].rows[:3]
    assert words.model == "WT1, python:memorised"
    assert {key for key in lstm if lstm[key] is not None} <= {
        key for key in words if words[key] is not None
    }
    assert (words.top_1, words.ceiling, words.compared_as) == (1, 1, "source")
    paired = next(table for table in report.tables if table.section == "paired")
    assert {"model", "representation"} <= {it.question for it in paired.rows}
    assert seen.count(("training", 2, 2)) == 6

    folder = row_folders(tmp_path)[3]
    outcome = json.loads((folder / "row.json").read_text())["outcome"]
    assert (outcome["parameters"], outcome["pairs"]) == (2, 60)
    assert [(it["step"], it["loss"]) for it in outcome["training"]["validations"]] == [(2, 1.5)]
    assert (folder / "model/seed").read_text() == "4"
    predictions = map(json.loads, (folder / "predictions.jsonl").read_text().splitlines())
    # A bug's fix is 3 above the code as written. A correct site has no change that decodes.
    assert {(*it["scores"], it["suspicion"]) for it in predictions} == {(-1, -9, 3), (-1, -9, None)}
    assert json.loads((folder / "examples.jsonl").read_text().splitlines()[0])["reference"]


def test_a_row_is_trained_again_unless_it_is_taken_as_unchanged(data, tmp_path):
    def steps(**options):
        seen, rows = [], study(data, {"model": Memorised()})
        repairkit.run_study(rows, tmp_path, progress=lambda *it: seen.append(it), **options)
        return seen.count(("training", 2, 2))

    assert [steps(), steps(), steps(assume_unchanged=True)] == [1, 1, 0]


class Loosen(repairkit.Trainable):
    name = "loosen"

    def fit(self, training, validation, settings):
        changes = (zip(source, target, strict=True) for source, target in training)
        self.changes = {old: new for change in changes for old, new in change if old != new}

    def propose(self, sources, beam):
        return [[([self.changes.get(it, it) for it in source], -1.0)] for source in sources]

    def score(self, pairs):
        return [-2.0] * len(pairs)


def test_rows_of_lines_and_of_imported_tokens(tmp_path):
    for side, operator in [("buggy", "<"), ("fixed", "<=")]:
        lines = (f"function f{n} ( a ) {{ return a {operator} b{n} ; }}\n" for n in range(100))
        (tmp_path / side).write_text("".join(lines))
    files = {"source": tmp_path / "buggy", "target": tmp_path / "fixed"}
    for name, options in [("tokens", {}), ("lines", {"language": "javascript"})]:
        repairkit.command("dataset import", out=tmp_path / name, **files, **options)
        rows = [{"model": Loosen(), "representation": "LINE"}]
        report = repairkit.run_study(
            {"data": tmp_path / name, "rows": rows}, tmp_path / f"{name}-run"
        )
        row = report.tables[0].rows[0]
        assert (row.top_1, row.get("unfiltered_in_beam")) == (1, 1 if options else None)


@pytest.mark.parametrize(
    ("method", "answer", "kind", "text"),
    [
        ("propose", lambda *_: [], repairkit.ModelError, "0 answers for"),
        (
            "propose",
            lambda _, batch, __: [[("a b", 0)]] * len(batch),
            repairkit.ModelError,
            "list of",
        ),
        ("score", lambda _, batch: [math.nan] * len(batch), repairkit.ModelError, "finite"),
        ("fit", lambda *_: 1 / 0, ZeroDivisionError, "zero"),
    ],
)
def test_a_fault_of_the_model_is_named(data, tmp_path, method, answer, kind, text):
    faulty = type("Faulty", (Memorised,), {method: answer})()
    with pytest.raises(kind, match=text):
        repairkit.run_study(study(data, {"model": faulty}), tmp_path)


def test_what_cannot_go_with_it_is_refused(data, tmp_path):
    with pytest.raises(repairkit.UsageError, match="study's row"):
        repairkit.evaluate(data, Memorised())
    with pytest.raises(repairkit.StudyError, match="its own weights"):
        repairkit.run_study(study(data, {"model": Memorised(), "embedding": "cbow"}), tmp_path)


def test_ctrl_c_stops_it_between_batches(data, tmp_path):
    batches = []

    class Slow(Memorised):
        batch_size = 1

        def propose(self, sources, beam):
            if not batches:
                os.kill(os.getpid(), signal.SIGINT)
            batches.append(sources)
            time.sleep(0.5)
            return super().propose(sources, beam)

    with pytest.raises(KeyboardInterrupt):
        repairkit.run_study(study(data, {"model": Slow()}), tmp_path)
    assert len(batches) < 5


def test_the_example_fine_tunes_t5(corpus, tmp_path):
    command = [sys.executable, EXAMPLES / "fine_tune_t5.py", corpus, tmp_path]
    command += ["--samples", "64", "4", "8"]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert "DB1 → CONTEXT, python:t5-small" in printed
    outcome = json.loads((row_folders(tmp_path)[2] / "row.json").read_text())["outcome"]
    assert (outcome["parameters"], outcome["training"]["step"]) == (60_506_624, 4)
