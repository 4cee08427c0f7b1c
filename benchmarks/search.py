"""Compare training settings on wiki-1 by BATS, MSR and MEN.

python benchmarks/search.py "sample=0.0001 epochs=7" "method=cbow rate=0.1"
"""

import sys
import time
import warnings

from quality import search_scores, show
from timing import SHARED

import wordkin


def parse(value):
    try:
        return int(value) if value.isdigit() else float(value)
    except ValueError:
        return value


if __name__ == "__main__":
    warnings.simplefilter("ignore", wordkin.WordkinWarning)
    for candidate in sys.argv[1:] or [""]:
        options = {name: parse(value) for name, value in (pair.split("=") for pair in candidate.split())}
        started = time.perf_counter()
        table = wordkin.train(SHARED / "corpus/wiki/wiki-1.txt.gz", threads=2, **options)
        seconds, scores = time.perf_counter() - started, search_scores(table)
        mean = sum(scores.values()) / len(scores)
        print(f"{candidate or 'defaults':64} {seconds:6.1f} s  {show(scores)}  mean {mean:.3f}", flush=True)
