"""A model that is written in Python, and that a study trains."""

import copy
import math
import pathlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from .errors import ModelError
from .records import Record, loads

Pair = tuple[list[str], list[str]]
"""Source tokens and target tokens."""

_T = TypeVar("_T")


class Trainable(ABC):
    """A model from tokens to tokens. A subclass needs `name`, `fit`, `propose` and `score`.

    Give an instance as the `model` of a study's row. Each row, bug and seed fits a deep copy of it
    on the tokens of the row's representations, and scores that as it does a built-in model.
    """

    name: str
    batch_size: int = 32
    """The most sources that `propose` or `score` is given at once."""
    parameter_count: int = 0
    """How many weights it has, for the row's record. `fit` may set it."""

    @abstractmethod
    def fit(
        self, training: list[Pair], validation: list[Pair], settings: Record
    ) -> Iterable[float | tuple[float, float]] | None:
        """Learn from `training`. `settings` has the row's, such as `steps` and `seed`.

        If it yields each step's loss, the study shows its progress and Ctrl-C can stop it. A pair
        of that and the validation loss is also a point of the learning curve.
        """

    @abstractmethod
    def propose(
        self, sources: list[list[str]], beam: int
    ) -> Iterable[Iterable[tuple[Sequence[str], float]]]:
        """For each source, up to `beam` targets, each with its log-likelihood."""

    @abstractmethod
    def score(self, pairs: list[Pair]) -> Iterable[float]:
        """Each target's log-likelihood given its source, on the same scale as `propose`.

        It is asked about the code as written, which a suspicion compares with the best change.
        """

    def save(self, folder: pathlib.Path) -> None:  # noqa: B027
        """Keep the fitted model in this empty folder of its row. By default nothing is kept."""

    def _copy(self) -> "Trainable":
        return copy.deepcopy(self)

    def _steps(
        self, training: list[Pair], validation: list[Pair], settings: str, folder: pathlib.Path
    ) -> Iterator[tuple[float, float | None]]:
        sections = loads(settings)
        flat = Record(sections.model | sections.training | sections.search)
        for losses in self.fit(training, validation, flat) or ():
            loss, measured = losses if isinstance(losses, tuple) else (losses, None)
            yield self._finite(loss), None if measured is None else self._finite(measured)
        self.save(folder)

    def _proposals(
        self, sources: list[list[str]], beam: int
    ) -> Iterator[list[tuple[tuple[str, ...], float]]]:
        for batch in self._batches(sources):
            for found in self._one_each("propose", self.propose(batch, beam), batch):
                # A model of subwords can spell one target in several ways.
                best: dict[tuple[str, ...], float] = {}
                for tokens, score in sorted(found, key=lambda candidate: -candidate[1]):
                    if isinstance(tokens, str):
                        raise ModelError(f"{self.name}: a target must be a list of tokens")
                    if score != -math.inf:
                        best.setdefault(tuple(tokens), self._finite(score))
                yield [*best.items()]

    def _scores(self, pairs: list[Pair]) -> Iterator[float]:
        for batch in self._batches(pairs):
            yield from map(self._finite, self._one_each("score", self.score(batch), batch))

    def _batches(self, items: list[_T]) -> Iterator[list[_T]]:
        size = max(1, self.batch_size)
        return (items[start : start + size] for start in range(0, len(items), size))

    def _one_each(self, method: str, answers: Iterable[_T], batch: Sequence[object]) -> list[_T]:
        found = [*answers]
        if len(found) != len(batch):
            counts = f"{len(found)} answers for {len(batch)} sources"
            raise ModelError(f"{self.name}: `{method}` gave {counts}")
        return found

    def _finite(self, value: float) -> float:
        if not math.isfinite(value):
            raise ModelError(f"{self.name}: a loss or a score is {value}, and must be finite")
        return float(value)
