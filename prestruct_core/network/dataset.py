"""The rows that a network or a search learns from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from prestruct_core.data.columns import Column, names_with_role
from prestruct_core.data.encoding import Encoding
from prestruct_core.data.repeats import repeat_groups
from prestruct_core.data.roles import row_weights
from prestruct_core.steps import Progress, Steps


@dataclass(frozen=True, eq=False)
class Dataset:
    """Some rows of a table. Columns are encoded when asked for, so a large table is not held twice."""

    table: pd.DataFrame
    encoding: Encoding
    rows: np.ndarray  # positions in the table
    targets: np.ndarray  # output units by rows, NaN for a gap
    weights: np.ndarray  # they sum to the number of independent cases
    groups: np.ndarray  # rows of one group stay together in folds
    copies: np.ndarray | None = None  # how much of each weight comes from repeats: no evidence, 1 on average

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def inputs(self) -> tuple[str, ...]:
        return tuple(self.encoding.features_of)

    @property
    def outputs(self) -> tuple[str, ...]:
        return tuple(self.encoding.units_of)

    def cells(self, column: str) -> pd.Series:
        return self.table[column].iloc[self.rows]

    def features(self, encoding: Encoding, columns: Sequence[str]) -> Steps[np.ndarray]:
        """The features of these inputs, by rows."""
        features = np.empty((sum(len(encoding.features_of[c]) for c in columns), len(self)), np.float32)
        filled = 0
        for column in columns:
            encoded = encoding.encode_column(column, self.cells(column))
            features[filled : (filled := filled + len(encoded))] = encoded
            yield Progress("Encoding the inputs")
        return features

    def all_features(self, encoding: Encoding, columns: Sequence[str]) -> Steps[np.ndarray]:
        """All of the encoding's features, with 0 for those of other inputs."""
        features = np.zeros((len(encoding.features), len(self)), np.float32)
        own = [index for column in columns for index in encoding.features_of[column]]
        features[own] = yield from self.features(encoding, columns)
        return features

    def targets_of(self, outputs: Iterable[str]) -> np.ndarray:
        return self.targets[[unit for output in outputs for unit in self.encoding.units_of[output]]]

    def take(self, positions: np.ndarray) -> Self:
        return replace(
            self,
            rows=self.rows[positions],
            targets=self.targets[:, positions],
            weights=self.weights[positions],
            groups=self.groups[positions],
            copies=None if self.copies is None else self.copies[positions],
        )

    def at_most(self, size: int, seed: int) -> Self:
        if len(self) <= size:
            return self
        return self.take(np.sort(np.random.default_rng(seed).choice(len(self), size, replace=False)))

    def folds(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Each row's fold. Groups are dealt out in the order of the first output, so that folds are alike."""
        _, first, group = np.unique(self.groups, return_index=True, return_inverse=True)
        if len(first) < count:
            first = group = np.arange(len(self))
        level = np.nan_to_num(self.targets_of(self.outputs[:1])[:, first])
        level = level[0] if len(level) == 1 else level.argmax(axis=0)
        hands = np.argsort(rng.random((-(-len(first) // count), count)), axis=1).ravel()
        fold = np.empty(len(first), int)
        fold[np.lexsort((rng.random(len(first)), level))] = hands[: len(first)]
        return fold[group]


def make_dataset(
    table: pd.DataFrame,
    columns: Sequence[Column],
    encoding: Encoding,
    rows: np.ndarray,
    group_column: str | None = None,
) -> Steps[Dataset]:
    """Copies of a row become one heavier row, since they are no further evidence."""
    weights = row_weights(table, columns)
    weights = np.ones(len(rows)) if weights is None else weights[rows]
    rows, weights = rows[weights > 0], weights[weights > 0]
    yield Progress("Looking for repeated rows")
    used = table[[*names_with_role(columns, "input"), *names_with_role(columns, "output")]]
    used = used if len(rows) == len(table) else used.iloc[rows]
    groups = repeat_groups(used, columns)
    yield Progress("Looking for repeated rows")
    if not _are_counts(weights, used):
        weights = weights * weights.sum() / (weights @ weights)
    first, copies = np.arange(len(rows)), None
    if groups.max() + 1 < len(rows):
        _, first, copy_of = np.unique(repeat_groups(used, columns, whole_rows=True), True, True)
        weights, copies = (np.bincount(copy_of, each) * len(first) / len(rows) for each in (weights, None))
    rows, groups = rows[first], groups[first]
    if group_column is not None:
        groups = pd.factorize(table[group_column].iloc[rows], use_na_sentinel=False)[0]
    yield Progress("Encoding the outputs")
    targets = encoding.encode_outputs(table[list(encoding.units_of)].iloc[rows])
    return Dataset(table, encoding, rows, targets, weights, groups, copies)


def _are_counts(weights: np.ndarray, table: pd.DataFrame) -> bool:
    """Whether weights count the cases of a contingency table, and do not just say which rows matter more."""
    if weights.min() == weights.max() == 1:
        return True
    room = 1
    for column in table:
        if (room := room * table[column].nunique(dropna=False)) > 20 * len(table):
            return False
    return bool(weights.mean() >= 1)
