"""Compiling kernels, and running them on threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])
Item = TypeVar("Item")
Result = TypeVar("Result")


def kernel(function: Function) -> Function:
    """Compile a serial kernel that frees the GIL; `parallel=True` is unsafe under a threaded server."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def vector_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered, so that its loops use vector instructions."""
    compiler = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})
    return cast(Function, compiler(function))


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
