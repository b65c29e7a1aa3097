"""A squared error as noise, bias and variance: section 2 of Chambless, Lendaris and Zwick."""

from dataclasses import dataclass, replace

import numpy as np

from prestruct_core.data.examples import Recipe, generate, truth
from prestruct_core.experiments.results import Decomposition
from prestruct_core.network.dataset import Dataset
from prestruct_core.network.plan import Plan
from prestruct_core.network.training import THREADS_FROM, train
from prestruct_core.parallel import stream_jobs
from prestruct_core.steps import Progress, Steps


@dataclass(frozen=True, eq=False)
class Refit:
    """Trains each plan on one run's rows: fresh ones from the recipe, or else a resample."""

    plans: tuple[Plan, ...]
    data: Dataset
    test: Dataset
    recipe: Recipe | None
    seed: int

    def __call__(self, job: int) -> Steps[np.ndarray]:
        """Predictions on the scale of the encoded targets: output units by test rows."""
        run, plan = job // len(self.plans), self.plans[job % len(self.plans)]
        rng = np.random.default_rng((self.seed, 5, run))
        data = (
            drawn(self.recipe, self.data, len(self.data), rng) if self.recipe else resampled(self.data, rng)
        )
        model = yield from train(data, plan, int(rng.integers(2**31)))
        predicted = model.predict(self.test.table.iloc[self.test.rows])
        return np.vstack([target.scaled(predicted[target.column]).T for target in model.encoding.targets])


def drawn(recipe: Recipe, like: Dataset, size: int, rng: np.random.Generator) -> Dataset:
    table, rows = generate(replace(recipe, rows=size), rng), np.arange(size)
    return Dataset(table, like.encoding, rows, like.encoding.encode_outputs(table), np.ones(size), rows)


def resampled(data: Dataset, rng: np.random.Generator) -> Dataset:
    """A Poisson bootstrap of whole groups or, where weights count cases, of those.

    A row drawn twice is one heavier row, and the weights are scaled so that it is no further evidence.
    """
    counted = data.weights.mean() > 1.5
    group = np.unique(data.groups, return_inverse=True)[1]
    weights: np.ndarray = np.zeros(len(data))
    while np.count_nonzero(weights) < min(2, len(data)):
        weights = (
            rng.poisson(data.weights) if counted else data.weights * rng.poisson(1, group.max() + 1)[group]
        )
    kept = np.flatnonzero(weights)
    return replace(data.take(kept), weights=weights[kept] / (1 if counted else 2))


def decompose(refit: Refit, runs: int, rows: str) -> Steps[Decomposition]:
    """Yields the `Decomposition` so far after each run from the second on."""
    test, count = refit.test, len(refit.plans)
    ideal, noise = (test.targets, None) if refit.recipe is None else _ideal_and_noise(refit.recipe, test)
    shares = test.weights * ~np.isnan(ideal)
    shares, ideal = shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-12), np.nan_to_num(ideal)
    firsts = [units[0] for units in test.encoding.units_of.values()]

    def by_output(squares: np.ndarray) -> np.ndarray:
        return np.add.reduceat((squares * shares).sum(axis=-1), firsts, axis=-1)

    spread = by_output((ideal - (ideal * shares).sum(axis=1, keepdims=True)) ** 2)
    spread = spread if noise is None else spread + noise
    spread[spread < 1e-12] = np.nan  # a constant has no variance to take shares of
    sums, squares, done = np.zeros((count, *ideal.shape)), np.zeros((count, len(firsts))), 0

    def so_far() -> Decomposition:
        n = done // count
        mean_squares = by_output((sums / n) ** 2)
        variance = np.maximum(squares / n - mean_squares, 0) * n / (n - 1)
        # The mean of n networks still varies, by variance / n. That is no bias.
        bias = np.maximum(mean_squares - variance / n, 0)
        structures = tuple(plan.structure for plan in refit.plans)
        weights = tuple(plan.layout.n_weights for plan in refit.plans)
        known = None if noise is None else noise / spread
        return Decomposition(structures, weights, bias / spread, variance / spread, known, n, runs, rows)

    heavy = len(refit.data) * max(plan.layout.n_parameters for plan in refit.plans) > THREADS_FROM
    for predicted in stream_jobs(refit, range(runs * count), "Training on other rows", threads=heavy):
        if isinstance(predicted, Progress):
            yield predicted
            continue
        sums[done % count] += predicted - ideal
        squares[done % count] += by_output((predicted - ideal) ** 2)
        done += 1
        if done % count == 0 and done > count:
            yield so_far()
    return so_far()


def _ideal_and_noise(recipe: Recipe, test: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """The expected targets for the test rows, and by output the squared error that even they have."""
    exact, flipped = truth(recipe, test.table.iloc[test.rows]), min(recipe.noise, 0.5)
    ideal, noise = [], []
    for target in test.encoding.targets:
        values = exact[target.column]
        if target.labels:
            yes = np.where(values, 1 - flipped, flipped)
            ideal.append(np.array([yes if label == "yes" else 1 - yes for label in target.labels]))
            noise.append(2 * flipped * (1 - flipped))
        else:
            ideal.append(target.encode(values))
            noise.append((recipe.noise / (target.scale or 1)) ** 2)
    return np.vstack(ideal), np.array(noise)
