"""How training behaves: reading speed, threads, a busy machine, first compilation, Ctrl-C and growth.

python benchmarks/conduct.py [CASE...]
"""

import gzip
import os
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import SHARED, WORDKIN, run_process

WIKI = [SHARED / f"corpus/wiki/wiki-{part}.txt.gz" for part in (1, 2)]
SHAKESPEARE = SHARED / "corpus/tinyshakespeare.txt"
READ = """
import sys, time
from wordkin.text.corpus import encode
from wordkin.text.reading import Reading
encode(["load the kernels"], Reading(), 1)
started = time.perf_counter()
encode(sys.argv[1], Reading(), 5)
print(time.perf_counter() - started)
"""


def train(folder, *arguments, env=None):
    return run_process(*WORDKIN, "train", "-o", folder / "model", *arguments, env=env)


def reading(folder):
    with gzip.open(WIKI[1]) as packed, (folder / "raw.txt").open("wb") as raw:
        shutil.copyfileobj(packed, raw)
    seconds = statistics.median(float(run_process(sys.executable, "-c", READ, raw.name).output) for _ in range(5))
    print(f"raw text to IDs: {Path(raw.name).stat().st_size / 1e6 / seconds:.0f} MB/s")


def threads(folder):
    for count in (1, 2, 16):
        run = train(folder, WIKI[1], "--threads", count)
        print(f"--threads {count}: {run.seconds:.1f} s, {run.peak_mb:.0f} MB")
    seconds = statistics.median(run_process(*WORDKIN, "near", folder / "model", "dog").seconds for _ in range(9))
    print(f"near: {seconds:.2f} s")


def busy(folder):
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count())]
    try:
        print(f"beside one spinning process for each core: {train(folder, WIKI[1]).seconds:.1f} s")
    finally:
        for spinner in spinners:
            spinner.kill()


def compiling(folder):
    for method in ("skipgram", "cbow", "subword", "glove"):
        env = {"NUMBA_CACHE_DIR": str(folder / method)}
        first, second = (train(folder, SHAKESPEARE, "--method", method, "--epochs", 2, env=env) for _ in range(2))
        print(f"{method}: first run {first.seconds:.1f} s, second {second.seconds:.1f} s")


def interrupt(folder):
    waits = []
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would pass on an ignored SIGINT
    for delay in (0.7, 1.2, 1.7, 3, 5):
        with subprocess.Popen([*WORDKIN, "train", WIKI[1], "-o", folder / "model"], stderr=subprocess.DEVNULL) as run:
            time.sleep(delay)
            run.send_signal(signal.SIGINT)
            started = time.perf_counter()
        waits.append(time.perf_counter() - started)
    print(f"Ctrl-C: the longest wait was {max(waits):.2f} s")


def growth(folder):
    """Ten times the text, with both halves five times over and the minimum count raised to match."""
    for options in (["--epochs", 1], ["--method", "glove", "--epochs", 1, "--memory", "1GB"]):
        for texts, min_count in ((WIKI[1:], 5), (WIKI * 5, 50)):
            run = train(folder, *texts, "--min-count", min_count, *options)
            print(f"{len(texts):2} files, {' '.join(map(str, options))}: {run.seconds:.1f} s, {run.peak_mb:.0f} MB")


if __name__ == "__main__":
    cases = {case.__name__: case for case in (reading, threads, busy, compiling, interrupt, growth)}
    with tempfile.TemporaryDirectory() as name:
        for method in ("skipgram", "glove"):
            train(Path(name), SHAKESPEARE, "--method", method, "--epochs", 2)
        for case in sys.argv[1:] or cases:
            cases[case](Path(name))
