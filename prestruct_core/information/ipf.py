"""Iterative proportional fitting, for the distribution of outputs given inputs.

The table has a row for each joint input state that occurs and a column for each joint output state. Each
component of the model has *slots*, the cells of its own margin: cell (x, z) falls in the slot
`by_input[component, x] + by_output[component, z]`. The fit is a product of one factor from each component,
scaled so that every row keeps its total.

Plain IPF crawls where the best fit has empty cells. So after every two sweeps the log factors leap along
their path (Varadhan and Roland's SQUAREM), and the leap stands unless it lowers the likelihood.
"""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True)
def margins(observed: np.ndarray, by_input: np.ndarray, by_output: np.ndarray, slots: int) -> np.ndarray:
    totals = np.zeros(slots)
    for component in range(len(by_input)):
        for x in range(observed.shape[0]):
            for z in range(observed.shape[1]):
                totals[by_input[component, x] + by_output[component, z]] += observed[x, z]
    return totals


@njit(cache=True, nogil=True, error_model="numpy")
def improve(
    fitted: np.ndarray,
    logs: np.ndarray,
    row_totals: np.ndarray,
    targets: np.ndarray,
    bounds: np.ndarray,
    by_input: np.ndarray,
    by_output: np.ndarray,
    tolerance: float,
    rounds: int,
    reach: float,
) -> tuple[bool, float]:
    """Improve `fitted` and its log factors in place, by up to `rounds` leaps of at most `reach` sweeps.

    Returns whether all margins are within the tolerance, and the reach for the next call.
    """
    path, leap, trial = np.empty((2, len(logs))), np.empty_like(logs), np.empty_like(fitted)
    for _ in range(rounds):
        for sweep in range(3):
            if _sweep(fitted, logs, row_totals, targets, bounds, by_input, by_output) <= tolerance:
                return True, reach
            if sweep < 2:
                for slot in range(len(logs)):
                    path[sweep, slot] = logs[slot]
        speed = bend = 1e-300
        for slot in range(len(logs)):
            if targets[slot] > 0:
                speed += (path[1, slot] - path[0, slot]) ** 2
                bend += (logs[slot] - 2 * path[1, slot] + path[0, slot]) ** 2
        length = min(max(np.sqrt(speed / bend), 1.0), reach)
        gain = 0.0
        for slot in range(len(logs)):
            leap[slot] = logs[slot]
            if targets[slot] > 0:
                step = path[1, slot] - path[0, slot]
                turn = logs[slot] - path[1, slot] - step
                leap[slot] = path[0, slot] + 2 * length * step + length * length * turn
            path[0, slot] = np.exp(leap[slot] - logs[slot]) if targets[slot] > 0 else 0.0
            gain += targets[slot] * (leap[slot] - logs[slot]) if targets[slot] > 0 else 0.0
        for x in range(len(row_totals)):
            total = 0.0
            for z in range(fitted.shape[1]):
                cell = fitted[x, z]
                for component in range(len(by_input)):
                    cell *= path[0, by_input[component, x] + by_output[component, z]]
                trial[x, z] = cell
                total += cell
            gain -= row_totals[x] * np.log(total / row_totals[x])
            for z in range(fitted.shape[1]):
                trial[x, z] *= row_totals[x] / total
        if -tolerance < gain < np.inf:
            reach *= 4 if length == reach else 1
            for slot in range(len(logs)):
                logs[slot] = leap[slot]
            for x in range(len(row_totals)):
                for z in range(fitted.shape[1]):
                    fitted[x, z] = trial[x, z]
        else:
            reach = max(length / 4, 2.0)
    return False, reach


@njit(cache=True, nogil=True, error_model="numpy")
def _sweep(
    fitted: np.ndarray,
    logs: np.ndarray,
    row_totals: np.ndarray,
    targets: np.ndarray,
    bounds: np.ndarray,
    by_input: np.ndarray,
    by_output: np.ndarray,
) -> float:
    """Match each component's margin in turn, and return the largest mismatch met."""
    height, width = fitted.shape
    sums, worst = np.zeros(len(targets)), 0.0
    for x in range(height):
        for z in range(width):
            sums[by_input[0, x] + by_output[0, z]] += fitted[x, z]
    for component in range(len(by_input)):
        for slot in range(bounds[component], bounds[component + 1]):
            worst = max(worst, abs(sums[slot] - targets[slot]))
            sums[slot] = targets[slot] / sums[slot] if sums[slot] > 0 else 0.0
            logs[slot] += np.log(sums[slot])
        # One pass scales by this component, restores the row totals, and sums for the next component.
        following = min(component + 1, len(by_input) - 1)
        for x in range(height):
            here, there, total = by_input[component, x], by_input[following, x], 0.0
            for z in range(width):
                fitted[x, z] *= sums[here + by_output[component, z]]
                total += fitted[x, z]
            scale = row_totals[x] / total
            for z in range(width):
                fitted[x, z] *= scale
                if following > component:
                    sums[there + by_output[following, z]] += fitted[x, z]
    return worst
