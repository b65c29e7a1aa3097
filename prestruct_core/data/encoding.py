"""How columns become a network's input features and output units, and back."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from prestruct_core.data.values import GAP, as_labels, as_numbers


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
    scale: float = 1.0

    @property
    def width(self) -> int:
        return len(self.labels) or 1


@dataclass(frozen=True)
class Range:
    """What the training rows held in a column of numbers."""

    column: str
    low: float
    median: float
    high: float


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

    def encode_inputs(self, table: pd.DataFrame, columns: tuple[str, ...] | None = None) -> np.ndarray:
        """Features by rows, as float32. Those of other columns than `columns` are 0."""
        encoded = np.zeros((len(self.features), len(table)), np.float32)
        for column in self.features_of if columns is None else columns:
            indices = self.features_of[column]
            if isinstance(self.features[indices[0]], LabelFeature):
                codes, labels = as_labels(table[column])
            else:
                numbers = as_numbers(table[column])
                gaps = np.isnan(numbers)
            for i in indices:
                match self.features[i]:
                    case NumberFeature(knots=knots, values=values, gap_value=gap_value):
                        encoded[i] = np.where(gaps, gap_value, np.interp(numbers, knots, values))
                    case GapFeature():
                        encoded[i] = gaps
                    case LabelFeature(labels=members):
                        encoded[i] = pd.Index([*labels, GAP]).isin(members)[codes]
        return encoded

    def encode_outputs(self, table: pd.DataFrame) -> np.ndarray:
        """Units by rows, as float32: scaled numbers and one-hot classes, with NaN for a gap."""
        units = []
        for target in self.targets:
            if target.labels:
                codes, labels = as_labels(table[target.column])
                cells = np.array([*labels, GAP], dtype=object)
                units += [np.where(codes < 0, np.nan, (cells == label)[codes]) for label in target.labels]
            else:
                units.append((as_numbers(table[target.column]) - target.mean) / target.scale)
        return np.array(units, np.float32)

    def decode_outputs(self, units: np.ndarray) -> dict[str, np.ndarray]:
        """Numbers in the user's units, shaped (rows,), and class probabilities, shaped (rows, labels)."""
        decoded = {}
        for target in self.targets:
            values = units[list(self.units_of[target.column])].astype(np.float64).T
            if target.labels:
                odds = np.exp(values - values.max(axis=1, keepdims=True))
                decoded[target.column] = odds / odds.sum(axis=1, keepdims=True)
            else:
                decoded[target.column] = target.mean + target.scale * values[:, 0]
        return decoded
