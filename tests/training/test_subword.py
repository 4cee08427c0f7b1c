import numpy as np
import pytest
from gensim.models.fasttext import ft_ngram_hashes

import wordkin


@pytest.fixture(scope="module")
def table(shakespeare_text, tmp_path_factory):
    path = tmp_path_factory.mktemp("subword") / "a.wordkin"
    wordkin.train([shakespeare_text], method="subword", epochs=10, output=path)
    return wordkin.load(path)


@pytest.mark.parametrize(("unseen", "near"), [("kingdomish", "kingdom"), ("gentlemann", "gentleman")])
def test_unseen_words_are_composed_and_marked(table, unseen, near):
    assert unseen not in table.words
    found = table.nearest(unseen, 3)
    assert near in [hit.word for hit in found]
    assert "composed" in str(found)


def test_only_trained_ngrams_are_stored_and_gensim_hashes_them_alike(table):
    subwords = table.contents.subwords
    assert subwords.kept.tolist() == sorted({b for word in table.words for b in ft_ngram_hashes(word, 3, 6, 2_000_000)})
    rows = dict(zip(subwords.kept.tolist(), subwords.vectors.whole(), strict=True))
    expected = np.mean([rows[b] for b in ft_ngram_hashes("kittenish", 3, 6, 2_000_000) if b in rows], axis=0)
    np.testing.assert_allclose(table["kittenish"], expected, atol=1e-6)
