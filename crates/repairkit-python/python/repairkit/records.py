"""Results. Their attributes are the keys of the command line's JSON."""

import json
from typing import Any, ClassVar, Generic, TypeVar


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
    """A change to a file. `new_line` takes the place of the lines `line` to `end_line`.

    One of several places also has `edits`, each with those keys and `path`.
    """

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


class Verification(Record):
    """How a diff did. It is recommended if its status is "plausible" and it has no doubts."""

    status: str
    mended: list[str]
    broken: list[str]
    doubts: list[str]
    failures: list[Record]
    output: str | None


class FunctionRequest(Record):
    """The suspect functions, the failing tests, and the earlier replies with why each failed."""

    id: str
    functions: list[Record]
    failures: list[Record]
    attempts: list[Record]
    sample: int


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


class Manifest(Record):
    """What a data set holds. `splits` has the counts of `train`, `validation` and `test`."""

    content: str
    language: str | None
    protocol: str | None
    seed: int
    site_kinds: list[str]
    splits: Record
    skipped_counts: dict[str, int]
    skipped: list[Record]


class Training(Record):
    """How a model's training went."""

    steps: int
    seconds_per_step: float
    loss: float
    validation_loss: float | None
    validations: list[Record]
    ending: str
    pairs: int
    left_out: Record
    parameters: int
    threshold: float | None
    calibration: Record | None
    device: str
    settings: Record


class Evaluation(Record):
    """A system's scores. Those of sites are in `groups`, and those of lines from `headline` on."""

    split: str
    beam: int
    missing: int
    undecodable: int
    comparisons: list[Record]
    samples: int
    compared_as: str
    groups: list[Record]
    headline: Record
    width: int
    all: Record
    subsets: list[Record]
    projects: list[Record]


class Report(Record):
    """A study's tables, each with its `section` and `rows`."""

    study: str
    description: str
    summary: str
    finished: int
    pending: int
    failed: list[Record]
    tables: list[Record]


Item = TypeVar("Item", bound=Record)


class Results(list[Item], Generic[Item]):
    """The main list of a command's result. All the result's keys are attributes of it."""

    _key: ClassVar[str]
    _kind: ClassVar[type[Record]]

    def __init__(self, result: Record) -> None:
        items: Any = map(self._kind, result[self._key])
        super().__init__(items)
        vars(self).update(result, **{self._key: list(self)})


class Findings(Results[Finding]):
    """The warnings of `check`."""

    _key, _kind = "findings", Finding
    findings: list[Finding]
    files: int
    lines: int
    accepted: int
    skipped: list[Record]


class Locations(Results[Location]):
    """The lines that `locate` suspects, most suspicious first."""

    _key, _kind = "locations", Location
    locations: list[Location]
    failing_tests: list[str]
    failures: list[Record]
    method: str


class Fixes(Results[Patch]):
    """The patches of `fix`, without those that pass with doubts."""

    _key, _kind = "patches", Patch
    patches: list[Patch]
    doubtful: list[Patch]
    hints: list[Record]
    diff: str | None
    applied: bool
    unpatched: Record | None
    requests: int
    tokens: int


class Repairs(Results[Patch]):
    """The patches that `repair` recommends."""

    _key, _kind = "patches", Patch
    patches: list[Patch]
    doubtful: list[Patch]
    failing_tests: list[str]
    failures: list[Record]
    locations: list[Location]
    method: str
    tried: int
    requests: int
    tokens: int
    ending: str
    applied: bool


def loads(text: str) -> Any:  # noqa: ANN401
    """JSON, with a `Record` for each object."""
    return json.loads(text, object_hook=Record)
