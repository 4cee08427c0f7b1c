"""Keeping threads out of each other's way."""

import threading
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from wordkin.context.encoding.extra import require
from wordkin.context.encoding.pieces import Floats
from wordkin.machine import usable_threads
from wordkin.parallel import Item, Output, in_order

_CHANGING = threading.Lock()


def limit_threads(wanted: int | None) -> None:
    """For a command, which owns its process. torch alone would not see a container's limit."""
    torch, usable = require("torch"), usable_threads(wanted)
    torch.set_num_threads(min(usable, torch.get_num_threads()) if wanted is None else usable)


def dot_products(rows: Floats, columns: Floats) -> Floats:
    """By torch: NumPy's threads would spin for 0.1 s afterwards, while the model ran at a third of its speed."""
    torch = require("torch")
    return np.asarray((torch.from_numpy(rows) @ torch.from_numpy(columns).T).numpy())


def on_separate_cores(work: Callable[[Item], Output], items: Sequence[Item]) -> Iterator[Output]:
    """Like `map`, with as many threads as torch is set to use: a quarter faster than all sharing each product."""
    torch, caller = require("torch"), threading.current_thread()
    threads = usable_threads(torch.get_num_threads())
    if len(items) < threads or not torch.backends.openmp.is_available():
        return map(work, items)

    def work_alone(item: Item) -> Output:
        with _CHANGING:
            if threading.current_thread() is not caller and (usual := torch.get_num_threads()) > 1:
                torch.set_num_threads(1)
                # That also set the default for every later thread. Another thread can put it back, and leave ours.
                restorer = threading.Thread(target=torch.set_num_threads, args=(usual,))
                restorer.start()
                restorer.join()
        return work(item)

    return in_order(work_alone, items, threads)
