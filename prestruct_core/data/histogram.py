"""One column as a picture: its distribution, its bins and a line that sums it up."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from prestruct_core.data.binning import NumberBins, bin_column
from prestruct_core.data.columns import Column
from prestruct_core.data.limits import MAX_BINS
from prestruct_core.data.values import as_numbers, time_text
from prestruct_core.errors import UserError

BARS = 60
FAR = 3  # a value so many times the bulk's width beyond it would squeeze the bulk into a few bars


@dataclass(frozen=True, eq=False)
class Histogram:
    """Numbers have bars and edges. Labels have none: their states are the picture."""

    states: tuple[str, ...]
    state_counts: np.ndarray
    summary: str
    edges: tuple[float, ...] = ()
    centres: np.ndarray | None = None
    heights: np.ndarray | None = None
    width: float = 1.0


def column_histogram(
    cells: pd.Series, column: Column, rows: np.ndarray, weights: np.ndarray | None, bins: int, binning: str
) -> Histogram:
    """Of the training `rows`, with the very bins that the analysis uses. `weights` are the whole table's."""
    weights = None if weights is None else weights[rows]
    rule, codes = bin_column(cells, column, rows, weights, bins, binning)
    counts = np.bincount(codes, weights)
    missing = f"{counts[rule.gap_state]:,.0f} missing" if rule.gap_state >= 0 else "none missing"
    if rule.gap_state == 0:
        return Histogram(rule.labels, counts, "no values")
    if not isinstance(rule, NumberBins):
        pooled = len(rule.labels) - (rule.gap_state >= 0) > len(rule.kept)
        rare = f" and {cells.iloc[rows].nunique() - len(rule.kept):,} rare ones, pooled" if pooled else ""
        labels = f"{len(rule.kept)} label{'s' * (len(rule.kept) != 1)}"
        return Histogram(rule.labels, counts, f"{labels}{rare}; {missing}")
    values = as_numbers(cells)[rows]
    known = ~np.isnan(values)
    values, weights = values[known], None if weights is None else weights[known]
    least, low, middle, high, most = np.quantile(values, [0, 0.02, 0.5, 0.98, 1], method="nearest")
    shown = (values >= low - FAR * (high - low)) & (values <= high + FAR * (high - low)) | (low == high)
    summary = (
        f"{value_text(least, column)} to {value_text(most, column)}, median {value_text(middle, column)}"
    )
    far = "" if shown.all() else f"; {np.count_nonzero(~shown):,} far out, not drawn"
    bars = _bars(values[shown], None if weights is None else weights[shown])
    edges = rule.edges if column.edges is None else column.edges
    return Histogram(rule.labels, counts, f"{summary}; {missing}{far}", edges, *bars)


def _bars(values: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray, float]:
    """A bar for each value where they are few, so that no bar mixes two or falls between them."""
    distinct = np.unique(values)
    span = distinct[-1] - distinct[0]
    step = np.diff(distinct).min() if span else 1.0
    if len(distinct) <= BARS // 2 or span < BARS * step:
        return distinct, np.bincount(distinct.searchsorted(values), weights), max(0.8 * step, span / 150)
    width = span / np.clip(int(2 * len(values) ** 0.5), 15, BARS)
    width = np.ceil(width / step) * step  # a whole number of steps, or rounded values would make a comb
    heights = np.bincount(((values - distinct[0] + step / 2) / width).astype(np.intp), weights)
    return distinct[0] - step / 2 + width * (np.arange(len(heights)) + 0.5), heights, float(width)


def value_text(value: float, column: Column, digits: int = 6) -> str:
    return time_text(value) if column.kind == "time" else f"{value:.{digits}g}"


def edges_text(edges: tuple[float, ...], column: Column) -> str:
    """With as few digits as keep the edges apart, and near where they are."""
    room = min(np.diff(edges), default=np.inf) / 1_000
    digits = next(d for d in range(5, 18) if all(abs(float(f"{e:.{d}g}") - e) <= room for e in edges))
    return ";  ".join(value_text(edge, column, digits) for edge in edges)


def parse_edges(text: str, column: Column) -> tuple[float, ...] | None:
    """Edges as the user typed them; None, for automatic ones, if there are none.

    >>> parse_edges("3; 1,5", Column("x", "continuous")), parse_edges("1970-01-03", Column("t", "time"))
    ((1.5, 3.0), (2.0,))
    """
    timed = column.kind == "time"
    parts = [part for part in re.split(r"\s*[;,]\s*" if timed else r",?[;\s]+", text.strip()) if part]
    if timed:
        edges = as_numbers(pd.to_datetime(pd.Series(parts), format="ISO8601", errors="coerce", utc=True))
    else:
        edges = as_numbers(pd.Series([part.replace(",", ".") for part in parts]))
    if np.isnan(edges).any():
        example = "2024-01-31; 2024-06-30" if timed else "1.5; 3; 10"
        raise UserError(
            f"“{parts[np.isnan(edges).argmax()]}” is no bin edge. Write edges like this: {example}"
        )
    if len(edges) >= MAX_BINS:
        raise UserError(f"A column can have at most {MAX_BINS} bins.")
    return tuple(np.unique(edges).tolist()) or None
