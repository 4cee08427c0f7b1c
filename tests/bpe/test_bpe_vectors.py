import collections
import json

import numpy as np
import pytest
from support import assert_refused, run_wordkin

import wordkin
from wordkin import WordkinWarning, bpe
from wordkin.bpe.corpus import rows_for_rare


@pytest.fixture(scope="module")
def tokenizer(shakespeare_text):
    return bpe.train([shakespeare_text], 2000)


@pytest.fixture(scope="module")
def table(shakespeare_text, tokenizer):
    with pytest.warns(WordkinWarning, match="fewer than --min-count"):
        return wordkin.train(shakespeare_text.split("\n\n"), tokenizer=tokenizer, epochs=10)


def test_every_token_has_a_row_and_its_true_count(table, tokenizer, shakespeare_text):
    lines = [" " + line.strip() for line in shakespeare_text.split("\n") if line.strip()]
    counts = collections.Counter(number for line in lines for number in tokenizer.encode(line))
    assert dict(zip(table.words, table.counts, strict=True)) == {t: counts[n] for t, n in tokenizer.vocab.items()}
    assert table.origin.corpus.lines == len(lines)
    assert table.origin.corpus.words_kept == (table.counts >= 5).sum()


def test_untrained_tokens_are_no_ones_neighbours(table):
    assert min(table.counts[table.words.index(hit.word)] for hit in table.nearest("king", len(table))) >= 5


def test_pieces_learn_meaning(table):
    assert {"Ġqueen", "Ġduke", "Ġcrown", "Ġprince"} & {hit.word for hit in table.nearest("king", 5)}


@pytest.mark.parametrize("word", ["unkingly", "Zzyzx", "naïve", "中文", "😀", "1984"])
def test_any_word_has_a_vector(table, word):
    assert len(table.nearest(word, 3)) == 3
    assert None not in table.lookup(word).ids


def test_a_rare_token_is_the_mean_of_its_longest_trained_pieces():
    wordpiece, vectors = bpe.load("hf:google-bert/bert-base-uncased"), np.eye(4, dtype=np.float32)
    with pytest.warns(WordkinWarning, match="2 got the mean .* 1 have no such piece"):
        rows = rows_for_rare(["kings", "##ings", "z"], ["k", "king", "##s", "##ing"], vectors, wordpiece)
    assert rows[:2].tolist() == [[0, 0.5, 0.5, 0], [0, 0, 0.5, 0.5]]
    assert 0 < np.abs(rows[2]).max() <= 0.125


def test_the_command_stores_the_tokenizer(tokenizer, shakespeare_text, tmp_path):
    tokenizer.save(tmp_path / "t.json")
    (tmp_path / "plays.txt").write_text(shakespeare_text[:50_000])
    train = ["train", "plays.txt", "--tokenizer", "t.json", "--epochs", "1", "-o"]
    assert_refused(run_wordkin(*train, "t.json", cwd=tmp_path), "also an input")
    assert run_wordkin(*train, "t.wordkin", cwd=tmp_path).returncode == 0
    (tmp_path / "t.json").unlink()
    found = json.loads(run_wordkin("lookup", "t.wordkin", "unkingly", "--json", cwd=tmp_path).stdout)
    assert [tokenizer.vocab[token] for token in found["tokens"]] == tokenizer.encode("unkingly")
