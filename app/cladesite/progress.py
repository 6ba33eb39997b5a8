"""How long work reports its progress, whoever listens."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

Progress = Callable[[float, str], None]
"""Called with the share of the work done, from 0 to 1, and the name of the current step."""
Item = TypeVar("Item")


def silent(done: float, step: str) -> None:
    """The listener for callers that want no progress."""


def portion(progress: Progress, start: float, stop: float) -> Progress:
    """A listener for a part of the work that spans `start` to `stop` of the whole."""
    return lambda done, step: progress(start + done * (stop - start), step)


def in_portions(items: Collection[Item], progress: Progress) -> Iterator[tuple[Item, Progress]]:
    """Each item, with a listener for its equal part of the work."""
    for done, item in enumerate(items):
        yield item, portion(progress, done / len(items), (done + 1) / len(items))
