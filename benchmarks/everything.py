"""Times every feature through the library, the command and the page, beside its peer. The worst ratio comes first.

    python benchmarks/everything.py [FEATURE...] [--large MB] [--cold] [--peers PYTHON] [--folder INPUTS]

The inputs are the last 0.1, 1 and 10 MB of wiki-2. Peers need the test extra, and fasttext, gigabpe and gigatoken.
gigatoken installs a Numba extension that slows every start, so `--peers` can name another environment's Python.
Each figure is one run with no index or map kept from before. `--cold` also times a first run ever, which compiles.
"""

import argparse
import contextlib
import json
import math
import shlex
import sys
import tempfile
import time
from pathlib import Path

from features import FEATURES, MINILM
from timing import SHARED, WORDKIN, run_process

HERE = Path(__file__).resolve().parent
SIZES = {"tiny": 0.01, "tenth": 0.1, "large": 1}
TIMER = f"""
import json, os, sys, tempfile, time, warnings
warnings.simplefilter("ignore")
SHARED, MEN, seconds = {str(SHARED)!r}, {str(SHARED / "eval/similarity/MEN/MEN_dataset_natural_form_full")!r}, []
for folder, before, work in json.loads(sys.argv[1]):
    os.chdir(folder)
    with tempfile.TemporaryDirectory() as os.environ["WORDKIN_CACHE"]:
        exec(before)
        started = time.perf_counter()
        exec(work)
        seconds.append(time.perf_counter() - started)
print(json.dumps(seconds))
"""


