"""Iterative proportional fitting, for the distribution of outputs given inputs.

The table has a row for each joint input state that occurs and a column for each joint output state. Each
component of the model has *slots*, the cells of its own margin: cell (x, z) falls in the slot
`by_input[component, x] + by_output[component, z]`. The fit is a product of one factor from each component,
scaled so that every row keeps its total.

IPF is quick while the table is well filled, but it crawls where the best fit has empty cells. From there
on, `climb` reaches the same fit by quasi-Newton steps (L-BFGS) on the logarithms of the factors.
"""

import numpy as np
from numba import njit

MEMORY = 20  # steps that `climb` learns the curvature from
_LONGEST_STEP = 8.0


@njit(cache=True, nogil=True)
def margins(observed: np.ndarray, by_input: np.ndarray, by_output: np.ndarray, slots: int) -> np.ndarray:
    totals = np.zeros(slots)
    for component in range(len(by_input)):
        for x in range(observed.shape[0]):
            for z in range(observed.shape[1]):
                totals[by_input[component, x] + by_output[component, z]] += observed[x, z]
    return totals


@njit(cache=True, nogil=True, error_model="numpy")
def sweep(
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


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})
def climb(
    fitted: np.ndarray,
    logs: np.ndarray,
    row_totals: np.ndarray,
    targets: np.ndarray,
    by_input: np.ndarray,
    by_output: np.ndarray,
    memory: np.ndarray,
    first: int,
    last: int,
    tolerance: float,
) -> float:
    """Take the steps from `first` to `last`, or until the largest mismatch is within tolerance; return that.

    `memory`, shaped (2, MEMORY, slots) and at first 0, holds past steps and what each did to the mismatches.
    """
    size, trial = len(logs), np.empty_like(fitted)
    step, ratios, shares, bends = np.zeros(size), np.ones(size), np.zeros(MEMORY), np.zeros(MEMORY)
    mismatch, curvature, after = np.empty(size), np.empty(size), np.empty(size)
    _rescale(fitted, trial, ratios, row_totals, targets, by_input, by_output, mismatch, curvature)
    current, spare, slack = fitted, trial, 1e-13 * row_totals.sum()
    for past in range(MEMORY):
        bends[past] = _dot(memory[0, past], memory[1, past])
    worst = _largest(mismatch)
    for number in range(first, last):
        if worst <= tolerance:
            break
        for slot in range(size):
            step[slot] = mismatch[slot]
        for back in range(1, min(number, MEMORY) + 1):
            past = (number - back) % MEMORY
            shares[past] = _dot(memory[0, past], step) / bends[past] if bends[past] > 0 else 0.0
            for slot in range(size):
                step[slot] -= shares[past] * memory[1, past, slot]
        newest, spread = (number - 1) % MEMORY, 0.0
        for slot in range(size):
            curvature[slot] = 1 / (curvature[slot] + worst * 1e-3)
            spread += memory[1, newest, slot] ** 2 * curvature[slot]
        scale = bends[newest] / spread if bends[newest] > 0 else 1 / len(by_input)
        for slot in range(size):
            step[slot] *= scale * curvature[slot]
        for back in range(min(number, MEMORY), 0, -1):
            past = (number - back) % MEMORY
            share = shares[past] - (_dot(memory[1, past], step) / bends[past] if bends[past] > 0 else 0.0)
            for slot in range(size):
                step[slot] += share * memory[0, past, slot]
        length = min(1.0, _LONGEST_STEP / _largest(step))
        for _ in range(30):
            for slot in range(size):
                step[slot] *= length
                ratios[slot] = np.exp(step[slot])
            loss = _rescale(
                current, spare, ratios, row_totals, targets, by_input, by_output, after, curvature
            )
            if _dot(targets, step) - loss >= -slack:
                break
            length = 0.3
        current, spare, place = spare, current, number % MEMORY
        for slot in range(size):
            memory[0, place, slot], memory[1, place, slot] = step[slot], mismatch[slot] - after[slot]
            logs[slot] += step[slot]
            mismatch[slot] = after[slot]
        bends[place], worst = _dot(memory[0, place], memory[1, place]), _largest(mismatch)
    for x in range(fitted.shape[0]):
        for z in range(fitted.shape[1]):
            fitted[x, z] = current[x, z]
    return worst


@njit(cache=True, nogil=True, error_model="numpy")
def _rescale(
    fitted: np.ndarray,
    result: np.ndarray,
    ratios: np.ndarray,
    row_totals: np.ndarray,
    targets: np.ndarray,
    by_input: np.ndarray,
    by_output: np.ndarray,
    mismatch: np.ndarray,
    curvature: np.ndarray,
) -> float:
    """Multiply all factors at once. Returns what restoring the row totals costs in log likelihood."""
    loss = 0.0
    for slot in range(len(targets)):
        mismatch[slot], curvature[slot] = targets[slot], 0.0
    for x in range(fitted.shape[0]):
        total = 0.0
        for z in range(fitted.shape[1]):
            cell = fitted[x, z]
            if cell > 0:
                for component in range(len(by_input)):
                    cell *= ratios[by_input[component, x] + by_output[component, z]]
            result[x, z] = cell
            total += cell
        loss += row_totals[x] * np.log(total / row_totals[x])
        for z in range(fitted.shape[1]):
            share = result[x, z] / total
            result[x, z] = cell = share * row_totals[x]
            if cell > 0:
                for component in range(len(by_input)):
                    slot = by_input[component, x] + by_output[component, z]
                    mismatch[slot] -= cell
                    curvature[slot] += cell * (1 - share)
    return loss


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _dot(first: np.ndarray, second: np.ndarray) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@njit(cache=True, nogil=True)
def _largest(values: np.ndarray) -> float:
    largest = 0.0
    for value in values:
        largest = max(largest, abs(value))
    return largest
