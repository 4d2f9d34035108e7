"""How much memory a peer has used."""

from pathlib import Path


def peak_kib() -> int:
    # Not `ru_maxrss`, which starts from the peak of the parent process.
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
