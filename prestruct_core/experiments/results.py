"""What the experiments produce, as it is kept in a project."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from prestruct_core.experiments.setup import NEED_STRUCTURE, Setup
from prestruct_core.structure.structure import Structure


@dataclass(frozen=True, eq=False)
class Series:
    """All runs of one network. The curves are shaped (runs, checkpoints), and NaN once a run has diverged."""

    name: str
    weights: int
    penalty: float
    train: np.ndarray
    test: np.ndarray
    information_bits: np.ndarray
    reached: np.ndarray  # presentations until the threshold; inf where it was missed


@dataclass(frozen=True, eq=False)
class Repeats:
    """Repeated runs of several networks. The first is the one that the others are compared with."""

    setup: Setup  # with the choices that Prestruct made
    checkpoints: np.ndarray  # on the scale of the setup's length
    series: tuple[Series, ...]
    guess: float  # the held-out error of always guessing the mean
    rows: str = ""  # a sentence on what the runs learned from
    validation: tuple[float, ...] = ()  # of a sweep: each penalty's cross-validated error

    @property
    def done(self) -> int:
        return len(self.series[0].reached)

    @property
    def fraction(self) -> float:
        return self.done / (self.setup.runs or 1)


@dataclass(frozen=True, eq=False)
class Decomposition:
    """Squared error in parts, shaped (structures, outputs), as shares of each output's variance."""

    structures: tuple[Structure, ...]
    weights: tuple[int, ...]
    bias: np.ndarray  # squared; it holds the noise too where that is not known
    variance: np.ndarray
    noise: np.ndarray | None  # by output
    done: int
    runs: int
    rows: str = ""

    @property
    def fraction(self) -> float:
        return self.done / self.runs

    def table(self, output: str | None = None) -> pd.DataFrame:
        """A row for each structure: for one output, or the mean of all."""
        outputs = self.structures[0].outputs
        chosen = slice(None) if output is None else [outputs.index(output)]
        parts = {"bias": self.bias, "variance": self.variance}
        if self.noise is not None:
            parts = {"noise": np.broadcast_to(self.noise, self.bias.shape), **parts}
        table = pd.DataFrame(
            {name: pd.DataFrame(part[:, chosen]).mean(axis=1) for name, part in parts.items()}
        )
        return table.assign(total=table.sum(axis=1, skipna=False))


@dataclass(frozen=True, eq=False)
class Experiments:
    """The last result of each experiment."""

    time: Repeats | None = None
    error: Repeats | None = None
    bias_variance: Decomposition | None = None
    overtraining: Repeats | None = None
    sweep: Repeats | None = None
    four_ways: Repeats | None = None

    def after(self, *, data: bool, structure: bool, training: bool) -> "Experiments":
        """Those that outlast a change to the rows, the chosen structure, or how a network is trained."""
        stale = [
            name
            for name, result in vars(self).items()
            if result
            and (data or (structure and name in NEED_STRUCTURE) or (training and name == "bias_variance"))
        ]
        return replace(self, **dict.fromkeys(stale)) if stale else self
