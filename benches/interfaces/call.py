"""One call of the Python package, given a command, one argument, and flags with values."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import repairkit


def encode(folder: str, repr: str, out: str) -> object:
    data, codec = repairkit.Dataset(folder), repairkit.Codec(repr)
    return [data.encode(split, codec) for split in ("train", "validation", "test")]


command, argument, *flags = sys.argv[1:]
options = {
    flag.removeprefix("--"): int(value) if value.isdigit() else value
    for flag, value in zip(flags[::2], flags[1::2], strict=True)
}
renamed: dict[str, Callable[..., object]] = {
    "dataset export": encode,
    "eval": repairkit.evaluate,
    "study run": repairkit.run_study,
}
function = renamed.get(command) or getattr(repairkit, command.removeprefix("dataset "))
start = time.perf_counter()
result = function(argument, **options)
print("Seconds:", time.perf_counter() - start, file=sys.stderr)
found = {"fix": "patches", "repair": "patches", "locate": "locations", "verify": "mended"}
assert command not in found or getattr(result, found[command])
print(Path("/proc/self/status").read_text(), file=sys.stderr)
