"""Training on a GPU, beside the same machine's cores.

    python benchmarks/gpu.py rates [--corpus FILE_OR_FOLDER]    words a second during the epochs
    python benchmarks/gpu.py commands [--corpus FILE]           whole processes, and their scores

A rate leaves out reading, compiling and saving, and stops after some seconds. It counts words before subsampling.
"""

import argparse
import contextlib
import os
import tempfile
import time
from pathlib import Path

from timing import SHARED, WORDKIN, run_process
from training import SHAKESPEARE, Bench

SECONDS_FOR_RATE = 3
CASES = {"skip-gram": {}, "CBOW": {"method": "cbow"}, "300 dimensions": {"dim": 300}}


class EnoughError(Exception):
    pass


def words_a_second(corpus, threads, **options):
    from wordkin.training.epochs import Position, run_epochs
    from wordkin.training.settings import choose_settings
    from wordkin.training.word2vec.plan import make_plan
    from wordkin.training.word2vec.trainer import Word2VecTrainer

    settings, done = choose_settings(**options), 0
    trainer = Word2VecTrainer(corpus, settings, make_plan(corpus, settings), threads)
    first = next(trainer.stretches(0))
    trainer.engine.run(first.objective, first.order[:1], first.rates, lambda _: None)  # compiles

    def report(progress):
        nonlocal done
        done = progress.done
        if time.perf_counter() - started > SECONDS_FOR_RATE:
            raise EnoughError

    started = time.perf_counter()
    with contextlib.suppress(EnoughError):
        run_epochs(trainer, Position(), corpus.account.tokens_kept, report)
    return done / (time.perf_counter() - started)


def rates(text):
    from wordkin.text.corpus import encode
    from wordkin.text.reading import Reading

    corpus, cores = encode(text, Reading(), 5), os.cpu_count()
    print(f"{corpus.account.tokens_kept:,} words, {len(corpus.words):,} different; millions a second, by threads")
    doublings = [1 << power for power in range(cores.bit_length())]
    for name, options in CASES.items():
        for device in ("cuda", "cpu"):
            counts = [cores] if options else doublings
            each = (f"{n}: {words_a_second(corpus, n, device=device, **options) / 1e6:.1f}" for n in counts)
            print(f"  {name:15} {device:5}", "  ".join(each), flush=True)


def commands(text, seeds):
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), text, seeds, None)
        for options in ("", "--method cbow", "--dim 300", "--preset best"):
            print(options or "defaults")
            for device in ("cuda", "cpu"):
                train = [*WORDKIN, "train", "--device", device, *options.split()]
                run_process(*train, SHAKESPEARE, "-o", Path(folder) / "warm", "--epochs", 2)
                models = [Path(folder) / f"{seed}.wordkin" for seed in range(1, seeds + 1)]
                bench.show(device, [run_process(*train, text, "-o", m, "--seed", m.stem) for m in models], models)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["rates", "commands"])
    parser.add_argument("--corpus", type=Path, default=SHARED / "corpus/wiki/wiki-2.txt.gz")
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    if arguments.what == "rates":
        rates(arguments.corpus)
    else:
        commands(arguments.corpus, arguments.seeds)
