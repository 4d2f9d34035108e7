"""How files, sites and samples are pickled: as text, which is parsed again."""

import copyreg
from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary

from . import _native
from ._native import File, Sample, Site

_Reduced = tuple[Callable[..., Any], tuple[Any, ...]]

# A pickler writes an object once, but each `site.file` is a new object. These stand for them all.
_files: WeakValueDictionary[int, File] = WeakValueDictionary()


def _file(file: File) -> _Reduced:
    return _native.restore_file, file._parts()


def _site(site: Site) -> _Reduced:
    file = site.file
    return _native.restore_site, (_files.setdefault(file._address(), file), *site._place())


def _sample(sample: Sample) -> _Reduced:
    facts, mutant = sample._parts()
    return _native.restore_sample, (facts, sample.buggy if mutant is None else mutant, sample.fixed)


copyreg.pickle(File, _file)
copyreg.pickle(Site, _site)
copyreg.pickle(Sample, _sample)
