"""What a user can set about a network and its training. None leaves the choice to Prestruct."""

from dataclasses import dataclass
from typing import Literal

from prestruct_core.network.layout import Activation

Optimiser = Literal["adam", "lbfgs", "lm", "sgd", "dbd", "edbd"]


@dataclass(frozen=True)
class NetworkOptions:
    activation: Activation = "tanh"
    layers: int | None = None  # hidden layers: 1 or 2
    units: int | None = None  # in each block; the dense network then gets as many in all
    members: int | None = None  # networks trained from different starts and averaged into one
    optimiser: Optimiser | None = None
    epochs: int | None = None
    decay: float | None = None  # weight decay
    penalty: float | None = None  # Potts networks: weight of the mutual information; None cross-validates
