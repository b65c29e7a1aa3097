"""Scores of predictions against the values in a table."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from prestruct_core.data.encoding import Encoding
from prestruct_core.project.results import Score


def score_predictions(
    predictions: Mapping[str, np.ndarray],
    encoding: Encoding,
    table: pd.DataFrame,
    name: str,
    weights: np.ndarray | None = None,
) -> tuple[Score, ...]:
    """A score for each output that the table has values for."""
    scores = []
    for target in encoding.targets:
        if target.column not in table:
            continue
        truth = target.encode(table[target.column]).T
        shares = (1.0 if weights is None else weights) * ~np.isnan(truth[:, 0])
        if not shares.any():
            continue
        truth, shares, predicted = np.nan_to_num(truth), shares / shares.sum(), predictions[target.column]
        units = target.scaled(predicted)
        squares = float(shares @ ((units - truth) ** 2).sum(axis=1))
        relative = squares / max(float(shares @ ((np.array(target.guess) - truth) ** 2).sum(axis=1)), 1e-12)
        if target.labels:
            right = truth[np.arange(len(truth)), predicted.argmax(axis=1)]
            bits = -np.log2(np.maximum((predicted * truth).sum(axis=1), 1e-9))
            figures = {"accuracy": float(shares @ right), "log_loss_bits": float(shares @ bits)}
        else:
            spread, scale = float(shares @ (truth[:, 0] - shares @ truth[:, 0]) ** 2), target.scale or 1
            figures = {
                "rmse": scale * squares**0.5,
                "mae": scale * float(shares @ np.abs(units - truth)[:, 0]),
            }
            figures |= {"r2": 1 - squares / spread} if spread > 1e-12 else {}
        scores.append(Score(name, target.column, relative, **figures))
    return tuple(scores)
