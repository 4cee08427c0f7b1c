"""Sizes past 2^31, on sparse files; and jobs that cannot fit, refused before they start."""

import dataclasses
import gzip
import json
import os
import shutil
import types

import numpy as np
import pytest

import wordkin
from wordkin import WordkinError
from wordkin.progress import silent
from wordkin.scratch import Mapped, Scratch
from wordkin.text import collocations, lexicon
from wordkin.text import corpus as corpora
from wordkin.text.corpus import encode
from wordkin.text.forecast import estimated_tokens
from wordkin.text.lexicon import Lexicon
from wordkin.text.paths import find_sources
from wordkin.text.reading import Reading
from wordkin.text.splitting import Splitter
from wordkin.text.vocabulary import build_vocabulary
from wordkin.training.cluster.changes import Changes, add_to
from wordkin.training.engine.rounds import shuffled_stretches
from wordkin.training.glove import counting
from wordkin.training.settings import choose_settings
from wordkin.training.word2vec.plan import make_plan
from wordkin.training.word2vec.trainer import Word2VecTrainer

sparse = pytest.mark.skipif(os.name != "posix", reason="needs sparse files")
FAR = 2**32 + 2**20


@pytest.fixture(scope="module")
def small(shakespeare_text):
    return encode([shakespeare_text[:40_000]], Reading(), 1)


def sparse_array(path, size, dtype):
    array = np.asarray(np.memmap(path, dtype, "w+", shape=size))
    path.unlink()
    return array


def far_copy(path, ids, start):
    """The IDs from `start` on. Before them is word 0 without end, which a position that wrapped around would meet."""
    far = sparse_array(path, start + len(ids), np.int32)
    far[start - 1], far[start:] = -1, ids
    far.flags.writeable = False
    return far


@sparse
def test_training_reads_the_right_place_past_2_to_the_32(small, tmp_path):
    settings = choose_settings(dim=16, sample=0)
    plan = make_plan(small, settings)
    first = FAR // plan.span
    far = Mapped(far_copy(tmp_path / "ids", small.ids, first * plan.span))
    trainer = Word2VecTrainer(small, settings, plan, 1)
    near = next(trainer.stretches(0)).objective
    counted = []
    for ids, start in ((small.ids, 0), (far.values, first)):
        objective = near._replace(sampler=near.sampler._replace(ids=ids, window=1))
        counted.append(trainer.engine.run(objective, start + np.arange(plan.chunks), (0.02, 0.02), silent)[:, 1])
    assert np.array_equal(*counted)
    assert counted[1].sum() == 2 * (small.account.tokens_kept - small.account.lines)
    assert trainer.engine.take_touched().size > len(small.words)


@sparse
def test_phrases_and_glove_read_the_right_place_past_2_to_the_32(small, tmp_path):
    joins = collocations._Joins(np.r_[0, np.ones(len(small.words), int)], *np.array([[1], [7]], np.int32))
    results = []
    for ids, start in ((small.ids, 0), (far_copy(tmp_path / "ids", small.ids, FAR), FAR)):
        out = np.zeros(len(small.ids), np.int32)
        assert collocations._join(ids, start, joins, out)[0] == len(ids)
        room = np.empty(len(small.ids), np.int32), np.zeros(len(small.words), np.int64)
        segment = counting._Segment(ids, start, *room, np.array([4, 2, 1]), 2)
        counting._group_positions(segment)
        results.append((out.tolist(), counting._count_block(segment, 0).tolist()))
    assert results[0] == results[1]


@sparse
def test_a_table_may_hold_over_2_to_the_32_numbers(tmp_path):
    table = sparse_array(tmp_path / "table", FAR, np.float32).reshape(-1, 128)
    add_to(table, Changes(np.array([len(table) - 1], np.int32), np.full((1, 100), 0x3F80, np.uint16)), 1)
    assert table[-1].sum() == 100


@sparse
def test_scratch_files_pass_4_gigabytes():
    with Scratch("this") as file:
        file.size = 4 * FAR  # the write below leaves a hole
        start = file.append(np.arange(5, dtype=np.int32))
        assert file.read(start + 4, 9, np.int32).tolist() == [1, 2, 3, 4]
        assert file.mapped(np.int32).values[FAR + 3] == 3


