"""On a first run, a second process compiles the networks' kernels into numba's cache.

They take longer than all the others together, and numba compiles one kernel at a time in a process. This
module imports little, so that the second process starts early.
"""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from prestruct_core.network import kernels
from prestruct_core.network.engine import Engine
from prestruct_core.network.layout import Block, Layout
from prestruct_core.steps import Progress, Steps

COMPILING = Progress("First run: compiling for this computer, which happens only once")
POLL_SECONDS = 0.05
SMALLEST = Layout(1, 1, (Block((0,), (0,), (1,)),))

_compilers: list[subprocess.Popen[bytes]] = []


@contextmanager
def compiler() -> Iterator[bool]:
    """Runs the second process for as long as the block lasts, if this is a first run. Says whether it is."""
    if _is_cached():
        yield False
        return
    command, quiet = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
    with subprocess.Popen(command, stdout=quiet, stderr=quiet) as process:
        _compilers.append(process)
        try:
            yield True
        finally:
            process.terminate()


def compiling() -> bool:
    return any(process.poll() is None for process in _compilers)


def wait_for_compiler() -> Steps[None]:
    """Rather than compile a second time what is nearly ready. Prediction is compiled here meanwhile."""
    if compiling():
        yield COMPILING
        Engine(SMALLEST).forward(np.zeros(SMALLEST.n_parameters), np.ones((1, 1)))
    while compiling():
        yield COMPILING
        time.sleep(POLL_SECONDS)


def _is_cached() -> bool:
    written = Path(kernels.__file__).stat().st_mtime
    indexes = Path(kernels.sweep.stats.cache_path).glob("*.sweep-*.nbi")
    return any(index.stat().st_mtime >= written for index in indexes)


if __name__ == "__main__":
    Engine(SMALLEST, [(1, "squared")]).curvature(np.zeros(SMALLEST.n_parameters), np.ones((1, 3), np.float32))
