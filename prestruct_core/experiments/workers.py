"""Independent runs on all cores, which can be left at any moment however long each takes."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from prestruct_core.parallel import map_jobs
from prestruct_core.steps import Steps

T = TypeVar("T")
R = TypeVar("R")
PATIENCE = 0.05  # seconds


@dataclass
class _Job(Generic[T, R]):
    work: Callable[[T], Steps[R]]
    abandoned: bool = False

    def __call__(self, item: T) -> R | None:
        steps = self.work(item)
        try:
            while not self.abandoned:
                next(steps)
        except StopIteration as end:
            return end.value
        return None


def relay(steps: Steps[R], change: Callable[[Any], object]) -> Steps[R]:
    """The same work, with each of its steps changed."""
    try:
        while True:
            yield change(next(steps))
    except StopIteration as end:
        return end.value
    finally:
        steps.close()


def run_all(work: Callable[[T], Steps[R]], items: Iterable[T]) -> Iterator[R | None]:
    """The results in order, with a None for each short wait between them."""
    from joblib import parallel_config
    from joblib.parallel import get_active_backend

    job, (backend, _) = _Job(work), get_active_backend(prefer="threads")

    def results_in_order() -> Any:
        with parallel_config(backend):  # the user's choice holds only in the thread that made it
            yield from map_jobs(job, items)

    results = results_in_order()
    with ThreadPoolExecutor(1) as waiter:
        try:
            while True:
                future = waiter.submit(next, results, None)
                while not wait([future], PATIENCE).done:
                    yield None
                if (result := future.result()) is None:
                    return
                yield result
        finally:
            job.abandoned = True
            waiter.submit(results.close)
