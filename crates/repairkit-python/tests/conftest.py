"""Tests of the installed wheel. REPAIRKIT_BINARY names the binary to compare it with."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

import repairkit

EXAMPLES = Path(__file__).parents[3] / "examples"
TINY = {
    "batch_size": 32,
    "warmup_steps": 10,
    "learning_rate": 0.02,
    "embedding_size": 16,
    "encoder_size": 16,
    "decoder_size": 32,
    "min_count": 60,
    "beam": 5,
}


def binary(*arguments):
    words = [os.environ["REPAIRKIT_BINARY"], *map(str, arguments), "--format", "json"]
    return json.loads(subprocess.run(words, capture_output=True, check=False).stdout)


@pytest.fixture(autouse=True)
def ctrl_c_is_heard():
    # A process that a script starts in the background ignores the signal, and would train for ever.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def examples(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    for project in "abc":
        (folder / project).mkdir()
        lines = (f"if ({project}{n} < size) poll({project}{n}, 100);\n" for n in range(50))
        (folder / project / "index.js").write_text("".join(lines))
    return folder


@pytest.fixture(scope="session")
def data(corpus, tmp_path_factory):
    return repairkit.mutate(corpus, tmp_path_factory.mktemp("data") / "data")


@pytest.fixture(scope="session")
def model(data, tmp_path_factory):
    out = tmp_path_factory.mktemp("model") / "model"
    return repairkit.train(data, out, steps=300, settings=TINY, device="cpu")
