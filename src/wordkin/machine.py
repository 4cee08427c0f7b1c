"""What this computer can give a job."""

import functools
import math
import os
import re
import shutil
from pathlib import Path

from wordkin.errors import WordkinError

_LIMITS = Path("/sys/fs/cgroup")


def usable_threads(wanted: int | None) -> int:
    """`None` and -1 mean every core. Threads beyond the cores would only take turns, so there are none."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if len(quota := _container_limit("cpu.max")) == 2:
        cores = min(cores, -(-quota[0] // quota[1]))
    if wanted is None or wanted == -1:
        return cores
    if not isinstance(wanted, int) or wanted < 1:
        raise WordkinError(f"--threads must be 1 or more, or -1 for all cores, not {wanted!r}.")
    return min(wanted, cores)


def installed_memory() -> float:
    if not hasattr(os, "sysconf"):  # Windows refuses an allocation that it cannot back
        return math.inf
    return min([os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"), *_container_limit("memory.max")])


def require_memory(size: int, purpose: str, remedy: str) -> None:
    """Refuse early: the system hands out more memory than it has, and kills the process that uses it."""
    if size > (installed := installed_memory()):
        raise WordkinError(
            f"{purpose} needs {size / 1e9:,.1f} GB of memory, and this machine has {installed / 1e9:,.1f} GB. {remedy}"
        )


@functools.cache
def reuse_scratch_memory() -> None:
    """Call before a loop that makes and drops arrays of a megabyte or so.

    glibc gives such memory back to the system each time, and the page faults doubled the time to load a file. Once
    it has seen a larger block freed, it keeps up to twice that much (see M_MMAP_THRESHOLD in mallopt(3)).
    """
    bytes(5 << 20)


def require_disk(size: float, folder: str | Path, purpose: str, remedy: str) -> None:
    """Refuse now what would fill the disk in an hour. Some file systems report no size, and are trusted."""
    usage = shutil.disk_usage(folder)
    if usage.total and size > usage.free:
        raise WordkinError(
            f"{purpose} needs about {_amount(size)} in {folder}, which has {_amount(usage.free)} free. {remedy}"
        )


def _amount(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB"


def bytes_in(wanted: float | str) -> int:
    """Bytes, from a number of gigabytes or a size such as 800MB."""
    match = re.fullmatch(r"(\d{1,9}\.?\d*|\.\d+) *(?:([mgt])i?b?)?", str(wanted).strip().lower())
    if not match:
        raise WordkinError(f"--memory is a number of gigabytes, or a size such as 800MB, not {wanted!r}.")
    return round(float(match[1]) * {"m": 1e6, "g": 1e9, "t": 1e12}[match[2] or "g"])


@functools.cache
def _container_limit(name: str) -> tuple[int, ...]:
    """The numbers in one of Linux's limit files. A container sees all of its host's cores and memory."""
    try:
        return tuple(map(int, (_LIMITS / name).read_text().split()))
    except (OSError, ValueError):  # no such file, or "max" for no limit
        return ()
