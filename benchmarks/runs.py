"""What `--runs 10` costs on wiki-1, and how often its 90% intervals hold.

python benchmarks/runs.py [time] [calibration] [--folder KEEP_MODELS_HERE]
"""

import argparse
import itertools
import tempfile
from pathlib import Path

from timing import SHARED, WORDKIN, run_process

WIKI = SHARED / "corpus/wiki"
BANDS = (5, 10, 30, 100, 1000, 10**9)
PAIRS = 2000  # in each band


def trained(folder, name, corpus, *options):
    if not (path := folder / f"{name}.wordkin").exists():
        run = run_process(*WORDKIN, "train", WIKI / corpus, "-o", path, *options)
        print(
            f"{name}: {run.seconds:.1f} s, {run.peak_mb:.0f} MB at most, a file of {path.stat().st_size / 1e6:.0f} MB"
        )
    return path


def time_runs(folder):
    warm = ["-o", folder / "warm.wordkin", "--runs", 2, "--epochs", 2, "--dim", 16]
    run_process(*WORDKIN, "train", SHARED / "corpus/tinyshakespeare.txt", *warm)
    model = trained(folder, "ten-runs", "wiki-1.txt.gz", "--runs", 10, "--threads", 2)
    for query in (["near", model, "king"], ["cosine", model, "king", "queen"], ["info", model], ["score", model]):
        print(f"{query[0]}: {min(run_process(*WORDKIN, *query).seconds for _ in range(3)):.2f} s")


def calibration(folder):
    import numpy as np

    import wordkin
    from wordkin.table.uncertainty import COSINES, summarise

    def cosines(table, pairs):
        rows = np.array([[-1 if (row := table.find(word)) is None else row for word in pair] for pair in pairs])
        first, second = (table.vectors[column].astype(float) for column in rows.T)
        found = np.vecdot(first, second) / np.sqrt(np.vecdot(first, first) * np.vecdot(second, second))
        return np.where((rows >= 0).all(axis=1), found, np.nan)

    def held(spreads, tables, pairs):
        low, high = np.array([(one.low, one.high) for one in spreads], float).T
        values = np.array([cosines(table, pairs) for table in tables])
        return ((values >= low) & (values <= high))[~np.isnan(values + low)].mean()

    model = wordkin.load(trained(folder, "ten-runs", "wiki-1.txt.gz", "--runs", 10))
    again = wordkin.load(trained(folder, "other-seed", "wiki-1.txt.gz", "--runs", 2, "--seed", 2))
    other_text = wordkin.load(trained(folder, "other-text", "wiki-2.txt.gz"))
    others = {"a further run": again.runs, "another seed's model": [again], "wiki-2's model": [other_text]}
    random, alone = np.random.default_rng(0), model.without_runs()
    print(model.info())
    for least, most in itertools.pairwise(BANDS):
        rows = np.flatnonzero((model.counts >= least) & (model.counts < most))
        words = [model.words[row] for row in random.choice(rows, PAIRS)]
        kinds = {
            "any word": [model.words[row] for row in random.choice(rows, PAIRS)],
            "a neighbour": [near[random.integers(10)].word for near in alone.nearest_many(words)],
        }
        for kind, partners in kinds.items():
            pairs = [pair for pair in zip(words, partners, strict=True) if pair[0] != pair[1]]
            spreads = summarise([cosines(run, pairs) for run in model.runs], COSINES)
            width = np.median([one.high - one.low for one in spreads if one.low is not None])
            shares = ", ".join(f"{name} {held(spreads, tables, pairs):.1%}" for name, tables in others.items())
            print(f"seen from {least:,} times, with {kind}: median width {width:.2f}; holds {shares}", flush=True)


if __name__ == "__main__":
    cases = {"time": time_runs, "calibration": calibration}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", default=list(cases))
    parser.add_argument("--folder", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for case in arguments.cases:
            cases[case](arguments.folder or Path(scratch))
