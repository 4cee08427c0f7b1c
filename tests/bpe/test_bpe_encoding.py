import copy
import functools
import json
import pickle
import random
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tiktoken
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SHARED, needs_shared
from tiktoken.load import load_tiktoken_bpe

from wordkin import WordkinError, WordkinWarning, bpe, hub
from wordkin.bpe.bytelevel import ByteLevelTokenizer
from wordkin.bpe.kernels import encoding
from wordkin.bpe.kernels.scanner import join_texts, number_words
from wordkin.bpe.patterns import PATTERNS, stretches, word_finder
from wordkin.text.lexicon import Lexicon

pytestmark = pytest.mark.filterwarnings("ignore:Stopped at")

END = "<|endoftext|>"
AWKWARD = [
    *"asStdlLrve'' \n\r\t1٣²中é\u0301\u200d\xa0\x85\x1c\u3000ſ.<😀\0\ufeff\u0558@[`{",
    "  ",
    "'ll",
    "abcdefgh",
    END,
]
awkward_text = st.lists(st.sampled_from(AWKWARD), max_size=30).map("".join)
any_text = awkward_text | st.text()
patterns = st.sampled_from(list(PATTERNS))


def awkward_sample(size):
    return "".join(random.Random(size).choices(AWKWARD, k=size))


@functools.cache
def trained(pattern, level="byte"):
    return bpe.train([awkward_sample(20_000)], 1500, pattern=pattern, level=level, special_tokens=[END, "<| é|>"])


@functools.cache
def in_tokenizers(pattern):
    return tokenizers.Tokenizer.from_str(trained(pattern).to_json())


@functools.cache
def published(model):
    return bpe.load(f"hf:{model}"), tokenizers.Tokenizer.from_file(str(hub.model_file(f"hf:{model}", "tokenizer.json")))


def scanned(text, pattern):
    lexicon = Lexicon()
    return [word.decode() for word in lexicon.pieces(number_words(join_texts([text]), pattern, lexicon)[:-1])]


def split_by_tokenizers(text, pattern):
    splitter = tokenizers.pre_tokenizers.Split(tokenizers.Regex(PATTERNS[pattern]), "isolated")
    return [word for word, _ in splitter.pre_tokenize_str(text)]


@settings(max_examples=500)
@given(any_text, patterns)
def test_scanner_and_regex_split_as_tokenizers_does(text, pattern):
    assert scanned(text, pattern) == word_finder(pattern)(text) == split_by_tokenizers(text, pattern)


@pytest.mark.parametrize("pattern", PATTERNS)
def test_long_runs_of_ascii_split_as_tokenizers_does(pattern):
    parts = [*"azAZ09@[`{/:  \n\r\t\x08\x0e\x1f!\x7f", "   ", "a" * 70, " " * 70, "'s", "é", "\xa0"]
    text = "".join(random.Random(1).choices(parts, [30] * (len(parts) - 5) + [1] * 5, k=100_000))
    assert scanned(text, pattern) == split_by_tokenizers(text, pattern)


def test_every_character_has_the_class_that_tokenizers_gives_it():
    codes = [*range(0xD800), *range(0xE000, 0x40000), *range(0xE0000, 0xE0200), sys.maxunicode]
    text = "a".join(map(chr, codes))
    assert scanned(text, "default") == word_finder("default")(text) == split_by_tokenizers(text, "default")


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_text_may_be_cut_anywhere(pattern):
    text, tokenizer = awkward_sample(30_000), trained(pattern)
    assert scanned(text, pattern) == split_by_tokenizers(text, pattern)
    for size, allow in [(7, False), (50, True)]:
        blocks = [text[start : start + size] for start in range(0, len(text), size)]
        assert len(list(stretches(blocks, [END] * allow))) > 100
        streamed = np.concatenate([batch.ids for batch in tokenizer.encode_stream(blocks, allow_special=allow)])
        assert streamed.tolist() == tokenizer.encode(text, allow_special=allow)


@settings(max_examples=300)
@given(any_text, patterns)
def test_ids_and_offsets_are_those_of_tokenizers_and_decode_to_the_text(text, pattern):
    tokenizer, theirs = trained(pattern), in_tokenizers(pattern).encode(text)
    tokens = tokenizer.tokens(text, allow_special=True)
    assert (tokens.ids, tokens.offsets) == (theirs.ids, theirs.offsets)
    assert tokenizer.decode(tokens.ids) == tokenizer.decode(tokenizer.encode(text)) == text


