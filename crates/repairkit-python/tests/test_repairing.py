import inspect
import json
import os
import pickle
import re
import subprocess
import sysconfig
from pathlib import Path

import pytest
from conftest import binary

import repairkit

HISTORY = "java/history/History.java"


@pytest.mark.parametrize(("path", "line"), [(HISTORY, 13), ("retry.js", 8)])
def test_fix_gives_the_binarys_patches(examples, path, line):
    patches = repairkit.fix(path, line=line)
    assert patches == binary("fix", path, "--line", line)["patches"]
    assert [it.rank for it in patches] == list(range(1, 51))
    assert patches.applied is False
    assert pickle.loads(pickle.dumps(patches))[0].new_line == patches[0].new_line


def test_check_gives_the_binarys_findings(examples):
    (examples / "thumbnail.js").rename("-a b.js")
    (examples / "broken.js").write_text("f(")
    findings = repairkit.check("-a b.js", Path("broken.js"))
    assert [{**it, "path": f"./{it.path}"} for it in findings] == binary("check", "./-a b.js")[
        "findings"
    ]
    assert [it.replacement for it in findings] == ["scale(width, height, factor)"]
    assert [it.path for it in findings.skipped] == ["broken.js"]


def test_a_failing_test_is_located_and_repaired(examples):
    locations = repairkit.locate("cart", test="node --test", top=1)
    assert (locations[0].line, locations.failing_tests) == (17, ["an order of 50 ships free"])
    [patch] = repairkit.repair("cart", test="node --test", apply=True)
    assert patch.new_line in (examples / "cart/cart.js").read_text()
    with pytest.raises(repairkit.ValidationError, match="pass"):
        repairkit.repair("cart", test="node --test")


def test_a_diff_is_verified(examples):
    [patch] = repairkit.repair("cart", test="node --test")
    verified = repairkit.verify("cart", diff=patch.diff, test="node --test")
    assert (verified.status, verified.mended) == ("plausible", ["an order of 50 ships free"])
    assert verified.keys() == type(verified).__annotations__.keys()


def test_a_proposer_can_rewrite_whole_functions(examples):
    class Learner(repairkit.Proposer):
        name = "learner"

        def rewrite(self, request):
            [total] = [function for function in request.functions if function.name == "total"]
            return total.text.replace(" > ", " >= " if request.attempts else " < ")

    repairs = repairkit.repair("cart", test="node --test", model=Learner(), model_only=True)
    assert (repairs.requests, repairs.tried, repairs[0].line) == (2, 2, 17)


def test_the_wheel_has_the_command(examples):
    program = Path(sysconfig.get_path("scripts")) / "repairkit"
    ran = subprocess.run(
        [program, "check", "thumbnail.js", "--format", "json"], capture_output=True, check=False
    )
    assert (ran.returncode, json.loads(ran.stdout)) == (1, binary("check", "thumbnail.js"))
    subprocess.run([program, "study", "slurm", "quickstart", "--out", "run"], check=True)
    assert any(str(program) in it.read_text() for it in Path("run/slurm").glob("*") if it.is_file())


def test_repair_gives_the_binarys_result(examples):
    repairs = repairkit.repair("cart", test="node --test", jobs=1)
    printed = binary("repair", "cart", "--test", "node --test", "--jobs", 1)
    # How many candidates a batch takes depends on the clock.
    assert {**vars(repairs), "tried": 0} == {**printed, "tried": 0}
    assert vars(repairs).keys() == type(repairs).__annotations__.keys()


@pytest.mark.parametrize(
    ("command", "function", "only_flags", "only_arguments"),
    [
        ("check", repairkit.check, "stdin_filename", "paths"),
        ("fix", repairkit.fix, "locations", "path"),
        ("locate", repairkit.locate, "", "project"),
        ("repair", repairkit.repair, "", "project"),
        ("verify", repairkit.verify, "", "project diff"),
        ("dataset mutate", repairkit.mutate, "", "corpus"),
        ("dataset mine", repairkit.mine, "", "repositories"),
        ("train", repairkit.train, "repr target_repr set", "data representation target settings"),
        ("eval", repairkit.evaluate, "", "data"),
        ("study run", repairkit.run_study, "", "study"),
    ],
)
def test_every_flag_is_an_argument(command, function, only_flags, only_arguments):
    words = [os.environ["REPAIRKIT_BINARY"], *command.split(), "--help"]
    usage = subprocess.check_output(words, text=True)
    flags = {
        flag.replace("-", "_")
        for flag in re.findall(r"^ +(?:-\w, )?--([\w-]+)", usage, re.MULTILINE)
    }
    arguments = {name.rstrip("_") for name in inspect.signature(function).parameters}
    assert flags - arguments <= {"help", "format", *only_flags.split()}
    assert arguments - flags == {"progress", *only_arguments.split()}


@pytest.mark.parametrize(
    "options", [{"top": 0}, {"line": "x"}, {"timeout": -1}, {"threshold": 0.5}]
)
def test_a_bad_value_is_refused(examples, options):
    with pytest.raises(repairkit.UsageError):
        repairkit.fix("retry.js", **{"line": 8, **options})
