"""Times why, axis and weat as whole processes, beside what a user would otherwise run.

python benchmarks/evidence.py [MODEL] [--times N]

MODEL is a table trained on wiki-1; one is trained if none is given. --times repeats the text to make a larger corpus.
"""

import argparse
import gzip
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from timing import SHARED, WORDKIN, run_process

PAIRS = [("king", "queen"), ("violin", "cello"), ("census", "households"), ("the", "of")]
LISTS = [
    "math algebra geometry calculus equations computation numbers addition physics chemistry astronomy experiment",
    "poetry art dance literature novel symphony drama sculpture painting opera theatre music",
    "male man boy brother he him his son",
    "female woman girl sister she her hers daughter",
]
SCIPY = """
import sys, numpy as np, wordkin
from scipy.stats import permutation_test
table, (x, y, a, b) = wordkin.load(sys.argv[1]), (words.split() for words in sys.argv[2:])
def unit(words):
    vectors = np.array([table[word] for word in words])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
scores = [unit(words) @ (unit(a).mean(0) - unit(b).mean(0)) for words in (x, y)]
difference = lambda x, y, axis: x.sum(axis) - y.sum(axis)
print(permutation_test(scores, difference, alternative="greater", n_resamples=100_000))
"""


def report(name, command, env=None, repeats=3):
    runs = [run_process(*command, env=env) for _ in range(repeats)]
    print(f"{name:44} {statistics.median(run.seconds for run in runs):6.2f} s {runs[0].peak_mb:6.0f} MB", flush=True)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("model", nargs="?")
    parser.add_argument("--times", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, model = Path(name), options.model or Path(name) / "wiki.wordkin"
        text, env = folder / "wiki.txt", {"WORDKIN_CACHE": str(folder / "cache")}
        with text.open("wb") as file:
            for _ in range(options.times):
                with gzip.open(SHARED / "corpus/wiki/wiki-1.txt.gz") as packed:
                    shutil.copyfileobj(packed, file)
        if not options.model:
            run_process(*WORDKIN, "train", SHARED / "corpus/wiki/wiki-1.txt.gz", "-o", model)

        why = [*WORDKIN, "why", model, "--corpus", text]
        report("why, first call", [*why, *PAIRS[0]], env, repeats=1)
        size = sum(path.stat().st_size for path in folder.glob("cache/*/*"))
        print(f"The text has {text.stat().st_size / 1e6:,.0f} MB, and its index {size / 1e6:,.0f} MB.")
        for pair in PAIRS:
            report(f"why {' '.join(pair)}", [*why, *pair], env)
        report("grep, only for the lines with two words", ["grep", "-niwE", "|".join(PAIRS[0]), text], repeats=1)
        if options.times == 1:
            report("why king queen --html", [*why, *PAIRS[0], "--html", folder / "why.html"], env, repeats=1)
            report("axis", [*WORDKIN, "axis", model, LISTS[0], "--positive", LISTS[2], "--negative", LISTS[3]])
            report("weat, 100,000 permutations", [*WORDKIN, "weat", model, *LISTS])
            report("the same with NumPy and SciPy", [sys.executable, "-c", SCIPY, model, *LISTS])


if __name__ == "__main__":
    main()
