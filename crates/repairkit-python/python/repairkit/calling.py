"""Running the library's workflows, and the command line's other commands, in this process."""

import json
import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from typing import Any

from . import _native
from .errors import UsageError
from .extending import Extension, Names, toolkit
from .records import Record, loads
from .trainable import Trainable

Path = str | os.PathLike[str]
Paths = Path | Sequence[Path]
Progress = Callable[[str, int, int], object]
"""Is told what is being done, how much of that is done, and how much there is."""

_NAMES_WITH_COMMAS = ("bug", "leave_out", "only", "repeat", "repr")

log = logging.getLogger("repairkit")


def command(
    name: str, *arguments: Path, progress: Progress | None = None, **options: object
) -> Record:
    """Run any command, such as "dataset export", and give its JSON.

    An option is a flag, with `_` for `-`. True sets a switch, and None or False leaves the flag
    out. A list repeats it, a dictionary repeats it with each `key=value`, and a tuple
    gives it several values.

    Remarks go to the logger "repairkit". Ctrl-C stops the command as it would in a terminal,
    and then raises `KeyboardInterrupt`.
    """
    _native.claim_threads()
    names = Names()
    flags = [flag for key, value in options.items() for flag in _flags(key, value, names)]
    words = [*name.split(), *flags, "--", *(os.fspath(argument) for argument in arguments)]
    running = _native.Command(toolkit(), log.info, progress or (lambda *_: None))
    return _wait_for(running, lambda: running.run(words))


def run(workflow: str, arguments: Mapping[str, Any], lists: Sequence[str] = ()) -> Record:
    """Call a workflow of the library. Each of `lists` may be given as one item alone."""
    _native.claim_threads()
    spell = partial(_word, names=Names())
    options = {
        key.rstrip("_"): value
        for key, value in arguments.items()
        if value is not None and value is not False
    }
    progress, studies = options.pop("progress", None), []
    if isinstance(options.get("study"), Mapping):
        study = {"name": "study", **options["study"]}
        studies, options["study"] = [json.dumps(study, default=spell)], str(study["name"])
    for key, value in options.items():
        if isinstance(value, Trainable):
            raise UsageError(
                f"{value.name} is yet to be trained; make it the `model` of a study's row"
            )
        if isinstance(value, Mapping):
            options[key] = [f"{name}={spell(level)}" for name, level in value.items()]
        elif key in lists and key in _NAMES_WITH_COMMAS and isinstance(value, str):
            options[key] = value.split(",")
        elif key in lists:
            options[key] = [*value] if isinstance(value, list | tuple | range) else [value]
    # Spelling registers the call's own representations and proposers, so the toolkit comes after.
    text = json.dumps(options, default=spell)
    running = _native.Command(toolkit(studies), log.info, progress or (lambda *_: None))
    # These write nothing once interrupted, so a slow proposer in Python need not be waited for.
    patience = 1 if workflow in ("fix", "repair") else None
    return _wait_for(running, lambda: running.run_workflow(workflow, text), patience)


def _wait_for(
    running: _native.Command, work: Callable[[], str], patience: float | None = None
) -> Record:
    # Python handles signals on the main thread alone, so that one only waits.
    pool, futures = ThreadPoolExecutor(1), []
    try:
        # The work may be under way, and Ctrl-C may come, before `submit` returns.
        futures.append(pool.submit(work))
        # A signal that another thread takes does not end a wait, so this one wakes now and then.
        while not futures[0].done():
            wait(futures, 0.1)
        result: Record = loads(futures[0].result())
    except BaseException:
        running.interrupt()
        wait(futures, patience)
        raise
    finally:
        pool.shutdown(wait=False)
    return result


def _word(value: object, names: Names) -> str:
    """A value as the command line spells it."""
    if isinstance(value, Extension):
        return names.of(value)
    if isinstance(value, bool):
        return str(value).lower()
    return str(os.fspath(value) if isinstance(value, os.PathLike) else value)


def _flags(key: str, value: object, names: Names) -> Iterator[str]:
    flag = "--" + key.strip("_").replace("_", "-")
    if isinstance(value, Mapping):
        yield from (f"{flag}={name}={_word(item, names)}" for name, item in value.items())
    elif isinstance(value, tuple):
        yield from (flag, *(_word(item, names) for item in value))
    elif isinstance(value, list | range):
        yield from (f"{flag}={_word(item, names)}" for item in value)
    elif value is True:
        yield flag
    elif value is not None and value is not False:
        yield f"{flag}={_word(value, names)}"
