"""Contextual vectors beside their peers, and the scores that show they are right.

    python benchmarks/context.py words|corpus|pairs|search|start|wic|bfloat16|distill ...

Models are loaded before the clock starts, except in `start`. Needs minicons, bert-score and sentence-transformers.
"""

import collections
import gzip
import itertools
import lzma
import os
import statistics
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from timing import SHARED, WORDKIN, run_process

import wordkin
from wordkin.context.encoding.pooling import unit
from wordkin.context.words import WORDS, find_word, split_sentences

DISTILBERT, MINILM = "distilbert/distilbert-base-uncased", "sentence-transformers/all-MiniLM-L6-v2"


def timed(work, *arguments, **options):
    started = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - started, result


def report(job, model, tokens, ours, theirs, difference, blocks=None):
    """The rate counts the linear layers' operations on real tokens, if all blocks are run in full."""
    rate = f", {tokens * blocks * 24 * model.dim**2 / ours / 1e9:.0f} GFLOP/s" if blocks else ""
    precision = "bfloat16" if model.bfloat16 else "float32"
    print(
        f"{job}: {ours:.2f} s in {precision}, peer {theirs:.2f} s, {theirs / ours:.2f}x; "
        f"{tokens:,} tokens{rate}; largest difference {difference:.1e}",
        flush=True,
    )


def encoders(name):
    """As it is by default, and also at the peers' precision where that differs."""
    usual = wordkin.load_encoder(f"hf:{name}")
    return [usual, wordkin.load_encoder(f"hf:{name}", precision="float32")] if usual.bfloat16 else [usual]


def token_count(model, texts):
    return sum(len(pieces.ids) for pieces in model.tokenizer.split(texts))


def wiki():
    with gzip.open(sorted((SHARED / "corpus/wiki").glob("*.gz"))[1], "rt", encoding="utf-8") as file:
        yield from filter(None, map(str.strip, file))


def sts():
    rows = [line.split("\t") for line in (SHARED / "eval/stsbenchmark/sts-test.csv").read_text("utf-8").splitlines()]
    return [(row[5], row[6]) for row in rows], [float(row[4]) for row in rows]


def wic_set(part):
    texts, spans = [], []
    for line in (SHARED / f"eval/wic/{part}/{part}.data.txt").read_text("utf-8").splitlines():
        _, _, places, *sentences = line.split("\t")
        for place, sentence in zip(map(int, places.split("-")), sentences, strict=True):
            tokens = sentence.split(" ")
            start = sum(len(token) + 1 for token in tokens[:place])
            texts.append(sentence)
            spans.append((start, start + len(tokens[place])))
    return texts, spans, np.array((SHARED / f"eval/wic/{part}/{part}.gold.txt").read_text().split()) == "T"


def words():
    """minicons is given batches of 32, in the corpus's order."""
    from minicons import cwe

    sentences = (sentence for line in wiki() if " play " in line for sentence in split_sentences(line))
    found = ((text, spans[0]) for text in sentences if len(spans := find_word(text, [["play"]])) == 1)
    jobs = {"'play' in Wikipedia": list(itertools.islice(found, 192))}
    jobs["WiC"] = list(zip(*wic_set("dev")[:2], strict=True))[:640]
    peer = cwe.CWE(DISTILBERT)
    peer.extract_representation(jobs["WiC"][:8])
    for name, uses in jobs.items():
        batches = [uses[start : start + 32] for start in range(0, len(uses), 32)]
        # It runs every layer whichever is asked for, so one timing serves both.
        theirs, layers = timed(lambda batches=batches: [peer.extract_representation(b, [4, 6]) for b in batches])
        texts, spans = zip(*uses, strict=True)
        for model, (place, layer) in itertools.product(encoders(DISTILBERT), enumerate([4, 6])):
            ours, vectors = timed(model.vectors, texts, spans, layer, bulk=True)
            expected = np.concatenate([batch[place].numpy() for batch in layers])
            # Given a repeated word, minicons takes its last occurrence, whatever the span.
            once = [text.lower().count(text[start:end].lower()) == 1 for text, (start, end) in uses]
            job, difference = f"{len(uses)} uses, {name}, layer {layer}", np.abs(vectors - expected)[once].max()
            report(job, model, token_count(model, texts), ours, theirs, difference)


def corpus():
    """Ours is a whole first search: reading, embedding, writing the index and the query."""
    from sentence_transformers import SentenceTransformer

    peer = SentenceTransformer(MINILM, device="cpu")
    peer.encode(["warm up"] * 32)
    paragraphs = (line for line in itertools.islice(wiki(), 0, None, 20) if len(line) <= 1000)
    jobs = {"STS sentences": list(dict.fromkeys(itertools.chain(*sts()[0])))}
    jobs["Wikipedia paragraphs"] = list(itertools.islice(paragraphs, 500))
    for name, texts in jobs.items():
        theirs, expected = timed(peer.encode, texts)
        for model in encoders(MINILM):
            wordkin.search(model, ["warm up"], "music")
            ours, result = timed(wordkin.search, model, texts, "music")
            scores = expected[[hit.line - 1 for hit in result.hits]] @ peer.encode("music")
            difference = np.abs(scores - [hit.score for hit in result.hits]).max()
            report(f"{len(texts):,} {name}", model, token_count(model, texts), ours, theirs, difference, 6)


