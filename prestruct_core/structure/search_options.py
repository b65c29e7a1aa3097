"""What a search for models is asked, and what it gives. Light to import, since a project holds them."""

import numbers
from dataclasses import dataclass
from typing import Literal, get_args

import pandas as pd

from prestruct_core.errors import UserError

Kind = Literal["all", "loopless", "disjoint", "chain"]
Direction = Literal["up", "down"]
Criterion = Literal["bic", "aic", "information"]
Reference = Literal["bottom", "top"]
CHOICES = {
    "kind": get_args(Kind),
    "direction": get_args(Direction),
    "criterion": get_args(Criterion),
    "reference": get_args(Reference),
}


@dataclass(frozen=True)
class SearchOptions:
    kind: Kind = "all"
    direction: Direction = "up"
    width: int = 3  # models kept at each level
    levels: int = 7
    criterion: Criterion = "bic"
    screen: bool = True  # going up, also try the pairs and triples that tell most together
    reference: Reference = "bottom"

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise UserError(
                    f"There is no {name} “{getattr(self, name)}”. Choose one of: {', '.join(choices)}."
                )
        for name in ("width", "levels"):
            if not isinstance(value := getattr(self, name), numbers.Integral) or value < 1:
                raise UserError(f"The {name} must be a whole number of 1 or more, not {value}.")


@dataclass(frozen=True, eq=False)
class ModelSearch:
    """A search yields one of these after each level."""

    options: SearchOptions
    models: pd.DataFrame  # as `search_models` returns it
    coverage: str = ""  # what was left out
