"""Running the library's workflows, and the command line's other commands, in this process."""

import json
import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from typing import Any

from . import _native, threads
from .extending import Names, Proposer, Representation, toolkit
from .records import Record, loads

Path = str | os.PathLike[str]
Progress = Callable[[str, int, int], object]
"""Is told what is being done, how much of that is done, and how much there is."""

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
    return call(name, arguments, options, progress)


def call(
    name: str,
    arguments: Sequence[Path],
    options: Mapping[str, object],
    progress: Progress | None,
    studies: Sequence[str] = (),
) -> Record:
    threads.claim()
    names = Names()
    flags = [flag for key, value in options.items() for flag in _flags(key, value, names)]
    words = [*name.split(), *flags, "--", *(os.fspath(it) for it in arguments)]

    running = _native.Command(toolkit(studies), log.info, progress or (lambda *_: None))
    return _wait_for(running, lambda: running.run(words))


def run(workflow: str, arguments: Mapping[str, Any], lists: Sequence[str] = ()) -> Record:
    """Call a workflow of the library. Each of `lists` may be given as one item alone."""
    threads.claim()
    options = {key: value for key, value in arguments.items() if value is not None and value is not False}
    progress = options.pop("progress", None)
    for key in options.keys() & lists:
        is_many = isinstance(options[key], list | tuple | range)
        options[key] = [*options[key]] if is_many else [options[key]]
    text = json.dumps(options, default=partial(word, names=Names()))
    running = _native.Command(toolkit(), log.info, progress or (lambda *_: None))
    # These write nothing once interrupted, so a slow proposer in Python need not be waited for.
    patience = 1 if workflow in ("fix", "repair") else None
    return _wait_for(running, lambda: running.run_workflow(workflow, text), patience)


def _wait_for(running: _native.Command, work: Callable[[], str], patience: float | None = None) -> Record:
    # Python handles signals on the main thread alone, so that one only waits.
    pool = ThreadPoolExecutor(1)
    future = pool.submit(work)
    try:
        result: Record = loads(future.result())
    except BaseException:
        running.interrupt()
        wait([future], patience)
        raise
    finally:
        pool.shutdown(wait=False)
    return result


def word(value: object, names: Names) -> str:
    """A value as the command line spells it."""
    if isinstance(value, Representation | Proposer):
        return names.of(value)
    if isinstance(value, bool):
        return str(value).lower()
    return str(os.fspath(value) if isinstance(value, os.PathLike) else value)


def _flags(key: str, value: object, names: Names) -> Iterator[str]:
    flag = "--" + key.strip("_").replace("_", "-")
    if isinstance(value, Mapping):
        yield from (f"{flag}={name}={word(it, names)}" for name, it in value.items())
    elif isinstance(value, tuple):
        yield from (flag, *(word(it, names) for it in value))
    elif isinstance(value, list | range):
        yield from (f"{flag}={word(it, names)}" for it in value)
    elif value is True:
        yield flag
    elif value is not None and value is not False:
        yield f"{flag}={word(value, names)}"
