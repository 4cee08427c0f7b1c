"""The round engine on a GPU: threads describe the coming chunks, while the GPU trains on those before."""

import functools
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from wordkin.parallel import in_order, taken_ahead
from wordkin.training.engine.rounds import falling_rates
from wordkin.training.engine.update import Weights
from wordkin.training.gpu.device import explaining_failures
from wordkin.training.gpu.records import fill_records
from wordkin.training.gpu.rounds import Rounds
from wordkin.training.settings import Settings
from wordkin.training.word2vec.negatives import Workspace
from wordkin.training.word2vec.plan import Plan

_BATCHES_AHEAD = 3
_MOST_THREADS = 8  # each describes about 70 million words a second


class GpuEngine:
    def __init__(self, weights: Weights, settings: Settings, plan: Plan, space: Workspace, threads: int) -> None:
        self._weights, self._space, self._threads, self._sent = weights, space, min(threads, _MOST_THREADS), False
        with explaining_failures(3.5 * weights.values.nbytes):
            self._stream = _stream(settings.device, threading.get_ident())
            with torch.cuda.stream(self._stream):
                self._rounds = Rounds(weights, settings.dim, plan, space, settings.method == "cbow", settings.device)
                self._launch = _recorded(self._rounds.launch)

    @property
    def weights(self) -> Weights:
        """Fetched from the GPU. The caller may change them, so the next run sends them again."""
        if self._sent:
            with torch.cuda.stream(self._stream):
                torch.from_numpy(self._weights.trained_rows()).copy_(self._rounds.table)
            self._sent = False
        return self._weights

    def run(
        self, objective: Any, order: NDArray[np.int64], rates: tuple[float, float], advance: Callable[[float], None]
    ) -> NDArray[np.float64]:
        """As `Engine.run`."""
        rounds, size = self._rounds, len(self._rounds.records)
        schedule = falling_rates(rates, -(-len(order) // rounds.chunks_in_round)).repeat(rounds.chunks_in_round)
        starts = range(0, len(order), size)

        def describe(start: int) -> Any:
            with torch.cuda.stream(self._stream):  # pinned memory would otherwise wake the first GPU
                records = torch.empty(rounds.records.shape, dtype=torch.int32, device="cpu", pin_memory=True)
            chunks, own_rates = order[start : start + size], schedule[: len(order)][start : start + size]
            fill_records(objective.sampler, self._space, chunks, own_rates, rounds.layout, records.numpy())
            return records

        def launched(tallies: Any) -> Iterator[Any]:
            for tally, records in zip(tallies, in_order(describe, starts, self._threads), strict=True):
                rounds.records.copy_(records, non_blocking=True)
                self._launch()
                tally.copy_(rounds.tallies)
                yield self._stream.record_event()

        with torch.cuda.stream(self._stream):
            if not self._sent:
                rounds.load(self._weights)
                self._sent = True
            tallies = rounds.tallies.new_empty(len(starts), *rounds.tallies.shape)
            for done, batch in enumerate(taken_ahead(launched(tallies), _BATCHES_AHEAD), 1):
                batch.synchronize()
                advance(done / len(starts))
            return np.asarray(tallies.flatten(0, 1)[: len(order)].sum(1, dtype=torch.float64).cpu().numpy())


@functools.cache
def _stream(device: str, thread: int) -> Any:
    """PyTorch reuses freed memory only within a stream, so a thread's models share one."""
    return torch.cuda.Stream(device)


def _recorded(launch: Callable[[], None]) -> Callable[[], None]:
    """The same launches as one CUDA graph. A round takes less time than Python needs to launch it."""
    launch()  # compiles; the chunks are still empty
    graph = torch.cuda.CUDAGraph()
    graph.capture_begin(capture_error_mode="thread_local")
    try:
        launch()
    finally:
        graph.capture_end()
    return graph.replay  # type: ignore[no-any-return]
