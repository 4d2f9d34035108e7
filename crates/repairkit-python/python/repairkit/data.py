"""Making, reading and encoding data sets."""

import datetime
import os
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from . import _native
from ._native import Sample, Site
from .calling import Path, Progress, run
from .extending import Names, Representation, registered, toolkit, toolkit_of
from .records import Manifest, loads

Split = Literal["train", "validation", "test"]
Tokens = tuple[str, ...]


class Dataset(os.PathLike[str]):
    """A data set's folder. Where a `limit` is given, `seed` fixes which samples are drawn."""

    def __init__(self, folder: Path) -> None:
        self._folder = os.path.abspath(folder)
        self._native = _native.Dataset(self._folder)
        self.manifest = Manifest(loads(self._native.manifest()))
        """What it holds, and what was left out of it."""

    def samples(
        self, split: Split, *, limit: int | None = None, seed: int = 0, bug: str | None = None
    ) -> Iterator[Sample]:
        """A split's samples, read as they are needed. Each keeps its parsed file alive."""
        for batch in self._native.batches(split, (limit, seed, bug)):
            yield from batch

    def records(
        self,
        split: Split,
        *,
        with_files: bool = False,
        limit: int | None = None,
        seed: int = 0,
        bug: str | None = None,
    ) -> list[dict[str, Any]]:
        """The samples as dictionaries, for `pandas.DataFrame` or `datasets.Dataset.from_list`.

        `buggy` and `fixed` are the site's source text, and `with_files` adds the buggy `file`.
        """
        samples = self.samples(split, limit=limit, seed=seed, bug=bug)
        return [_record(sample, with_files) for sample in samples]

    def encode(
        self,
        split: Split,
        codec: "Codec | Representation | str",
        *,
        limit: int | None = None,
        seed: int = 0,
        bug: str | None = None,
    ) -> list[tuple[str, Tokens, Tokens | None]]:
        """Each sample's id, source and target. The last is None if no tokens express its fix.

        A representation is fitted on the training split first.
        """
        fitted = codec if isinstance(codec, Codec) else Codec(codec, data=self)
        return self._native.encode(split, (limit, seed, bug), fitted._native)

    def __reduce__(self) -> tuple[type["Dataset"], tuple[str]]:
        return Dataset, (self._folder,)

    def __fspath__(self) -> str:
        return self._folder

    def __repr__(self) -> str:
        return f"Dataset({self._folder!r})"


class Codec:
    """What a model reads and what it writes, fitted on the training split of `data`, if given."""

    def __init__(
        self,
        source: Representation | str,
        target: Representation | str | None = None,
        *,
        data: Path | None = None,
    ) -> None:
        names = Names()
        pair = names.of(source), names.of(source if target is None else target)
        self._native = _native.Codec(toolkit(), *pair, None if data is None else os.fspath(data))
        self._own = registered(pair)

    @classmethod
    def _restored(cls, saved: str, own: list[Representation]) -> "Codec":
        codec = cls.__new__(cls)
        codec._native, codec._own = _native.Codec.restore(toolkit_of(own), saved), own
        return codec

    def __reduce__(self) -> tuple[object, ...]:
        return Codec._restored, (self._native.save(), self._own)

    def encode(self, site: Site) -> list[str]:
        """The tokens that a model reads."""
        return self._native.encode(site)

    def encode_target(self, site: Site, fixed: Site) -> list[str]:
        """The tokens that a model should write to turn `site` into `fixed`."""
        return self._native.encode_target(site, fixed)

    def decode(self, site: Site, tokens: Sequence[str]) -> str | None:
        """The text that target tokens put in the site's place, or None for a lossy target."""
        return self._native.decode(site, tokens)


def mutate(
    corpus: Path,
    out: Path,
    *,
    bug: str = "all",
    protocol: Literal["strict", "paper"] = "strict",
    language: str | None = None,
    max_repeats: int | None = None,
    seed: int = 0,
    encoding: str | None = None,
    progress: Progress | None = None,
) -> Dataset:
    """Plant bugs in a folder of projects. An argument is the flag of `dataset mutate`."""
    run("mutate", {**locals(), "dir": corpus})
    return Dataset(out)


def mine(
    *repositories: Path,
    out: Path,
    list: Path | None = None,
    clones: Path | None = None,
    fixes: bool = False,
    fix_messages: bool = False,
    leave_out: str | Sequence[str] = (),
    max_files: int | None = None,
    test_from: str | datetime.date | None = None,
    language: str | None = None,
    max_lines: int | None = None,
    max_hunks: int | None = None,
    in_functions: bool = False,
    seed: int = 0,
    encoding: str | None = None,
    progress: Progress | None = None,
) -> Dataset:
    """Collect real changes from git history. An argument is the flag of `dataset mine`."""
    run("mine", locals(), lists=["leave_out"])
    return Dataset(out)


def _record(sample: Sample, with_file: bool) -> dict[str, Any]:
    keys = ("id", "bug", "variant", "is_correct", "project", "commit", "date", "is_fix")
    buggy = sample.buggy
    record = {key: getattr(sample, key) for key in keys}
    record |= {"path": str(buggy.file.path), "line": buggy.line, "column": buggy.column}
    record |= {"buggy": buggy.text, "fixed": sample.fixed.text}
    return record | {"file": buggy.file.text} if with_file else record
