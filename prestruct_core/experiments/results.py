"""What the experiments produce, as it is kept in a project."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from prestruct_core.structure.structure import Structure

Kind = Literal["time", "error", "overtraining", "sweep", "four_ways"]


@dataclass(frozen=True)
class Setup:
    """What a user can set about repeated runs. None leaves the choice to Prestruct."""

    kind: Kind
    runs: int | None = None
    length: int | None = None  # presentations of a row; for Potts networks, epochs
    units: int | None = None  # in each block
    optimiser: Literal["edbd", "dbd", "adam", "lbfgs"] = "edbd"  # Potts networks follow the plain gradient
    threshold: float | None = None
    controls: bool = True
    penalty: float | None = None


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
    """Squared error in parts, shaped (structures, outputs), each over the error of guessing the mean."""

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
        """Those that outlast a change: to the rows, to the chosen structure, or to how a network is trained."""
        stale = [
            name
            for name, result in vars(self).items()
            if result
            and (data or (structure and name in NEED_STRUCTURE) or (training and name == "bias_variance"))
        ]
        return replace(self, **dict.fromkeys(stale)) if stale else self


NEED_STRUCTURE = ("time", "error", "four_ways")
