"""A billion words on one machine, a stage at a time. Make the text first, with scale_text.py.

    python benchmarks/scale.py FOLDER [STAGE...] [--threads 2]

The stages are encode, skipgram, small, phrases, bpe and glove; the three after encode need its file. Each runs in a
process of its own. Outputs go beside FOLDER, and about 20 GB must be free.
"""

import argparse
import dataclasses
import json
import resource
import sys
import time
from pathlib import Path

from timing import WORDKIN, run_process

STAGES = ("encode", "skipgram", "small", "phrases", "bpe", "glove")
SMALL = 16_000_000  # words


class Clock:
    """A reporter that notes when each stage was first and last heard of."""

    def __init__(self):
        self.started, self.stages = time.perf_counter(), {}

    def __call__(self, progress):
        now = round(time.perf_counter() - self.started, 2)
        self.stages.setdefault(progress.stage, [now, now])[1] = now


def skipgram(corpus, threads):
    import wordkin

    clock = Clock()
    output = corpus.with_suffix(".wordkin")
    table = wordkin.train(corpus, output=output, epochs=1, threads=threads, progress=clock)
    first, last = clock.stages["training"]
    tokens = table.contents.origin.corpus.tokens_kept
    return {"words": len(table), "words a second": round(tokens / (last - first)), "stages": clock.stages}


def small(corpus, threads):
    """The rate on the first 16 million words, with the whole corpus's vocabulary and table."""
    import numpy as np

    from wordkin.scratch import Mapped
    from wordkin.text.corpus import encode
    from wordkin.text.reading import Reading
    from wordkin.training.fitting import train_corpus
    from wordkin.training.settings import choose_settings

    whole = encode(corpus, Reading(), 5)
    ids = whole.ids[: SMALL + np.argmax(whole.ids[SMALL : 2 * SMALL] < 0) + 1]
    counts = np.maximum(np.bincount(ids[ids >= 0], minlength=len(whole.words)), 1)
    account = dataclasses.replace(whole.account, tokens_kept=int((ids >= 0).sum()))
    part, rates = dataclasses.replace(whole, mapped=Mapped(ids), counts=counts, account=account), []
    for _ in range(3):
        clock = Clock()
        train_corpus(part, choose_settings(epochs=1), threads, clock)
        first, last = clock.stages["training"]
        rates.append(round(account.tokens_kept / (last - first)))
    return {"words": len(whole.words), "words a second": rates}


def phrases(corpus, threads):
    """Finding and joining them. Training is then as without."""
    from wordkin.text.reading import Reading
    from wordkin.training.preparing import Preparer
    from wordkin.training.settings import choose_settings

    preparer = Preparer(Reading(), choose_settings(phrases=True), threads, Clock())
    joined = preparer.read(corpus, 5)
    return {"phrases": len(preparer.phrases.passes[0]), "words": len(joined.words), "stages": preparer.report.stages}


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("stages", nargs="*", default=STAGES)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    folder, threads = arguments.folder, ["--threads", arguments.threads]
    corpus, tenth = folder.with_suffix(".corpus"), min(folder.glob("*.txt"))
    commands = {
        "encode": ["encode", folder, "-o", corpus],
        "bpe": ["bpe", "train", folder, "-o", folder.with_suffix(".json"), *threads],
        "glove": ["train", tenth, "-o", f"{folder}-glove.wordkin", "--method", "glove", "--epochs", 1, *threads],
    }
    for stage in arguments.stages:
        if arguments.here:
            print(json.dumps(globals()[stage](corpus, arguments.threads)))
            continue
        before, again = processor_seconds(), [sys.executable, __file__, folder, stage, "--here", *threads]
        run = run_process(*[*WORDKIN, *commands[stage], "--json"] if stage in commands else again)
        used = processor_seconds() - before
        print(
            f"{stage}: {run.seconds:.0f} s, {used:.0f} processor s, {run.peak_mb:,.0f} MB  {run.output[:600]}",
            flush=True,
        )


if __name__ == "__main__":
    main()
