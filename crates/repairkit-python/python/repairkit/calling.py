"""Running the commands of the command line in this process."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait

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
    # Python handles signals on the main thread alone, so that one only waits.
    pool = ThreadPoolExecutor(1)
    future = pool.submit(running.run, words)
    try:
        result: Record = loads(future.result())
    except BaseException:
        running.interrupt()
        wait([future])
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
