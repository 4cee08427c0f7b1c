"""What sharding costs in quality and traffic, and the time that this projects for large corpora.

    python benchmarks/scale_shards.py [SHARDS...] [--corpus FILE] [--seeds 5] [--rule mean|sum] [--exchanges N]
    python benchmarks/scale_shards.py --project MODEL WORDS_A_CORE_SECOND NANOSECONDS_FOR_ROW

The shards train in this process: a cluster gives the same bits. MODEL supplies the words' frequencies.
"""

import argparse
import collections
import time
import warnings

import numpy as np
from quality import reported_scores
from timing import SHARED

import wordkin
from wordkin.training.cluster import changes, shards
from wordkin.training.word2vec import plan
from wordkin.training.word2vec.sampling import keep_chances, noise_weights

EPOCHS, CORES, BYTES_A_SECOND, ROW_BYTES, LATENCY = 5, 16, 1e9, 204, 0.05
NEGATIVES_FOR_TOKEN = 8 / 32


def plain_rule(scale):
    def combine(each, _):
        rows = np.unique(np.concatenate([shard.rows for shard in each]))
        total = np.zeros((len(rows), each[0].values.shape[1]), np.float32)
        for shard in each:
            changes.add_to(total, shard._replace(rows=np.searchsorted(rows, shard.rows).astype(np.int32)), 1)
        moved = changes.take_back(
            total * scale(len(each)), 0 * total, np.arange(len(rows), dtype=np.int32), total.shape[1], 1
        )
        return moved._replace(rows=rows)

    return combine


def measured(function, totals):
    def wrapped(*arguments):
        started = time.process_time()
        result = function(*arguments)
        totals["seconds"] += time.process_time() - started
        totals[function.__name__] += len(result.rows) if result else 0
        totals[function.__name__ + " calls"] += 1
        return result

    return wrapped


def compare(arguments):
    rules = {"mean": plain_rule(lambda count: 1 / count), "sum": plain_rule(lambda _: 1), None: changes.combine}
    totals, plan._EXCHANGES = collections.Counter(), arguments.exchanges
    changes.combine = measured(rules[arguments.rule], totals)
    shards.take_back, shards.add_to = measured(shards.take_back, totals), measured(shards.add_to, totals)
    for count in arguments.shards:
        totals.clear()
        started = time.perf_counter()
        seeds, options = range(1, arguments.seeds + 1), {"shards": count, "threads": arguments.threads}
        scores = [reported_scores(wordkin.train(arguments.corpus, seed=seed, **options)) for seed in seeds]
        line = f"{count} shards  {(time.perf_counter() - started) / len(seeds):.0f} s"
        for test in scores[0]:
            values = [score[test] for score in scores]
            line += f"  {test} {np.mean(values):.3f} ({min(values):.3f} to {max(values):.3f})"
        if count > 1:
            sent, exchanges = totals["take_back"], totals["combine calls"]
            line += f"  {exchanges // len(seeds)} exchanges"
            line += f", each {sent / exchanges / count * ROW_BYTES / 1e6:.1f} MB from a shard"
            line += f" and {totals['combine'] / exchanges * ROW_BYTES / 1e6:.1f} MB back"
            line += f"  {totals['seconds'] / (sent + totals['combine']) * 1e9:.0f} ns for a row"
        print(line, flush=True)


def project(model, rate, nanoseconds):
    counts = wordkin.load(model).counts
    kept = keep_chances(counts, 0.001) * counts / counts.sum()
    chances = np.r_[kept, kept + kept.sum() * NEGATIVES_FOR_TOKEN * noise_weights(counts, 0.75)]
    turns = np.diff(np.linspace(0, 1, plan._EXCHANGES + 1) ** 2)[5::10]  # each stands for ten

    def touched(words):
        return 10 * sum(-np.expm1(-chances * words * share).sum() for share in turns)

    for words in (6e9, 42e9):
        for machines in (1, 8, 32):
            total = EPOCHS * words
            rows = 0 if machines == 1 else touched(total / machines) + touched(total)
            training = total / (machines * CORES * float(rate))
            exchanging = (
                rows and rows * (ROW_BYTES / BYTES_A_SECOND + float(nanoseconds) / 1e9) + plan._EXCHANGES * LATENCY
            )
            traffic = rows * ROW_BYTES / plan._EXCHANGES / 1e6
            print(f"{words:.0e} on {machines}: {training / 60:.1f} + {exchanging / 60:.1f} minutes, {traffic:.0f} MB")


if __name__ == "__main__":
    warnings.simplefilter("ignore", wordkin.WordkinWarning)
    parser = argparse.ArgumentParser()
    parser.add_argument("shards", nargs="*", type=int, default=[1, 4, 8])
    parser.add_argument("--corpus", default=SHARED / "corpus/wiki/wiki-2.txt.gz")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rule", choices=["mean", "sum"])
    parser.add_argument("--exchanges", type=int, default=plan._EXCHANGES)
    parser.add_argument("--project", nargs=3)
    arguments = parser.parse_args()
    project(*arguments.project) if arguments.project else compare(arguments)
