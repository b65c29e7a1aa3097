"""Spreading work over the cores. Results come in order and never depend on how many cores there are."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from functools import cache, partial
from typing import Any, TypeVar

from prestruct_core.steps import Progress, Steps, finish, relay

T = TypeVar("T")
R = TypeVar("R")

PATIENCE = 0.03  # seconds between two chances to cancel


class _Worker(threading.local):
    busy = False  # with one share of some work, so that the other cores have theirs


_POOL = "prestruct-pool"
_worker = _Worker()
_lock = threading.Lock()
_blas_limits: list[Any] = []


def core_count() -> int:
    """The cores that this process may use. LOKY_MAX_CPU_COUNT lowers it."""
    from joblib import cpu_count

    return cpu_count()


def map_threads(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """For work that releases the GIL. Few items run ahead, so closing the iterator stops the work soon."""
    cores = core_count()
    if cores == 1 or _worker.busy:
        yield from map(function, items)
        return
    pending: deque[Future[R]] = deque()
    pool = ThreadPoolExecutor(cores, _POOL, setattr, (_worker, "busy", True))
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * cores:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def stream_jobs(
    job: Callable[[T], Steps[R]], items: Iterable[T], message: str, *, threads: bool = True
) -> Generator[R | Progress, None, None]:
    """Independent runs or folds: on threads, or on the joblib backend that the user has chosen.

    Their results come in order, with `Progress` between them. On threads, closing the iterator stops every
    job at its next step. For another backend, the job and the items must be picklable.
    Jobs that mostly hold the GIL should decline `threads`, on which they would only hinder each other.
    """
    from joblib import Parallel, delayed
    from joblib.parallel import ThreadingBackend, get_active_backend

    items, (backend, _) = list(items), get_active_backend(prefer="threads")
    local = isinstance(backend, ThreadingBackend)
    if _worker.busy or len(items) == 1 or (local and not threads):
        for done, item in enumerate(items):
            with one_blas_thread():
                result = yield from relay(job(item), partial(_progress, message, done / len(items)))
            yield result
    elif local:
        yield from _on_threads(job, items, message)
    else:
        parallel = Parallel(-1, return_as="generator" if backend.supports_return_generator else "list")
        for done, result in enumerate(parallel(delayed(_work)(job, item) for item in items), 1):
            yield from (result, Progress(message, done / len(items)))


def run_jobs(
    job: Callable[[T], Steps[R]], items: Iterable[T], message: str, *, threads: bool = True
) -> Steps[list[R]]:
    """All results of `stream_jobs`."""
    results = []
    with closing(stream_jobs(job, items, message, threads=threads)) as stream:
        for step in stream:
            if isinstance(step, Progress):
                yield step
            else:
                results.append(step)
    return results


def _on_threads(
    job: Callable[[T], Steps[R]], items: list[T], message: str
) -> Generator[R | Progress, None, None]:
    cancelled = threading.Event()

    def watch(_: object) -> None:
        if cancelled.is_set():
            raise CancelledError

    with one_blas_thread():
        pool = ThreadPoolExecutor(core_count(), _POOL)
        try:
            pending = deque(pool.submit(_work, job, item, watch) for item in items)
            while pending:
                yield Progress(message, 1 - len(pending) / len(items))
                if wait([pending[0]], PATIENCE).done:
                    yield pending.popleft().result()
        finally:
            cancelled.set()
            pool.shutdown(wait=False, cancel_futures=True)  # running jobs end at their next step


def _work(job: Callable[[T], Steps[R]], item: T, watch: Callable[[object], object] = id) -> R:
    _worker.busy = True
    try:
        with one_blas_thread():
            return finish(job(item), watch)
    finally:
        _worker.busy = False


def _progress(message: str, fraction: float, _step: object) -> Progress:
    return Progress(message, fraction)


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