@pytest.mark.parametrize("pattern", PATTERNS)
def test_tiktoken_gives_the_same_ids_and_its_file_loads_again(pattern, tmp_path, monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    tokenizer, path = trained(pattern), tmp_path / "ranks.tiktoken"
    tokenizer.save(path)
    ranks, specials = load_tiktoken_bpe(str(path)), dict(tokenizer.special_tokens)
    theirs = tiktoken.Encoding("ours", pat_str=tokenizer.regex, mergeable_ranks=ranks, special_tokens=specials)
    texts = [awkward_sample(size) for size in [*range(100), 50_000]]
    assert tokenizer.encode_many(texts) == [theirs.encode_ordinary(text) for text in texts]
    assert tokenizer.encode_many(texts, allow_special=True) == [theirs.encode(t, allowed_special="all") for t in texts]
    assert bpe.load(path, pattern=pattern).merges == tokenizer.merges


@pytest.mark.parametrize(("threads", "slots"), [(1, 2**20), (4, 2**20), (4, 2**12), (2, 2)])
def test_compiled_and_plain_encoders_agree(shakespeare_text, monkeypatch, threads, slots):
    monkeypatch.setattr(encoding, "_MANY_SLOTS", slots)
    tokenizer = copy.copy(published("openai-community/gpt2")[0])  # with nothing cached
    texts = ["", *shakespeare_text.split("\n\n"), "", shakespeare_text, awkward_sample(5000), ""]
    batch = tokenizer.encode_many(iter(texts), threads=threads)
    assert batch == [tokenizer._encode_plainly(text) for text in texts]
    assert batch[-1] == [] and batch[1:3] == [tokenizer.encode(text) for text in texts[1:3]]
    assert batch.bounds[-1] == len(batch.ids)
    assert tokenizer.encode_many([]) == []


@functools.cache
def compiled(pattern):
    tokenizer = copy.copy(trained(pattern))
    tokenizer.encode(awkward_sample(200_000))  # what follows lies on top of this text
    return tokenizer


@settings(max_examples=300)
@given(st.lists(any_text, max_size=3), patterns)
def test_short_texts_get_the_same_ids_once_the_compiled_code_is_loaded(texts, pattern):
    tokenizer, expected = compiled(pattern), [trained(pattern)._encode_plainly(text) for text in texts]
    assert list(map(tokenizer.encode, texts)) == tokenizer.encode_many(texts) == expected


def test_long_words_that_start_alike_are_told_apart(monkeypatch):
    monkeypatch.setattr(encoding, "_FEW_SLOTS", 64)  # so that they meet in the cache
    tokenizer = copy.copy(trained("default"))
    tokenizer.encode("a" * 200_000)
    for stem in ("abcdefgh" * 2)[:14], ("abcdefgh" * 2)[:15], "abcdefgh" * 3:
        text = "\0".join(stem + ending for ending in ["", "a", "s", "aa", "as", "sa", "é"] * 2)
        assert tokenizer.encode(text) == in_tokenizers("default").encode(text).ids


def test_threads_that_meet_the_same_new_words_at_once():
    chance, tokenizer = random.Random(2), copy.copy(trained("default"))
    text = " ".join("".join(chance.choices("abcdefghé", k=chance.randrange(1, 24))) for _ in range(25_000))
    assert tokenizer.encode_many([text] * 8, threads=8) == [in_tokenizers("default").encode(text).ids] * 8


def test_a_stream_keeps_its_order_on_threads(shakespeare_text, monkeypatch):
    monkeypatch.setattr("wordkin.bpe.bytelevel._STREAMED", 20_000)
    tokenizer = pickle.loads(pickle.dumps(trained("default")))  # one that starts in plain Python
    blocks = (shakespeare_text[start : start + 7001] for start in range(0, len(shakespeare_text), 7001))
    batches = list(tokenizer.encode_stream(blocks, threads=2))
    assert len(batches) > 40
    assert np.concatenate([batch.ids for batch in batches]).tolist() == tokenizer.encode(shakespeare_text)


def test_a_stream_refuses_wrong_threads_before_its_first_batch():
    with pytest.raises(ValueError, match="--threads"):
        next(trained("default").encode_stream(["some text"], threads=0))


def test_one_tokenizer_serves_many_threads_and_processes():
    tokenizer, texts = trained("default"), [awkward_sample(size) for size in range(3000, 3040)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda text: tokenizer.encode(text * 20), texts))
    assert found == pickle.loads(pickle.dumps(tokenizer)).encode_many([text * 20 for text in texts])


