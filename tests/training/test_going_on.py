"""Checkpoints, training further, and the loss on unseen text."""

import subprocess
import sys
import time

import numpy as np
import pytest
from support import assert_refused, run_wordkin

import wordkin
from wordkin import WordkinError, WordkinWarning
from wordkin.training.engine import rounds

METHODS = ["skipgram", "cbow", "subword", "glove"]
pytestmark = pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")


@pytest.fixture(scope="module")
def halves(shakespeare_text):
    return [shakespeare_text[:300_000]], [shakespeare_text[-300_000:]]


def interrupt(text, at, **options):
    def stop(progress):
        if progress.stage == "training" and progress.done > at * progress.total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        wordkin.train(text, checkpoint_every=0, progress=stop, **options)


@pytest.mark.parametrize("method", METHODS)
def test_a_run_stopped_twice_ends_with_the_same_bytes(method, halves, tmp_path, monkeypatch):
    monkeypatch.setattr(rounds, "_CHUNKS_IN_EXTENT", 1)  # so that checkpoints fall inside epochs too
    monkeypatch.setattr("wordkin.training.glove.trainer._STRETCH", 1 << 18)
    options = {"method": method, "epochs": 4, "dim": 32, "holdout": halves[1]}
    wordkin.train(halves[0], output=tmp_path / "whole", **options)
    for at in (0.5, 0.9):
        interrupt(halves[0], at, output=tmp_path / "broken", threads=1, **options)
    with pytest.warns(WordkinWarning, match="Going on from .* in epoch 4"):
        wordkin.train(halves[0], output=tmp_path / "broken", resume=True, **options)
    assert (tmp_path / "broken").read_bytes() == (tmp_path / "whole").read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "whole"]


def test_resuming_after_kill_9(halves, tmp_path):
    (tmp_path / "a.txt").write_text(halves[0][0])
    arguments = ["train", "a.txt", "--epochs", "150", "--checkpoint-every", "0", "--dim", "16", "-o"]
    with subprocess.Popen([sys.executable, "-m", "wordkin", *arguments, "broken"], cwd=tmp_path) as process:
        while not (tmp_path / "broken.checkpoint").exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert_refused(run_wordkin(*arguments, "broken", "--resume", "--seed", 2, cwd=tmp_path), "--seed was 1, and is 2")
    assert "Going on" in run_wordkin(*arguments, "broken", "--resume", cwd=tmp_path).stderr
    wordkin.train(tmp_path / "a.txt", epochs=150, dim=16, output=tmp_path / "whole")
    assert (tmp_path / "broken").read_bytes() == (tmp_path / "whole").read_bytes()


def test_changed_text_and_a_damaged_checkpoint_are_refused(halves, tmp_path):
    options, checkpoint = {"output": tmp_path / "a", "epochs": 4}, tmp_path / "a.checkpoint"
    interrupt(halves[0], 0.6, **options)
    with pytest.raises(WordkinError, match="the training text has changed"):
        wordkin.train(halves[1], resume=True, **options)
    whole = checkpoint.read_bytes()
    for damaged in (whole[:-9], whole[:9999] + b"x" + whole[10_000:], b""):
        checkpoint.write_bytes(damaged)
        with pytest.raises(WordkinError, match="is damaged"):
            wordkin.train(halves[0], resume=True, **options)


def test_resuming_with_no_checkpoint_starts_again_and_says_so(halves, tmp_path):
    with pytest.warns(WordkinWarning, match="no checkpoint"):
        wordkin.train(halves[0], output=tmp_path / "a", resume=True, epochs=4)


@pytest.mark.parametrize("method", METHODS)
def test_unseen_text_has_a_higher_loss_and_changes_nothing(method, halves):
    plain, watched = (wordkin.train(halves[0], method=method, epochs=20, holdout=text) for text in (None, halves[1]))
    assert plain.vectors.tobytes() == watched.vectors.tobytes()
    unseen = watched.origin.holdout_losses
    assert len(unseen) == 20
    assert unseen[0] > min(unseen) > watched.origin.losses[-1]


@pytest.mark.parametrize("options", [{}, {"method": "subword"}, {"method": "cbow", "phrases": True}], ids=str)
def test_training_further_adds_words_and_keeps_rows(halves, tmp_path, options):
    old = wordkin.train(halves[0], epochs=15, dim=48, **options)
    with pytest.warns(WordkinWarning, match=r"Added \d+ words: .*petruchio.*Left out"):
        wordkin.train(halves[1], from_model=old, epochs=15, output=tmp_path / "new")
    new = wordkin.load(tmp_path / "new")
    assert new.words[: len(old)] == old.words
    assert (new.dim, new.phrases) == (48, old.phrases)
    assert new.origin.growth.words_added == len(new) - len(old)
    assert new.origin.growth.earlier_digests == (old.origin.corpus.digest,)
    assert np.array_equal(new["coriolanus"], old["coriolanus"])  # not in the new text
    assert new.counts[0] > old.counts[0]
    assert np.corrcoef(new["father"], old["father"])[0, 1] > 0.4
    renamed = wordkin.train([halves[0][0].replace(" lord", " zyx")], from_model=old, epochs=15)
    assert "lord" in [hit.word for hit in renamed.nearest("zyx")]


@pytest.mark.parametrize("method", ["skipgram", "subword"])
def test_a_rare_new_word_is_left_out_with_the_reason(halves, method):
    old = wordkin.train(halves[0], epochs=3, method=method)
    with pytest.warns(WordkinWarning, match=r"Added 0 words.*below --min-count 5: newword \(count 1\)"):
        new = wordkin.train([["newword", "king"]], from_model=old)
    assert new.words == old.words
    np.testing.assert_allclose(new.vectors, old.vectors, atol=1e-5)


def test_pieces_can_be_trained_further(halves):
    old = wordkin.train(halves[0], tokenizer=wordkin.bpe.train(halves[0], vocab_size=600), epochs=3)
    new = wordkin.train(halves[1], from_model=old, epochs=3)
    assert (new.words, new.contents.tokenizer) == (old.words, old.contents.tokenizer)
    assert not np.array_equal(new["the"], old["the"])


def test_what_cannot_be_trained_further(halves, shakespeare):
    for model, options, message in [
        (wordkin.Table(["a", "b"], np.eye(2)), {}, "a model that wordkin trained"),
        (wordkin.train(halves[0], method="glove", epochs=3), {}, "GloVe"),
        (shakespeare, {"dim": 50}, "--dim cannot change with --from; it was 100"),
        (shakespeare, {"keep_case": True}, "split as before"),
    ]:
        with pytest.raises(WordkinError, match=message):
            wordkin.train(halves[1], from_model=model, **options)
