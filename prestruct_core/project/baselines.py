"""What a user would fit instead: a linear model and gradient-boosted trees, on the same rows."""

import warnings
from typing import Any

import numpy as np

from prestruct_core.network.dataset import Dataset
from prestruct_core.project.predictions import score_predictions
from prestruct_core.project.results import Score
from prestruct_core.steps import Progress, Steps

BASELINE_CELLS = 2_000_000  # rows x features that they learn from, at most
FEWEST_ROWS = 2000


def baseline_scores(data: Dataset, test: Dataset, seed: int) -> Steps[tuple[Score, ...]]:
    yield Progress("Fitting a linear model and boosted trees")
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
    from sklearn.linear_model import LogisticRegression, RidgeCV

    encoding = data.encoding
    sample = data.at_most(max(BASELINE_CELLS // len(encoding.features), FEWEST_ROWS), seed)
    suffix = "" if sample is data else f" ({len(sample):,} rows)"
    features = (yield from sample.features(encoding, sample.inputs)).T
    new = (yield from test.features(encoding, test.inputs)).T
    truth = test.table[list(test.outputs)].iloc[test.rows]
    makers: dict[str, Any] = {
        "linear": (lambda: RidgeCV(np.logspace(-3, 4, 15)), lambda: LogisticRegression(max_iter=300)),
        "boosted trees": (
            lambda: HistGradientBoostingRegressor(random_state=seed),
            lambda: HistGradientBoostingClassifier(random_state=seed, early_stopping=False),
        ),
    }
    scores: tuple[Score, ...] = ()
    for name, (regressor, classifier) in makers.items():
        predictions = {}
        for target in encoding.targets:
            yield Progress(f"Fitting {'a linear model' if name == 'linear' else name} for {target.column}")
            units = sample.targets_of([target.column])
            known = ~np.isnan(units[0])
            values = units[:, known].argmax(axis=0) if target.labels else units[0, known]
            if len(np.unique(values)) < 2:
                guess = np.tile(target.guess, (len(test), 1))
                predictions[target.column] = guess if target.labels else np.full(len(test), target.mean)
                continue
            model = classifier() if target.labels else regressor()
            weighted = {} if (sample.weights == 1).all() else {"sample_weight": sample.weights[known]}
            with warnings.catch_warnings(action="ignore"):
                model.fit(features[known], values, **weighted)
            if target.labels:
                predictions[target.column] = np.zeros((len(test), target.width))
                predictions[target.column][:, model.classes_] = model.predict_proba(new)
            else:
                predictions[target.column] = target.mean + target.scale * model.predict(new).astype(float)
        scores += score_predictions(predictions, encoding, truth, name + suffix, test.weights)
    return scores
