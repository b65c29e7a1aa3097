"""Spreading work over the cores. Results come in order and never depend on how many cores there are."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, TypeVar

from prestruct_core.steps import Progress, Steps, finish

T = TypeVar("T")
R = TypeVar("R")

_POOL = "prestruct-pool"
_lock = threading.Lock()
_blas_limits: list[Any] = []


def core_count() -> int:
    """The cores that this process may use. LOKY_MAX_CPU_COUNT lowers it."""
    from joblib import cpu_count

    return cpu_count()


def map_threads(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """For work that releases the GIL. Few items run ahead, so closing the iterator stops the work soon."""
    cores = core_count()
    if cores == 1 or _in_pool():
        yield from map(function, items)
        return
    pending: deque[Future[R]] = deque()
    pool = ThreadPoolExecutor(cores, _POOL)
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


def run_jobs(job: Callable[[T], Steps[R]], items: Iterable[T], message: str) -> Steps[list[R]]:
    """`map_jobs` for jobs that are long work themselves. On threads they stop within a step of a cancel."""
    from joblib.parallel import ThreadingBackend, get_active_backend

    items, results = list(items), list[R]()
    if not isinstance(get_active_backend(prefer="threads")[0], ThreadingBackend):
        return list(map_jobs(partial(_finished, job), items))
    cancelled = threading.Event()

    def watch(_: object) -> None:
        if cancelled.is_set():
            raise CancelledError

    with one_blas_thread(), ThreadPoolExecutor(core_count(), _POOL) as pool:
        try:
            if _in_pool() or len(items) == 1:
                for item in items:
                    results.append((yield from job(item)))
                return results
            futures = [pool.submit(finish, job(item), watch) for item in items]
            while waiting := wait(futures, 0.03).not_done:
                yield Progress(message, 1 - len(waiting) / len(futures))
            return [future.result() for future in futures]
        finally:
            cancelled.set()


def _finished(job: Callable[[T], Steps[R]], item: T) -> R:
    with one_blas_thread():
        return finish(job(item))


def _in_pool() -> bool:
    return threading.current_thread().name.startswith(_POOL)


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
