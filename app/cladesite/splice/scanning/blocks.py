"""Dividing a stream of records into work of even size."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cladesite.splice.dna import encode

Letters = bytes | bytearray | memoryview | np.ndarray
"""An array holds base codes."""

BLOCK = 800_000
_COST_OF_A_RECORD = 200
"""In bases."""


class Block(NamedTuple):
    """Several whole records, or one stretch of a long record with a margin on each side."""

    first_record: int
    names: list[str]
    lengths: list[int]
    stretches: list[np.ndarray]
    offset: int = 0
    """Where in the long record the stretch begins."""
    core: tuple[int, int] | None = None
    """The bases of the long record that this block answers for."""


def blocks(records: Iterable[tuple[str, Letters]], margin: int) -> Iterator[Block]:
    short, size = Block(0, [], [], []), 0
    for number, (name, letters) in enumerate(records):
        if short.names and size + len(letters) > BLOCK:
            yield short
            short, size = Block(number, [], [], []), 0
        if len(letters) <= BLOCK:
            short.names.append(name)
            short.lengths.append(len(letters))
            short.stretches.append(_codes(letters))
            size += len(letters) + _COST_OF_A_RECORD
            continue
        for start, stop in _cores(len(letters)):
            offset = max(start - margin, 0)
            codes = _codes(letters[offset : stop + margin])
            yield Block(number, [name], [len(letters)], [codes], offset, (start, stop))
        short = Block(number + 1, [], [], [])
    if short.names:
        yield short


def _codes(letters: Letters) -> np.ndarray:
    return letters if isinstance(letters, np.ndarray) else encode(letters)


def _cores(length: int) -> Iterator[tuple[int, int]]:
    """They depend on the length alone and mirror each other, so neither threads nor strand move a score."""
    count = -(-length // BLOCK) | 1
    left = [length * part // count for part in range(count // 2 + 1)]
    edges = left + [length - edge for edge in reversed(left)]
    return pairwise(edges)
