"""The `repairkit` command."""

import os
import signal
import sys
import sysconfig

from . import _native
from .extending import toolkit


def main() -> None:
    """Run the command line, with any representations and proposers that are registered."""
    # Python's own handler would wait for the command to end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    program = os.path.abspath(sys.argv[0])
    if not os.access(program, os.X_OK):
        program = os.path.join(sysconfig.get_path("scripts"), "repairkit")
    sys.exit(_native.main(toolkit(), program, sys.argv[1:]))


if __name__ == "__main__":
    main()
