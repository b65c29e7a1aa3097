"""Timing one side of a case, in a process of its own so that imports, threads and memory are its alone."""

import os
import resource
import sys
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from importlib import import_module
from multiprocessing import get_context
from typing import Any

SetUp = Callable[[], Callable[[], Any]]  # imports and builds the data, then returns the work to time

_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT")
_REPEAT_SECONDS, _LONG_SECONDS, _MOST_RUNS = 0.7, 3.0, 20


@dataclass(frozen=True)
class Case:
    name: str
    ours: SetUp
    peers: Mapping[str, SetUp] = field(default_factory=dict)
    agree: Callable[[Any, Any], bool] | None = None  # our answer, and a peer's
    target: float | None = None  # the ratio wanted over the fastest peer
    note: str = ""
    on_one_core: bool = True  # as well as on all


@dataclass(frozen=True)
class Figure:
    """Returned by work that measures something itself. It is shown in place of the time; less is better."""

    value: float
    unit: str

    def __str__(self) -> str:
        small = self.unit == "s" and self.value < 0.1
        return (
            f"{1000 * self.value:.3g} ms"
            if small
            else f"{self.value:.{3 + (self.value >= 1000)}g} {self.unit}"
        )


@dataclass(frozen=True)
class Outcome:
    answer: Any
    figure: Figure
    cpu_seconds: float
    peak_megabytes: float


def run_side(module: str, case: int, peer: str | None, cores: int) -> Outcome | None:
    """Prestruct's side of a case, or a peer's. None if the peer is not installed."""
    # A process that is spawned inherits its parent's peak memory; one from the small fork server does not.
    with ProcessPoolExecutor(1, get_context("forkserver")) as process:
        return process.submit(_measure, module, case, peer, cores).result()


def _measure(module: str, number: int, peer: str | None, cores: int) -> Outcome | None:
    """The best of several runs after a first. Only a peer that takes many seconds is run just once."""
    os.environ.update(dict.fromkeys(_THREAD_SETTINGS, str(cores)))
    if sys.platform == "linux":
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-cores:])
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # some peers chatter
    case = import_module(module).cases()[number]
    try:
        work = (case.ours if peer is None else case.peers[peer])()
    except ImportError:
        if peer is None:
            raise
        return None
    runs: list[tuple[float, float]] = []
    while len(runs) < _MOST_RUNS:
        start, cpu_start = time.perf_counter(), time.process_time()
        answer = work()
        runs.append((time.perf_counter() - start, time.process_time() - cpu_start))
        slow_peer = peer is not None and runs[0][0] > _LONG_SECONDS
        if (
            isinstance(answer, Figure)
            or slow_peer
            or sum(seconds for seconds, _ in runs[1:]) > _REPEAT_SECONDS
        ):
            break
    seconds, cpu_seconds = min(runs)
    peaks = (resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    peak = max(peaks) / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return Outcome(answer, answer if isinstance(answer, Figure) else Figure(seconds, "s"), cpu_seconds, peak)
