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
    if threads == 1 or len(first) < 2:
        yield from map(work, itertools.chain(first, rest))
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(threads) as pool:
        running = collections.deque(pool.submit(work, item) for item in first)
        for item in rest:
            running.append(pool.submit(work, item))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
