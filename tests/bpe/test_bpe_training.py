import collections
import gzip
import itertools
import json
import random

import pytest
import regex
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st

from wordkin import WordkinError, WordkinWarning, bpe
from wordkin.bpe.alphabet import ALPHABET, spell
from wordkin.bpe.patterns import PATTERNS

pytestmark = pytest.mark.filterwarnings("ignore:Stopped at")


def recounting_twin(texts, merges, level="byte", pattern="default", min_count=1):
    """Counts every pair again after every merge. Returns (left, right, count, corpus length) for each."""
    words = [word for text in texts for word in regex.findall(PATTERNS[pattern].replace(r"\z", r"\Z"), text)]
    tokens = list(ALPHABET) if level == "byte" else sorted(set("".join(words)))
    words = [list(spell(word.encode()) if level == "byte" else word) for word in words]
    steps = []
    while len(steps) < merges:
        counts = collections.Counter(pair for word in words for pair in itertools.pairwise(word))
        if max(counts.values(), default=0) < min_count:
            break
        left, right = min(counts, key=lambda pair: (-counts[pair], *map(tokens.index, pair)))
        tokens.append(left + right)
        for word in words:
            for place in range(len(word)):
                if word[place : place + 2] == [left, right]:
                    word[place : place + 2] = [left + right]
        steps.append((left, right, counts[left, right], sum(map(len, words))))
    return steps


def steps_of(tokenizer):
    return [(*pair, s.count, s.corpus_tokens) for pair, s in zip(tokenizer.merges, tokenizer.steps, strict=True)]


@settings(max_examples=300)
@given(
    st.sampled_from(["ab", "aab ", "abc 1'\n", "аб中é\u0301 .\r\n"]).flatmap(
        lambda letters: st.lists(st.text(letters, min_size=1, max_size=80), min_size=1, max_size=8)
    ),
    st.sampled_from(["byte", "character"]),
    st.sampled_from(list(PATTERNS)),
    st.integers(1, 3),
)
def test_trainer_equals_a_recount_after_every_merge(texts, level, pattern, min_count):
    alphabet = 256 if level == "byte" else len(set("".join(texts))) + 1
    tokenizer = bpe.train(texts, alphabet + 60, level=level, pattern=pattern, min_count=min_count)
    assert steps_of(tokenizer) == recounting_twin(texts, 60, level, pattern, min_count)


def test_merges_are_those_of_the_tokenizers_trainer(shakespeare_text):
    theirs = tokenizers.Tokenizer(tokenizers.models.BPE())
    theirs.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    trainer = tokenizers.trainers.BpeTrainer(vocab_size=9000, initial_alphabet=list(ALPHABET), show_progress=False)
    theirs.train_from_iterator([shakespeare_text], trainer)
    ours = bpe.train([shakespeare_text], 9000, pattern="gpt2")
    assert [list(pair) for pair in ours.merges] == json.loads(theirs.to_str())["model"]["merges"]
    assert ours.vocab == theirs.get_vocab()
    assert ours.steps[-1].corpus_tokens == len(ours.encode(shakespeare_text))
    assert ours.steps[-1].vocab_size == len(ours) == 9000


def test_ties_ignore_the_order_of_the_input():
    assert bpe.train(["ab", "cd"], 257).merges == bpe.train(["cd", "ab"], 257).merges == [("a", "b")]


def test_runs_are_counted_with_overlap_and_merged_from_the_left():
    assert steps_of(bpe.train(["zzzzz", "xy", "xy", "xy"], 258)) == [("z", "z", 4, 9), ("x", "y", 3, 6)]


def test_threads_and_order_change_nothing(shakespeare_text):
    texts = shakespeare_text.split("\n\n")
    expected = bpe.train(texts, 2000, threads=1).to_json()
    random.Random(1).shuffle(texts)
    assert bpe.train(texts, 2000, threads=2).to_json() == expected


def test_a_megabyte_of_one_character_halves_at_each_merge():
    tokenizer = bpe.train(["a" * 2**20], 300)
    assert [step.corpus_tokens for step in tokenizer.steps] == [2**n for n in range(19, -1, -1)]
    assert tokenizer.encode("a" * (2**20 - 1)) == [*range(274, 255, -1), tokenizer.vocab["a"]]


def test_the_heap_grows_when_pairs_outnumber_its_rows():
    text = " ".join("".join(word) for word in itertools.product("abcdef", repeat=4))
    assert steps_of(bpe.train([text], 150, level="character")) == recounting_twin([text], 142, "character")


def test_files_are_read_as_they_are(tmp_path, shakespeare_text):
    text = shakespeare_text[:700_000].replace("\n", "\r\n").rstrip()
    expected = bpe.train([text, "more"], 600, pattern="cl100k")
    assert "\r\n" in [step.token for step in expected.steps]
    assert expected.history().corpus_symbols == len(text) + 4
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(text.encode("utf-8-sig")))
    (tmp_path / "b.jsonl").write_bytes(b'{"text": "more"}\r\n')
    (tmp_path / "b.txt").write_bytes("more".encode("utf-16"))
    assert bpe.train(tmp_path / "*.txt*", 600, pattern="cl100k").to_json() == expected.to_json()
    assert bpe.train(tmp_path / "b.jsonl", 259, field="text").to_json() == bpe.train(["more"], 259).to_json()
    assert bpe.train([["a", 1]], 257).to_json() == bpe.train(["a 1"], 257).to_json()


def test_special_tokens_in_the_corpus_are_text_unless_allowed():
    def learned(text, **options):
        return steps_of(bpe.train(text, 270, special_tokens=["<|the end|>"], **options))

    text = ["ab<|the end|>" * 100_000]
    assert learned(text, allow_special=True) == [("a", "b", 100_000, 100_000)]
    assert ("<", "|") in [step[:2] for step in learned(text)]


def test_only_the_default_pattern_keeps_marks_with_their_letters():
    assert len(bpe.train(["हिन्दी"], 400).encode("हिन्दी")) == 1
    assert len(bpe.train(["हिन्दी"], 400, pattern="gpt2").encode("हिन्दी")) == 6


def test_running_out_of_pairs_is_reported():
    with pytest.warns(WordkinWarning, match="Stopped at 258 tokens of the 300"):
        bpe.train(["abc"], 300)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ([""], {}, "holds no text"),
        ([], {}, "holds no text"),
        (["a\ud800"], {}, "surrogate"),
        (["abc"], {"vocab_size": 255}, "from 256"),
        (["abc"], {"vocab_size": 300.0}, "whole number"),
        (["abc"], {"vocab_size": 3, "level": "character"}, "from 4"),
        (["abc"], {"level": "word"}, "--level"),
        (["abc"], {"pattern": "o200k"}, "--pattern"),
        (["abc"], {"min_count": 0}, "--min-count"),
        (["abc"], {"special_tokens": [""]}, "must be some text"),
        (["PAD"], {"special_tokens": ["PAD"]}, "ordinary token too"),
        ([{"text": "abc"}], {}, "Pass the field"),
    ],
)
def test_mistakes_are_named(text, options, message):
    with pytest.raises(WordkinError, match=message):
        bpe.train(text, **options)