def pairs():
    """Layer 5 is bert-score's job. By default wordkin also runs block 6, for the sentence cosine."""
    from bert_score import BERTScorer

    texts, peer = sts()[0][::3], BERTScorer(model_type=DISTILBERT, num_layers=5)
    peer.score(["warm up"], ["warm up"])
    theirs, (*_, expected) = timed(peer.score, *map(list, zip(*texts, strict=True)))
    for model, layer in itertools.product(encoders(DISTILBERT), [5, None]):
        wordkin.compare_pairs(model, texts[:1], layer=layer)
        ours, result = timed(wordkin.compare_pairs, model, texts, layer=layer)
        difference = np.abs(expected.numpy() - [pair.bertscore.f1 for pair in result.pairs]).max()
        tokens = token_count(model, list(set(itertools.chain(*texts))))
        report(f"{len(texts)} STS pairs, layer {layer}", model, tokens, ours, theirs, difference, layer or 6)


def search(table=None):
    """An indexed search takes the same time whatever the vectors hold, so large indexes are filled with noise."""
    model = wordkin.load_encoder(f"hf:{MINILM}")
    embed, noise = model.embed, np.random.default_rng(1).random
    model.embed = lambda texts, role, **options: (
        unit(noise((len(texts), model.dim), np.float32)) if role == "document" else embed(texts, role, **options)
    )
    models = {"MiniLM": model} | ({"table": wordkin.load(table)} if table else {})
    for size, (name, opened) in itertools.product([10_000, 100_000], models.items()):
        path = Path(os.environ["WORDKIN_CACHE"]) / f"wiki-{size}.txt"
        path.write_text("\n".join(itertools.islice(wiki(), size)), "utf-8")
        first, result = timed(wordkin.search, opened, path, "music")
        times = [timed(wordkin.search, opened, path, f"who won the war of {1800 + n}")[0] * 1e3 for n in range(15)]
        built = f"; built in {first:.1f} s" * (name == "table")
        print(
            f"{name}, {result.passages:,} passages, {path.stat().st_size / 1e6:.0f} MB: "
            f"median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms{built}"
        )


def start():
    """Whole processes, for two sentences."""
    texts = ["I sat on the river bank.", "The bank refused the loan."]
    script = f"from sentence_transformers import SentenceTransformer as S; S({MINILM!r}).encode({texts})"
    for name, command in [
        ("wordkin", [*WORDKIN, "compare", f"hf:{MINILM}", *texts]),
        ("peer", [sys.executable, "-c", script]),
    ]:
        run = min((run_process(*command, env={"HF_HUB_OFFLINE": "1"}) for _ in range(2)), key=lambda run: run.seconds)
        print(f"{name}: {run.seconds:.1f} s, {run.peak_mb:.0f} MB")


def wic_cosines(model, part, layers=None):
    texts, spans, same = wic_set(part)
    vectors = unit(model.vectors(texts, spans, layers, bulk=True))
    return (vectors[::2] * vectors[1::2]).sum(axis=-1), same


def wic():
    """The layer and the threshold are chosen on the training set alone."""
    model = wordkin.load_encoder(f"hf:{DISTILBERT}", precision="float32")
    (train, train_same), (dev, dev_same) = (wic_cosines(model, part) for part in ("train", "dev"))
    fits = []
    for layer in range(model.depth + 1):
        accuracy, threshold = max((np.mean((train[:, layer] >= t) == train_same), t) for t in train[:, layer])
        fits.append((accuracy, layer, np.mean((dev[:, layer] >= threshold) == dev_same)))
        print(f"layer {layer}: threshold {threshold:.4f}, train {accuracy:.3f}, dev {fits[-1][2]:.3f}")
    print("chosen: layer {1}, dev {2:.3f}".format(*max(fits)))


def bfloat16():
    """What forcing bfloat16 does to the scores. WiC is balanced, so the threshold is float32's median."""
    import torch
    from scipy.stats import spearmanr

    if not wordkin.load_encoder(f"hf:{MINILM}").bfloat16:
        # The hardware's arithmetic (rounded operands, float32 sums, a rounded result), at six times torch's emulation
        exact = torch.nn.functional.linear
        torch.nn.functional.linear = lambda *operands: exact(*(t.float() for t in operands)).to(operands[0].dtype)
    (texts, ratings), threshold = sts(), None
    for precision in ("float32", "bfloat16"):
        cosines, same = wic_cosines(wordkin.load_encoder(f"hf:{DISTILBERT}", precision=precision), "dev", 4)
        threshold = threshold or np.median(cosines)
        result = wordkin.compare_pairs(wordkin.load_encoder(f"hf:{MINILM}", precision=precision), texts)
        accuracy = np.mean((cosines >= threshold) == same)
        rho = spearmanr([pair.cosine for pair in result.pairs], ratings).statistic
        print(
            f"{precision}: WiC dev {accuracy:.4f}, STS test {rho:.5f}, mean cosine {result.mean_cosine:.6f}", flush=True
        )


def distill():
    """Each layer's agreement with MEN, from just enough short sentences to hold each of its words four times."""
    from wordkin.data import MEN

    needed = collections.Counter(
        dict.fromkeys(filter(str.isalpha, lzma.decompress(MEN.read_bytes()).decode().split()), 4)
    )
    sentences = []
    for line in itertools.islice(wiki(), 60_000):
        for sentence in split_sentences(line):
            if 40 < len(sentence) < 100 and (held := needed.keys() & WORDS.words(sentence)):
                sentences.append(sentence)
                needed -= collections.Counter(held)
    for layer, table in wordkin.distill_layers(f"hf:{DISTILBERT}", sentences, min_count=1).items():
        print(f"layer {layer}, {len(sentences):,} sentences: {wordkin.score(table)}", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as os.environ["WORDKIN_CACHE"]:
        jobs = words, corpus, pairs, search, start, wic, bfloat16, distill
        {job.__name__: job for job in jobs}[sys.argv[1]](*sys.argv[2:])
