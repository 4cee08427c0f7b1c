"""The compiled scanner, lexicon and translation, against plain Python."""

import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SHARED, lines_in, needs_shared

from wordkin import WordkinError, WordkinWarning
from wordkin.text import pieces
from wordkin.text.corpus import encode
from wordkin.text.lexicon import Lexicon
from wordkin.text.reading import Reading
from wordkin.text.splitting import Splitter

pytestmark = pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")

AWKWARD = "aAbZ1 \n\r\t'’_-.,·é\u0301\u0307İΣßЖ中の。ก้ー\u200b\u200d\u00ad\u00a0\u2028\x85\x1c👍🏽🇩\ufe0f❤=\u0338"
texts = st.text(st.sampled_from(AWKWARD) | st.characters(codec="utf-8"), max_size=120)


def plain_lines(text, splitter, min_count):
    lines = [splitter.words(line) for line in re.split("[\r\n]", text)]
    counts = Counter(word for line in lines for word in line)
    kept = ([word for word in line if counts[word] >= min_count] for line in lines)
    return [line for line in kept if line], counts


@settings(max_examples=400)
@given(texts, st.sampled_from(["words", "whitespace"]), st.booleans(), st.integers(1, 2), st.sampled_from([1, 999]))
def test_matches_the_plain_splitter(text, split, keep_case, min_count, block):
    text += "\nx y x y"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pieces, "BLOCK", block)  # so that words straddle blocks
        corpus = encode([text], Reading(split=split, keep_case=keep_case), min_count)
    lines, counts = plain_lines(text, Splitter(split, keep_case), min_count)
    assert lines_in(corpus) == lines
    assert corpus.words == sorted((w for w in counts if counts[w] >= min_count), key=lambda w: (-counts[w], w))
    assert corpus.counts.tolist() == [counts[word] for word in corpus.words]
    assert (corpus.account.tokens_read, corpus.account.words_read) == (counts.total(), len(counts))
    assert (corpus.account.lines, corpus.longest_line) == (len(lines), max(map(len, lines)))


def test_every_character_is_cut_as_the_splitter_would():
    codes = [*range(1, 0xD800), *range(0xE000, 0x20100), *range(0xE0000, 0xE0200)]
    text = " ".join(f"a{chr(code)}b" for code in codes)
    for split in ("words", "whitespace"):
        assert lines_in(encode([text], Reading(split=split), 1)) == plain_lines(text, Splitter(split), 1)[0]


@needs_shared
@pytest.mark.parametrize("name", ["ru/pushkin-kapitanskaya-dochka", "hi/premchand-eidgah", "zh/luxun-nahan"])
def test_real_books_match_the_plain_splitter(name):
    path = SHARED / f"corpus/{name}.txt"
    expected, _ = plain_lines(path.read_text("utf-8-sig"), Splitter("words"), 3)
    assert lines_in(encode(path, Reading(unit="line"), 3)) == expected


@given(st.lists(st.lists(st.binary(max_size=20) | st.sampled_from([b"", b"\0", b"12345678", b"123456789"]))))
def test_lexicon_numbers_pieces_like_a_dict(batches):
    lexicon, numbers = Lexicon(), {}
    for batch in batches:
        assert lexicon.add_all(batch).tolist() == [numbers.setdefault(piece, len(numbers)) for piece in batch]
    counts = Counter(piece for batch in batches for piece in batch)
    assert dict(zip(lexicon.pieces(np.arange(len(lexicon))), lexicon.counts.tolist(), strict=True)) == counts


def test_a_line_longer_than_any_block_stays_one_line(tmp_path):
    (tmp_path / "long.txt").write_text("one two three " * 400_000)
    corpus = encode(tmp_path / "long.txt", Reading(), 1)
    assert (corpus.account.lines, corpus.longest_line) == (1, 1_200_000)
    assert corpus.counts.tolist() == [400_000] * 3


@given(st.lists(st.lists(st.text(st.characters(codec="utf-8", min_codepoint=2), min_size=1), min_size=1), max_size=5))
def test_token_lists_are_taken_as_they_are(lines):
    lines = [*lines, ["New York", "\n"]]
    assert lines_in(encode(lines, Reading(), 1)) == lines


def test_numbers_and_arrays_are_tokens_too():
    assert lines_in(encode([np.array([7, 8]), (8, 9)], Reading(), 1)) == [["7", "8"], ["8", "9"]]


def test_a_custom_splitter_finds_the_words_and_wordkin_normalises_them():
    corpus = encode(["Red Cat|Dog\nfox|owl"], Reading(split=lambda line: line.split("|")), 1)
    assert lines_in(corpus) == [["red cat", "dog"], ["fox", "owl"]]


def test_text_without_spaces_becomes_characters_and_says_so():
    with pytest.warns(WordkinWarning, match="single characters.*--split whitespace"):
        assert lines_in(encode(["我在年青时候，也曾经"], Reading(), 1)) == [list("我在年青时候也曾经")]


@pytest.mark.parametrize(
    ("text", "split"),
    [([["red cat"], ["big dog"]], "words"), (["我在年青时候，也曾经做过 许多梦，后来"], "whitespace")],
)
def test_tokens_that_look_like_sentences_are_reported(text, split):
    with pytest.warns(WordkinWarning, match="whole phrases or sentences"):
        encode(text, Reading(split=split), 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ([{"text": "red cat"}], "Item 1 of the corpus is a dict"),
        ({"text": "red cat"}, "cannot be a dict"),
        ({"red cat", "big dog"}, "cannot be a set"),
        (["red cat", None], "Item 2 of the corpus is a NoneType"),
        ([b"red cat"], "is a bytes"),
        (["red cat", ["big", "dog"]], "mixes strings with token lists"),
        ([["big", "dog"], "red cat"], "mixes strings with token lists"),
        ([["big", 1.5]], "is a float"),
        ([["a\0b", "c"]], "control character"),
        (["red \ud83d cat"], "surrogate"),
        ([], "no words"),
        (["... !!!"], "no words"),
        (["one one"], "Lower --min-count"),
        ("this is some text and not a path", r"goes in a list"),
        (["missing.txt"], "no such file"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(WordkinError, match=message):
        encode(text, Reading(), 1)


def test_a_word_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(pieces, "LONGEST_WORD", 1 << 20)
    with pytest.raises(WordkinError, match="bytes long"):
        encode(["x" * (4 << 20)], Reading(), 1)


def test_released_pages_come_back():
    corpus = encode(["a b c"], Reading(), 1)
    corpus.mapped.release_pages(above=0)
    assert corpus.ids.tolist() == [0, 1, 2, -1]
