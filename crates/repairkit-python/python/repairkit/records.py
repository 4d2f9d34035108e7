"""Results. Their attributes are the keys of the command line's JSON."""

import json
from typing import Any, Generic, TypeVar


class Record(dict[str, Any]):
    """A dictionary whose keys are also attributes."""

    def __getattr__(self, name: str) -> Any:  # noqa: ANN401
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"there is no {name!r} among {', '.join(self)}") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


class Patch(Record):
    """A change to a file. `new_line` takes the place of the lines `line` to `end_line`."""

    rank: int
    path: str
    line: int
    end_line: int
    new_line: str
    score: float
    confidence: float | None
    diff: str
    status: str
    doubts: list[str]


class Finding(Record):
    """A warning of `check`."""

    path: str
    line: int
    column: int
    bug: str
    confidence: float
    message: str
    original: str
    replacement: str | None


class Location(Record):
    """A line that may hold the bug."""

    path: str
    line: int
    score: float
    reasons: list[str]


Item = TypeVar("Item", bound=Record)


class Results(list[Item], Generic[Item]):
    """The main list of a command's result. All the result's keys are attributes of it."""

    def __init__(self, result: Record, key: str, kind: type[Item]) -> None:
        super().__init__(map(kind, result[key]))
        vars(self).update(result, **{key: list(self)})

    def __getattr__(self, name: str) -> Any:  # noqa: ANN401
        raise AttributeError(f"there is no {name!r} among {', '.join(vars(self))}")


def loads(text: str) -> Any:  # noqa: ANN401
    """JSON, with a `Record` for each object."""
    return json.loads(text, object_hook=Record)
