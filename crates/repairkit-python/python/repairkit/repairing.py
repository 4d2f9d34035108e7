"""Finding and mending bugs. Further options are the flags of the command of the same name."""

from .calling import Path, Progress, call
from .extending import Proposer
from .records import Finding, Location, Patch, Results


def check(
    *paths: Path,
    model: Path | None = None,
    threshold: float | None = None,
    progress: Progress | None = None,
    **options: object,
) -> Results[Finding]:
    """The warnings for files and folders. The list also has `files`, `lines` and `skipped`."""
    result = call("check", paths, {"model": model, "threshold": threshold, **options}, progress)
    return Results(result, "findings", Finding)


def fix(
    path: Path,
    line: int | str | list[int | str] | range | None = None,
    *,
    model: Path | Proposer | None = None,
    top: int | None = None,
    test: str | None = None,
    apply: bool = False,
    progress: Progress | None = None,
    **options: object,
) -> Results[Patch]:
    """Ranked patches for a line or a range such as "4-6", or else for what `check` reports.

    With the shell command `test`, each patch is tried in a confined copy of the project. Those
    that pass with doubts are not in the list, but in its `doubtful`.
    """
    options |= {"line": line, "model": model, "top": top, "test": test, "apply": apply}
    return Results(call("fix", [path], options, progress), "patches", Patch)


def locate(
    project: Path = ".",
    *,
    test: str | None = None,
    build: str | None = None,
    top: int | None = None,
    progress: Progress | None = None,
    **options: object,
) -> Results[Location]:
    """The lines that may hold the bug behind a failing test. The list also has `failing_tests`."""
    options |= {"test": test, "build": build, "top": top}
    return Results(call("locate", [project], options, progress), "locations", Location)


def repair(
    project: Path = ".",
    *,
    test: str,
    build: str | None = None,
    model: Path | Proposer | None = None,
    budget: float | None = None,
    apply: bool = False,
    progress: Progress | None = None,
    **options: object,
) -> Results[Patch]:
    """Patches that make the failing tests pass, found within `budget` seconds.

    The list holds the recommended ones. It also has `doubtful`, `failing_tests`, `locations`,
    `tried` and `ending`. Passing tests do not prove a patch right.
    """
    options |= {"test": test, "build": build, "model": model, "budget": budget, "apply": apply}
    return Results(call("repair", [project], options, progress), "patches", Patch)
