"""The findings of docs/probe.md: three character models, DistilBERT and skip-gram, on two held-out texts.

python benchmarks/probe.py FOLDER

Models and results are kept in FOLDER, and only what is missing there is made.
"""

import json
import sys
from pathlib import Path

from timing import SHARED, WORDKIN, run_process

SHAKESPEARE, WIKI = SHARED / "corpus/tinyshakespeare.txt", SHARED / "corpus/wiki"
TEXTS = {"shakespeare": [SHAKESPEARE, "--unit", "paragraph"], "wiki-2": [WIKI / "wiki-2.txt.gz"]}


def run(*arguments):
    done = run_process(*WORDKIN, *arguments, "--json")
    print(f"wordkin {arguments[0]}: {done.seconds:.1f} s, {done.peak_mb:.0f} MB", flush=True)
    return done.output


def made(path, *arguments):
    if not path.exists():
        print(run(*arguments, "-o", path))
    return path


def print_findings(result):
    print(result["words"], result["chance"], result["cautions"], f"{len(result['too_rare'])} too rare", sep="\n")
    for model in result["models"]:
        ranks = [f"{c['rank']} / {c['rank_allowed']} / {c['rank_without_arithmetic']}" for c in model["cells"]]
        print(f"| {Path(model['name']).name} | {' | '.join(ranks)} |")
    for model in result["models"]:
        for cell in model["cells"]:
            lists = (" ".join(hit["word"] for hit in cell[rule]) for rule in ("excluded", "allowed"))
            print(f"| {Path(model['name']).name} | {cell['layer']} | {' | '.join(lists)} |")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    models = [made(folder / f"char{seed}.charlm", "charlm", SHAKESPEARE, "--seed", seed) for seed in (1, 2, 3)]
    models += ["hf:distilbert/distilbert-base-uncased", made(folder / "wiki.wordkin", "train", WIKI / "wiki-1.txt.gz")]
    for name, (text, *options) in TEXTS.items():
        if not (kept := folder / f"probe-{name}.json").exists():
            kept.write_text(run("probe", *models, text, "king - man + woman", "--expect", "queen", *options), "utf-8")
        print_findings(json.loads(kept.read_text("utf-8")))
