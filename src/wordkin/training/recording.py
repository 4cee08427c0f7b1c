"""A small training run with its table kept after every epoch, so that it can be watched."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError, counted
from wordkin.machine import require_memory
from wordkin.progress import Progress, Reporter, silent
from wordkin.simd.jit import announce_compiling
from wordkin.text.reading import Text
from wordkin.training.epochs import Position, run_epochs
from wordkin.training.gpu.device import check_device
from wordkin.training.options import sort_options
from wordkin.training.preparing import Preparer
from wordkin.training.settings import choose_settings
from wordkin.training.word2vec.plan import make_plan
from wordkin.training.word2vec.trainer import Word2VecTrainer


@dataclass(frozen=True)
class Recording:
    words: tuple[str, ...]
    vectors: NDArray[np.float32]
    """With shape (epochs + 1, words, dim). The first table is the random start, and the last is what `train` gives."""
    losses: tuple[float, ...]

    def __repr__(self) -> str:
        return f"<Recording of {counted(len(self.words), 'word')} over {counted(len(self.losses), 'epoch')}>"


def record_training(text: Text, *, progress: Reporter = silent, **options: Any) -> Recording:
    """Train skip-gram or CBOW, with the reading options and settings of `train`."""
    reading, given = sort_options(options, record_training)
    settings = choose_settings(**given)
    if settings.method not in ("skipgram", "cbow"):
        raise WordkinError(f"Only skipgram and cbow can be recorded, not {settings.method}.")
    check_device(settings.device)
    with announce_compiling(progress):
        corpus = Preparer(reading, settings, 1, progress).read(text, settings.min_count)
        plan = make_plan(corpus, settings)
        size = 8 * (plan.epochs + 1) * len(corpus.words) * settings.dim
        require_memory(size, "A table for every epoch", "Record fewer epochs or a smaller table.")
        trainer, position = Word2VecTrainer(corpus, settings, plan, 1), Position()
        tables = [trainer.rows().vectors]

        def report(now: Progress) -> None:
            if len(tables) == len(position.losses):  # an epoch has just ended
                tables.append(trainer.rows().vectors)
            progress(now)

        run_epochs(trainer, position, corpus.account.tokens_kept, report)
    return Recording(tuple(corpus.words), np.stack(tables), tuple(position.losses))
