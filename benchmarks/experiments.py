"""Permutation tests, repeated runs and Potts networks as the table grows; and the CLI from start to end."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.harness import Case, Figure
from prestruct_core import NetworkOptions, Project, Structure, finish, new_project
from prestruct_core.experiments.setup import Setup
from prestruct_core.project import stages
from prestruct_core.project.experimenting import bias_and_variance, run_experiment

Work = Callable[[], Any]
Size = tuple[int, int, int]  # rows, inputs, outputs

SIZES: tuple[Size, ...] = ((1000, 8, 1), (10_000, 8, 1), (1000, 80, 1), (1000, 8, 10))
CLI = [sys.executable, "-c", "import sys, prestruct_core.cli as cli; sys.exit(cli.main())"]


def cases() -> list[Case]:
    features: dict[str, Callable[[Project], Any]] = {
        "The paper's walk, with permutation tests": lambda project: finish(stages.paper_walk(project)),
        "20 runs of 4 networks, EDBD": lambda project: finish(run_experiment(project, Setup("error"))),
        "A Potts network, λ by cross-validation": _train_potts,
    }
    once: dict[str, Callable[[Project], Any]] = {
        "Four-way Potts comparison": lambda project: finish(run_experiment(project, Setup("four_ways"))),
        "Bias and variance": lambda project: finish(bias_and_variance(project, [project.chosen])),
    }
    grid = [(name, work, size) for name, work in features.items() for size in SIZES]
    grid += [(name, work, SIZES[0]) for name, work in once.items()]
    return [
        *(
            Case(f"{name}, {size[0]:,} x {size[1]} → {size[2]}", partial(_on_project, work, size))
            for name, work, size in grid
        ),
        Case("One permutation test, 1,000,000 rows, 199 shuffles", _permutation_test),
        Case("prestruct-cli transmission, 1,000 x 8", partial(_on_file, "transmission"), on_one_core=False),
        Case("prestruct-cli search, 1,000 x 8", partial(_on_file, "search"), on_one_core=False),
        Case("prestruct-cli reproduce", lambda: partial(_command, "reproduce"), note="target 20 s"),
        Case("prestruct-cli reproduce, first run", lambda: _first_run, note="target 20 s", on_one_core=False),
    ]


def _table(rows: int, inputs: int, outputs: int) -> pd.DataFrame:
    """Each output follows one pair of inputs and one more input."""
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (inputs, rows))
    a, b, c = (x[(np.arange(outputs) + shift) % inputs] for shift in range(3))
    y = np.sin(2 * a + b) + c**2 + rng.normal(0, 0.1, a.shape)
    return pd.DataFrame(x.T).add_prefix("x").join(pd.DataFrame(y.T).add_prefix("y"))


def _project(rows: int, inputs: int, outputs: int) -> Project:
    project = new_project(_table(rows, inputs, outputs), [f"y{i}" for i in range(outputs)])
    names = project.inputs * 3
    blocks = {y: [names[i : i + 2], names[i + 2 : i + 3]] for i, y in enumerate(project.outputs)}
    return finish(stages.analyse(project.edit(chosen=Structure.from_blocks(project.inputs, blocks))))


def _on_project(work: Callable[[Project], Any], size: Size) -> Work:
    project = _project(*size)
    return lambda: bool(work(project))


def _train_potts(project: Project) -> Any:
    from prestruct_core.network.training import train
    from prestruct_core.network.trials import Trials

    data = finish(stages.training_data(project))
    plan = stages.plan_of(project.edit(network=NetworkOptions("potts")))
    return finish(train(data, finish(Trials(data, 0).with_penalty(plan)), 0))


def _permutation_test() -> Work:
    from prestruct_core.information.conditional import conditional_test

    binned = finish(stages.training_bins(_project(1_333_334, 4, 1)))
    return partial(conditional_test, binned, "x3", "y0", ["x0", "x1", "x2"])


def _command(*words: str, **environment: str) -> None:
    subprocess.run([*CLI, *words], check=True, env=os.environ | environment, stderr=subprocess.DEVNULL)


def _on_file(command: str) -> Work:
    folder = TemporaryDirectory()  # lives as long as the work does
    _table(*SIZES[0]).to_csv(Path(folder.name, "table.csv"), index=False)
    return lambda: _command(command, str(Path(folder.name, "table.csv")), "--outputs", "y0")


def _first_run() -> Figure:
    with TemporaryDirectory() as empty_cache:
        start = time.perf_counter()
        _command("reproduce", NUMBA_CACHE_DIR=empty_cache)
        return Figure(time.perf_counter() - start, "s")
