"""What became of a corpus's tokens."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Account:
    tokens_read: int
    tokens_kept: int
    """The others belong to words below the minimum count."""
    words_read: int
    words_kept: int
    lines: int
    digest: str
    """SHA-256 of the kept words and their order, so it ignores file names, encodings and line-end styles."""