def test_gpt2_runs_here_with_its_own_ids(shakespeare_text, tmp_path):
    ours, theirs = published("openai-community/gpt2")
    assert isinstance(ours, ByteLevelTokenizer)
    assert ours.encode("Hello world") == [15496, 995]
    for text in (shakespeare_text[:200_000], awkward_sample(20_000), " " * 5000, "=" * 5000):
        assert ours.encode(text, allow_special=True) == theirs.encode(text).ids
    assert 50256 not in ours.encode(END)
    assert ours.steps[0].token == " t" and ours.steps[0].count is None
    ours.save(tmp_path / "r50k_base.tiktoken")
    assert [list(pair) for pair in bpe.load(tmp_path / "r50k_base.tiktoken").merges] == ours.merges


@pytest.mark.parametrize(
    ("model", "special"),
    [("google-bert/bert-base-uncased", "[SEP]"), ("google-t5/t5-small", "</s>"), ("FacebookAI/roberta-base", "<s>")],
)
@pytest.mark.filterwarnings("ignore:.*unknown text")
def test_other_kinds_have_the_same_interface(model, special):
    (ours, theirs), text = published(model), "the unbelievable tokenizers"
    expected = theirs.encode(text, add_special_tokens=False)
    assert ours.encode_many([text, ""]) == [expected.ids, []]
    assert ours.tokens(text).offsets == expected.offsets
    assert ours.decode(ours.encode(text)) == text
    assert ours.special_tokens[special] not in ours.encode(f"a {special}")
    assert ours.special_tokens[special] in ours.encode(f"a {special}", allow_special=True)


@needs_shared
@pytest.mark.parametrize("language", ["de", "ru", "hi", "zh"])
def test_real_languages_round_trip_and_agree_with_tokenizers(language):
    folder, codec = SHARED / "corpus" / language, "latin-1" if language == "de" else "utf-8"
    tokenizer = bpe.train(folder, 3000, encoding=codec)
    texts = [path.read_bytes().decode(codec) for path in folder.iterdir()]
    batch = tokenizer.encode_many(texts)
    assert [tokenizer.decode(ids) for ids in batch] == texts
    assert batch == [each.ids for each in tokenizers.Tokenizer.from_str(tokenizer.to_json()).encode_batch(texts)]


@pytest.mark.parametrize("size", [0, 1, 399, 400, 2**14 + 1])
def test_any_ids_decode_as_in_tokenizers_however_they_are_held(size):
    ours, theirs = published("openai-community/gpt2")
    ids = np.random.default_rng(size).integers(0, 50257, size)
    ids[::50] = 50256
    for held in (ids.tolist(), iter(ids), ids, ids.astype(">u2"), ids.astype(np.uint64), np.repeat(ids, 2)[::2]):
        assert ours.decode(held) == theirs.decode(ids.tolist(), skip_special_tokens=False)


@pytest.mark.parametrize("before", [3, 20_000])
@pytest.mark.parametrize("wrong", [-1, 256, 301, 2**32, 2**64 - 1])
def test_an_unknown_id_is_named_among_any_number(before, wrong, tmp_path):
    document = json.loads(bpe.train(["x"], 256).to_json())
    document["model"]["vocab"]["gap"] = 300
    (tmp_path / "t.json").write_text(json.dumps(document))
    tokenizer, ids = bpe.load(tmp_path / "t.json"), [300] * before
    assert isinstance(tokenizer, ByteLevelTokenizer) and tokenizer.decode(ids) == "gap" * before
    for held in ([*ids, wrong], np.array([*ids, wrong], np.int64 if wrong < 0 else np.uint64)):
        with pytest.raises(WordkinError, match=f"No token has the ID {wrong};"):
            tokenizer.decode(held)


def test_parts_of_a_character_are_shown_as_bytes():
    tokenizer = bpe.train(["x"], 256)
    tokens = tokenizer.tokens("é")
    assert (tokens.pieces, tokens.offsets) == (["<C3>", "<A9>"], [(0, 1), (0, 1)])
    assert tokenizer.decode(np.array(tokens.ids)) == "é"
    assert tokenizer.decode_bytes(tokens.ids[:1]) == b"\xc3"


