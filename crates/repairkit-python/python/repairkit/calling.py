"""Running the commands of the command line in this process."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait

from . import _native
from .extending import Proposer, Representation, register, toolkit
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
    out. A list repeats it, and a dictionary repeats it with each `key=value`.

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
    flags = [flag for key, value in options.items() for flag in _flags(key, value)]
    words = [*name.split(), *flags, "--", *map(word, arguments)]

    def report(what: str, done: int, total: int) -> None:
        try:
            if progress:
                progress(what, done, total)
        except BaseException:
            running.interrupt()
            raise

    running = _native.Command(toolkit(studies), log.info, report)
    # Python handles signals on the main thread alone, so that one only waits.
    pool = ThreadPoolExecutor(1)
    future = pool.submit(running.run, words)
    try:
        result: Record = loads(future.result())
    except KeyboardInterrupt:
        running.interrupt()
        wait([future])
        raise
    finally:
        pool.shutdown(wait=False)
    return result


def word(value: object) -> str:
    """A value as the command line spells it."""
    if isinstance(value, Representation | Proposer):
        return register(value)
    if isinstance(value, bool):
        return str(value).lower()
    return str(os.fspath(value) if isinstance(value, os.PathLike) else value)


def _flags(key: str, value: object) -> Iterator[str]:
    flag = "--" + key.strip("_").replace("_", "-")
    if isinstance(value, Mapping):
        yield from (f"{flag}={name}={word(it)}" for name, it in value.items())
    elif isinstance(value, list | tuple):
        yield from (f"{flag}={word(it)}" for it in value)
    elif value is True:
        yield flag
    elif value is not None and value is not False:
        yield f"{flag}={word(value)}"
