"""What a user would fit instead: a linear model and gradient-boosted trees, on the same rows."""

import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from typing import Any

import numpy as np

from prestruct_core.data.encoding import Target
from prestruct_core.network.dataset import Dataset
from prestruct_core.parallel import PATIENCE, core_count
from prestruct_core.steps import Progress, Steps

BASELINE_CELLS = 2_000_000  # rows x features that they learn from, at most
FEWEST_ROWS = 2000
TREE_FEATURES = 300  # at most: thousands would take them a minute
MESSAGE = "Fitting a linear model and boosted trees"

Predictions = dict[str, np.ndarray]


def baseline_predictions(data: Dataset, test: Dataset, seed: int) -> Steps[dict[str, Predictions]]:
    """By the model's name, which says so if it learned from only some of the rows or inputs."""
    encoding = data.encoding
    sample = data.at_most(max(BASELINE_CELLS // len(encoding.features), FEWEST_ROWS), seed)
    limits = [f"{len(sample):,} rows"] * (sample is not data)
    strongest = [f"{TREE_FEATURES} strongest inputs"] * (len(encoding.features) > TREE_FEATURES)
    models: dict[str, tuple[Callable[[Target], Any], int]] = {
        _named("linear", limits): (_linear, len(encoding.features)),
        _named("boosted trees", limits + strongest): (partial(_trees, seed), TREE_FEATURES),
    }
    features = (yield from sample.features(encoding, sample.inputs)).T
    new = (yield from test.features(encoding, test.inputs)).T
    # scikit-learn's fits cannot be interrupted, so a cancel leaves the running ones to end by themselves.
    pool = ThreadPoolExecutor(core_count())
    try:
        # Once for all threads: each restoring the filters by itself could leave warnings off for good.
        with warnings.catch_warnings(action="ignore"):
            fits = {
                (name, target.column): pool.submit(_predict, make, most, target, sample, features, new)
                for name, (make, most) in models.items()
                for target in encoding.targets
            }
            while running := wait(fits.values(), PATIENCE).not_done:
                yield Progress(MESSAGE, 1 - len(running) / len(fits))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    predictions: dict[str, Predictions] = {}
    for (name, output), fit in fits.items():
        predictions.setdefault(name, {})[output] = fit.result()
    return predictions


def _named(name: str, limits: list[str]) -> str:
    return f"{name} ({', '.join(limits)})" if limits else name


def _linear(target: Target) -> Any:
    from sklearn.linear_model import LogisticRegression, RidgeCV

    return LogisticRegression(max_iter=300) if target.labels else RidgeCV(np.logspace(-3, 4, 15))


def _trees(seed: int, target: Target) -> Any:
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    if target.labels:
        return HistGradientBoostingClassifier(random_state=seed, early_stopping=False)
    return HistGradientBoostingRegressor(random_state=seed)


def _predict(
    make: Callable[[Target], Any],
    most: int,
    target: Target,
    data: Dataset,
    features: np.ndarray,
    new: np.ndarray,
) -> np.ndarray:
    """From the `most` strongest features."""
    from sklearn.feature_selection import SelectKBest, f_classif, f_regression
    from threadpoolctl import threadpool_limits

    units = data.targets_of([target.column])
    known = ~np.isnan(units[0])
    values = units[:, known].argmax(axis=0) if target.labels else units[0, known]
    if len(np.unique(values)) < 2:
        return np.tile(target.guess, (len(new), 1)) if target.labels else np.full(len(new), target.mean)
    model = make(target)
    weighted = {} if (data.weights == 1).all() else {"sample_weight": data.weights[known]}
    with threadpool_limits(1, "openmp"):
        if features.shape[1] > most:
            choice = SelectKBest(f_classif if target.labels else f_regression, k=most)
            features, new = choice.fit(features[known], values).transform(features), choice.transform(new)
        model.fit(features[known], values, **weighted)
        if not target.labels:
            return target.mean + target.scale * model.predict(new).astype(float)
        chances = np.zeros((len(new), target.width))
        chances[:, model.classes_] = model.predict_proba(new)
    return chances
