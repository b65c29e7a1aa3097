"""What a user can set about repeated runs, and the papers' own settings."""

from dataclasses import dataclass
from typing import Literal, get_args

from prestruct_core.errors import UserError

Kind = Literal["time", "error", "overtraining", "sweep", "four_ways"]
Optimiser = Literal["edbd", "dbd", "adam", "lbfgs"]

NEED_STRUCTURE = ("time", "error", "four_ways")
NOTHING_PRUNED = (
    "The chosen structure is the dense one, so there is nothing to tell apart. "
    "Choose another on the Structure page."
)
LIMITS = {
    "runs": (2, 1000),
    "length": (1, 50_000_000),
    "units": (1, 256),
    "threshold": (0.0001, 1),
    "penalty": (0, 1000),
}


@dataclass(frozen=True)
class Setup:
    """None leaves the choice to Prestruct, which follows the paper wherever that suits the table."""

    kind: Kind
    runs: int | None = None
    length: int | None = None  # presentations of a row; for Potts networks, epochs
    units: int | None = None  # in each block
    optimiser: Optimiser = "edbd"  # Potts networks follow the plain gradient
    threshold: float | None = None
    controls: bool = True
    penalty: float | None = None  # against the mean error: the paper's λ over the number of rows

    @property
    def potts(self) -> bool:
        return self.kind not in ("time", "error")

    def check(self) -> None:
        for name, choices in (("kind", get_args(Kind)), ("optimiser", get_args(Optimiser))):
            if (value := getattr(self, name)) not in choices:
                raise UserError(f"The {name} must be one of {', '.join(choices)}, not {value!r}.")
        for name, (low, high) in LIMITS.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise UserError(f"The setting “{name}” must be from {low:g} to {high:,}, not {value!r}.")


PAPER: dict[str, Setup] = {
    "time": Setup("time", 41, 500_000, 4, threshold=0.05),
    "error": Setup("error", 20, 500_000, 4),
    "overtraining": Setup("overtraining", 30, 3000, 15, penalty=1.0),
    "sweep": Setup("sweep", 10, 3000, 15),
    "four_ways": Setup("four_ways", 30, 3000, 15, penalty=1.0),
}
