"""Training and scoring models, and running studies."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from itertools import islice

from . import _native, threads
from ._native import Request, Site
from .calling import Path, Progress, call, word
from .data import Codec, Split
from .extending import Names, Proposer, Representation, toolkit
from .records import Record, loads

# Ctrl-C is noticed between batches.
_SITES_AT_ONCE = 512


class Model(os.PathLike[str]):
    """A model's folder, or a name such as "bundled:js". It is loaded when it is first needed."""

    def __init__(self, name: Path, *, device: str = "cpu") -> None:
        self._name = os.path.abspath(name) if os.path.isdir(name) else os.fspath(name)
        self._device = device
        self.training: Record | None = None
        """The losses and settings of the run that made it, if `train` returned it."""

    @property
    def codec(self) -> Codec:
        """Its fitted representations."""
        codec = Codec.__new__(Codec)
        codec._native = self._loaded.codec()
        return codec

    def predict(self, sites: Iterable[Site], *, beam: int | None = None) -> list[Record]:
        """Each site's `suspicion` and `candidates`, which have `tokens`, `score` and `text`.

        This is the plain beam, so a candidate may leave the site as it is, and its `text` is
        None if it does not decode. `fix` gives patches that parse.
        """
        threads.claim()
        rest, predictions = iter(sites), []
        while batch := list(islice(rest, _SITES_AT_ONCE)):
            predictions += loads(self._loaded.predict(batch, beam))
        return predictions

    def propose(self, request: Request) -> list[tuple[str, float]]:
        """Its answer to a request, for a `Proposer` to pass on or to build on.

        For a model of lines, these are the changes of one search of the width `request.top`.
        """
        threads.claim()
        return self._loaded.propose(request.site, request.top)

    @cached_property
    def _loaded(self) -> _native.Model:
        return _native.Model(toolkit(), self._name, self._device)

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if key != "_loaded"}

    def __fspath__(self) -> str:
        return self._name

    def __repr__(self) -> str:
        return f"Model({self._name!r})"


def train(
    data: Path,
    out: Path,
    *,
    representation: Representation | str | None = None,
    target: Representation | str | None = None,
    steps: int | None = None,
    settings: Mapping[str, object] | None = None,
    progress: Progress | None = None,
    **options: object,
) -> Model:
    """Train a model, and save it in `out`. Further options are those of `train`, as `from_`.

    Ctrl-C saves a checkpoint, and the same call goes on from it.
    """
    options |= {"repr": representation, "target_repr": target, "steps": steps, "set": settings}
    training = call("train", [data], {"out": out, **options}, progress)
    model = Model(out)
    model.training = training
    return model


def evaluate(
    data: Path,
    model: Path | Proposer | None = None,
    *,
    split: Split = "test",
    progress: Progress | None = None,
    **options: object,
) -> Record:
    """Scores with 95% intervals, beside the baselines. Further options are those of `eval`.

    For paired tests, save one run with `out=FILE` and give the other `compare=FILE`.
    """
    return call("eval", [data], {"model": model, "split": split, **options}, progress)


def run_study(
    study: Path | Mapping[str, object],
    out: Path,
    *,
    progress: Progress | None = None,
    **options: object,
) -> Record:
    """Run what is missing of a study, write its report to `out/report`, and give that report.

    `study` is a built-in name, a TOML file, or a dictionary with such a file's keys, in which
    your own representations and proposers can stand. Their rows are scored again on each call,
    unless `assume_unchanged` is true. Further options are those of `study run`.
    """
    studies = []
    if isinstance(study, Mapping):
        named = {"name": "study", **study}
        studies, study = (
            [json.dumps(named, default=partial(word, names=Names()))],
            str(named["name"]),
        )
    call("study run", [study], {"out": out, **options}, progress, studies)
    return call("study report", [], {"out": out}, None)


def exact_match(
    ranks: Sequence[int | None], k: int = 1, *, resamples: int = 1000, seed: int = 0
) -> Record:
    """The share of fixes among the first `k`, as `value` with a 95% bootstrap `interval`.

    A rank counts from 1, and is None where the fix was not found.
    """
    score: Record = loads(_native.exact_match(ranks, k, resamples, seed))
    return score


def mcnemar(first: Sequence[bool], second: Sequence[bool]) -> Record:
    """McNemar's exact test of two systems' hits on the same samples, with its `p_value`."""
    test: Record = loads(_native.mcnemar([*map(bool, first)], [*map(bool, second)]))
    return test
