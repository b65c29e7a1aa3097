"""How columns become a network's input features and output units, and back."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from prestruct_core.data.values import GAP, as_labels, as_numbers

CHUNK_CELLS = 4_000_000


@dataclass(frozen=True)
class NumberFeature:
    """`np.interp(x, knots, values)`: straight between the knots, and flat beyond them."""

    column: str
    name: str
    knots: tuple[float, ...]
    values: tuple[float, ...]
    gap_value: float


@dataclass(frozen=True)
class GapFeature:
    """1 where a number is missing, else 0."""

    column: str
    name: str


@dataclass(frozen=True)
class LabelFeature:
    """1 where the cell is one of the labels, else 0. Several labels are pooled rare ones."""

    column: str
    name: str
    labels: tuple[str, ...]  # may hold GAP


Feature = NumberFeature | GapFeature | LabelFeature


@dataclass(frozen=True)
class Target:
    """A number, `mean + scale * unit`; or a class, the softmax of one unit for each label."""

    column: str
    labels: tuple[str, ...] = ()
    mean: float = 0.0
    scale: float = 1.0  # 0 for a constant
    guess: tuple[float, ...] = (0.0,)  # the best constant prediction, by unit: for classes, their shares

    @property
    def width(self) -> int:
        return len(self.labels) or 1

    def encode(self, cells: pd.Series) -> np.ndarray:
        """Units by rows: the scaled number or the one-hot class, with NaN for a gap."""
        if not self.labels:
            return ((as_numbers(cells) - self.mean) / (self.scale or 1))[None]
        codes, labels = as_labels(cells)
        matches = np.array(self.labels, object)[:, None] == np.array(labels, object)
        return np.hstack([matches, np.full((self.width, 1), np.nan)], dtype=np.float32)[:, codes]

    def scaled(self, predicted: np.ndarray) -> np.ndarray:
        """Predictions on the scale of `encode`, shaped (rows, units)."""
        return predicted if self.labels else ((predicted - self.mean) / (self.scale or 1))[:, None]

    def activate(self, units: np.ndarray) -> np.ndarray:
        """Predictions on the scale of `encode`, from the network's units by rows."""
        if not self.labels:
            return units
        odds = np.exp(units - units.max(axis=0))
        return odds / odds.sum(axis=0)


@dataclass(frozen=True)
class Range:
    """What the training rows held in a column of numbers."""

    column: str
    low: float
    median: float
    high: float
    steps: tuple[float, ...] = ()  # values that cut the rows into equal shares, ends included


@dataclass(frozen=True)
class Encoding:
    features: tuple[Feature, ...]
    targets: tuple[Target, ...]
    ranges: tuple[Range, ...]

    @cached_property
    def features_of(self) -> dict[str, tuple[int, ...]]:
        """Each input column's feature indices."""
        indices: dict[str, tuple[int, ...]] = {}
        for i, feature in enumerate(self.features):
            indices[feature.column] = (*indices.get(feature.column, ()), i)
        return indices

    @cached_property
    def units_of(self) -> dict[str, tuple[int, ...]]:
        """Each output column's unit indices."""
        ends = np.cumsum([target.width for target in self.targets]).tolist()
        return {t.column: tuple(range(end - t.width, end)) for t, end in zip(self.targets, ends, strict=True)}

    @property
    def unit_names(self) -> tuple[str, ...]:
        named = ([f"{t.column} = {label}" for label in t.labels] or [t.column] for t in self.targets)
        return tuple(name for names in named for name in names)

    def encode_column(self, column: str, cells: pd.Series) -> np.ndarray:
        """One input's features by rows, as float32."""
        features = [self.features[i] for i in self.features_of[column]]
        encoded = np.empty((len(features), len(cells)), np.float32)
        if isinstance(features[0], LabelFeature):
            codes, labels = as_labels(cells)
            index = {label: i for i, label in enumerate((*labels, GAP))}
        else:
            numbers = as_numbers(cells)
            gaps = np.isnan(numbers)
        for row, feature in zip(encoded, features, strict=True):
            match feature:
                case NumberFeature(knots=knots, values=values, gap_value=gap_value):
                    row[:] = np.interp(numbers, knots, values)
                    row[gaps] = gap_value
                case GapFeature():
                    row[:] = gaps
                case LabelFeature(labels=members):
                    chosen = np.zeros(len(index), bool)
                    chosen[[index[label] for label in members if label in index]] = True
                    row[:] = chosen[codes]
        return encoded

    def encode_inputs(self, table: pd.DataFrame, columns: tuple[str, ...] | None = None) -> np.ndarray:
        """Features by rows. Those of other columns than `columns` are 0."""
        encoded = np.zeros((len(self.features), len(table)), np.float32)
        for column in self.features_of if columns is None else columns:
            encoded[list(self.features_of[column])] = self.encode_column(column, table[column])
        return encoded

    def encode_chunks(self, table: pd.DataFrame, columns: tuple[str, ...]) -> Iterator[np.ndarray]:
        """`encode_inputs`, a bounded number of rows at a time; at least one chunk."""
        table, size = table[list(columns)], max(CHUNK_CELLS // max(len(self.features), 1), 5000)
        for begin in range(0, max(len(table), 1), size):
            yield self.encode_inputs(table.iloc[begin : begin + size], columns)

    def encode_outputs(self, table: pd.DataFrame) -> np.ndarray:
        """Output units by rows, as float32."""
        return np.vstack([target.encode(table[target.column]) for target in self.targets]).astype(np.float32)

    def decode_outputs(self, units: np.ndarray) -> dict[str, np.ndarray]:
        """Numbers in the user's units, shaped (rows,), and class probabilities, shaped (rows, labels)."""
        decoded = {}
        for target in self.targets:
            values = target.activate(units[list(self.units_of[target.column])].astype(np.float64))
            decoded[target.column] = values.T if target.labels else target.mean + target.scale * values[0]
        return decoded
