"""Representations and proposers that are written in Python, and all that has been registered."""

import copy
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, Literal

from . import _native
from ._native import File, Request, Sample, Site, Writer
from .errors import UsageError
from .records import FunctionRequest, loads
from .trainable import Trainable


class Representation(ABC):
    """A way to write sites as tokens. A subclass needs only `name` and `write`.

    Pass an instance wherever a representation's name is taken. That also registers it.
    """

    name: str
    kinds: Sequence[Literal["call", "binary", "line"]] = ("call", "binary")
    is_lossless: bool = True
    """Whether its tokens decode to patches. If not, it can still be what a model reads."""
    takes_hunks: bool = False
    """Whether its sites of the kind "line" may be any number of lines."""
    training_samples: int = 0
    """The most samples that `fit` is given. It is 10,000 in a subclass that overrides `fit`."""
    state: Any = None
    """What `fit` returned. It is set on a copy of this object."""

    def __init_subclass__(cls) -> None:
        if "fit" in vars(cls) and not cls.training_samples:
            cls.training_samples = 10_000

    @abstractmethod
    def write(self, site: Site, out: Writer) -> None:
        """Write `site`, which is `out.input` or a repair of it."""

    def fit(self, samples: list[Sample]) -> object:
        """Learn from training samples. The result must be JSON, and is saved with the model."""
        return None

    def encode_target(self, site: Site, fixed: Site) -> Sequence[str] | None:
        """The tokens that turn `site` into `fixed`, or None for what `write` makes of `fixed`.

        Raise `InexpressibleError` if there are none.
        """
        return None

    def decode(self, site: Site, tokens: list[str]) -> str | None:
        """The text that takes the site's place, or None to read what `write` marked.

        It marks with `out.operands` or `out.line`. Raise `DecodeError` if the tokens are no change.
        """
        return None

    def _fitted_state(self, samples: list[Sample]) -> str:
        return json.dumps(self.fit(samples), allow_nan=False)

    def _with_state(self, state: str) -> "Representation":
        fitted = copy.copy(self)
        fitted.state = json.loads(state)
        return fitted


class Proposer:
    """A source of patches as text. A subclass needs only `name`, and `propose` or `rewrite`.

    Pass an instance wherever a model is taken. That also registers it, as `python:NAME`.
    """

    name: str
    gives_likelihoods: bool = False
    """Whether its scores are log-likelihoods, so that those of different lines can be compared."""
    reads_failure: bool = False
    """Whether it wants `request.failure`, which costs a run of the tests."""
    is_deterministic: bool = True
    """Whether it always answers a request alike."""

    def propose(self, request: Request) -> Iterable[str | tuple[str, float]]:
        """Replacements for the request's whole lines, best first or each with a score."""
        raise NotImplementedError(f"{type(self).__name__} has no `propose`, which lines need")

    def rewrite(self, request: FunctionRequest) -> str | Iterable[str]:
        """One reply or several, each with the functions that it changes, whole.

        If a subclass has this, `repair` calls it in place of `propose`.
        """
        return ()

    def _rewrites(self) -> bool:
        return type(self).rewrite is not Proposer.rewrite

    def _replies(self, request: str) -> list[str]:
        answer = self.rewrite(FunctionRequest(loads(request)))
        return [answer] if isinstance(answer, str) else [*answer]

    def _candidates(self, request: Request) -> list[tuple[str, float | None]]:
        answer = self.propose(request)
        if isinstance(answer, str):
            raise TypeError("`propose` must give a list of candidates, and gave one string")
        return [(it, None) if isinstance(it, str) else it for it in answer]


Extension = Representation | Proposer | Trainable

_representations: dict[str, Representation] = {}
_models: dict[str, Proposer | Trainable] = {}


def register(extension: Extension) -> str:
    """Offer it by name, in place of any of yours with that name. Gives the name.

    A saved model that uses your representation opens only once that is registered.
    """
    # One that cannot be used must be refused here, or it would spoil every later call.
    toolkit_of([extension])
    if isinstance(extension, Representation):
        _representations[extension.name.lower()] = extension
        return extension.name
    _models[extension.name] = extension
    return f"python:{extension.name}"


def registered(names: Iterable[str]) -> list[Representation]:
    """The representations with these names, of those that are not built in."""
    wanted = {name.lower() for name in names}
    return [own for name, own in _representations.items() if name in wanted]


def representations() -> list[str]:
    """The names of the built-in and the registered representations."""
    return toolkit().representations()


def check_representation(
    representation: Representation | str, sites: Iterable[Site] = (), *, cases: int = 128
) -> None:
    """Run the conformance kit on generated samples and on `sites`, or raise `ConformanceError`."""
    name = Names().of(representation)
    toolkit().check_representation(name, list(sites), cases)


def check_proposer(proposer: Proposer, file: File) -> None:
    """Run the conformance kit on a file that it has patches for, or raise `ConformanceError`."""
    _native.claim_threads()
    toolkit().check_proposer(proposer, file)


class Names:
    """Registers the extensions of one call, of which no two may share a name."""

    def __init__(self) -> None:
        self._seen: dict[str, Extension] = {}

    def of(self, extension: Extension | str) -> str:
        if isinstance(extension, str):
            return extension
        name = register(extension)
        if self._seen.setdefault(name.lower(), extension) is not extension:
            raise UsageError(f"two objects are named {extension.name!r}; give each its own `name`")
        return name


def toolkit(studies: Sequence[str] = ()) -> _native.Toolkit:
    return toolkit_of([*_representations.values(), *_models.values()], studies)


def toolkit_of(extensions: Sequence[Extension], studies: Sequence[str] = ()) -> _native.Toolkit:
    representations, proposers, trainables = (
        [extension for extension in extensions if isinstance(extension, kind)]
        for kind in (Representation, Proposer, Trainable)
    )
    return _native.Toolkit(representations, proposers, trainables, [*studies])
