"""How much of an output's uncertainty some tables of counts remove, on rows that they did not count.

A plain transmission only grows with more inputs, and reaches 100% once each row has a cell of its own. This
figure stays level instead, so structures of any size can be compared by it.
"""

import math
from collections.abc import Sequence

import numpy as np
from numba import njit

from prestruct_core.data.binning import Binned
from prestruct_core.information.measuring import counted_rows
from prestruct_core.information.states import joint_states

FOLDS = 4
_SWEEPS = 5
_SMOOTHING = 0.4  # rows added to each cell


def cross_validated_share(
    binned: Binned, terms: Sequence[Sequence[str]], output: str, folds: np.ndarray
) -> float:
    """From 0 to 1. Each term is a set of inputs, and `folds` gives each row's fold."""
    target = binned.index[output]
    if not terms or not (binned.codes[target] != binned.gap_state[target]).any():
        return 0.0
    rows = counted_rows(binned, [target])
    positions = ([binned.index[name] for name in term] for term in terms)
    cells = np.array(
        [joint_states(binned.codes, binned.states, term)[0][rows] for term in positions], np.int32
    )
    states = binned.codes[target][rows].astype(np.int32)
    weights = np.ones(len(rows)) if binned.weights is None else binned.weights[rows].astype(float)
    guessing = fitted = 0.0
    for fold in range(FOLDS):
        held_out = weights * (folds[rows] == fold)
        prior = np.bincount(states, weights - held_out, states.max() + 1) + _SMOOTHING
        chances = np.tile(prior / prior.sum(), (len(rows), 1))
        guessing -= held_out @ np.log(chances[0, states])
        _fit(chances, cells, states, weights - held_out)
        fitted -= held_out @ np.log(chances[np.arange(len(rows)), states].clip(1e-6))
    return max(1 - fitted / guessing, 0.0) if guessing else 0.0


@njit(cache=True, nogil=True)
def _fit(chances: np.ndarray, cells: np.ndarray, states: np.ndarray, weights: np.ndarray) -> None:
    """Proportional fitting of each row's chances, which leaves out as much of a step as is due to chance."""
    rows, width = chances.shape
    for step in range(_SWEEPS * len(cells)):
        cell, size = cells[step % len(cells)], 0
        for row in range(rows):
            size = max(size, cell[row] + 1)
        observed, expected = np.zeros((size, width)), np.zeros((size, width))
        variance = np.zeros((size, width))
        for row in range(rows):
            observed[cell[row], states[row]] += weights[row]
            for k in range(width):
                expected[cell[row], k] += weights[row] * chances[row, k]
                variance[cell[row], k] += weights[row] * chances[row, k] * (1 - chances[row, k])
        misfit = chance = 1e-12
        for i in range(size):
            for k in range(width):
                misfit += (observed[i, k] - expected[i, k]) ** 2 / (expected[i, k] + _SMOOTHING)
                chance += variance[i, k] / (expected[i, k] + _SMOOTHING)
        if misfit < chance + 2.5 * math.sqrt(2 * chance):
            continue
        for i in range(size):
            for k in range(width):
                ratio = (observed[i, k] + _SMOOTHING / 2) / (expected[i, k] + _SMOOTHING / 2)
                observed[i, k] = ratio ** (1 - chance / misfit)
        for row in range(rows):
            total = 0.0
            for k in range(width):
                chances[row, k] *= observed[cell[row], k]
                total += chances[row, k]
            for k in range(width):
                chances[row, k] /= total
