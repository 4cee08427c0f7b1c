"""The whole audit beside gensim's one number, and `score` beside gensim's word pairs.

    python benchmarks/audit.py MODEL            times, and the questions on which the two disagree
    python benchmarks/audit.py MODEL --scale    BATS, and random tables of ten times the size

gensim's time is for its one call, with the vectors already loaded. The command's is from start to exit.
"""

import json
import lzma
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from timing import SHARED, WORDKIN, run_process

REPEATS = 3


def timed(call, repeats=REPEATS):
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds), result


def time_command(label, *arguments, repeats=REPEATS):
    runs = [run_process(*WORDKIN, *arguments, "--json") for _ in range(repeats)]
    seconds, answered = statistics.median(run.seconds for run in runs), json.loads(runs[0].output)["answered"]
    print(f"{label:44} {seconds:6.2f} s {runs[0].peak_mb:6.0f} MB {answered:7,} answered", flush=True)
    return seconds


def beside_gensim(model, folder):
    run_process(*WORDKIN, "audit", model)  # compile
    command = time_command("wordkin audit", "audit", model)
    time_command("wordkin audit --threads 1", "audit", model, "--threads", 1)
    time_command("wordkin audit --html --csv", "audit", model, "--html", folder / "a.html", "--csv", folder / "a.csv")
    time_command("wordkin audit --also all", "audit", model, "--also", "all")
    time_command("wordkin score", "score", model)

    from gensim.models import KeyedVectors

    import wordkin
    from wordkin.data import GOOGLE_ANALOGIES, MEN

    for name, bundled in (("google.txt", GOOGLE_ANALOGIES), ("men.txt", MEN)):
        (folder / name).write_bytes(lzma.decompress(bundled.read_bytes()))
    table = wordkin.load(model)
    peer = KeyedVectors(table.dim)
    peer.add_vectors(list(table.words), table.vectors.copy())
    library, audit = timed(lambda: wordkin.audit(table))
    theirs, (accuracy, sections) = timed(lambda: peer.evaluate_word_analogies(str(folder / "google.txt")), 1)
    print(f"{table}: gensim {theirs:.2f} s, wordkin.audit {library:.2f} s")
    print(f"share of gensim's time: library {library / theirs:.3f}, command {command / theirs:.3f}")
    solved = [one for one in audit.outcomes() if one["add_right"]]
    ours = Counter(tuple(one[key].upper() for key in ("a", "a_prime", "b", "expected")) for one in solved)
    ours.subtract(sections[-1]["correct"])
    print(f"accuracy {audit.accuracy.constrained:.6f}, gensim {accuracy:.6f}; differ on {[*+ours, *-ours]}")
    library, score = timed(lambda: wordkin.score(table))
    theirs, (_, rho, _) = timed(lambda: peer.evaluate_word_pairs(str(folder / "men.txt"), " "))
    print(f"MEN: wordkin.score {library:.3f} s, {score.spearman:.6f}; gensim {theirs:.3f} s, {rho[0]:.6f}")


def at_scale(model, folder):
    run_process(*WORDKIN, "audit", model)
    time_command("BATS", "audit", model, SHARED / "eval/BATS_3.0", repeats=1)
    for words, dim in ((75_000, 100), (750_000, 100), (300_000, 300)):
        run_process(sys.executable, __file__, model, "--grow", words, dim, folder / "large.wordkin")
        time_command(f"random, {words:,} × {dim}", "audit", folder / "large.wordkin", "--cutoff", 0, repeats=1)


def grow(model, words, dim, path):
    """Random vectors, which are the slow case: no right answer ranks high, so the scan can skip little."""
    import numpy as np

    import wordkin

    names = [*wordkin.load(model).words, *(f"#{number}" for number in range(words))][:words]
    wordkin.Table(names, np.random.default_rng(0).standard_normal((words, dim), np.float32)).save(path)


if __name__ == "__main__":
    if "--grow" in sys.argv:
        grow(sys.argv[1], int(sys.argv[3]), int(sys.argv[4]), sys.argv[5])
    else:
        with tempfile.TemporaryDirectory() as scratch:
            (at_scale if "--scale" in sys.argv else beside_gensim)(sys.argv[1], Path(scratch))
