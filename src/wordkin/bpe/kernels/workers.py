"""Hands blocks of texts to threads, each with a workspace that no other thread is using."""

import collections
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Workspace = TypeVar("Workspace")
Answer = TypeVar("Answer")


def in_order(
    job: Callable[[Workspace, Sequence[str]], Answer],
    blocks: Iterable[Sequence[str]],
    idle: list[Workspace],
    new: Callable[[], Workspace],
    threads: int,
) -> Iterator[Answer]:
    """Each block's answer. Workspaces come from `idle`, or from `new` when it is empty, and end up in `idle`."""

    def work(block: Sequence[str]) -> Answer:
        try:
            workspace = idle.pop()
        except IndexError:
            workspace = new()
        answer = job(workspace, block)
        idle.append(workspace)  # one that was interrupted may be half updated, and is dropped
        return answer

    blocks = iter(blocks)
    yield from map(work, itertools.islice(blocks, 1 if threads > 1 else None))  # compile here, where Ctrl-C is heard
    if threads == 1:
        return
    waiting: collections.deque[Future[Answer]] = collections.deque()
    with ThreadPoolExecutor(threads) as pool:
        for block in blocks:
            waiting.append(pool.submit(work, block))
            if len(waiting) > 2 * threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
