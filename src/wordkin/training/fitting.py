"""From an encoded corpus to a table."""

from wordkin.progress import Reporter, silent
from wordkin.table.contents import Contents
from wordkin.table.matrix import Matrix
from wordkin.table.origin import Origin
from wordkin.table.table import Table
from wordkin.table.words import ListedWords
from wordkin.text.corpus import Corpus
from wordkin.training.checkpoint import Keeper
from wordkin.training.cluster.session import Cluster
from wordkin.training.continuing import Earlier
from wordkin.training.epochs import Position, run_epochs
from wordkin.training.settings import Settings
from wordkin.training.trainer import Trainer


def train_corpus(
    corpus: Corpus, settings: Settings, threads: int, report: Reporter = silent, *,
    memory: int | None = None, holdout: Corpus | None = None, earlier: Earlier | None = None,
    keeper: Keeper | None = None, cluster: Cluster | None = None,
) -> Table:  # fmt: skip
    """A row for each of the corpus's words. `cluster` trains the shards, if there are several."""
    trainer = _trainer(corpus, settings, threads, memory, report, holdout, earlier, cluster)
    checkpoint = keeper(trainer) if keeper else None
    position = checkpoint.restore() if checkpoint and checkpoint.path.exists() else Position()
    run_epochs(trainer, position, corpus.account.tokens_kept, report, checkpoint.keep_if_due if checkpoint else None)
    if checkpoint:
        checkpoint.keep_if_more_follows(position)
    rows = trainer.rows()
    losses = tuple(position.losses), tuple(position.holdout_losses)
    origin = Origin(trainer.settings.in_use(), corpus.account, trainer.tokens_subsampled, *losses)
    contexts = None if rows.contexts is None else Matrix(rows.contexts)
    contents = Contents(
        ListedWords(corpus.words), Matrix(rows.vectors), corpus.counts, contexts, corpus.splitter, origin,
        subwords=rows.subwords,
    )  # fmt: skip
    return Table.from_contents(contents)


def _trainer(
    corpus: Corpus, settings: Settings, threads: int, memory: int | None, report: Reporter,
    holdout: Corpus | None, earlier: Earlier | None, cluster: Cluster | None,
) -> Trainer:  # fmt: skip
    if settings.method == "glove":
        from wordkin.training.glove.trainer import GloveTrainer

        return GloveTrainer(corpus, settings, threads, memory, report, holdout)
    from wordkin.training.word2vec.plan import make_plan
    from wordkin.training.word2vec.trainer import Word2VecTrainer

    plan = make_plan(corpus, settings)
    if settings.method == "blend":
        from wordkin.training.word2vec.blend import BlendTrainer

        return BlendTrainer(corpus, settings, plan, threads, holdout)
    if settings.shards > 1:
        from wordkin.training.cluster.sharded import ShardedTrainer

        return ShardedTrainer(corpus, settings, plan, threads, holdout, earlier, cluster)
    return Word2VecTrainer(corpus, settings, plan, threads, holdout, earlier)
