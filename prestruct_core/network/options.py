"""What a user can set about a network and its training. None leaves the choice to Prestruct."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from prestruct_core.errors import UserError
from prestruct_core.network.layout import Activation

Optimiser = Literal["adam", "lbfgs", "lm", "sgd", "dbd", "edbd"]
# smooth: a tanh layer, regularised by the evidence. sharp: two ReLU layers on ramps of each number.
Style = Literal["smooth", "sharp"]

LIMITS = {
    "layers": (1, 2),
    "units": (1, 4096),
    "members": (1, 50),
    "epochs": (1, 1_000_000),
    "decay": (0.0, 1e6),
    "penalty": (0.0, 1e6),
}


@dataclass(frozen=True)
class NetworkOptions:
    """With activation, layers, units and optimiser all None, cross-validation chooses the style."""

    activation: Activation | None = None
    layers: int | None = None  # hidden layers: 1 or 2
    units: int | None = None  # in each block; the dense network then gets as many in all
    members: int | None = None  # networks trained from different starts and averaged into one
    optimiser: Optimiser | None = None
    epochs: int | None = None  # when set, all are run on all training rows: nothing stops early
    decay: float | None = None  # the summed loss gains decay / 2 times the squared weights
    penalty: float | None = None  # Potts networks: nats of mutual information, against the mean loss

    @property
    def leaves_style_open(self) -> bool:
        return (self.activation, self.layers, self.units, self.optimiser) == (None,) * 4

    def check(self) -> None:
        for name, choices in (("activation", get_args(Activation)), ("optimiser", get_args(Optimiser))):
            if getattr(self, name) not in (None, *choices):
                raise UserError(
                    f"The {name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}."
                )
        for name, (low, high) in LIMITS.items():
            value = getattr(self, name)
            kinds = (int | float | np.number) if isinstance(low, float) else (int | np.integer)
            if value is not None and not (isinstance(value, kinds) and low <= value <= high):
                raise UserError(
                    f"The setting “{name}” must be from {low:,.0f} to {high:,.0f}, not {value!r}."
                )
        if self.activation == "potts" and (self.layers == 2 or self.optimiser == "lm"):
            raise UserError(
                "A Potts network has one hidden layer, and Levenberg-Marquardt cannot follow its penalty. "
                "Leave the layers and the optimiser automatic."
            )
