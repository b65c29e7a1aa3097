"""The outcome of a comparison, in plain words."""

from collections.abc import Mapping

import numpy as np

from prestruct_core.network.model import Model

CLEAR = 2.0  # standard errors
NEGLIGIBLE = 0.002  # of a constant guess's error
SURE = 0.01  # of the same, for classes


def verdict(dense: Model, prestructured: Model, errors: Mapping[str, np.ndarray]) -> str:
    """`errors` has each model's squared error on each held-out row; a constant guess's would sum to 1."""
    ours, theirs = errors["prestructured"], errors["dense"]
    if not len(ours):
        return "No rows are held out, so the networks cannot be compared. Hold some out on the Data page."
    own, full = prestructured.layout.n_weights, dense.layout.n_weights
    weights = f", with {own:,} weights against {full:,}" if 0 < own < full else ""
    best = min(ours, theirs, key=np.sum)
    if prestructured.structure == dense.structure and own == full:
        text = "Both networks are fully connected here. Choose a simpler structure to see what it costs."
    elif best.sum() > 0.98:
        text = "Neither network predicts the held-out rows better than a constant guess."
    elif max(ours.sum(), theirs.sum()) < SURE and all(target.labels for target in dense.encoding.targets):
        return f"A tie: both networks are right and sure on the held-out rows{weights}."
    elif _clearly_less(ours, theirs):
        text = f"The prestructured network wins: {_less(ours, theirs)} on the held-out rows{weights}."
    elif _clearly_less(theirs, ours):
        text = f"The dense network wins: {_less(theirs, ours)} on the held-out rows."
    else:
        text = f"A tie on the held-out rows: the prestructured network does as well{weights}."
    name = min(errors, key=lambda name: errors[name].sum())
    if _clearly_less(errors[name], best) and errors[name].sum() < 0.98 * min(best.sum(), 1) - NEGLIGIBLE:
        subject = name.replace("linear", "linear model")
        text += f" The {subject} did better than both, with {_less(errors[name], best)}."
    return text


def _clearly_less(lower: np.ndarray, higher: np.ndarray) -> bool:
    gains = higher - lower
    return len(gains) > 2 and gains.sum() > max(CLEAR * gains.std() * len(gains) ** 0.5, higher.sum() / 100)


def _less(lower: np.ndarray, higher: np.ndarray) -> str:
    share = 1 - lower.sum() / higher.sum()
    return f"{share:.0%} less squared error" if share < 0.98 else "over 98% less squared error"
