"""What a file says about its own table. It travels in the table's `attrs`, so `read_table` loses nothing."""

from dataclasses import dataclass, field

import msgspec
import numpy as np
import pandas as pd

from prestruct_core.data.reading.result import ReadOptions

_KEY = "prestruct"


@dataclass(frozen=True)
class Declared:
    abbreviations: dict[str, str] = field(default_factory=dict)  # of the variables, for model names
    outputs: tuple[str, ...] = ()
    weights: str | None = None
    first_test_row: int | None = None  # an index label, which stays right when rows are filtered or shuffled
    ignored: tuple[str, ...] = ()
    options: ReadOptions | None = None  # how the file was read

    def attach(self, table: pd.DataFrame) -> None:
        # As text, because pandas copies `attrs` deeply each time that a column is taken.
        table.attrs[_KEY] = msgspec.json.encode(self).decode()

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Declared":
        return msgspec.json.decode(table.attrs.get(_KEY, "{}"), type=cls)

    def split(self, table: pd.DataFrame) -> tuple[np.ndarray | None, np.ndarray | None]:
        """The positions of the training and the test rows; None twice, unless there are both."""
        if self.first_test_row is None or table.index.dtype.kind not in "iu":
            return None, None
        test = table.index >= self.first_test_row
        return (None, None) if test.all() or not test.any() else (np.flatnonzero(~test), np.flatnonzero(test))
