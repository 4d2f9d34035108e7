"""Learning-based program repair for JavaScript, TypeScript and Java.

`repair`, `locate`, `fix` and `check` work on projects. `parse`, `Codec`, `Dataset`, `train`,
`evaluate` and `run_study` are the layers under them, and `Representation` and `Proposer` add your
own. `command` runs anything else that the command line has.
"""

from ._native import File, Node, Operand, Request, Sample, Site, Writer, escape, parse, unescape
from .calling import command
from .data import Codec, Dataset, mine, mutate
from .errors import (
    ConformanceError,
    DataError,
    DecodeError,
    Error,
    FileError,
    InexpressibleError,
    ModelError,
    NeedsSourceError,
    ProposerError,
    RepresentationError,
    SourceError,
    StudyError,
    UsageError,
    ValidationError,
)
from .extending import (
    Proposer,
    Representation,
    check_proposer,
    check_representation,
    register,
    representations,
)
from .learning import Model, evaluate, exact_match, mcnemar, run_study, train
from .records import Finding, Findings, Fixes, Location, Locations, Patch, Record, Repairs, Results
from .repairing import check, fix, locate, repair

__all__ = [
    "Codec",
    "ConformanceError",
    "DataError",
    "Dataset",
    "DecodeError",
    "Error",
    "File",
    "FileError",
    "Finding",
    "Findings",
    "Fixes",
    "InexpressibleError",
    "Location",
    "Locations",
    "Model",
    "ModelError",
    "NeedsSourceError",
    "Node",
    "Operand",
    "Patch",
    "Proposer",
    "ProposerError",
    "Record",
    "Repairs",
    "Representation",
    "RepresentationError",
    "Request",
    "Results",
    "Sample",
    "Site",
    "SourceError",
    "StudyError",
    "UsageError",
    "ValidationError",
    "Writer",
    "check",
    "check_proposer",
    "check_representation",
    "command",
    "escape",
    "evaluate",
    "exact_match",
    "fix",
    "locate",
    "mcnemar",
    "mine",
    "mutate",
    "parse",
    "register",
    "repair",
    "representations",
    "run_study",
    "train",
    "unescape",
]
