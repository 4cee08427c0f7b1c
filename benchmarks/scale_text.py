"""Makes text of any length that loads a reader and a trainer as English does. It means nothing.

    python benchmarks/scale_text.py FOLDER [FILES] [WORDS_IN_FILE]

Word ranks follow Zipf's law with a steeper tail that has no end, so the vocabulary keeps growing. Each word has
its own favourite successors, which gives repeated pairs and some firm collocations. Lines are paragraphs.
"""

import math
import sys
from pathlib import Path

import numba
import numpy as np

from wordkin.simd.hashing import scramble

CORE_WORDS = 8000  # frequency falls as 1 / rank up to here,
TAIL_EXPONENT = 1.7  # and as 1 / rank ** this from here on
FOLLOWS = 0.5  # the share of words that are drawn from the successors of the word before
BLOCK = 1 << 20  # words
ONSETS = np.frombuffer(b"tnsrhldcmfpgwybv", np.uint8)
VOWELS = np.frombuffer(b"eaoi", np.uint8)


@numba.njit
def uniform(bits):
    return (np.int64(bits >> np.uint64(11)) + 0.5) / 2**53


@numba.njit
def rank_of(bits):
    core, tail = math.log(CORE_WORDS), 1 / (TAIL_EXPONENT - 1)
    mass = uniform(bits) * (core + tail)
    if mass < core:
        return int(math.exp(mass))
    return int(min(CORE_WORDS * ((core + tail - mass) / tail) ** -tail, 1e15))


@numba.njit
def next_rank(previous, bits):
    luck = uniform(scramble(bits, 1))
    if luck >= FOLLOWS:
        return rank_of(bits)
    successors = 2000 if previous < 100 else 30
    return rank_of(scramble(scramble(np.uint64(7), previous), int(successors ** (luck / FOLLOWS))))


@numba.njit
def spell(rank, out, at):
    """Each rank has its own spelling, and a rarer word a longer one."""
    while rank:
        out[at], out[at + 1] = ONSETS[rank % 16], VOWELS[rank // 16 % 4]
        at += 2
        if rank % 3 == 0:
            out[at] = ONSETS[rank % 7]
            at += 1
        rank //= 64
    return at


@numba.njit
def fill(key, words, out):
    at = rank = left = 0
    starts_sentence = True
    for position in range(words):
        bits = scramble(key, position)
        if left == 0:  # lengths are skewed: a tenth are headings, and the mean is about 55 words
            left = 1 + int(-60 * math.log(uniform(scramble(bits, 2))))
        rank, start = next_rank(rank, bits), at
        at = spell(rank, out, at)
        out[start] -= 32 * starts_sentence
        left = left - 1 if position + 1 < words else 0
        mark = np.int64(bits & np.uint64(255))
        starts_sentence = left == 0 or mark < 10
        if starts_sentence or mark < 26:
            out[at] = ord(".") if starts_sentence else ord(",")
            at += 1
        out[at] = ord(" ") if left else ord("\n")
        at += 1
    return at


def write_text(path, words, seed):
    out = np.empty(32 * BLOCK, np.uint8)
    keys = np.random.SeedSequence(seed).generate_state(-(-words // BLOCK), np.uint64)
    with Path(path).open("wb") as file:
        for key, done in zip(keys, range(0, words, BLOCK), strict=True):
            file.write(out[: fill(key, min(BLOCK, words - done), out)])


def main(folder, files=10, words=100_000_000):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for number in range(int(files)):
        write_text(Path(folder) / f"part-{number:03}.txt", int(words), number)


if __name__ == "__main__":
    main(*sys.argv[1:])