def make_inputs(folder, size):
    import numpy as np
    import peers
    from xopen import xopen

    import wordkin
    from wordkin.context.words import split_sentences

    with xopen(SHARED / "corpus/wiki/wiki-2.txt.gz", encoding="utf-8") as file:
        text = file.read()[-size:].partition("\n\n")[2]
    middle, sentences = text.index("\n", len(text) // 2), [s for s in split_sentences(text[: size // 200]) if s.strip()]
    sentences = [" ".join(sentence.split()) for sentence in sentences]
    contents = {"text.txt": text, "a.txt": text[:middle], "b.txt": text[middle:], "short.txt": "\n".join(sentences)}
    contents["pairs.tsv"] = "\n".join(map("\t".join, zip(sentences[::2], sentences[1::2], strict=False)))
    folder.mkdir(parents=True)
    with contextlib.chdir(folder):
        for name, content in contents.items():
            Path(name).write_text(content, "utf-8")
        peers.split("text.txt", "split.txt")
        wordkin.train("text.txt", epochs=5, output="model.wordkin").save("model.bin")
        wordkin.bpe.train("text.txt", 2000, pattern="gpt2").save("tokenizer.json")
        rows = np.random.default_rng(0).standard_normal((size // 50, 100), np.float32)
        for name in ("rows.wordkin", "rows.txt", "rows.bin"):
            wordkin.Table([f"w{row}" for row in range(len(rows))], rows).save(name)


class Bench:
    def __init__(self, folder, large, peers):
        self.peers = peers
        self.folders, self.large = {size: folder / size for size in SIZES}, large
        for size, share in SIZES.items():
            if not self.folders[size].exists():  # in a process of its own, since a child's peak starts at its parent's
                run_process(sys.executable, __file__, "--make", self.folders[size], round(large * share))

    def filled(self, text, size):
        return text.replace("{points}", str(round(self.large * SIZES[size] / 2000)))

    def python(self, code, sizes, prelude="", python=sys.executable):
        """The process, and the seconds of the timed part at each size."""
        parts = [self.filled(code, size).rpartition(" >> ")[::2] for size in sizes]
        jobs = [
            (str(self.folders[size]), prelude + before, work) for size, (before, work) in zip(sizes, parts, strict=True)
        ]
        run = run_process(python, "-c", TIMER, json.dumps(jobs))
        return run, json.loads(run.output.splitlines()[-1])

    def command(self, line, size, cold=False):
        with tempfile.TemporaryDirectory() as cache, contextlib.chdir(self.folders[size]):
            env = {"WORDKIN_CACHE": cache} | ({"NUMBA_CACHE_DIR": cache} if cold else {})
            return run_process(*WORDKIN, *shlex.split(self.filled(line, size)), env=env)

    def measure(self, feature, cold):
        _, (_, tiny, tenth, large) = self.python(feature.library, ["tiny", *SIZES], "import wordkin\n")
        runs = [self.command(feature.command, size) for size in ("tiny", "large")]
        ours = [tiny, large, *(run.seconds for run in runs)]
        row = {"ours": ours, "growth": large / tenth, "mb": runs[1].peak_mb, "ratios": [], "page": []}
        if feature.peer:
            theirs = [self.python(feature.peer[1], [size], python=self.peers) for size in ("tiny", "large")]
            seconds = [inner for _, (inner,) in theirs] + [run.seconds for run, _ in theirs]
            row["ratios"] = [peer / own for peer, own in zip(seconds, ours, strict=True)]
        return row | {"cold": self.command(feature.command, "tiny", cold=True).seconds if cold else None}

    def pages(self, requests, size):
        """From the request to its answer, the first time, on a server that has opened the model."""
        sys.path.insert(0, str(HERE.parent / "tests/web"))
        from web_support import running_workbench

        offered = ["model.wordkin", "rows.wordkin", f"hf:{MINILM}", "--corpus", "text.txt", "--corpus", "short.txt"]
        with (
            tempfile.TemporaryDirectory() as cache,
            running_workbench(*offered, cwd=self.folders[size], env={"WORDKIN_CACHE": cache}) as server,
        ):
            for model in offered[:3]:
                server.ask("sentences/compare", model=model, first="w5 of", second="w6 the")
            while server.json("GET", "/api/bench")["jobs"]:
                time.sleep(0.2)
            for name, (endpoint, parameters) in requests.items():
                started, reply = time.perf_counter(), server.ask(endpoint, **parameters)
                assert "result" in reply, (name, reply)
                yield name, time.perf_counter() - started


def show(rows):
    def figures(values):
        return ", ".join(
            f"{value:,.0f}" if value >= 100 else f"{value:.2g}" if value < 1 else f"{value:.1f}" for value in values
        )

    print(
        "| Feature | Library, s | Command, s | Page, s | Peak MB | Growth | Peer | Library × | Command × |\n"
        + "|---" * 9
        + "|"
    )
    for name, row in sorted(rows.items(), key=lambda item: min(item[1]["ratios"], default=math.inf)):
        cold = f" ({row['cold']:.0f} at first)" if row["cold"] else ""
        cells = [
            name,
            figures(row["ours"][:2]),
            figures(row["ours"][2:]) + cold,
            figures(row["page"]),
            f"{row['mb']:.0f}",
        ]
        cells += [
            f"{row['growth']:.1f}",
            (FEATURES[name].peer or [""])[0],
            figures(row["ratios"][:2]),
            figures(row["ratios"][2:]),
        ]
        print("| " + " | ".join(cells) + " |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("features", nargs="*", default=list(FEATURES), help="; ".join(FEATURES))
    parser.add_argument("--large", type=float, default=10)
    parser.add_argument("--cold", action="store_true")
    parser.add_argument("--peers", default=sys.executable)
    parser.add_argument("--folder", type=Path)
    arguments, rows = parser.parse_args(), {}
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench((arguments.folder or Path(scratch)).resolve(), arguments.large * 1e6, arguments.peers)
        for name in arguments.features:
            try:
                rows[name] = bench.measure(FEATURES[name], arguments.cold)
            except RuntimeError as error:  # such as a peer that is not installed
                print(f"{name} FAILED: {str(error)[-600:]}", file=sys.stderr)
                continue
            print(name, json.dumps(rows[name]), file=sys.stderr, flush=True)
        requests = {name: FEATURES[name].page for name in rows if FEATURES[name].page}
        for size in ("tiny", "large") if requests else ():
            for name, seconds in bench.pages(requests, size):
                rows[name]["page"].append(seconds)
    show(rows)
    sys.exit(len(rows) < len(arguments.features))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--make"]:
        make_inputs(Path(sys.argv[2]), int(sys.argv[3]))
    else:
        main()
