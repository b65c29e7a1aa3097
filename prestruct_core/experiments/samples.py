"""The rows that each run learns from and is tested on, scaled as its paper scales them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from prestruct_core.data.columns import Column
from prestruct_core.data.encoding import Encoding
from prestruct_core.data.examples import Recipe, generate
from prestruct_core.data.fit_encoding import fit_encoding
from prestruct_core.network.dataset import Dataset
from prestruct_core.network.engine import pack_rows
from prestruct_core.steps import Progress, Steps

# range: inputs from -1 to 1, and outputs within what a logistic unit gives. standard: mean 0 and spread 1.
Scaling = Literal["range", "standard"]
HALF_RANGE = 0.3  # of outputs scaled by range, about 0.5
MOST_CELLS = 5_000_000  # of encoded training rows
TEST_ROWS = 2000
ENCODED_ROWS = 4000


@dataclass(frozen=True, eq=False)
class Rows:
    features: np.ndarray  # by rows
    targets: np.ndarray  # output units by rows, NaN for a gap
    weights: np.ndarray

    def take(self, chosen: np.ndarray) -> "Rows":
        return Rows(self.features[:, chosen], self.targets[:, chosen], self.weights[chosen])


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows as `pack_rows` gives them. Every output unit is a head of its own, a class's too."""

    train: np.ndarray
    test: np.ndarray
    units: int

    def cases(self, rows: np.ndarray) -> np.ndarray:
        """By output unit, the summed weight of the rows that have a value."""
        return np.maximum(rows[:, -self.units :].sum(axis=0, dtype=float), 1e-12)

    def variances(self, rows: np.ndarray) -> np.ndarray:
        targets, weights = rows[:, -2 * self.units : -self.units], rows[:, -self.units :]
        mean = (weights * targets).sum(axis=0) / self.cases(rows)
        return (weights * (targets - mean) ** 2).sum(axis=0) / self.cases(rows)


@dataclass(frozen=True, eq=False)
class Fresh:
    """New rows from a recipe for every run."""

    recipe: Recipe
    encoding: Encoding
    train_rows: int
    test_rows: int

    @property
    def description(self) -> str:
        return (
            f"Each run draws {self.train_rows:,} fresh rows to learn from and {self.test_rows:,} to test on."
        )

    def draw(self, run: int, rng: np.random.Generator) -> tuple[Rows, Rows]:
        table = generate(replace(self.recipe, rows=self.train_rows + self.test_rows), rng)
        rows = Rows(
            self.encoding.encode_inputs(table), self.encoding.encode_outputs(table), np.ones(len(table))
        )
        first = np.arange(len(table)) < self.train_rows
        return rows.take(first), rows.take(~first)

    def folds(self, count: int, rng: np.random.Generator) -> "Folds":
        return Folds(self.encoding, self.draw(0, rng)[0], np.arange(self.train_rows) % count)


@dataclass(frozen=True, eq=False)
class Fixed:
    """One split for all runs. Another would test on rows that the structure was chosen from."""

    encoding: Encoding
    train: Rows
    test: Rows
    groups: np.ndarray  # of the training rows
    available: int  # training rows in the table

    @property
    def train_rows(self) -> int:
        return len(self.train.weights)

    @property
    def description(self) -> str:
        share = f" of the {self.available:,}" if self.train_rows < self.available else ""
        return (
            f"All runs learn from the same {self.train_rows:,}{share} training rows and are tested on "
            f"{len(self.test.weights):,} held-out rows, so they differ by their random start alone."
        )

    def draw(self, run: int, rng: np.random.Generator) -> tuple[Rows, Rows]:
        return self.train, self.test

    def folds(self, count: int, rng: np.random.Generator) -> "Folds":
        distinct, group = np.unique(self.groups, return_inverse=True)
        group = group if len(distinct) >= count else np.arange(len(group))
        return Folds(self.encoding, self.train, (rng.permutation(group.max() + 1) % count)[group])


@dataclass(frozen=True, eq=False)
class Folds:
    """Each run leaves out one fold of the training rows, and is tested on that."""

    encoding: Encoding
    rows: Rows
    fold: np.ndarray
    description = ""

    def draw(self, run: int, rng: np.random.Generator) -> tuple[Rows, Rows]:
        return self.rows.take(self.fold != run), self.rows.take(self.fold == run)


Source = Fresh | Fixed | Folds


def fresh_rows(recipe: Recipe, columns: Iterable[Column], train: int, test: int, seed: int) -> Steps[Fresh]:
    """The encoding comes from a large draw, so that it suits every run's rows."""
    table = generate(replace(recipe, rows=ENCODED_ROWS), seed)
    return Fresh(recipe, (yield from fit_encoding(table, columns, np.arange(len(table)))), train, test)


def fixed_split(train: Dataset, test: Dataset, most_rows: int, seed: int) -> Steps[Fixed]:
    """Of a large table, a random sample of each side."""
    encoding, sides = train.encoding, []
    room = max(MOST_CELLS // len(encoding.features), 500)
    kept = train.at_most(min(most_rows, room), seed)
    for data in (kept, test.at_most(min(TEST_ROWS, room), seed)):
        sides.append(Rows((yield from data.features(encoding, data.inputs)), data.targets, data.weights))
        yield Progress("Encoding the inputs")
    return Fixed(encoding, sides[0], sides[1], kept.groups, len(train))


def scaled(train: Rows, test: Rows, encoding: Encoding, scaling: Scaling) -> Sample:
    """Both sides, scaled by what the training rows hold."""
    known = ~np.isnan(train.targets)
    means = np.nansum(train.targets, axis=1) / np.maximum(known.sum(axis=1), 1)
    targets = np.where(known, train.targets, means[:, None])
    if scaling == "range":
        (x_centre, x_scale), (y_centre, y_scale) = (
            _middle_and_reach(train.features),
            _middle_and_reach(targets),
        )
        y_scale = y_scale / HALF_RANGE
        y_centre = y_centre - 0.5 * y_scale
    else:
        # A rare label's feature keeps the size of a common one's.
        x_centre, x_scale = train.features.mean(axis=1), np.maximum(train.features.std(axis=1), 0.5)
        y_centre, y_scale = means, np.ones(len(means))
        for units in map(list, encoding.units_of.values()):
            y_scale[units] = np.sqrt(targets[units].var(axis=1).sum()) or 1
    train_rows, test_rows = (
        pack_rows(
            (side.features - x_centre[:, None]) / x_scale[:, None],
            (side.targets - y_centre[:, None]) / y_scale[:, None],
            [(1, "squared")] * len(targets),
            side.weights / side.weights.mean(),
        )
        for side in (train, test)
    )
    return Sample(train_rows, test_rows, len(targets))


def _middle_and_reach(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    low, high = values.min(axis=1), values.max(axis=1)
    return (low + high) / 2, np.where(high > low, (high - low) / 2, 1)
