"""Which rows train, and which are held out."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from prestruct_core.data.columns import Column, names_with_role
from prestruct_core.data.repeats import repeat_groups
from prestruct_core.data.repeats import row_groups as row_groups
from prestruct_core.data.roles import check_names, row_weights, rows_without_output
from prestruct_core.data.values import as_labels, as_numbers
from prestruct_core.errors import UserError


def split_rows(
    table: pd.DataFrame,
    columns: Iterable[Column],
    *,
    held_out: float = 0.25,
    split: str = "random",
    split_column: str | None = None,
    test_rows: int = 0,
    seed: int = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """Rising positions of the training rows and of the held-out rows.

    Rows without any output, or of weight 0, are in neither. `test_rows`, the table's last rows as its file
    marked them, take the place of any other split.
    """
    columns = tuple(columns)
    if not 0 <= held_out < 1:
        raise UserError(f"The held-out share must be at least 0 and under 1, not {held_out}.")
    usable = ~rows_without_output(table, columns)
    if (weights := row_weights(table, columns)) is not None:
        usable &= weights > 0
    rows = np.flatnonzero(usable)
    if not len(rows):
        outputs = ", ".join(f"“{name}”" for name in names_with_role(columns, "output"))
        raise UserError(
            f"No row has a value for {outputs}. Choose another output." if outputs else "No rows."
        )
    rng = np.random.default_rng(seed)
    if test_rows:
        held = rows >= len(table) - test_rows
    elif held_out == 0:
        held = np.zeros(len(rows), bool)
    elif split == "random":
        groups = repeat_groups(table, columns)[rows]
        held = _last_groups(
            rng.permutation(groups.max() + 1)[groups], held_out, _strata(table, columns, rows)
        )
    elif split == "position":
        held = _last_groups(repeat_groups(table, columns, whole_rows=True)[rows], held_out)
    elif split == "column":
        held = _by_column(table, columns, split_column, rows, held_out, rng)
    else:
        raise UserError(f"There is no split “{split}”. Choose one of: random, position, column.")
    if held.all():
        raise UserError("Every row is marked as a test row, so none is left to train on.")
    return rows[~held], rows[held]


def _strata(table: pd.DataFrame, columns: tuple[Column, ...], rows: np.ndarray) -> np.ndarray:
    """For each row its rarest class among the outputs, numbered so that rarer classes come first."""
    rarest = np.full(len(rows), np.iinfo(np.int64).max)
    classes = 0
    for column in columns:
        if (column.role, column.kind) == ("output", "nominal"):
            codes = pd.factorize(table[column.name], use_na_sentinel=False)[0][rows]
            counts = np.bincount(codes)
            rarest = np.minimum(rarest, (counts[codes] << 32) + classes + codes)
            classes += len(counts)
    return pd.factorize(rarest, sort=True)[0]


def _last_groups(groups: np.ndarray, share: float, strata: np.ndarray | None = None) -> np.ndarray:
    """True for the rows of the highest-numbered groups that make up `share` of each stratum."""
    sizes = np.bincount(groups)
    stratum_of = np.full(len(sizes), len(groups))
    np.minimum.at(stratum_of, groups, 0 if strata is None else strata)
    present = np.flatnonzero(sizes)[::-1]
    present = present[np.argsort(stratum_of[present], kind="stable")]
    held = np.zeros(len(sizes), bool)
    owed = 0.0  # what rounding left over, so that many small classes still add up to the share
    for members in np.split(present, np.flatnonzero(np.diff(stratum_of[present])) + 1):
        wanted = share * sizes[members].sum()
        if strata is not None:
            members = members[np.argsort(sizes[members] > wanted, kind="stable")]  # oversized groups train
        if len(members) > 1:
            taken = np.cumsum(sizes[members[:-1]])
            last = np.abs(taken - wanted - owed).argmin()
            held[members[: last + 1]] = True
            owed = float(np.clip(owed + wanted - taken[last], -1, 1))
    return held[groups]


def _by_column(
    table: pd.DataFrame,
    columns: tuple[Column, ...],
    name: str | None,
    rows: np.ndarray,
    share: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Whole labels at random (or the one called "test"); of numbers and times, the highest."""
    if name is None:
        raise UserError("Choose the column to split by.")
    check_names(table, [name])
    if next(column.kind for column in columns if column.name == name) == "nominal":
        codes, labels = as_labels(table[name].iloc[rows])
        marked = np.array([label.casefold() == "test" for label in labels] + [False])
        shuffled = np.append(rng.permutation(len(labels)) + 1, 0)[codes]
        held = marked[codes] if marked.any() else _last_groups(shuffled, share, np.zeros(len(rows), int))
    else:
        held = _last_groups(pd.factorize(as_numbers(table[name])[rows], sort=True)[0] + 1, share)
    if held.all() or not held.any():
        raise UserError(f"“{name}” has one value only, so it cannot split the rows. Choose another column.")
    repeats = repeat_groups(table, columns, whole_rows=True)[rows]
    held &= ~np.isin(repeats, repeats[~held])
    if not held.any():
        raise UserError(f"Every row that “{name}” would hold out repeats a training row. Split at random.")
    return held
