"""Ends the processes that a local Ray cluster would leave: all of them if its start is interrupted, and two helpers
if the program that started it is killed."""

import contextlib
import importlib
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

_HELPER = re.compile(r"(Agent|agent\.py|agent/main\.py)$")  # its command, before or after it names itself
# Its input ends when the process that holds the other end does, however that happens.
_WATCHER = """
import contextlib, os, sys
sys.stdin.read()
for number in sys.argv[1:]:
    with contextlib.suppress(OSError):
        os.kill(int(number), 9)
"""


class Strays:
    """Made before the cluster starts."""

    def __init__(self, ray: ModuleType) -> None:
        self._psutil = importlib.import_module("psutil")  # Ray brings it
        self._folder = str(Path(ray.__file__ or "").parent) + os.sep
        self._earlier = self._psutil.Process().children()
        self._watcher: subprocess.Popen[bytes] | None = None

    def end_with_this_process(self) -> None:
        helpers = []
        for process in self._started():  # the workers, which come and go, end by themselves
            with contextlib.suppress(self._psutil.Error):
                if any(_HELPER.search(part) for part in process.cmdline()[:3]):
                    helpers.append(str(process.pid))
        if helpers and os.name == "posix":  # Windows ends them all by itself
            command = [sys.executable, "-I", "-S", "-c", _WATCHER, *helpers]
            self._watcher = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)

    @contextlib.contextmanager
    def ended_after(self) -> Iterator[None]:
        started = self._started()
        try:
            yield
        finally:
            for process in started:
                with contextlib.suppress(self._psutil.Error):
                    process.kill()
            if self._watcher:
                with self._watcher:
                    self._watcher.kill()

    def _started(self) -> list[Any]:
        """The new children of this process that run a file of Ray's, and all that they have started."""
        found = []
        for child in self._psutil.Process().children():
            with contextlib.suppress(self._psutil.Error):
                if child not in self._earlier and any(part.startswith(self._folder) for part in child.cmdline()):
                    found += [child, *child.children(recursive=True)]
        return found
