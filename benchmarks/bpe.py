"""BPE beside its peers: python benchmarks/bpe.py [train|encode|sentence|scale] [TEXT.gz]

Figures are medians of fresh processes on two threads; slow peers run once. Needs: pip install gigabpe gigatoken
"""

import gzip
import json
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from timing import SHARED, WORDKIN, run_process

THREADS, VOCABULARY, LINES, REPEATS = 2, 32_000, 100_000, 3
GPT2 = "hf:openai-community/gpt2"
TWO_THREADS = {"RAYON_NUM_THREADS": str(THREADS)}


def timed(job):
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def first_lines(corpus):
    with Path(corpus).open(encoding="utf-8") as file:
        return [line for line, _ in zip(file, range(LINES), strict=False)]


def time_training(name, corpus, output):
    start = timed(lambda: trainer(name, __file__, output))
    print(json.dumps([start, timed(lambda: trainer(name, corpus, output))]))


def trainer(name, corpus, output):
    if name == "gigabpe":
        import gigabpe

        gigabpe.train_tokenizer(
            [corpus], vocab_size=VOCABULARY, output=output, pretokenizer="bytelevel", threads=THREADS
        )
    elif name == "tokenizers":
        from tokenizers import ByteLevelBPETokenizer

        tokenizer = ByteLevelBPETokenizer()
        tokenizer.train([corpus], VOCABULARY, min_frequency=0, show_progress=False)
        tokenizer.save(output)
    else:
        import wordkin

        wordkin.bpe.train(corpus, VOCABULARY, threads=THREADS).save(output)


def encoders(name):
    """GPT-2's tokenizer in one library: a function for many texts, and one for a single text."""
    from wordkin import bpe, hub

    path = str(hub.model_file(GPT2, "tokenizer.json"))
    if name == "gigatoken":
        import awkward  # noqa: F401 (gigatoken would import it while being timed)
        import gigatoken

        tokenizer = gigatoken.Tokenizer(path)
        return tokenizer.encode_batch, tokenizer.encode
    if name == "tokenizers":
        import tokenizers

        tokenizer = tokenizers.Tokenizer.from_file(path)
        return tokenizer.encode_batch_fast, lambda text: tokenizer.encode(text).ids
    ours = bpe.load(path)
    if name == "wordkin":
        return lambda texts: ours.encode_many(texts, threads=THREADS), ours.encode
    import tiktoken

    ranks = {ours.decode_bytes([number]): number for number in range(50256)}
    encoding = tiktoken.Encoding("gpt2", pat_str=ours.regex, mergeable_ranks=ranks, special_tokens={})
    if name == "tiktoken, one thread":
        return lambda texts: list(map(encoding.encode_ordinary, texts)), encoding.encode_ordinary
    return lambda texts: encoding.encode_ordinary_batch(texts, num_threads=THREADS), encoding.encode_ordinary


def time_corpus(name, corpus):
    (many, _), lines = encoders(name), first_lines(corpus)
    start = timed(lambda: many(["warm up " * 100] * 2000))
    print(json.dumps([start, *(timed(lambda: many(lines)) for _ in range(1 + name.startswith(("wordkin", "giga"))))]))


def time_sentences(name, corpus):
    _, one = encoders(name)
    sentences = [part for line in first_lines(corpus)[:20_000] for part in line.split(". ") if 30 < len(part) < 80]
    sentences = sentences[:5000]
    one("Warm up, café. " * 20_000)
    new = timed(lambda: list(map(one, sentences)))
    again = timed(lambda: list(map(one, ["The quick brown fox jumps over the lazy dog."] * len(sentences))))
    print(json.dumps([1e6 * new / len(sentences), 1e6 * again / len(sentences)]))


