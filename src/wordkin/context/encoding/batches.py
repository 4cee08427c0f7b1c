"""Running many texts through a network, in batches of like length."""

import collections
from collections.abc import Iterator, Sequence

import numpy as np

from wordkin.context.encoding.network import Network
from wordkin.context.encoding.pieces import Floats, Ints, Pieces
from wordkin.context.encoding.threads import on_separate_cores
from wordkin.context.encoding.windows import Window, windows_of
from wordkin.errors import WordkinError

_CPU_TOKENS = 1024  # enough for matrix products at full speed, and few enough to stay in the processor's cache
_GPU_TOKENS = 16384


def token_states(
    network: Network, texts: Sequence[Pieces], wanted: Sequence[Ints], layers: Sequence[int], bfloat16: bool
) -> Iterator[tuple[int, Floats]]:
    """Each text's number, with its wanted tokens' vectors as (layers, tokens, dim), in the order that they finish.

    Texts with no wanted token are left out. A special token's vector is its mean over the windows.
    """
    plans = [windows_of(*pair, network.window, network.causal) for pair in zip(texts, wanted, strict=True)]
    order = sorted(range(len(plans)), key=lambda text: -max((len(window.ids) for window in plans[text]), default=0))
    queue = [(text, window) for text in order for window in plans[text]]
    finished: dict[int, list[Floats]] = collections.defaultdict(list)
    on_cpu = network.device.type == "cpu"
    batches = list(_batches(queue, _CPU_TOKENS if on_cpu else _GPU_TOKENS))

    def run(batch: list[tuple[int, Window]]) -> list[Floats]:
        return _run(network, [window for _, window in batch], layers, bfloat16)

    for batch, outputs in zip(batches, on_separate_cores(run, batches) if on_cpu else map(run, batches), strict=True):
        for (text, _), states in zip(batch, outputs, strict=True):
            finished[text].append(states)
            if len(finished[text]) == len(plans[text]):
                yield text, _joined(plans[text], finished.pop(text), len(wanted[text]))


def runs_of(sizes: Sequence[int], enough: int) -> Iterator[slice]:
    """Consecutive items, a run of which ends once their sizes add up to `enough`."""
    start, total = 0, 0
    for end, size in enumerate(sizes, 1):
        total += size
        if total >= enough or end == len(sizes):
            yield slice(start, end)
            start, total = end, 0


def _batches(queue: list[tuple[int, Window]], most: int) -> Iterator[list[tuple[int, Window]]]:
    start, longest = 0, 0
    for end, (_, window) in enumerate(queue):
        longest = max(longest, len(window.ids))
        if end > start and longest * (end + 1 - start) > most:
            yield queue[start:end]
            start, longest = end, len(window.ids)
    if queue:
        yield queue[start:]


def _run(network: Network, windows: list[Window], layers: Sequence[int], bfloat16: bool) -> list[Floats]:
    starts = np.cumsum([0, *(len(window.ids) for window in windows[:-1])])
    rows = np.concatenate([window.rows + start for window, start in zip(windows, starts, strict=True)])
    states = network.states([window.ids for window in windows], rows, layers, bfloat16)
    if not np.isfinite(states).all():
        raise WordkinError("The model gives NaN or infinite values. Its weights may be damaged: fetch them again.")
    return np.split(states, np.cumsum([len(window.rows) for window in windows[:-1]], dtype=np.int64), axis=1)


def _joined(windows: list[Window], parts: list[Floats], tokens: int) -> Floats:
    if len(parts) == 1:
        return parts[0]
    total, times = np.zeros((len(parts[0]), tokens, parts[0].shape[2]), np.float32), np.zeros((tokens, 1), np.float32)
    for window, part in zip(windows, parts, strict=True):
        total[:, window.places] += part
        times[window.places] += 1
    return total / times
