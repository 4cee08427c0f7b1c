"""Whether shift's discoveries can be believed, and how long it takes.

python benchmarks/shift.py alarms    random splits of one corpus by article, where any discovery is false
python benchmarks/shift.py power     pairs of words swapped on one side
python benchmarks/shift.py time      wiki-1 against wiki-2, through the command
"""

import argparse
import collections
import gzip
import json
import random
import re
import warnings

from timing import SHARED, WORDKIN, run_process

WIKI = [SHARED / f"corpus/wiki/wiki-{number}.txt.gz" for number in (1, 2)]
WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
PAIRS, LEAST_COUNT = 20, 200


def read_articles(words):
    """About this many words from the start of wiki-2. The statistics were chosen on wiki-1."""
    with gzip.open(WIKI[1], "rt", encoding="utf-8") as file:
        return file.read(round(6.2 * words)).lower().split("\n\n")[:-1]


def split(articles, share, seed):
    order = random.Random(seed).sample(articles, len(articles))
    cut = round(share * len(order))
    return order[:cut], order[cut:]


def shift(first, second, options):
    import wordkin

    warnings.simplefilter("ignore", wordkin.WordkinWarning)
    return wordkin.shift(first, second, epochs=options.epochs, threads=options.threads)


def alarms(options):
    articles = read_articles(options.words)
    for share in options.shares:
        found = []
        for seed in range(options.splits):
            result = shift(*split(articles, share, seed), options)
            found.append(len(result.significant))
            sizes = " and ".join(f"{group.tokens:,}" for group in result.groups)
            print(f"split {seed + 1}: {sizes} words; {found[-1]} of {len(result.words):,} significant", flush=True)
        print(f"{share:.0%} on one side: {sum(map(bool, found))} of {len(found)} splits had a false alarm", flush=True)


def power(options):
    articles = read_articles(options.words)
    counts = collections.Counter(word for article in articles for word in WORD.findall(article))
    frequent = sorted(word for word, count in counts.items() if count >= LEAST_COUNT and word.isalpha())
    for seed, (share, swapped) in enumerate([(0.5, 1), (0.8, 1), (0.5, 0.25)]):
        chance = random.Random(seed)
        chosen = chance.sample(frequent, 2 * PAIRS)
        partner = dict(zip(chosen, chosen[PAIRS:] + chosen[:PAIRS], strict=True))

        def swap(match, partner=partner, chance=chance, swapped=swapped):
            return partner[match[0]] if match[0] in partner and chance.random() < swapped else match[0]

        first, second = split(articles, share, seed)
        result = shift(first, [WORD.sub(swap, article) for article in second], options)
        flagged = [word.word for word in result.significant]
        leading = sum(word.word in partner for word in result.words[: len(partner)])
        print(
            f"{' and '.join(f'{group.tokens:,}' for group in result.groups)} words, {swapped:.0%} of uses swapped: "
            f"{len(partner.keys() & flagged)} of {len(partner)} flagged, {leading} in the first {len(partner)} places"
        )
        print("  missed:", [(word, partner[word]) for word in chosen if word not in flagged])
        print("  also flagged:", [(place, word) for place, word in enumerate(flagged, 1) if word not in partner])
        print("  swapped:", *chosen, flush=True)


def time(options):
    run = run_process(*WORDKIN, "shift", *WIKI, "--json", *["--threads", options.threads] * bool(options.threads))
    words = json.loads(run.output)["words"]
    flagged = [word["word"] for word in words if word["significant"]]
    print(f"{run.seconds:.0f} s, peak {run.peak_mb:,.0f} MB; {len(flagged):,} of {len(words):,} significant")
    print("first:", *flagged[:40])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=["alarms", "power", "time"])
    parser.add_argument("--words", type=int, default=3_000_000, help="on both sides together")
    parser.add_argument("--splits", type=int, default=20)
    parser.add_argument("--shares", type=float, nargs="+", default=[0.5, 0.8], help="of the articles, on one side")
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    globals()[arguments.job](arguments)
