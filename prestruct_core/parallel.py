"""Spreading work over the cores. Results come in order and never depend on how many cores there are."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_lock = threading.Lock()
_blas_limits: list[Any] = []


def core_count() -> int:
    """The cores that this process may use. LOKY_MAX_CPU_COUNT lowers it."""
    from joblib import cpu_count

    return cpu_count()


def map_threads(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """For work that releases the GIL. Few items run ahead, so closing the iterator stops the work soon."""
    cores = core_count()
    if cores == 1 or threading.current_thread().name.startswith("prestruct-pool"):
        yield from map(function, items)
        return
    pending: deque[Future[R]] = deque()
    pool = ThreadPoolExecutor(cores, "prestruct-pool")
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * cores:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def map_jobs(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """For independent runs and folds: on threads, or on the joblib backend that the user has chosen."""
    from joblib import Parallel, delayed
    from joblib.parallel import ThreadingBackend, get_active_backend

    backend, _ = get_active_backend(prefer="threads")
    if isinstance(backend, ThreadingBackend):
        with one_blas_thread():
            yield from map_threads(function, items)
    else:
        yield from Parallel(n_jobs=-1)(delayed(function)(item) for item in items)


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Our matrices are too small to share out, and sums would depend on the number of cores.

    The limit belongs to the process, so the last user to leave lifts it.
    """
    with _lock:
        _blas_limits.append(None if _blas_limits else _thread_pools().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _lock:
            if (limit := _blas_limits.pop()) is not None:
                limit.restore_original_limits()
