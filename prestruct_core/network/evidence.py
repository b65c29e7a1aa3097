"""Levenberg-Marquardt, with weight decay and noise set from the evidence (MacKay), in place of tuning."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import lapack

from prestruct_core.network.engine import Engine
from prestruct_core.network.layout import Layout

WARM_UP = 6  # iterations before the evidence is first consulted
EVERY = 3
BIAS_DECAY = 0.1  # on the outputs' biases
VAGUE = 0.02  # the hyperprior: this many parameters, with as much squared weight
TOP_DECAY = 1e4
TOP_PRECISION = 1e6  # float32 cannot fit more closely


class Prior:
    """A Gaussian on the parameters, learned for each patch of weights and of biases.

    A block's input weights get one decay for each direction in its inputs' space. Unused directions then
    fade, so a block that computes f(a + b) soon looks along a + b alone.
    """

    def __init__(self, layout: Layout, decay: float) -> None:
        self.matrix = decay * np.eye(layout.n_parameters)
        self._groups, self._fans = [], []
        for patch in layout.patches:
            weights = np.arange(patch.weights.start, patch.weights.stop)
            if patch.layer == 0:
                self._fans.append(weights.reshape(len(patch.sinks), -1))
            else:
                self._groups.append(weights)
            if patch.layer < layout.depth:
                self._groups.append(np.arange(patch.biases.start, patch.biases.stop))
        biases = np.arange(layout.n_parameters - layout.n_targets, layout.n_parameters)
        self.matrix[biases, biases] = BIAS_DECAY

    def update(self, parameters: np.ndarray, curvature: np.ndarray) -> float | None:
        """Move towards the most evidence. Returns how many parameters the data determine."""
        factor, failed = lapack.dpotrf(curvature + self.matrix, lower=1, overwrite_a=1)
        if failed:
            return None
        root = lapack.dtrtri(factor, lower=1, overwrite_c=1)[0]
        covariance = root.T @ root
        determined = 1 - (covariance * self.matrix).sum(axis=0)
        for group in self._groups:
            squares = parameters[group] @ parameters[group]
            self.matrix[group, group] = (max(determined[group].sum(), 0) + VAGUE) / (squares + VAGUE)
        for fan in self._fans:
            cells = fan[:, :, None], fan[:, None, :]
            squares, directions = np.linalg.eigh(parameters[fan].T @ parameters[fan])
            free = self.matrix[np.ix_(fan[0], fan[0])] @ covariance[cells].sum(axis=0)
            used = np.clip(len(fan) - ((free @ directions) * directions).sum(axis=0), 0, len(fan))
            decays = np.minimum((used + VAGUE) / (np.abs(squares) + 1 / TOP_DECAY), TOP_DECAY)
            self.matrix[cells] = (directions * decays) @ directions.T
        return float(determined.sum())


def levenberg_marquardt(
    engine: Engine, parameters: np.ndarray, rows: np.ndarray, iterations: int, decay: float | None
) -> Iterator[np.ndarray]:
    """The parameters after each iteration. A given `decay` stays, and the evidence is not used."""
    prior = Prior(engine.layout, 1.0 if decay is None else decay)
    noisy = np.array([loss != "cross-entropy" for _, loss in engine.heads])
    cases = rows[:, -len(noisy) :].sum(axis=0, dtype=float)
    engine.precisions[noisy] = 10 if decay is None else 1
    damping, diagonal, gains = 10.0, np.diag_indices(len(parameters)), []
    for iteration in range(iterations):
        losses, gradient, curvature = engine.curvature(parameters, rows)
        curvature[diagonal] *= 1 + 1e-6  # float32 sums can leave it just short of positive
        if decay is None and iteration >= WARM_UP and iteration % EVERY == 0:
            determined = prior.update(parameters, curvature)
            if determined is not None and noisy.any():
                spare = np.maximum(cases - determined / len(noisy), cases / 10)
                change = np.minimum(spare / (2 * losses + 1e-30), TOP_PRECISION / engine.precisions)
                engine.precisions[noisy] *= np.maximum(change, 1e-3)[noisy]
                if len(noisy) == 1:
                    losses, gradient, curvature = (
                        value * change[0] for value in (losses, gradient, curvature)
                    )
                else:
                    losses, gradient, curvature = engine.curvature(parameters, rows)
        pull = prior.matrix @ parameters
        objective = reached = losses.sum() + pull @ parameters / 2
        curvature += prior.matrix
        for _ in range(6):
            damped = curvature.copy()
            damped[diagonal] += damping
            factor, failed = lapack.dpotrf(damped.T, lower=1, overwrite_a=1, clean=0)
            if not failed:
                trial = parameters - lapack.dpotrs(factor, gradient + pull, lower=1)[0]
                value = engine.losses(trial, rows).sum() + trial @ prior.matrix @ trial / 2
                if value < objective:
                    parameters, reached, damping = trial, value, damping / 3
                    break
            damping = min(4 * damping + 1e-3, 1e9)
        yield parameters
        gains.append(objective - reached)
        # The objective is in nats, so a gain this small means nothing at any size.
        if decay is None and iteration > 3 * WARM_UP and sum(gains[-2 * EVERY :]) < 0.1:
            return
