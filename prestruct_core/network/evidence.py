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
        factor, failed = lapack.dpotrf((curvature + self.matrix).T, lower=1, overwrite_a=1)
        if failed:
            return None
        root = lapack.dtrtri(factor, lower=1, overwrite_c=1)[0]
        covariance = root.T @ root
        determined = 1 - np.einsum("ij,ij->i", covariance, self.matrix)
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


class Marquardt:
    """A given `decay` stays, and the evidence is not used."""

    def __init__(self, engine: Engine, parameters: np.ndarray, decay: float | None) -> None:
        self._engine, self._parameters, self._learns = engine, parameters, decay is None
        self._prior = Prior(engine.layout, 1.0 if decay is None else decay)
        self._noisy = np.array([loss != "cross-entropy" for _, loss in engine.heads])
        engine.precisions[self._noisy] = 10 if decay is None else 1
        self._damping, self._iteration = 10.0, 0

    def run(
        self, rows: np.ndarray, iterations: int, sample: np.ndarray, prunes: bool
    ) -> Iterator[np.ndarray]:
        """The parameters after each iteration. The costly curvature comes from a sample of the rows.

        Unless it `prunes`, the prior stays as it is, so that units which more rows would need stay alive.
        """
        cases, gains = rows[:, -len(self._noisy) :].sum(axis=0, dtype=float), []
        for _ in range(iterations):
            derivatives = self._derivatives(rows, sample)
            if self._learns and self._iteration >= WARM_UP and self._iteration % EVERY == 0:
                determined = self._prior.update(self._parameters, derivatives[2]) if prunes else 0
                change = self._renew_noise(derivatives[0], cases, determined)
                if len(change) == 1:
                    derivatives = tuple(value * change[0] for value in derivatives)
                elif self._noisy.any():
                    derivatives = self._derivatives(rows, sample)
            gains.append(self._step(rows, *derivatives))
            self._iteration += 1
            yield self._parameters
            # The objective is in nats, so a gain this small means nothing at any size.
            if self._learns and len(gains) > 3 * WARM_UP + 1 and sum(gains[-2 * EVERY :]) < 0.1:
                return

    def _derivatives(self, rows: np.ndarray, sample: np.ndarray) -> tuple[np.ndarray, ...]:
        losses, gradient, curvature = self._engine.curvature(self._parameters, sample)
        if sample is not rows:
            gradient = self._engine.gradient(self._parameters, rows)[1]
            losses, curvature = self._engine.work.losses[:-1].copy(), curvature * (len(rows) / len(sample))
        curvature.flat[:: len(curvature) + 1] *= 1 + 1e-6  # float32 sums can leave it just short of positive
        return losses, gradient, curvature

    def _renew_noise(self, losses: np.ndarray, cases: np.ndarray, determined: float | None) -> np.ndarray:
        """Returns the factor by which each output's precision changed."""
        precisions = self._engine.precisions
        if determined is None:
            return np.ones(len(cases))
        spare = np.maximum(cases - determined / len(cases), cases / 10)
        change = np.clip(spare / (2 * losses + 1e-30), 1e-3, TOP_PRECISION / precisions)
        change[~self._noisy] = 1
        precisions *= change
        return change

    def _step(
        self, rows: np.ndarray, losses: np.ndarray, gradient: np.ndarray, curvature: np.ndarray
    ) -> float:
        """Returns by how much the objective fell."""
        prior, pull = self._prior.matrix, self._prior.matrix @ self._parameters
        objective = losses.sum() + pull @ self._parameters / 2
        for _ in range(6):
            damped = curvature + prior
            damped.flat[:: len(damped) + 1] += self._damping
            factor, failed = lapack.dpotrf(damped.T, lower=1, overwrite_a=1, clean=0)
            if not failed:
                trial = self._parameters - lapack.dpotrs(factor, gradient + pull, lower=1)[0]
                value = self._engine.losses(trial, rows).sum() + trial @ prior @ trial / 2
                if value < objective:
                    self._parameters, self._damping = trial, self._damping / 3
                    return float(objective - value)
            self._damping = min(4 * self._damping + 1e-3, 1e9)
        return 0.0