def test_counts_and_line_offsets_pass_2_to_the_32(tmp_path):
    pieces, other = Lexicon(), Lexicon()
    pieces.add_all([b"the", b"cat", b"the-cat", b""])
    pieces.counts[:3] = 2**31 - 1
    other.add_all([b"the"])
    other.counts[0] = 2**32
    pieces.add_all([b"the"])
    pieces.absorb(other.counted())
    vocabulary = build_vocabulary(pieces, Splitter("whitespace"), 5)
    assert dict(zip(vocabulary.words, vocabulary.counts, strict=True))["the"] == 2**32 + 2**31
    tally, marks = np.full(7, FAR), np.zeros((1, 3), np.int64)
    corpora._translate(np.array([0, 1, 3], np.int32), vocabulary.translation, tally, np.zeros(9, np.int32), marks)
    assert (marks[0, 0], tally[corpora._LONGEST_LINE], tally[corpora._LINES]) == (FAR + 3, FAR + 2, FAR + 1)
    wordkin.Table(vocabulary.words, np.eye(3), vocabulary.counts).save(tmp_path / "a.wordkin")
    assert wordkin.load(tmp_path / "a.wordkin").counts[0] == 2**32 + 2**31


@pytest.mark.parametrize(("words", "shards", "least"), [(10**9, 1, 512), (42 * 10**9, 1, 512), (6 * 10**9, 32, 256)])
def test_a_round_of_a_large_corpus_has_several_chunks_for_each_of_64_cores(small, words, shards, least):
    counts = small.counts * (words // small.account.tokens_kept)
    account = dataclasses.replace(small.account, tokens_kept=int(counts.sum()))
    ids = Mapped(np.broadcast_to(np.int32(0), words))
    large = dataclasses.replace(small, counts=counts, account=account, mapped=ids)
    plan = make_plan(large, choose_settings(shards=shards))
    assert plan.chunks_in_round >= least * 0.9
    assert plan.chunks * plan.span >= words
    assert next(shuffled_stretches(plan.chunks, np.uint64(1))).max() * plan.span > 0.9 * words


@pytest.mark.parametrize("train", [wordkin.train, wordkin.bpe.train])
def test_a_flood_of_different_tokens_stops_at_the_bound(monkeypatch, train):
    monkeypatch.setattr(lexicon, "installed_memory", lambda: 100e6)
    letters, lines = str.maketrans("0123456789", "abcdefghij"), iter(range(10**9))
    flood = (" ".join(f"id{line}x{i}" for i in range(100)).translate(letters) for line in lines)
    with pytest.raises(WordkinError, match=r"reached [234]\d\d,\d\d\d different tokens.*0\.1 GB.*latest are ' ?id"):
        train(flood)
    assert next(lines) < 20_000


@pytest.fixture
def free_disk(monkeypatch):
    def leave(size):
        monkeypatch.setattr(shutil, "disk_usage", lambda _: types.SimpleNamespace(total=10**12, free=size))

    return leave


def test_too_little_disk_is_named_before_reading(tmp_path, shakespeare_text, free_disk):
    (tmp_path / "a.txt").write_bytes(shakespeare_text.encode())
    heard = []
    free_disk(1_000_000)
    with pytest.raises(WordkinError, match=r"about 200,000 words needs about 1\.6 MB in .*1\.0 MB free.*TMPDIR"):
        wordkin.train(tmp_path / "a.txt", progress=heard.append)
    free_disk(2_000_000)
    with pytest.raises(WordkinError, match=r"The model needs about 2\.\d MB"):
        wordkin.train(tmp_path / "a.txt", output=tmp_path / "a.wordkin", progress=heard.append)
    assert {progress.stage for progress in heard} <= {"reading", "compiling"}


def test_too_little_disk_for_pairs_is_named_after_the_first_block(small, free_disk, monkeypatch):
    monkeypatch.setattr(collocations, "_COUNTED", 500)
    free_disk(20_000)
    with pytest.raises(WordkinError, match="the counts of word pairs needs about"):
        collocations.find_pairs(small, "npmi", 0.5, 5, lambda _: pytest.fail("it went on"))


def test_the_estimate_of_tokens_is_close_and_never_high(tmp_path, shakespeare_text):
    records = (json.dumps({"text": line, "other": "not this " * 9}) for line in shakespeare_text.split("\n\n"))
    (tmp_path / "a.jsonl").write_text("\n".join(records))
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(shakespeare_text.encode(), 6))
    for name, field in (("a.jsonl", "text"), ("a.txt.gz", None)):
        assert 170_000 < estimated_tokens(find_sources([tmp_path / name]), Reading(field=field)) <= 210_000
