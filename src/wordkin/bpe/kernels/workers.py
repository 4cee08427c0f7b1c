"""Hands blocks of texts to threads, each with a workspace that no other thread is using."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from wordkin import parallel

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
    yield from map(work, itertools.islice(blocks, 1))  # compile here, where Ctrl-C is heard
    yield from parallel.in_order(work, blocks, threads)
