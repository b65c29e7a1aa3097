"""What the stages of a project produce."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from prestruct_core.data.encoding import Encoding
from prestruct_core.network.model import Model


@dataclass(frozen=True, eq=False)
class Analysis:
    """The split, and what was learned from its training rows before any structure is chosen."""

    train_rows: np.ndarray  # positions in the table
    test_rows: np.ndarray
    encoding: Encoding
    transmissions: pd.DataFrame  # as `transmission` returns it
    coverage: str = ""  # what was left out, when the scan could not be exhaustive


@dataclass(frozen=True)
class CurvePoint:
    """Errors after an epoch, as a share of the error of always guessing the training mean or frequencies."""

    epoch: float  # passes over the rows, or iterations
    train_error: float
    test_error: float
    information_bits: float | None = None  # Potts networks: between the inputs and the hidden layer


@dataclass(frozen=True)
class Frame:
    """Both networks in mid-training. The two take turns, and one that has finished stays as it is."""

    dense: Model
    prestructured: Model
    dense_point: CurvePoint
    prestructured_point: CurvePoint
    fraction: float


@dataclass(frozen=True)
class Score:
    """One model on one output's held-out rows. Numbers have rmse, mae and r2; classes have the others."""

    model: str  # "prestructured", "dense", "linear" or "boosted trees"
    output: str
    relative_error: float  # on the scale of CurvePoint
    rmse: float | None = None
    mae: float | None = None
    r2: float | None = None
    accuracy: float | None = None
    log_loss_bits: float | None = None


@dataclass(frozen=True, eq=False)
class Comparison:
    dense: Model
    prestructured: Model
    dense_curve: tuple[CurvePoint, ...]
    prestructured_curve: tuple[CurvePoint, ...]
    scores: tuple[Score, ...]
    verdict: str
    methods: tuple[str, str] = ("", "")  # how the dense and the prestructured network were trained
