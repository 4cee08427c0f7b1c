"""The calls that programs make in loops, beside their peers', in microseconds once everything is loaded.

python benchmarks/calls.py      needs fasttext and gigatoken

Each figure is the median of some rounds, in which the programs take turns.
"""

import statistics
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from timing import SHARED
from xopen import xopen

import wordkin

ROUNDS, CALLS, DIM = 7, 300, 100


def compare(title, items, **programs):
    seconds = {name: [] for name in programs}
    for _ in range(1 + ROUNDS):
        for name, call in programs.items():
            started = time.perf_counter()
            for item in items:
                call(item)
            seconds[name].append(time.perf_counter() - started)
    figures = (f"{name} {1e6 * statistics.median(each[1:]) / len(items):,.1f}" for name, each in seconds.items())
    print(f"{title:42}", "; ".join(figures), flush=True)


def tables(rows, folder):
    from gensim.models import KeyedVectors

    chance, words = np.random.default_rng(0), [f"w{row}" for row in range(rows)]
    vectors = chance.standard_normal((rows, DIM), np.float32)
    wordkin.Table(words, vectors).save(folder / f"{rows}.wordkin")
    (keyed := KeyedVectors(DIM)).add_vectors(words, vectors)
    asked = [words[row] for row in chance.integers(10, rows, CALLS)]
    return wordkin.load(folder / f"{rows}.wordkin").warm_up(), keyed, asked


def look_ups(table, keyed, asked):
    compare("table[word]", asked, wordkin=table.__getitem__, gensim=keyed.__getitem__)
    compare("cosine", asked, wordkin=lambda w: table.cosine(w, "w1"), gensim=lambda w: keyed.similarity(w, "w1"))
    fours = [[word, "w1", "w2", "w3"] for word in asked]
    compare("odd_one_out of 4", fours, wordkin=table.odd_one_out, gensim=keyed.doesnt_match)
    texts = [" ".join(asked[start : start + 15]) for start in range(CALLS - 15)]
    compare("mean of 15", texts, wordkin=table.mean, gensim=lambda text: keyed.get_mean_vector(text.split(), None, 0))
    compare(f"arrange {CALLS}", [asked] * 10, wordkin=table.arrange, gensim=keyed.__getitem__)


def unseen_words(text, folder):
    import fasttext
    from gensim.models.fasttext import load_facebook_vectors

    (folder / "text.txt").write_text(text, "utf-8")
    path = str(folder / "fasttext.bin")
    fasttext.train_unsupervised(str(folder / "text.txt"), epoch=1, bucket=200_000, verbose=0).save_model(path)
    models = {"wordkin": wordkin.load, "gensim": load_facebook_vectors, "fastText": fasttext.load_model}
    asked = [word + "q" for word in text.split()[:CALLS]]
    compare("table[word], from n-grams", asked, **{name: load(path).__getitem__ for name, load in models.items()})


def pieces(text):
    import gigatoken
    import tokenizers

    path = str(wordkin.hub.model_file("hf:openai-community/gpt2", "tokenizer.json"))
    ours, theirs, giga = wordkin.bpe.load(path), tokenizers.Tokenizer.from_file(path), gigatoken.Tokenizer(path)
    sentences = [part for part in text.split(". ") if 30 < len(part) < 80][:CALLS]
    ours.encode(text)
    compare("tokens of a sentence, with offsets", sentences, wordkin=ours.tokens, tokenizers=theirs.encode)
    ids = list(map(ours.encode, sentences))
    compare("decode a sentence", ids, wordkin=ours.decode, tokenizers=theirs.decode, gigatoken=giga.decode)


def main():
    warnings.simplefilter("ignore")
    with xopen(SHARED / "corpus/wiki/wiki-2.txt.gz", encoding="utf-8") as file:
        text = file.read(1_000_000)
    with tempfile.TemporaryDirectory() as name:
        for rows in (2_000, 20_000, 60_000):
            table, keyed, asked = tables(rows, Path(name))
            compare(f"nearest of {rows:,}", asked, wordkin=table.nearest, gensim=keyed.most_similar)
        look_ups(table, keyed, asked)
        unseen_words(text, Path(name))
    pieces(text)


if __name__ == "__main__":
    main()
