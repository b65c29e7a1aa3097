"""Searches for models, from an OCCAM file on disk to the report."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.harness import Case

Work = Callable[[], Any]


def cases() -> list[Case]:
    def beside_occam(name: str, target: float, *size: Any) -> Case:
        return Case(name, partial(_ours, *size), {"pyoccam": partial(_pyoccam, *size)}, _as_good, target)

    return [
        beside_occam("with loops, 10 x 5,000, 3 states, width 3, 7 levels", 100, "all", 10, 5_000, 7),
        beside_occam("loopless, 20 x 20,000, 3 states, width 3, 5 levels", 200, "loopless", 20, 20_000, 5),
        Case("with loops, ten times the rows", partial(_ours, "all", 10, 50_000, 7)),
        Case("with loops, ten times the inputs", partial(_ours, "all", 100, 5_000, 7)),
    ]


def _write_file(inputs: int, rows: int) -> tuple[TemporaryDirectory, str]:
    """An output that depends on a pair of inputs, and on three more one by one."""
    rng = np.random.default_rng(0)
    x = rng.integers(3, size=(rows, inputs))
    odds = rng.normal(size=(3, 3, 3))[x[:, 0], x[:, 1]] + sum(
        0.6 * rng.normal(size=(3, 3))[x[:, i]] for i in (2, 3, 4)
    )
    z = (odds + rng.gumbel(size=odds.shape)).argmax(axis=1)
    names = [chr(97 + i // 26) + chr(97 + i % 26) for i in range(inputs)]
    header = [":nominal", *(f"{name},3,1,{name}" for name in names), "z,3,2,z", ":no-frequency", ":data"]
    folder = TemporaryDirectory()
    path = Path(folder.name, "data.in")
    np.savetxt(path, np.column_stack([x, z]), "%d", header="\n".join(header), comments="")
    return folder, str(path)


def _ours(kind: str, inputs: int, rows: int, levels: int) -> Work:
    from prestruct_core import read_table, search_models

    file = _write_file(inputs, rows)
    return lambda: search_models(read_table(file[1]), kind=kind, width=3, levels=levels).dBIC.max()


def _pyoccam(kind: str, inputs: int, rows: int, levels: int) -> Work:
    import pyoccam

    file = _write_file(inputs, rows)

    def work() -> float:
        manager = pyoccam.VBMManager()
        manager.init_from_command_line(["occam", file[1]])
        manager.generate_search_report("full-up" if kind == "all" else "loopless-up", levels, 3)
        return manager.get_model_statistics(manager.get_best_model_by_bic()).dbic

    return work


def _as_good(our_dbic: float, their_dbic: float) -> bool:
    """The same best dBIC, as far as OCCAM's early stop of IPF allows."""
    return abs(our_dbic - their_dbic) < 3
