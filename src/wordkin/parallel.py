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
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    try:
        for job in taken_ahead((pool.submit(work, item) for item in items), 2 * max(threads, 2)):
            yield job.result()
    finally:
        pool.shutdown(cancel_futures=True)


def taken_ahead(items: Iterable[Item], count: int) -> Iterator[Item]:
    """Each item once `count` more have been taken. Where taking one starts a job, so many run meanwhile."""
    held: collections.deque[Item] = collections.deque()
    for item in items:
        held.append(item)
        if len(held) > count:
            yield held.popleft()
    while held:
        yield held.popleft()
