"""The exceptions, by kind. What your own code raises comes out as it is."""


class Error(Exception):
    """The base of all the others."""


class UsageError(Error, ValueError):
    """An argument is missing, malformed, or names nothing that exists."""


class FileError(Error, OSError):
    """A file or folder cannot be read or written."""


class SourceError(Error):
    """A source file cannot be read or parsed, or lacks a line."""


class DataError(Error):
    """A corpus, a data set or a file of predictions cannot be made or read."""


class ModelError(Error):
    """A model cannot be opened, trained, or used in this way."""


class ProposerError(Error):
    """A proposer gave no answer."""


class ValidationError(Error):
    """The project's build or tests cannot be used, as when the tests already pass."""


class StudyError(Error):
    """A study or its run folder is not as it should be."""


class ConformanceError(Error):
    """A representation or a proposer breaks a law of the conformance kit."""


class RepresentationError(Error):
    """A representation does not apply to a site, or cannot be restored."""


class NeedsSourceError(RepresentationError):
    """The site was built from names alone, and has no source text."""


class InexpressibleError(RepresentationError):
    """The representation has no tokens for a fix. Training leaves such a sample out."""


class DecodeError(RepresentationError):
    """The tokens describe no change to the site."""
