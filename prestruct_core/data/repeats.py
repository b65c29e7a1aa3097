"""Which rows are repeats of each other, and so must stay on one side of any split."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from prestruct_core.data.columns import Column, names_with_role
from prestruct_core.data.roles import GLANCE
from prestruct_core.data.values import as_numbers, is_counter

FEW_VALUES = 32  # a column of numbers with more values than this is a measurement
CROWDED = 3  # rows for each possible combination of inputs, from which equal rows are bound to occur


def row_groups(table: pd.DataFrame, names: Iterable[str]) -> np.ndarray:
    """An integer for each row, from 0 in order of appearance, equal where all the named cells are equal."""
    groups = np.arange(len(table))
    alike, keys, span = groups.copy(), np.zeros(len(table), np.int64), 1
    for name in names:
        cells = table[name]
        codes, values = pd.factorize(cells if len(alike) == len(table) else cells.iloc[alike])
        keys, span = keys * (len(values) + 1) + codes + 1, span * (len(values) + 1)
        if span > len(alike):
            # Rows that already stand alone need not be looked at again.
            keys, distinct = pd.factorize(keys)
            shared = np.bincount(keys)[keys] > 1
            alike, keys, span = alike[shared], keys[shared], len(distinct)
            if not len(alike):
                return groups
    groups[alike] = len(table) + keys
    return pd.factorize(groups)[0]


def repeat_groups(table: pd.DataFrame, columns: Iterable[Column], *, whole_rows: bool = False) -> np.ndarray:
    """An integer for each row, equal for rows that a split has to keep together.

    Those are the rows with equal inputs (and outputs, with `whole_rows`), whatever their identifiers and
    row numbers. But a few coarse columns, as in a truth table or a census, leave no room for rows to differ.
    There equal rows are separate cases, new cases will equal them too, and to hold a whole combination out
    would hide it from training. So they are kept together only as far as the whole table was copied.
    """
    used = [column for column in columns if column.role in ("input", "output")]
    outputs = names_with_role(used, "output")

    def telling_inputs() -> Iterator[Column]:
        """Lazily: a few columns are usually enough to tell all rows apart."""
        return (column for column in used if column.role == "input" and not _counts_rows(table[column.name]))

    by_inputs = row_groups(table, (column.name for column in telling_inputs()))
    if by_inputs.max() == len(table) - 1 or not (inputs := list(telling_inputs())):
        return np.arange(len(table))
    by_outputs = row_groups(table, outputs)
    by_row = pd.factorize(by_inputs * len(table) + by_outputs)[0]
    room = _combinations(table, inputs)
    truth_table = room <= FEW_VALUES and by_row.max() == by_inputs.max()
    copies = 1 if truth_table else int(np.gcd.reduce(np.bincount(by_row)))
    if len(table) / copies < CROWDED * room:
        return by_row if whole_rows else by_inputs
    if any(column.role == "output" and _is_measured(table[column.name], column) for column in used):
        return by_row
    turn = pd.Series(by_row).groupby(by_row).cumcount().to_numpy() // copies
    return pd.factorize(by_row * len(table) + turn)[0]


def _counts_rows(cells: pd.Series) -> bool:
    return (
        cells.dtype.kind in "iuf" and is_counter(as_numbers(cells.iloc[:4])) and is_counter(as_numbers(cells))
    )


def _is_measured(cells: pd.Series, column: Column) -> bool:
    if column.kind == "nominal":
        return False
    if cells.iloc[:GLANCE].nunique() > FEW_VALUES:
        return True
    values = as_numbers(cells)
    return cells.nunique() > (FEW_VALUES // 4 if (np.floor(values) < values).any() else FEW_VALUES)


def _combinations(table: pd.DataFrame, inputs: list[Column]) -> float:
    """How many different rows the inputs' values allow; infinite if that is more than the table has."""
    room = 1
    for column in inputs:
        if room > len(table) or _is_measured(table[column.name], column):
            return np.inf
        room *= table[column.name].nunique(dropna=False)
    return room
