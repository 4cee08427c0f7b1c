"""Skip-gram and CBOW, side by side in one vector."""

import numpy as np
import pytest

import wordkin
from wordkin import WordkinError

pytestmark = pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")
OPTIONS = {"dim": 33, "epochs": 12, "window": 7, "negative": 12, "sample": 0.001}


@pytest.fixture(scope="module")
def speeches(shakespeare_text):
    return [speech.replace("\n", " ") for speech in shakespeare_text[:200_000].split("\n\n")]


@pytest.fixture(scope="module")
def blend(speeches):
    return wordkin.train(speeches, method="blend", threads=1, **OPTIONS)


def test_the_first_half_is_skipgram_and_the_halves_weigh_the_same(speeches, blend):
    alone = wordkin.train(speeches, **OPTIONS | {"dim": 17}).vectors.astype(float)
    alone -= alone.mean(axis=0)
    first, second = blend.vectors[:, :17], blend.vectors[:, 17:]
    assert first == pytest.approx(alone / np.linalg.norm(alone, axis=1, keepdims=True) / np.sqrt(2), abs=1e-4)
    assert np.square(second).sum(axis=1) == pytest.approx(0.5, abs=1e-5)
    assert np.corrcoef((first @ first.T).ravel(), (second @ second.T).ravel())[0, 1] > 0.3  # both have learned


def test_a_stopped_blend_ends_with_the_same_bits(speeches, blend, tmp_path):
    def stop(progress):
        if (progress.milestone or "").startswith("epoch 2"):
            raise KeyboardInterrupt

    options = OPTIONS | {"method": "blend", "output": tmp_path / "m.wordkin", "checkpoint_every": 0, "threads": 2}
    with pytest.raises(KeyboardInterrupt):
        wordkin.train(speeches, progress=stop, **options)
    assert (tmp_path / "m.wordkin.checkpoint").exists()
    assert np.array_equal(wordkin.train(speeches, resume=True, **options).vectors, blend.vectors)


def test_refusals(speeches, blend):
    with pytest.raises(WordkinError, match="two halves"):
        wordkin.train(speeches, method="blend", dim=1)
    with pytest.raises(WordkinError, match="cannot go on"):
        wordkin.train(speeches, from_model=blend)
