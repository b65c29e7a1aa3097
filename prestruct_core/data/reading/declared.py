"""What a file says about its own table. It travels in the table's `attrs`, so `read_table` loses nothing."""

import json
from dataclasses import asdict, dataclass, field

import numpy as np
import pandas as pd

_KEY = "prestruct"


@dataclass(frozen=True)
class Declared:
    abbreviations: dict[str, str] = field(default_factory=dict)  # of the variables, for model names
    outputs: tuple[str, ...] = ()
    weights: str | None = None
    first_test_row: int | None = None  # an index label, which stays right when rows are filtered or shuffled

    def attach(self, table: pd.DataFrame) -> None:
        # As text, because pandas copies `attrs` deeply each time that a column is taken.
        table.attrs[_KEY] = json.dumps(asdict(self))

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Declared":
        fields = json.loads(table.attrs.get(_KEY, "{}"))
        return cls(**fields | {"outputs": tuple(fields.get("outputs", ()))})

    def split(self, table: pd.DataFrame) -> tuple[np.ndarray | None, np.ndarray | None]:
        """The positions of the training and the test rows; None twice, unless there are both."""
        if self.first_test_row is None or table.index.dtype.kind not in "iu":
            return None, None
        test = table.index >= self.first_test_row
        return (None, None) if test.all() or not test.any() else (np.flatnonzero(~test), np.flatnonzero(test))
