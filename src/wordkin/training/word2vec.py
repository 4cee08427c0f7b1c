"""Runs skip-gram or CBOW on the round engine, epoch by epoch."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordkin.errors import WordkinError, counted, note
from wordkin.machine import require_memory
from wordkin.progress import Progress, Reporter
from wordkin.simd.hashing import draws, fill_uniform
from wordkin.simd.rows import TILE_COLUMNS
from wordkin.text.corpus import Corpus
from wordkin.training.cbow import Cbow
from wordkin.training.negatives import BLOCK, negative_entries, new_workspace
from wordkin.training.plan import Plan
from wordkin.training.rounds import Engine, shuffled_stretches
from wordkin.training.sampling import Sampler, chance_table, noise_table
from wordkin.training.settings import Settings
from wordkin.training.skipgram import SkipGram
from wordkin.training.update import MOST_THREADS, Gradients, Weights, row_stride

OBJECTIVES: dict[str, type[SkipGram | Cbow]] = {"skipgram": SkipGram, "cbow": Cbow}

_START_SPREAD = 3.0  # input rows start within ± this / dim; word2vec's 0.5 spends the first rounds just growing
_MEAN_FOLLOWS = 0.3  # how much of its distance the negatives' running mean covers in one of the first rounds


@dataclass(frozen=True)
class Trained:
    vectors: NDArray[np.float32]
    contexts: NDArray[np.float32]
    losses: tuple[float, ...]


def train_word2vec(corpus: Corpus, settings: Settings, plan: Plan, threads: int, report: Reporter) -> Trained:
    engine = new_engine(corpus, settings, plan, threads)
    start_key, radius_key, *epoch_keys = draws(np.uint64(settings.seed), 2 + plan.epochs)
    vocabulary = len(corpus.words)
    rows = engine.weights.values.reshape(-1, engine.weights.stride)[:, : settings.dim]
    fill_uniform(start_key, _START_SPREAD / max(settings.dim, 10), rows[:vocabulary])
    tables = (
        chance_table(plan.keep),
        chance_table(plan.keep * plan.learn),
        noise_table(corpus.counts, settings.negative_exponent),
    )
    all_chunks, all_words = plan.epochs * plan.chunks, plan.epochs * corpus.account.tokens_kept
    done, losses, all_predictions = 0, [], 0.0

    def progress(chunks: float, milestone: str | None = None) -> None:
        report(Progress("training", round(chunks / all_chunks * all_words), all_words, milestone=milestone))

    for epoch, epoch_key in enumerate(epoch_keys):
        keep_key, noise_key, order_key = draws(epoch_key, 3)
        sampler = Sampler(corpus.ids, plan.span, *tables, plan.window, epoch, radius_key, keep_key, noise_key)
        loss = predictions = 0.0
        for order in shuffled_stretches(plan.chunks, order_key):
            start, size = done, len(order)
            rates = plan.rate * (1 - start / all_chunks), plan.rate * (1 - (start + size) / all_chunks)
            tallies = engine.run(
                OBJECTIVES[settings.method](sampler),
                order,
                rates,
                lambda share: progress(start + share * size),  # noqa: B023
            )
            loss, predictions = loss + math.fsum(tallies[:, 0]), predictions + tallies[:, 1].sum()
            done += size
            corpus.release_pages()
        losses.append(loss / predictions if predictions else _untrained_loss(settings))
        all_predictions += predictions
        progress(done, f"epoch {epoch + 1} of {plan.epochs}: loss {losses[-1]:.4f}")
    _check_learned(losses, int(all_predictions), vocabulary, settings, plan)
    return Trained(rows[:vocabulary].copy(), rows[vocabulary : 2 * vocabulary].copy(), tuple(losses))


def new_engine(corpus: Corpus, settings: Settings, plan: Plan, threads: int) -> Engine:
    """A table of zeros, and everything that the objective needs to train it."""
    objective, vocabulary, stride = OBJECTIVES[settings.method], len(corpus.words), row_stride(settings.dim)
    threads = min(threads, plan.chunks_in_round, MOST_THREADS)
    wanted = objective.shared_negatives(settings.negative, plan.window + 1)
    shared = max(round(wanted / TILE_COLUMNS), 1) * TILE_COLUMNS
    capacity = 2 * (plan.span + plan.window) + negative_entries(plan.span, shared)
    own_scores, own_rows = objective.own_scores(plan.span, plan.window), objective.own_rows(plan.span)
    floats = (4 * vocabulary + plan.chunks_in_round * capacity) * stride + 2 * threads * own_scores
    require_memory(
        4 * floats, f"Training {counted(vocabulary, 'word')}", "Lower --dim or --window, or raise --min-count."
    )

    paces, busy = plan.paces(), plan.busy_words()
    mean_pace = _MEAN_FOLLOWS / (plan.rate * plan.chunks_in_round * -(-plan.span // BLOCK))
    pace = np.concatenate([paces, paces, [mean_pace]]).astype(np.float32)
    scratch_rows = 1 + own_rows
    weights = Weights.zeros(settings.dim, pace, np.r_[busy, vocabulary + busy, 2 * vocabulary], threads * scratch_rows)
    scratch = (len(pace) + np.arange(threads * scratch_rows).reshape(threads, -1)) * stride
    spaces = [new_workspace(plan.span, plan.window, settings.negative, shared, own_scores, rows) for rows in scratch]
    return Engine(weights, Gradients.zeros(settings.dim, plan.chunks_in_round, capacity), spaces)


def _untrained_loss(settings: Settings) -> float:
    return (1 + settings.negative) * math.log(2)


def _check_learned(losses: list[float], predictions: int, vocabulary: int, settings: Settings, plan: Plan) -> None:
    if predictions < vocabulary:
        raise WordkinError(
            f"Training met only {counted(predictions, 'word')} with a neighbour, too few for "
            f"{counted(vocabulary, 'vector')}. Windows stay within a line, so lines need several words that "
            "reach --min-count; a very small --sample also removes most words."
        )
    left = losses[-1] / _untrained_loss(settings)
    if not left < 1.05:
        raise WordkinError(
            f"Training diverged: the loss was {losses[-1]:.3g} in epoch {len(losses)}, worse than an untrained "
            f"model's, at rate {plan.rate:g}. Lower --rate."
        )
    remedy = "Leave --epochs, --rate and --sample to wordkin, or give it more text."
    if left > 0.99 and predictions > 1000:
        raise WordkinError(f"Training learned nothing: the loss fell by under 1%. {remedy}")
    if left > 0.9 or predictions < 20 * vocabulary:
        note(f"Training was too short, so these vectors are still mostly random. {remedy}")
