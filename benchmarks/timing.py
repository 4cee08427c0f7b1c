"""What every benchmark needs: the data folder, and a whole process's time and memory."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(os.environ.get("WORDKIN_SHARED", Path(__file__).resolve().parents[2] / "shared")) / "data"
WORDKIN = [sys.executable, "-m", "wordkin"]


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float
    output: str


def run_process(*command, env=None, cwd=None, keep_output=True):
    """Time a command from start to exit. Needs Linux or macOS.

    A child's peak memory starts at its parent's, so keep the calling process small.
    """
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            [str(part) for part in command], stdout=output, stderr=errors, env=os.environ | (env or {}), cwd=cwd
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise RuntimeError(f"{command} failed:\n{errors.read()}")
        return Run(
            seconds,
            usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6,
            output.read() if keep_output else "",
        )
