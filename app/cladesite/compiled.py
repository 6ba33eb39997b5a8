"""Compiling kernels, and running them on threads."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba
import numpy as np

from cladesite.kernel_cache import cache_folder

Function = TypeVar("Function", bound=Callable[..., object])
Item = TypeVar("Item")
Result = TypeVar("Result")


def kernel(function: Function, fastmath: Collection[str] = ()) -> Function:
    """Compile a serial kernel that frees the GIL; `parallel=True` is unsafe under a threaded server."""
    config: Any = numba.config
    usual = config.CACHE_DIR
    config.CACHE_DIR = folder = cache_folder(function.__module__, usual)
    try:
        options: Any = {"nogil": True, "error_model": "numpy", "fastmath": set(fastmath) or False}
        return cast(Function, numba.njit(cache=bool(folder), **options)(function))
    finally:
        config.CACHE_DIR = usual


def vector_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered, so that its loops use vector instructions."""
    return kernel(function, fastmath=("reassoc", "contract"))


@kernel
def count_below(ascending: np.ndarray, value: int) -> int:
    """`np.searchsorted` for one value, which is quicker to compile into a kernel."""
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ascending[middle] < value else (low, middle)
    return low


def thread_count(threads: int | None) -> int:
    """The threads asked for, or one for each core that this process may use."""
    return threads or numba.config.NUMBA_DEFAULT_NUM_THREADS  # type: ignore[attr-defined]


def threaded_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int | None
) -> Iterator[Result]:
    """Results in order, reading only a little ahead so that a stream never piles up in memory."""
    workers = thread_count(threads)
    if workers == 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(workers)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
