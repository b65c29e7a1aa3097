"""A column's cells as numbers or as labels, whatever type stores them."""

import numpy as np
import pandas as pd

GAP = ""  # the label of a missing cell


def as_numbers(cells: pd.Series) -> np.ndarray:
    """Float64 values with NaN for gaps. Times are days since 1970."""
    if pd.api.types.is_datetime64_any_dtype(cells):
        cells = (cells - pd.Timestamp(0, tz=cells.dt.tz)) / pd.Timedelta(days=1)
    values = cells.to_numpy(dtype=np.float64, na_value=np.nan)
    return np.where(np.isinf(values), np.nan, values)


def label_text(value: object) -> str:
    """The label of one cell, the same for 1 and 1.0.

    >>> label_text(1.0), label_text(2.5), label_text("a")
    ('1', '2.5', 'a')
    """
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return str(value)


def as_labels(cells: pd.Series) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each cell's index among the sorted labels that occur, -1 for a gap; and those labels."""
    codes, values = pd.factorize(cells)
    texts = [label_text(value) for value in values]
    numeric = all(isinstance(value, int | float | np.number) for value in values)
    labels = sorted(set(texts) - {GAP}, key=float if numeric else None)
    index = {label: i for i, label in enumerate(labels)}
    return np.array([index.get(text, -1) for text in texts] + [-1], dtype=np.int32)[codes], tuple(labels)
