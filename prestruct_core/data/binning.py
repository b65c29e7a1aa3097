"""Columns as a few states each, learned from the training rows."""

import math
import numbers
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from prestruct_core.data.columns import Column
from prestruct_core.data.cuts import Sorted, find_edges
from prestruct_core.data.limits import MAX_BINS
from prestruct_core.data.pooling import POOL_NAME, rare_labels
from prestruct_core.data.roles import row_weights
from prestruct_core.data.values import GAP_NAME, as_labels, as_numbers, time_text
from prestruct_core.errors import UserError
from prestruct_core.parallel import map_threads
from prestruct_core.steps import Progress, Steps

BINNINGS = ("auto", "uniform", "quantile", "kmeans")
THREADED_ROWS = 20_000  # from here sorting, which releases the GIL, is most of the work


@dataclass(frozen=True)
class NumberBins:
    edges: tuple[float, ...]  # inner edges; a number on one belongs to the bin above
    labels: tuple[str, ...]
    gap_state: int

    def code(self, values: np.ndarray) -> np.ndarray:
        codes = np.zeros(len(values), np.uint8)
        for edge in self.edges:
            codes += (values >= edge).view(np.uint8)
        missing = np.isnan(values)
        if self.gap_state == 0:
            return (~missing).view(np.uint8)
        codes[missing] = len(self.edges) + 1
        return codes

    def apply(self, cells: pd.Series) -> np.ndarray:
        return self.code(as_numbers(cells))


@dataclass(frozen=True)
class LabelBins:
    kept: tuple[str, ...]  # the labels with a state of their own; the next state takes all others
    labels: tuple[str, ...]
    gap_state: int

    def code(self, codes: np.ndarray, labels: tuple[str, ...]) -> np.ndarray:
        unseen = len(self.labels)
        other = len(self.kept) if unseen - (self.gap_state >= 0) > len(self.kept) else unseen
        state = {label: i for i, label in enumerate(self.kept)}
        gap = self.gap_state if self.gap_state >= 0 else unseen
        return np.array([*(state.get(label, other) for label in labels), gap], np.uint8)[codes]

    def apply(self, cells: pd.Series) -> np.ndarray:
        return self.code(*as_labels(cells))


@dataclass(frozen=True, eq=False)
class Binned:
    """`codes[variable, row]` is a state from 0 up. Every state occurs, and a gap is the last state."""

    names: tuple[str, ...]
    codes: np.ndarray  # uint8
    labels: tuple[tuple[str, ...], ...]
    weights: np.ndarray | None
    gap_state: np.ndarray  # -1 for a variable without gaps
    rules: tuple[NumberBins | LabelBins, ...] = ()

    @cached_property
    def states(self) -> np.ndarray:
        return np.array([len(labels) for labels in self.labels], np.int64)

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.names)}

    def apply(self, table: pd.DataFrame, rows: np.ndarray | None = None) -> np.ndarray:
        """Codes of other rows. A gap or a label that has no state gets the code `states[variable]`."""
        named = zip(self.names, self.rules, strict=True)
        return np.array([rule.apply(table[n] if rows is None else table[n].iloc[rows]) for n, rule in named])


def bin_table(
    table: pd.DataFrame,
    columns: Iterable[Column],
    rows: np.ndarray | None = None,
    bins: int = 5,
    binning: str = "auto",
) -> Steps[Binned]:
    """The input and output columns on `rows` (positions; all by default), binned by what those rows hold."""
    columns = tuple(columns)
    used = [column for column in columns if column.role in ("input", "output")]
    weights = row_weights(table, columns)
    if weights is not None and rows is not None:
        weights = weights[rows]
    codes = np.empty((len(used), len(table) if rows is None else len(rows)), np.uint8)
    if not codes.shape[1]:
        raise UserError("The table has no rows to count.")
    rules = []
    each = map_threads if codes.shape[1] >= THREADED_ROWS else map
    one = partial(bin_column, rows=rows, weights=weights, bins=bins, binning=binning)
    for i, (rule, states) in enumerate(each(lambda pair: one(*pair), ((table[c.name], c) for c in used))):
        codes[i] = states
        rules.append(rule)
        yield Progress("Binning", i / len(used))
    names, labels = tuple(column.name for column in used), tuple(rule.labels for rule in rules)
    return Binned(
        names, codes, labels, weights, np.array([r.gap_state for r in rules], np.int64), tuple(rules)
    )


