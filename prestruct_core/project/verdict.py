"""The outcome of a comparison, in plain words."""

from collections.abc import Sequence

import numpy as np

from prestruct_core.network.model import Model
from prestruct_core.project.results import Score

CLEAR = 2.0  # standard errors


def verdict(dense: Model, prestructured: Model, errors: np.ndarray, scores: Sequence[Score]) -> str:
    """`errors` has each held-out case's error: the dense network's in one row, the other's in the next."""
    if not scores:
        return "No rows are held out, so the networks cannot be compared. Hold some out on the Data page."
    own, full = prestructured.layout.n_weights, dense.layout.n_weights
    weights = f"with {own:,} weights against {full:,}" if own != full else f"with {own:,} weights each"
    means: dict[str, list[float]] = {}
    for score in scores:
        means.setdefault(score.model, []).append(score.relative_error)
    error = {name: float(np.mean(values)) for name, values in means.items()}
    ours, theirs = error.pop("prestructured"), error.pop("dense")
    gains = errors[0] - errors[1]
    clear = len(gains) > 2 and abs(gains.sum()) > CLEAR * gains.std() * len(gains) ** 0.5
    if prestructured.structure == dense.structure and own == full:
        text = (
            "The chosen structure is the fully connected one, so there is nothing to tell the networks apart."
        )
    elif min(ours, theirs) > 0.98:
        text = "Neither network predicts the held-out rows better than a constant guess."
    elif ours < theirs and clear:
        text = f"The prestructured network wins: {_less(ours, theirs)} held-out error, {weights}."
    elif clear:
        text = f"The dense network wins: {_less(theirs, ours)} held-out error than the prestructured one."
    else:
        text = f"A tie within chance on the held-out rows: the prestructured network does as well {weights}."
    if error and error[best := min(error, key=error.__getitem__)] < 0.9 * min(ours, theirs, 0.98):
        subject = f"The {best.replace('linear', 'linear model')}"
        text += f" {subject} did better than both, with {_less(error[best], min(ours, theirs))} error."
    return text


def _less(lower: float, higher: float) -> str:
    return f"{1 - lower / higher:.0%} less" if lower > higher / 50 else "over 98% less"
