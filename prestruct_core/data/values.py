"""A column's cells as numbers or as labels, whatever type stores them."""

import numpy as np
import pandas as pd

GAP = ""  # the label of a missing cell
GAP_NAME = "(missing)"  # how that label is shown


def as_numbers(cells: pd.Series) -> np.ndarray:
    """Float64 values with NaN for gaps, perhaps read-only. Times are days since 1970."""
    if cells.dtype == object and holds_times(cells):
        cells = pd.to_datetime(cells, utc=True)
    if cells.dtype.kind == "M":
        cells = cells - pd.Timestamp(0, unit="s", tz=cells.dt.tz)
    if cells.dtype.kind == "m":
        cells = cells / pd.Timedelta(days=1)
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "biuf":
        values = cells.to_numpy(dtype=np.float64)
    else:
        values = pd.to_numeric(cells, errors="coerce").to_numpy(dtype=np.float64, na_value=np.nan)
    if cells.dtype.kind in "biu":
        return values
    infinite = np.isinf(values)
    return np.where(infinite, np.nan, values) if infinite.any() else values


def holds_times(cells: pd.Series) -> bool:
    if cells.dtype == object:
        return pd.api.types.infer_dtype(cells) in ("date", "datetime", "datetime64")
    return cells.dtype.kind == "M"


def gaps(cells: pd.Series) -> np.ndarray:
    """True where a cell is missing, infinite or an empty text."""
    if cells.dtype.kind in "biufmM":
        return np.isnan(as_numbers(cells))
    return (cells.isna() | cells.isin([GAP, np.inf, -np.inf])).to_numpy()


def label_text(value: object) -> str:
    """The label of one cell, the same for 1 and 1.0.

    >>> label_text(1.0), label_text(2.5), label_text("a")
    ('1', '2.5', 'a')
    """
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return str(value)


def time_text(days: float) -> str:
    """A time from `as_numbers`, to the second.

    >>> time_text(1.0), time_text(1.5)
    ('1970-01-02', '1970-01-02 12:00')
    """
    moment = str(np.datetime64(round(days * 86_400), "s")).replace("T", " ")
    return moment.removesuffix(":00").removesuffix(" 00:00")


def factorized(cells: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Each cell's index among the values that occur, -1 for a gap; and those values, in no set order."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        codes = cells.array.codes.astype(np.intp)
        if np.bincount(codes + 1, minlength=len(cells.dtype.categories) + 1)[1:].all():
            return codes, cells.dtype.categories
    return pd.factorize(cells)


def as_labels(cells: pd.Series) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each cell's index among the sorted labels that occur, -1 for a gap; and those labels."""
    codes, distinct = factorized(cells)
    values = distinct.tolist()
    texts = [label_text(value) for value in values]
    numeric = all(
        isinstance(value, int | float | np.number) and not isinstance(value, bool) for value in values
    )
    labels = sorted(set(texts) - {GAP}, key=float if numeric else None)
    index = {label: i for i, label in enumerate(labels)}
    return np.array([index.get(text, -1) for text in texts] + [-1], dtype=np.int32)[codes], tuple(labels)


def is_counter(values: np.ndarray) -> bool:
    """Whether the numbers go up by one from each row to the next."""
    return (
        len(values) > 2 and values[-1] - values[0] == len(values) - 1 and bool((np.diff(values) == 1).all())
    )
