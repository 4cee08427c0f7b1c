"""The other programs' side of the training benchmarks, each run as a process of its own."""

import sys


def split(source, target):
    """The peers read text that was split beforehand, into the same words as ours."""
    from xopen import xopen

    from wordkin.text.splitting import Splitter

    with xopen(source, encoding="utf-8") as lines, open(target, "w", encoding="utf-8") as out:  # noqa: PTH123
        out.writelines(" ".join(words) + "\n" for words in map(Splitter("words").words, lines) if words)


def gensim(text, target, method, dim, epochs, seed):
    from gensim.models import Word2Vec

    settings = {"window": 5, "negative": 5, "sample": 0.001, "min_count": 5, "seed": int(seed), "workers": 2}
    model = Word2Vec(corpus_file=text, sg=method == "skipgram", vector_size=int(dim), epochs=int(epochs), **settings)
    model.wv.save_word2vec_format(target, binary=True)


def gensim_phrases(text, target):
    from gensim.models.phrases import Phrases
    from gensim.models.word2vec import LineSentence

    # With its usual delimiter, gensim takes a word such as formula_1 for a pair.
    phrases = Phrases(LineSentence(text, max_sentence_length=10**9), delimiter=" ").freeze()
    tokens = sum(len(phrases[line]) for line in LineSentence(text, max_sentence_length=10**9))
    _write_phrases(target, tokens, {phrase.replace(" ", "_") for phrase in phrases.phrasegrams})


def wordkin_phrases(text, target):
    """Ours stops where gensim's `Phrases` does: the text is joined, and nothing is trained."""
    from wordkin.progress import silent
    from wordkin.text.reading import Reading
    from wordkin.training.preparing import Preparer
    from wordkin.training.settings import choose_settings

    preparer = Preparer(Reading(), choose_settings(phrases=True), 2, silent)
    tokens = preparer.read(text, 5).account.tokens_read
    _write_phrases(target, tokens, preparer.phrases.all())


def _write_phrases(target, tokens, phrases):
    with open(target, "w", encoding="utf-8") as out:  # noqa: PTH123
        out.write("\n".join([str(tokens), *phrases]))


def fasttext(text, target):
    import fasttext

    fasttext.train_unsupervised(text, "skipgram", thread=2, verbose=0).save_model(target)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
