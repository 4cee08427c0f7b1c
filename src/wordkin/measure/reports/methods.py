"""The sentences of a paper's methods section that say how a table was made."""

from collections.abc import Mapping
from typing import Any

from wordkin import __version__
from wordkin.errors import counted
from wordkin.table.table import Table
from wordkin.text.account import Account

_METHODS = {
    "skipgram": "skip-gram with negative sampling (Mikolov et al. 2013)",
    "cbow": "continuous bag-of-words with negative sampling (Mikolov et al. 2013)",
    "subword": "skip-gram with character n-grams (Bojanowski et al. 2017)",
    "blend": "skip-gram and continuous bag-of-words with negative sampling (Mikolov et al. 2013), joined",
    "glove": "GloVe (Pennington et al. 2014)",
}
_SETTINGS = {
    "dim": "dimensions",
    "min_count": "minimum count",
    "negative": "negative samples",
    "negative_exponent": "noise exponent",
    "sample": "subsampling threshold",
    "rate": "learning rate",
    "min_n": "shortest n-gram",
    "max_n": "longest n-gram",
    "buckets": "n-gram buckets",
}


def describe_table(table: Table) -> str:
    """The method, every setting, the seed, and the corpus with its digest; or that these are not known."""
    contents, origin = table.contents, table.origin
    made = f"The analysis used wordkin {__version__}."
    if origin is None:
        size = f"{counted(len(table), 'word')} in {counted(table.dim, 'dimension')}"
        if source := contents.distilled:
            return (
                f"{made} The vectors, {size}, are each word's mean over up to {counted(source.contexts, 'occurrence')} "
                f"(seed {source.seed}) at layer {source.layer} of {source.model} (digest {source.digest})."
            )
        return f"{made} The vectors, {size}, came with no record of their training settings, seed or corpus."
    tokens = "the pieces of a subword tokenizer" if contents.tokenizer else contents.splitter.describe()
    sentences = [made, describe_training(origin.settings), describe_corpus(origin.corpus), f"Tokens were {tokens}."]
    if origin.growth:
        earlier = ", then ".join(origin.growth.earlier_digests)
        sentences.append(f"Training went on from a model of earlier text (digest {earlier}).")
    if contents.runs:
        drawn = contents.runs.resampling
        sentences.append(
            f"Training was repeated {len(contents.runs.replicas)} times on bootstrap samples of the "
            f"{counted(drawn.documents, 'document')} ({counted(drawn.duplicates, 'duplicate')}); a document is "
            f"{drawn.document}. Intervals are 90% prediction intervals over these runs, mean ± t·s·√(1 + 1/N), and "
            "other figures are those of the model trained on the whole corpus."
        )
    return " ".join(sentences)


def describe_training(settings: Mapping[str, Any]) -> str:
    """From settings as `Origin` holds them."""
    method = _METHODS.get(settings.get("method", ""), settings.get("method"))
    named = (
        f"{_SETTINGS.get(name, name.replace('_', ' '))} {'on' if value is True else value}"
        for name, value in settings.items()
        if name not in ("method", "runs", "document") and value is not None
    )
    return f"Word vectors were trained by {method}, with {', '.join(named)}."


def describe_corpus(account: Account, name: str = "The corpus") -> str:
    return (
        f"{name} had {counted(account.tokens_read, 'token')}, of which {account.tokens_kept:,} belonged to the "
        f"{counted(account.words_kept, 'word')} kept (SHA-256 digest of the encoded text: {account.digest})."
    )
