"""Optimisers that update after each batch: Adam, and the Delta-Bar-Delta family."""

from dataclasses import dataclass

import numpy as np

from prestruct_core.network import kernels
from prestruct_core.network.engine import Engine

FROZEN = -1.0  # as a parameter's decay: it keeps its starting value


@dataclass(frozen=True)
class Adam:
    rate: float = 0.01
    shrink: float = 0.0  # decoupled weight decay


@dataclass(frozen=True)
class DeltaBarDelta:
    """Each weight's rate and momentum rise while its gradient keeps its sign, and are cut when it flips.

    The defaults are Extended Delta-Bar-Delta.
    """

    rate_gain: float = 0.095
    momentum_gain: float = 0.01
    rate_cut: float = 0.1
    momentum_cut: float = 0.01
    gamma: float = 0.0  # gains fall with exp(-gamma |mean gradient|)
    memory: float = 0.7  # of the mean gradient
    top_rate: float = 2.0
    top_momentum: float = 0.9
    rate: float = 0.3
    momentum: float = 0.4
    tolerance: float = 1.5  # a pass with this many times the best pass's loss rolls back to the best weights


EDBD = DeltaBarDelta()
DBD = DeltaBarDelta(0.01, 0, 0.5, 0, top_rate=np.inf, rate=0.2, momentum=0, tolerance=np.inf)


def plain_descent(rate: float) -> DeltaBarDelta:
    return DeltaBarDelta(0, 0, 0, 0, top_rate=np.inf, rate=rate, momentum=0, tolerance=np.inf)


class Descent:
    """Follows the gradient of each batch's mean loss, plus `decay` times each parameter."""

    def __init__(
        self,
        engine: Engine,
        parameters: np.ndarray,
        rows: np.ndarray,
        rule: Adam | DeltaBarDelta,
        rng: np.random.Generator,
        *,
        decay: np.ndarray | float = 0.0,
        order: np.ndarray | None = None,
    ) -> None:
        self.engine, self.rows, self.rule = engine, rows, rule
        self.parameters = parameters.astype(np.float32)
        self.decay = np.broadcast_to(decay, parameters.shape).astype(np.float32)
        self._order = np.arange(len(rows)) if order is None else order.copy()
        self._clock = np.array([0, rng.integers(2**63)], np.uint64)
        # The gradient and its mean; Adam's mean square, or the rates, momenta and steps, and the weights
        # that this pass and the best pass began with.
        self._state = np.zeros((7, len(parameters)), np.float32)
        self._best_loss = np.inf
        if isinstance(rule, DeltaBarDelta):
            self._state[2], self._state[3], self._state[5:] = rule.rate, rule.momentum, self.parameters

    def run(self, passes: int = 1) -> np.ndarray:
        """Shuffled passes over the rows. Returns each batch's mean loss before its update, by pass."""
        losses = np.empty((passes, -(-len(self._order) // self.engine.batch)))
        self._descend(losses, self._order)
        return losses

    def run_sample(self, size: int, rng: np.random.Generator) -> None:
        """Part of a pass, for tables on which a whole one takes too long to wait for."""
        sample = self._order[rng.integers(len(self._order), size=size)]
        self._descend(np.empty((1, -(-size // self.engine.batch))), sample)

    def _descend(self, losses: np.ndarray, order: np.ndarray) -> None:
        rule = kernels.ADAM if isinstance(self.rule, Adam) else kernels.DELTA_BAR_DELTA
        constants = np.array([*vars(self.rule).values(), self._best_loss], float)
        arrays = self._state, constants, self.decay, self._clock, losses
        kernels.sweep(self.engine.work, self.parameters, self.rows, order, rule, *arrays)
        self._best_loss = constants[-1]
