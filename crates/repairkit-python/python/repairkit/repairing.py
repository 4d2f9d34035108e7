"""Finding and mending bugs. An argument is the flag of the same name, and None its default."""

from collections.abc import Mapping, Sequence

from .calling import Path, Paths, Progress, run
from .extending import Proposer
from .records import Findings, Fixes, Locations, Repairs, Verification


def check(
    *paths: Path,
    model: Path | None = None,
    threshold: float | None = None,
    changed: str | bool = False,
    baseline: Path | None = None,
    write_baseline: bool = False,
    exclude: str | Sequence[str] = (),
    no_ignore: bool = False,
    config: Path | None = None,
    device: str | None = None,
    encoding: str | None = None,
    progress: Progress | None = None,
) -> Findings:
    """The warnings for files and folders. `changed` is a git reference, or True for HEAD."""
    changed = "HEAD" if changed is True else changed
    return Findings(run("check", locals(), lists=["exclude"]))


def fix(
    path: Path,
    line: int | str | Sequence[int | str] | None = None,
    *,
    model: Path | Proposer | None = None,
    top: int | None = None,
    threshold: float | None = None,
    test: str | None = None,
    build: str | None = None,
    project: Path | None = None,
    first: bool = False,
    apply: bool = False,
    fail_on: str | None = None,
    timeout: float | None = None,
    allow_write: Paths = (),
    allow_network: bool = False,
    unconfined: bool = False,
    model_name: str | None = None,
    model_timeout: float | None = None,
    model_field: Mapping[str, str | float] | None = None,
    model_tokens: int | None = None,
    site_model: Path | None = None,
    rules: float | str | None = None,
    ranker: Path | None = None,
    device: str | None = None,
    encoding: str | None = None,
    progress: Progress | None = None,
) -> Fixes:
    """Ranked patches for a line or a range such as "4-6", or else for what `check` reports.

    With the shell command `test`, each patch is tried in a confined copy of the project.
    """
    return Fixes(run("fix", {**locals(), "file": path}, lists=["line", "allow_write"]))


def locate(
    project: Path = ".",
    *,
    test: str | None = None,
    build: str | None = None,
    top: int | None = None,
    lcov: Paths = (),
    junit: Paths = (),
    locations: Path | None = None,
    fail_on: str | None = None,
    timeout: float | None = None,
    allow_write: Paths = (),
    allow_network: bool = False,
    unconfined: bool = False,
    encoding: str | None = None,
    progress: Progress | None = None,
) -> Locations:
    """The lines that may hold the bug behind a failing test."""
    return Locations(run("locate", locals(), lists=["lcov", "junit", "allow_write"]))


def repair(
    project: Path = ".",
    *,
    test: str | None = None,
    build: str | None = None,
    model: Path | Proposer | None = None,
    model_only: bool = False,
    budget: float | None = None,
    top: int | None = None,
    jobs: int | None = None,
    apply: bool = False,
    lcov: Paths = (),
    junit: Paths = (),
    locations: Path | None = None,
    fail_on: str | None = None,
    timeout: float | None = None,
    allow_write: Paths = (),
    allow_network: bool = False,
    unconfined: bool = False,
    model_name: str | None = None,
    model_timeout: float | None = None,
    model_field: Mapping[str, str | float] | None = None,
    model_tokens: int | None = None,
    site_model: Path | None = None,
    rules: float | str | None = None,
    ranker: Path | None = None,
    device: str | None = None,
    encoding: str | None = None,
    progress: Progress | None = None,
) -> Repairs:
    """The recommended patches that make the failing tests pass, found within `budget` seconds.

    Passing tests do not prove a patch right.
    """
    return Repairs(run("repair", locals(), lists=["lcov", "junit", "allow_write"]))


def verify(
    project: Path = ".",
    *,
    patch: Path | None = None,
    diff: str | None = None,
    test: str | None = None,
    build: str | None = None,
    fail_on: str | None = None,
    timeout: float | None = None,
    allow_write: Paths = (),
    allow_network: bool = False,
    unconfined: bool = False,
    encoding: str | None = None,
    progress: Progress | None = None,
) -> Verification:
    """Try and judge a unified diff in a copy: the file `patch`, or the text `diff`."""
    return Verification(run("verify", locals(), lists=["allow_write"]))