def bin_column(
    cells: pd.Series,
    column: Column,
    rows: np.ndarray | None,
    weights: np.ndarray | None,
    bins: int,
    binning: str,
) -> tuple[NumberBins | LabelBins, np.ndarray]:
    """One column's bins and its codes on `rows`. `weights` are those rows' own."""
    if binning not in BINNINGS:
        raise UserError(f"There is no binning “{binning}”. Choose one of: {', '.join(BINNINGS)}.")
    if not isinstance(bins, numbers.Integral) or not 2 <= bins <= MAX_BINS:
        raise UserError(f"The number of bins must be a whole number from 2 to {MAX_BINS}, not {bins}.")
    if column.kind == "nominal":
        codes, labels = as_labels(cells if rows is None else cells.iloc[rows])
        label_bins = _label_bins(codes, labels, weights)
        return label_bins, label_bins.code(codes, labels)
    whole = isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "iu"
    if whole and column.edges is None and binning != "uniform":
        stored = cells.to_numpy()
        if few := _bin_each_integer(stored if rows is None else stored[rows], column, bins):
            return few
    values = as_numbers(cells) if rows is None else as_numbers(cells)[rows]
    number_bins = _number_bins(values, weights, column, bins, binning)
    return number_bins, number_bins.code(values)


def _bin_each_integer(values: np.ndarray, column: Column, bins: int) -> tuple[NumberBins, np.ndarray] | None:
    """Codes such as 0, 1, 2 are their own bins, and need no sorting."""
    if int(values[:50].max()) - int(values[:50].min()) >= bins:
        return None
    low, high = int(values.min()), int(values.max())
    if high - low >= bins or abs(low) > 1e9:
        return None
    codes = values.astype(np.uint8) - np.uint8(low % 256)
    if not all(code in codes for code in range(1, high - low)):
        return None
    levels = [float(level) for level in range(low, high + 1)]
    return NumberBins(
        tuple(level - 0.5 for level in levels[1:]), _range_labels(levels, levels, column), -1
    ), codes


def _label_bins(codes: np.ndarray, labels: tuple[str, ...], weights: np.ndarray | None) -> LabelBins:
    rare = rare_labels(np.bincount(codes + 1, weights, minlength=len(labels) + 1)[1:])
    kept = tuple(labels[i] for i in np.flatnonzero(~rare))
    names = (*kept, POOL_NAME) if rare.any() else kept
    return LabelBins(kept, (*names, GAP_NAME), len(names)) if codes.min() < 0 else LabelBins(kept, names, -1)


def _number_bins(
    values: np.ndarray, weights: np.ndarray | None, column: Column, bins: int, binning: str
) -> NumberBins:
    known = Sorted.of(values, weights)
    size = len(known.values)
    if not size:
        return NumberBins((), (GAP_NAME,), 0)
    if column.edges is not None and len(column.edges) >= MAX_BINS:
        raise UserError(f"“{column.name}” has more than {MAX_BINS} bins. Remove some of its edges.")
    edges = find_edges(known, bins, binning) if column.edges is None else np.sort(column.edges)
    cuts = known.values.searchsorted(edges).tolist()
    filled = [i for i, cut in enumerate(cuts) if (cuts[i - 1] if i else 0) < cut < size]
    bounds = np.array([0, *(cuts[i] for i in filled), size])
    labels = _range_labels(known.values[bounds[:-1]].tolist(), known.values[bounds[1:] - 1].tolist(), column)
    inner = tuple(edges[filled].tolist())
    if size < len(values):
        return NumberBins(inner, (*labels, GAP_NAME), len(labels))
    return NumberBins(inner, labels, -1)


def _range_labels(lows: list[float], highs: list[float], column: Column) -> tuple[str, ...]:
    """Each bin's least and greatest number, to two digits of the narrowest bin's width.

    Where a bin holds one value, with enough digits to tell it from the next bin.
    """
    narrowest = min(high - low for low, high in zip(lows, highs, strict=True))
    if column.kind == "time":
        starts, ends = [time_text(low) for low in lows], [time_text(high) for high in highs]
    elif narrowest > 1e-12 * max(abs(lows[0]), abs(highs[-1])) and math.isfinite(narrowest):
        decimals = max(1 - math.floor(math.log10(narrowest)), 0)
        starts, ends = ([f"{round(x, decimals):z.15g}" for x in side] for side in (lows, highs))
    else:
        whole_digits = len(f"{max(abs(lows[0]), abs(highs[-1])):.0f}")
        for digits in range(max(4, whole_digits if whole_digits < 10 else 0), 18):
            starts, ends = [f"{low:.{digits}g}" for low in lows], [f"{high:.{digits}g}" for high in highs]
            if all(end != start for end, start in zip(ends, starts[1:], strict=False)):
                break
    return tuple(
        start if start == end else f"{start} to {end}" for start, end in zip(starts, ends, strict=True)
    )
