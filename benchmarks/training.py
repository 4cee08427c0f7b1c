"""Training beside its peers: whole process against whole process, two threads, compile cache warm.

    python benchmarks/training.py [CASE...] [--corpus FILE] [--seeds 3] [--glove FOLDER]

wordkin reads the raw, compressed text and runs once for each seed; the peer reads text split beforehand.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from timing import SHARED, WORDKIN, run_process

HERE = Path(__file__).parent
PEER = [sys.executable, HERE / "peers.py"]
SHAKESPEARE = SHARED / "corpus/tinyshakespeare.txt"
GENSIM_DEFAULTS = "--window 5 --negative 5 --sample 0.001 --min-count 5"
RECORDED_GLOVE = 923  # seconds for the Stanford programs on wiki-1, on 2 cores of an AMD EPYC with AVX-512


class Bench:
    def __init__(self, folder, corpus, seeds, glove):
        self.folder, self.corpus, self.seeds, self.glove_folder = folder, corpus, seeds, glove

    def split(self, corpus):
        target = self.folder / f"{corpus.name}.split"
        if not target.exists():
            run_process(*PEER, "split", corpus, target)
        return target

    def show(self, name, runs, models):
        """The median time, the range of times, the highest memory, and the mean of each score with its spread."""
        scores = [json.loads(run_process(sys.executable, HERE / "quality.py", model).output) for model in models]
        seconds = [run.seconds for run in runs]
        line = f"  {name:9} {statistics.median(seconds):7.1f} s ({min(seconds):.1f} to {max(seconds):.1f})"
        line += f" {max(run.peak_mb for run in runs):5.0f} MB"
        for test in scores[0] if scores else ():
            values = [score[test] for score in scores]
            line += f"  {test} {statistics.mean(values):.3f}" + f" ± {statistics.pstdev(values):.3f}" * (
                len(values) > 1
            )
        print(line, flush=True)
        return statistics.median(seconds)

    def ours(self, options, corpus=None):
        train = [*WORDKIN, "train", "--threads", 2, *options.split()]
        run_process(*train, SHAKESPEARE, "-o", self.folder / "warm", "--epochs", 2)
        models = [self.folder / f"ours-{seed}" for seed in range(self.seeds)]
        runs = [run_process(*train, corpus or self.corpus, "-o", m, "--seed", s) for s, m in enumerate(models, 1)]
        return self.show("wordkin", runs, models)

    def gensim(self, method, dim=100, epochs=5, corpus=None, seeds=1):
        models, text = [self.folder / f"gensim-{seed}" for seed in range(seeds)], self.split(corpus or self.corpus)
        runs = [run_process(*PEER, "gensim", text, m, method, dim, epochs, s) for s, m in enumerate(models, 1)]
        return self.show("gensim", runs, models)

    def word2vec(self, method, dim=100, epochs=5, corpus=None, seeds=1):
        ours = self.ours(f"--method {method} --dim {dim} --epochs {epochs} {GENSIM_DEFAULTS}", corpus)
        ratio(self.gensim(method, dim, epochs, corpus, seeds), ours)

    def small(self):
        """The first 1.3 MB of the corpus: as much text as Shakespeare, in the words of the test sets."""
        from xopen import xopen

        with xopen(self.corpus, "rb") as file:
            (self.folder / "small.txt").write_bytes(file.read(1_300_000) + file.readline())
        for method, epochs in (("skipgram", 5), ("skipgram", 30), ("cbow", 5), ("cbow", 30)):
            print(f" {method}, {epochs} epochs")
            self.word2vec(method, epochs=epochs, corpus=self.folder / "small.txt", seeds=self.seeds)

    def subword(self):
        ours, model = (
            self.ours("--method subword --epochs 5 --sample 0.0001 --negative-exponent 0.5 --rate 0.05"),
            self.folder / "fasttext.bin",
        )
        ratio(self.show("fastText", [run_process(*PEER, "fasttext", self.split(self.corpus), model)], [model]), ours)

    def glove(self):
        ours = self.ours("--method glove --window 15 --x-max 10 --epochs 15 --rate 0.05")
        if self.glove_folder is None:
            print(f"  Stanford  {RECORDED_GLOVE:7.1f} s, recorded on another machine; pass --glove to measure it here")
            return ratio(RECORDED_GLOVE, ours)
        steps = [
            "vocab_count -min-count 5 < {text} > vocab.txt",
            "cooccur -memory 4 -vocab-file vocab.txt -window-size 15 < {text} > cells",
            "shuffle -memory 4 < cells > shuffled",
            "glove -save-file glove -threads 2 -input-file shuffled -x-max 10 -iter 15 -vector-size 100",
        ]
        script = " && ".join(f"{self.glove_folder.resolve()}/{step}" for step in steps).format(
            text=self.split(self.corpus)
        )
        run = run_process("sh", "-c", f"cd {self.folder} && {script}")
        return ratio(self.show("Stanford", [run], [self.folder / "glove.txt"]), ours)

    def phrases(self):
        found = [self.folder / "ours.txt", self.folder / "theirs.txt"]
        run_process(*PEER, "wordkin_phrases", SHAKESPEARE, found[0])
        ours = self.show(
            "wordkin", [run_process(*PEER, "wordkin_phrases", self.corpus, found[0]) for _ in range(3)], []
        )
        ratio(self.show("gensim", [run_process(*PEER, "gensim_phrases", self.split(self.corpus), found[1])], []), ours)
        (our_tokens, *ours), (their_tokens, *theirs) = (path.read_text("utf-8").split("\n") for path in found)
        print(f"  phrases: {len(ours):,} and {len(theirs):,}, of which {len(set(ours) & set(theirs)):,} are the same")
        print(f"  tokens after joining: {int(our_tokens):,} and {int(their_tokens):,}")


def ratio(theirs, ours):
    print(f"  {theirs / ours:.1f} times as fast", flush=True)


CASES = {
    "skipgram": lambda bench: bench.word2vec("skipgram"),
    "skipgram-300": lambda bench: bench.word2vec("skipgram", dim=300),
    "cbow": lambda bench: bench.word2vec("cbow"),
    "small": Bench.small,
    "defaults": lambda bench: bench.ours(""),
    "best": lambda bench: bench.ours("--preset best"),
    "subword": Bench.subword,
    "glove": Bench.glove,
    "phrases": Bench.phrases,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--corpus", type=Path, default=SHARED / "corpus/wiki/wiki-2.txt.gz")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--glove", type=Path, help="the folder of the built Stanford programs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), arguments.corpus, arguments.seeds, arguments.glove)
        for case in arguments.cases:
            print(case, flush=True)
            CASES[case](bench)
