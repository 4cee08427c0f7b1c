"""Loading, saving and searching a large table, beside gensim, faiss and NumPy. Needs faiss-cpu for `batch`.

    python benchmarks/tables.py FOLDER [make text binary save open single batch] [--rows N] [--dim N] [--alone]

`make` writes the files into FOLDER. Each measurement has a process of its own, which imports the program before the
clock starts. What wordkin imports later, such as its kernels, is timed.
"""

import argparse
import json
import sys
from pathlib import Path

from timing import WORDKIN, run_process

LONG_RUN = 6  # seconds
PRELUDE = """
import json, os, resource, sys, time
import numpy as np
folder, rows, dim = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
os.chdir(folder)
"""
OURS = "from wordkin import load, Table\n"
GENSIM = "from gensim.models import KeyedVectors\n"
TABLE = OURS + "table = load('table.wordkin'); table.vectors; words = table.words\n"
KEYED = TABLE + GENSIM + "keyed = KeyedVectors(dim); keyed.add_vectors(words, table.vectors)\n"
UNIT = TABLE + "unit = table.vectors / np.linalg.norm(table.vectors, axis=1, keepdims=True)\n"
BATCH = "queries = np.random.default_rng(1).standard_normal((5000, dim), np.float32)\n"

MAKE = """
vectors = np.random.default_rng(0).standard_normal((rows, dim), np.float32)
vectors *= 0.3
table = Table([f"word{row}" for row in range(rows)], vectors)
for name in ("table.wordkin", "table.txt", "table.bin"):
    table.save(name)
"""
BLOCKED = """
for start in range(0, len(queries), 256):
    scores = queries[start : start + 256] @ unit.T
    best = np.argpartition(scores, -10)[:, -10:]
    np.take_along_axis(best, np.argsort(-np.take_along_axis(scores, best, 1)), 1)
"""

# For each job and each program: what is prepared, and what is timed. wordkin comes first.
JOBS = {
    "make": {"make the files": {"wordkin": (OURS, MAKE)}},
    "text": {
        "load text": {
            "wordkin": (OURS, "load('table.txt')"),
            "gensim": (GENSIM, "KeyedVectors.load_word2vec_format('table.txt')"),
        },
    },
    "binary": {
        "load binary": {
            "wordkin": (OURS, "load('table.bin')"),
            "gensim": (GENSIM, "KeyedVectors.load_word2vec_format('table.bin', binary=True)"),
        },
    },
    "save": {
        "save text": {
            "wordkin": (TABLE, "table.save('saved.txt')"),
            "gensim": (KEYED, "keyed.save_word2vec_format('saved.txt')"),
        }
    },
    "single": {
        "first query": {
            "wordkin": (TABLE, "table.nearest(words[0])"),
            "gensim": (KEYED, "keyed.most_similar(words[0])"),
        },
        "first 500 queries": {
            "wordkin": (TABLE, "for word in words[:500]: table.nearest(word)"),
            "gensim": (KEYED, "for word in words[:500]: keyed.most_similar(word)"),
        },
        "500 later queries": {
            "wordkin": (
                TABLE + "for word in words[-50:]: table.nearest(word)",
                "for word in words[:500]: table.nearest(word)",
            ),
            "gensim": (
                KEYED + "for word in words[-50:]: keyed.most_similar(word)",
                "for word in words[:500]: keyed.most_similar(word)",
            ),
        },
    },
    "batch": {
        "a later batch": {
            "wordkin": (TABLE + BATCH + "table.nearest_many(-queries)", "table.nearest_many(queries)"),
        },
        "batch of 5,000": {
            "wordkin": (TABLE + BATCH, "table.nearest_many(queries)"),
            "faiss": (
                UNIT + BATCH + "import faiss; index = faiss.IndexFlatIP(dim); index.add(unit)",
                "index.search(queries, 10)",
            ),
            "NumPy": (UNIT + BATCH, BLOCKED),
        },
    },
}


def measure(prepared, timed, *arguments):
    """The median of three runs, or one run if it is long: a virtual machine's first use of memory can be slow."""
    runs = [measure_once(prepared, timed, *arguments)]
    if runs[0][0] < LONG_RUN:
        runs += [measure_once(prepared, timed, *arguments) for _ in range(2)]
    return sorted(runs)[len(runs) // 2]


def measure_once(prepared, timed, *arguments):
    """Seconds, and the megabytes by which the timed part raised the process's peak."""
    peak = f"resource.getrusage(0).ru_maxrss * {1 if sys.platform == 'darwin' else 1024} / 1e6"
    steps = [PRELUDE, prepared, f"before, started = {peak}, time.perf_counter()", timed]
    code = "\n".join([*steps, f"print(json.dumps([time.perf_counter() - started, {peak} - before]))"])
    return json.loads(run_process(sys.executable, "-c", code, *arguments).output)


def time_opening(path):
    library = [sys.executable, "-c", "import sys, wordkin; wordkin.load(sys.argv[1])['word77']", path]
    for name, command in ("library", library), ("command", [*WORDKIN, "lookup", path, "word77"]):
        seconds = sorted(run_process(*command).seconds for _ in range(5))[2]
        print(f"{'open and look up':20}{name:9}{seconds:8.3f} s, from start to exit, median of 5")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("jobs", nargs="*", default=[*JOBS, "open"])
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--dim", type=int, default=300)
    parser.add_argument("--alone", action="store_true", help="time no peers")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    print(f"{options.rows:,} × {options.dim}: the matrix is {4 * options.rows * options.dim / 1e6:,.0f} MB")
    for job in options.jobs:
        if job == "open":
            time_opening(options.folder / "table.wordkin")
            continue
        for title, programs in JOBS[job].items():
            ours = None
            for name, code in list(programs.items())[: 1 if options.alone else None]:
                (options.folder / "saved.txt").unlink(missing_ok=True)
                seconds, megabytes = measure(*code, options.folder, options.rows, options.dim)
                ratio, ours = f"{seconds / ours:7.1f}× wordkin's time" if ours else "", ours or seconds
                print(f"{title:20}{name:9}{seconds:8.3f} s {megabytes:7,.0f} MB more{ratio}", flush=True)


if __name__ == "__main__":
    main()
