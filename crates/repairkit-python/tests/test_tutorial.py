"""The researcher's tutorial, on made-up files in the benchmarks' layouts and with few steps."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from conftest import EXAMPLES


def write(path: Path, text: str):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def lay_out_benchmarks(runs: Path):
    small = runs / "CodeXGLUE/Code-Code/code-refinement/data/small"
    for side, ending, operator in [("before", "buggy", "<"), ("after", "fixed", "<=")]:
        for n in range(60):
            text = f"function(i) {{\n  if (i {operator} size{n}) poll(job{n}, 100);\n}}"
            write(runs / f"FixJS/input/50/{side}/{n:040}_1_1.js", text)
        for split, numbers in [("train", range(50)), ("valid", [50, 51]), ("test", [52, 53])]:
            lines = (f"boolean f ( ) {{ return VAR_1 {operator} {n} ; }} \n" for n in numbers)
            write(small / f"{split}.buggy-fixed.{ending}", "".join(lines))


def test_the_researchers_tutorial_runs_in_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(EXAMPLES)
    runs = tmp_path / "runs"
    lay_out_benchmarks(runs)
    page = (EXAMPLES.parent / "docs/research.md").read_text()
    page = re.sub(r'(steps"?:?|architectures) 500', r"\1 10", page)
    built = Path(os.environ["REPAIRKIT_BINARY"]).parent / "examples"
    page = re.sub(r"cargo run --release --example (\w+) --", rf"'{built}/\1'", page)
    [clones, *commands] = re.findall(r"(?ms)^```sh\n(.*?)^```", page)
    assert clones.startswith("git clone")
    subprocess.run(["bash", "-ec", "\n".join(commands)], check=True)
    script = "\n".join(re.findall(r"(?ms)^```python\n(.*?)^```", page))
    subprocess.run([sys.executable, "-c", script], check=True)

    for run, rows in [("methods", 4), ("architectures", 4), ("own", 2)]:
        outcomes = [
            json.loads(row.read_text())["outcome"] for row in runs.glob(f"{run}/rows/*/row.json")
        ]
        assert [outcome["status"] for outcome in outcomes] == ["done"] * rows
    assert '"texts"' in (runs / "edit.jsonl").read_text()
