"""The scores that the training benchmarks compare. As a script, prints those of a vector file as JSON."""

import json
import sys
import warnings

from timing import SHARED

import wordkin

EVAL = SHARED / "eval"
CUTOFF = 30_000  # analogies use the most frequent words only


def _analogies(table, questions):
    return wordkin.audit(table, questions, cutoff=CUTOFF).accuracy.constrained


def reported_scores(table):
    """The search for settings never sees the first three."""
    return {
        "Google": _analogies(table, None),
        "WordSim-353": wordkin.score(table, EVAL / "similarity/wordsim353/combined.tab").spearman,
        "SimLex-999": wordkin.score(table, EVAL / "similarity/SimLex-999/SimLex-999.txt", column="SimLex999").spearman,
        "MEN": wordkin.score(table).spearman,
    }


def search_scores(table):
    return {
        "BATS": _analogies(table, EVAL / "BATS_3.0"),
        "MSR": _analogies(table, EVAL / "msr/msr.txt"),
        "MEN": wordkin.score(table).spearman,
    }


def show(scores):
    return "  ".join(f"{name} {value:.3f}" for name, value in scores.items())


if __name__ == "__main__":
    warnings.simplefilter("ignore", wordkin.WordkinWarning)
    print(json.dumps(reported_scores(wordkin.load(sys.argv[1]))))
