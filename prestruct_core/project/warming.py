"""Compiling, or loading from the cache, what a first analysis and a first training need.

numba compiles one kernel at a time in a process. So on a first run the slowest, which trains the networks, is
compiled by a process of its own, and the transmissions do not wait for it.
"""

import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd

from prestruct_core.network.options import NetworkOptions, Optimiser
from prestruct_core.project import stages
from prestruct_core.project.project import Project
from prestruct_core.steps import Progress, Steps, finish
from prestruct_core.structure.structure import Structure

COMPILING = Progress("First run: compiling the kernels")
POLL_SECONDS = 0.05

_compilers: list[subprocess.Popen[bytes]] = []


def warm_up() -> Steps[None]:
    first_run = not _network_is_cached()
    if first_run:
        command = [sys.executable, "-P", "-m", __name__]
        _compilers.append(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
    try:
        for _ in _rehearse():
            yield COMPILING if first_run else Progress("Getting ready")
    finally:
        while _compilers:
            compiler = _compilers.pop()
            compiler.terminate()
            compiler.wait()


def wait_for_network() -> Steps[None]:
    """Rather than compile a second time what is nearly ready."""
    while any(compiler.poll() is None for compiler in _compilers):
        yield COMPILING
        time.sleep(POLL_SECONDS)


def _network_is_cached() -> bool:
    from prestruct_core.network import kernels

    written = Path(kernels.__file__).stat().st_mtime
    return any(
        index.stat().st_mtime >= written
        for index in Path(kernels.sweep.stats.cache_path).glob("*.sweep-*.nbi")
    )


def _rehearse() -> Steps[None]:
    from prestruct_core.project.lattice_scores import Scorer, scored_lattice

    yield COMPILING
    project = yield from stages.analyse(_small_project())
    scorer = Scorer(project, (yield from stages.training_bins(project)))
    yield from scored_lattice(scorer, "nearby", (), Structure.dense(project.inputs, project.outputs), 1)
    yield from wait_for_network()
    for optimiser in ("lm", "adam"):
        yield from _train(project, optimiser)
    for module in ("discovery.automatic", "project.shapes", "project.comparing"):
        import_module(f"prestruct_core.{module}")
        yield COMPILING


def _small_project() -> Project:
    values = np.random.default_rng(0).random((1000, 4))
    return stages.new_project(pd.DataFrame(values, columns=list("abcy")), ["y"])


def _train(project: Project, optimiser: Optimiser) -> Steps[None]:
    from prestruct_core.network.training import train

    project = project.edit(network=NetworkOptions(units=1, optimiser=optimiser, epochs=1))
    plan = stages.plan_of(project, Structure.dense(project.inputs, project.outputs))
    model = yield from train((yield from stages.training_data(project)), plan, 0)
    model.predict(project.table)


if __name__ == "__main__":
    finish(_train(finish(stages.prepare(_small_project())), "adam"))
