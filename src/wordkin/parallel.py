"""Work spread over threads, with its results in order."""

import collections
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")


def in_order(work: Callable[[Item], Output], items: Iterable[Item], threads: int) -> Iterator[Output]:
    """Like `map`. Only a few items are taken ahead, so a long stream needs little memory."""
    rest = iter(items)
    first = list(itertools.islice(rest, 2))
    everything = itertools.chain(first, rest)
    yield from map(work, everything) if threads == 1 or len(first) < 2 else in_background(work, everything, threads)


def in_background(work: Callable[[Item], Output], items: Iterable[Item], threads: int) -> Iterator[Output]:
    """Like `in_order`, but the caller's thread only makes the items. One thread works on them in their order."""
    from concurrent.futures import Future, ThreadPoolExecutor

    pool, running = ThreadPoolExecutor(threads), collections.deque[Future[Output]]()
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 2 * max(threads, 2):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
