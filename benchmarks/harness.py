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
from unittest.mock import patch

SetUp = Callable[[], Callable[[], Any]]  # imports and builds the data, then returns the work to time

_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT")
_REPEAT_SECONDS, _MOST_RUNS = 3.0, 20


@dataclass(frozen=True)
class Case:
    name: str
    ours: SetUp
    peers: Mapping[str, SetUp] = field(default_factory=dict)
    agree: Callable[[Any, Any], bool] | None = None  # our answer, and a peer's
    target: float | None = None  # the ratio wanted over the fastest peer
    note: str = ""


@dataclass(frozen=True)
class Figure:
    """Returned by work that measures something itself. It is shown in place of the time; less is better."""

    value: float
    unit: str


@dataclass(frozen=True)
class Outcome:
    answer: Any
    figure: Figure
    cpu_seconds: float
    peak_megabytes: float


def run_side(module: str, case: int, peer: str | None, cores: int) -> Outcome | None:
    """Prestruct's side of a case, or a peer's. None if the peer is not installed."""
    settings = dict.fromkeys(_THREAD_SETTINGS, str(cores))
    with patch.dict(os.environ, settings), ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_measure, module, case, peer).result()


def _measure(module: str, number: int, peer: str | None) -> Outcome | None:
    """The best of several runs. Only a peer that takes many seconds is run once, without a warm-up."""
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
        spent = sum(seconds for seconds, _ in runs[peer is None :])  # our first run may compile kernels
        if isinstance(answer, Figure) or spent > _REPEAT_SECONDS:
            break
    seconds, cpu_seconds = min(runs)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Outcome(answer, answer if isinstance(answer, Figure) else Figure(seconds, "s"), cpu_seconds, peak)