def test_characters_outside_the_alphabet_are_reported():
    tokenizer, text = trained("default", "character"), awkward_sample(300)
    assert tokenizer.decode(tokenizer.encode(text)) == text
    with pytest.warns(WordkinWarning, match="1 token stood for unknown text"):
        assert tokenizer.tokens("aЖ").pieces == ["a", "<unk>"]


def test_a_tokenizer_that_would_drop_text_says_so(tmp_path):
    tokenizers.Tokenizer(tokenizers.models.BPE({"a": 0, "None": 1}, [])).save(str(tmp_path / "t.json"))
    with pytest.warns(WordkinWarning, match="leaves them out"):
        assert bpe.load(tmp_path / "t.json").encode("ab") == [0]


@pytest.mark.parametrize("level", ["byte", "character"])
def test_each_stage_is_what_that_many_merges_give(level):
    tokenizer, text = trained("default", level), "abcdefgh'll 中é  aaa"
    stages = tokenizer.show(text).stages
    assert len(stages) > 5
    for stage in stages:
        assert tuple(tokenizer.show(text, stage.merge).pieces) == stage.pieces
    assert list(stages[-1].pieces) == tokenizer.tokens(text).pieces


@pytest.mark.parametrize("level", ["byte", "character", "compiled"])
@pytest.mark.parametrize(
    ("call", "argument", "message"),
    [
        ("encode", ["a"], "use encode_many"),
        ("encode", "a\udc80", "surrogate"),
        ("encode_many", "abc", "list of strings"),
        ("encode_many", ["a", None], "Item 2 is a NoneType"),
        ("encode_many", ["a " * 600_000, "\udc80"], "surrogate"),
        ("decode", [1500], "No token has the ID 1500"),
        ("decode", [-1], "No token has the ID -1"),
        ("decode", [[1]], "whole numbers"),
        ("decode", np.ones(500), "whole numbers"),
        ("decode", [1.0, -1], "whole numbers"),
        ("history", -1, "--merges"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_mistakes_are_named(level, call, argument, message):
    with pytest.raises(WordkinError, match=message):
        getattr(compiled("default") if level == "compiled" else trained("default", level), call)(argument)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a tokenizer"),
        (b"Some prose.", "not a tokenizer"),
        (b"\0\1\2", "not a tokenizer"),
        (b'{"a": 1}', "no model"),
        (b'{\n"model": {', "line 2: this is not valid JSON"),
        (b'{"a":' + b"[" * 100_000, "too deep"),
        (b'{"model": {"type": "BPE"}}', "not a tokenizer that can be read"),
        (b"YQ== 0\nYg= 1", "line 2: expected a token"),
        (b"YQ== 0\nYg== 0", "line 2: this token or rank came before"),
        (b"YQ== 0\n", "lacks a single byte"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_are_named(tmp_path, content, message):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(WordkinError, match=message):
        bpe.load(tmp_path / "file", pattern="gpt2")


def test_tiktoken_files_are_refused_what_they_cannot_hold(tmp_path):
    document = json.loads(trained("gpt2").to_json())
    document["model"]["merges"][:2] = document["model"]["merges"][1::-1]
    (tmp_path / "swapped.json").write_text(json.dumps(document))
    for tokenizer in (trained("default", "character"), bpe.load(tmp_path / "swapped.json")):
        with pytest.raises(WordkinError, match="cannot hold"):
            tokenizer.save(tmp_path / "ranks.tiktoken")
    assert not (tmp_path / "ranks.tiktoken").exists()


@pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")
def test_damaged_files_are_refused_or_still_work(tmp_path):
    chance, path, worked = random.Random(1), tmp_path / "damaged.json", 0
    original = bpe.train(["low lower lowest"], 262, special_tokens=[END]).to_json()
    for _ in range(400):
        parent = document = json.loads(original)
        while True:
            key = chance.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
            if not isinstance(parent[key], dict | list) or not parent[key] or chance.random() < 0.2:
                break
            parent = parent[key]
        parent[key] = chance.choice([None, -1, 3, 2**40, 0.5, "", "x", "\ud800", [], ["a"], {}, {"a": 1}, True])
        path.write_text(json.dumps(document))
        try:
            tokenizer = bpe.load(path)
            ids = tokenizer.encode(f"lower é{END}", allow_special=True)
            assert len(tokenizer.show(f"lower é{END}", allow_special=True).pieces) == len(ids)
            assert isinstance(tokenizer.decode(ids) + str(tokenizer.history()), str)
            worked += 1
        except WordkinError:
            pass
    assert 0 < worked < 400
