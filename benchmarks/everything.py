"""Times every feature through the library, the command and the page, beside its peer. The worst ratio comes first.

    python benchmarks/everything.py [FEATURE...] [--large MB] [--peers PYTHON] [--folder INPUTS]

The inputs are the last 0.1, 1 and 10 MB of wiki-2. Peers need the test extra, and fasttext, gigabpe and gigatoken.
gigatoken installs a Numba extension that slows compiling, so `--peers` can name another environment's Python.
Each figure is one run with no index or map kept from before. All the features take about ten minutes.
"""

import argparse
import contextlib
import json
import math
import shlex
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from features import FEATURES, MINILM
from timing import SHARED, WORDKIN, run_process

HERE = Path(__file__).resolve().parent
SIZES = {"tiny": 0.01, "tenth": 0.1, "large": 1}
ENDS = "tiny", "large"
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
        (tokenizer := wordkin.bpe.train("text.txt", 2000, pattern="gpt2")).save("tokenizer.json")
        np.save("ids.npy", tokenizer.encode_many([text]).ids.astype(np.uint32))
        rows = np.random.default_rng(0).standard_normal((size // 50, 100), np.float32)
        for name in ("rows.wordkin", "rows.txt", "rows.bin"):
            wordkin.Table([f"w{row}" for row in range(len(rows))], rows).save(name)


class Bench:
    def __init__(self, folder, large, peers):
        self.peers, self.failed = peers, False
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

    def command(self, line, size, **env):
        with tempfile.TemporaryDirectory() as cache:
            arguments = shlex.split(self.filled(line, size))
            env["WORDKIN_CACHE"] = cache
            return run_process(*WORDKIN, *arguments, env=env, cwd=self.folders[size], keep_output=False)

    def first_runs(self, feature):
        """The command's seconds with nothing compiled, up to the size at which it compiles; none if it never does."""
        seconds = []
        for size in ENDS:
            with tempfile.TemporaryDirectory() as compiled:
                run = self.command(feature.command, size, NUMBA_CACHE_DIR=compiled)
                seconds.append(run.seconds)
                if any(Path(compiled).rglob("*.kernel")):
                    return seconds
        return []

    def measure(self, feature, first_runs):
        if first_runs:  # so that it compiles here, if it has to
            self.command(feature.command, ENDS[len(first_runs) - 1])
        _, (_, tiny, tenth, large) = self.python(feature.library, ["tiny", *SIZES], "import wordkin\n")
        runs = [self.command(feature.command, size) for size in ENDS]
        ours = [tiny, large, *(run.seconds for run in runs)]
        row = {
            "ours": ours,
            "growth": large / tenth,
            "mb": runs[1].peak_mb,
            "first": first_runs,
            "ratios": [],
            "page": [],
        }
        if feature.peer:
            theirs = [self.python(feature.peer[1], [size], python=self.peers) for size in ENDS]
            seconds = [inner for _, (inner,) in theirs] + [run.seconds for run, _ in theirs]
            row["ratios"] = [peer / own for peer, own in zip(seconds, ours, strict=True)]
        return row

    def pages(self, requests, size):
        """From the request to its answer, the first time, on a server that has opened its usual models."""
        sys.path.insert(0, str(HERE.parent / "tests/web"))
        from web_support import running_workbench

        opened = ["model.wordkin", "rows.wordkin", f"hf:{MINILM}"]
        offered = [*opened, "rows.txt", "rows.bin", "tokenizer.json", "--corpus", "text.txt", "--corpus", "short.txt"]
        text = (self.folders[size] / "text.txt").read_text("utf-8")[:200_000]
        blanks = {"{text}": text, "{points}": int(self.filled("{points}", size))}
        with (
            tempfile.TemporaryDirectory() as cache,
            running_workbench(*offered, cwd=self.folders[size], env={"WORDKIN_CACHE": cache}) as server,
        ):
            for model in opened:
                server.ask("sentences/compare", model=model, first="w5 of", second="w6 the")
            server.ask("tokens/learn", text="a a", level="byte")
            for name, (endpoint, parameters) in requests.items():
                while server.json("GET", "/api/bench")["jobs"]:
                    time.sleep(0.2)
                given = {key: blanks.get(str(value), value) for key, value in parameters.items()}
                started, reply = time.perf_counter(), server.ask(endpoint, **given)
                if "result" in reply:
                    yield name, time.perf_counter() - started
                else:
                    self.fail(name, reply)

    def fail(self, name, reason):
        """The other features' figures are still worth having."""
        self.failed = True
        print(f"{name} FAILED: {str(reason)[-600:]}", file=sys.stderr)


def show(rows):
    def figures(values):
        return ", ".join(
            f"{value:,.0f}" if value >= 100 else f"{value:.2g}" if value < 1 else f"{value:.1f}" for value in values
        )

    print("| Feature | Library, s | Command, s | First run, s | Page, s ", end="")
    print("| Peak MB | Growth | Peer | Library × | Command × |\n" + "|---" * 10 + "|")
    for name, row in sorted(rows.items(), key=lambda item: min(item[1]["ratios"], default=math.inf)):
        times = map(figures, (row["ours"][:2], row["ours"][2:], row["first"], row["page"]))
        peer = (FEATURES[name].peer or [""])[0], figures(row["ratios"][:2]), figures(row["ratios"][2:])
        print("| " + " | ".join([name, *times, f"{row['mb']:.0f}", f"{row['growth']:.1f}", *peer]) + " |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("features", nargs="*", default=list(FEATURES), help="; ".join(FEATURES))
    parser.add_argument("--large", type=float, default=10)
    parser.add_argument("--peers", default=sys.executable)
    parser.add_argument("--folder", type=Path)
    arguments, rows = parser.parse_args(), {}
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench((arguments.folder or Path(scratch)).resolve(), arguments.large * 1e6, arguments.peers)
        with ThreadPoolExecutor(2) as pool:  # compiling takes one core
            first_runs = {name: pool.submit(bench.first_runs, FEATURES[name]) for name in arguments.features}
        for name in arguments.features:
            try:
                rows[name] = bench.measure(FEATURES[name], first_runs[name].result())
            except RuntimeError as error:  # such as a peer that is not installed
                bench.fail(name, error)
                continue
            print(name, json.dumps(rows[name]), file=sys.stderr, flush=True)
        for size in ENDS:
            requests = {
                name: f.page for name, f in FEATURES.items() if name in rows and f.page and size in f.page_sizes
            }
            for name, seconds in bench.pages(requests, size) if requests else ():
                rows[name]["page"].append(seconds)
    show(rows)
    sys.exit(bench.failed)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--make"]:
        make_inputs(Path(sys.argv[2]), int(sys.argv[3]))
    else:
        main()
