"""Whole automatic fits, and the stability of their links."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.harness import Case

Work = Callable[[], Any]
TEST_ROWS = 5000


def cases() -> list[Case]:
    sizes = [(1_000, 20, 1), (10_000, 20, 1), (1_000, 200, 1), (1_000, 20, 10)]
    return [
        Case(
            "automatic fit, 100,000 x 40",
            partial(_fit, _ours, 100_000, 40, 1),
            {"scikit-learn": partial(_fit, _scikit_learn, 100_000, 40, 1)},
            lambda ours, theirs: ours < theirs / 2,
            target=2,
            note="against the default MLPRegressor; answers agree when our error is under half of its error",
        ),
        *(
            Case(
                f"automatic fit, {n:,} x {p:,}, {k} outputs",
                partial(_fit, _ours, n, p, k),
                {"scikit-learn": partial(_fit, _scikit_learn, n, p, k)},
                lambda ours, theirs: ours < theirs / 2,
            )
            for n, p, k in sizes
        ),
        *(Case(f"stability, {n:,} x {p:,}, {k} outputs", partial(_stability, n, p, k)) for n, p, k in sizes),
    ]


def _table(rows: int, inputs: int, outputs: int, noise: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each output is the sum of a pair, a triple and two single inputs."""
    rng = np.random.default_rng(rows)
    x, y = rng.uniform(-1.7, 1.7, (inputs, rows)), {}
    for i in range(outputs):
        a, b, c, d, e, f, g = np.roll(x, -i, axis=0)[:7]
        y[f"y{i}"] = np.sin(a + b) + c * d * e / 2 + np.exp(-2 * f**2) + g / 2 + noise * rng.normal(size=rows)
    return pd.DataFrame(x.T).add_prefix("x"), pd.DataFrame(y)


def _ours() -> Any:
    from prestruct_core import PrestructuredRegressor

    return PrestructuredRegressor(random_state=0)


def _scikit_learn() -> Any:
    from sklearn.neural_network import MLPRegressor

    return MLPRegressor(random_state=0)


def _fit(make: Callable[[], Any], rows: int, inputs: int, outputs: int) -> Work:
    """The answer is the squared error against the noise-free outputs of new rows."""
    model, (x, y) = make(), _table(rows, inputs, outputs, 0.2)
    new_x, truth = _table(TEST_ROWS, inputs, outputs, 0)

    def work() -> float:
        with warnings.catch_warnings(action="ignore"):
            predicted = model.fit(x, y.squeeze(axis=1)).predict(new_x)
        return float(np.mean((predicted.reshape(truth.shape) - truth.to_numpy()) ** 2))

    return work


def _stability(rows: int, inputs: int, outputs: int) -> Work:
    from prestruct_core import finish, new_project
    from prestruct_core.project.stability import stability
    from prestruct_core.project.stages import prepare

    x, y = _table(rows, inputs, outputs, 0.2)
    project = finish(prepare(new_project(x.join(y), list(y))))
    return lambda: finish(stability(project))