def compare(title, commands, figures=lambda run: [run.seconds, run.peak_mb]):
    """Takes turns between the commands, so that a slow minute falls on them all."""
    print(title)
    found = {name: [] for name in commands}
    for repeat in range(REPEATS):
        for name, command in commands.items():
            if not repeat or not name.startswith(("tokenizers", "tiktoken")) or "sentence" in title:
                found[name].append(figures(run_process(*command, env=TWO_THREADS)))
    for name, runs in found.items():
        print(f"  {name:24}", *(f"{statistics.median(column):9.2f}" for column in zip(*runs, strict=True)), flush=True)


def child(job, *arguments):
    return [sys.executable, __file__, "child", job.__name__, *arguments]


def printed(run):
    return json.loads(run.output)


def train(corpus, folder):
    commands = {name: child(time_training, name, corpus, folder / "t.json") for name in ("wordkin", "gigabpe")}
    compare("Training: seconds to import and train on a tiny file, then for the corpus", commands, printed)
    names = ("wordkin", "gigabpe", "tokenizers")
    commands = {name: child(trainer, name, corpus, folder / f"{name}.json") for name in names}
    command = [*WORDKIN, "bpe", "train", corpus, "-o", folder / "command.json", "--threads", THREADS]
    compare("Training, whole process: seconds, peak MB", commands | {"wordkin command": command})
    for name in ("wordkin", "tokenizers"):
        run_process(*WORDKIN, "bpe", "encode", folder / f"{name}.json", corpus, "-o", folder / "ids.npy")
        print(f"  {name}: {((folder / 'ids.npy').stat().st_size - 128) // 4:,} tokens")


def encode(corpus, folder):
    names = ("wordkin", "gigatoken", "tiktoken", "tiktoken, one thread", "tokenizers")
    commands = {name: child(time_corpus, name, corpus) for name in names}
    compare(f"Encoding {LINES:,} lines: seconds to start, with new words, with the same again", commands, printed)
    command = [*WORDKIN, "bpe", "encode", GPT2]
    commands = {"to an array": [*command, corpus, "-o", folder / "ids.npy"], "one line": [*command, "Hello there."]}
    compare("The command, on the whole file: seconds, peak MB", commands)
    decoding = run_process(*WORDKIN, "bpe", "decode", GPT2, folder / "ids.npy", keep_output=False)
    print(f"  decoding the array {decoding.seconds:.2f} s")


def sentence(corpus, folder):
    commands = {
        name: child(time_sentences, name, corpus) for name in ("wordkin", "tokenizers", "tiktoken", "gigatoken")
    }
    compare("One short sentence: microseconds for a new one, for the same again", commands, printed)


def scale(corpus, folder):
    with corpus.open("rb") as file:
        (folder / "a tenth").write_bytes(b"".join(file.readlines(corpus.stat().st_size // 10)))
    for megabytes in (1, 10):
        (folder / f"{megabytes} MB of a").write_bytes(b"a" * megabytes * 10**6)
    (folder / "one word").write_bytes(b"a")
    for path in (*(folder / name for name in ("one word", "1 MB of a", "10 MB of a", "a tenth")), corpus):
        learn = [*WORDKIN, "bpe", "train", path, "-o", folder / "t.json"]
        apply = [*WORDKIN, "bpe", "encode", GPT2, path, "-o", folder / "ids.npy"]
        compare(f"{path.name}: seconds, peak MB", {"train": learn, "encode": apply})


def main(job="all", source=SHARED / "corpus/wiki/wiki-2.txt.gz"):
    with tempfile.TemporaryDirectory() as name:
        corpus = Path(name) / "corpus.txt"
        with gzip.open(source) as packed, corpus.open("wb") as plain:
            shutil.copyfileobj(packed, plain)
        for chosen in (train, sentence, scale, encode):
            if job in ("all", chosen.__name__):
                chosen(corpus, Path(name))


if __name__ == "__main__":
    if sys.argv[1:2] == ["child"]:
        globals()[sys.argv[2]](*sys.argv[3:])
    else:
        main(*sys.argv[1:])
