"""Which input sets a scan covers: all of them, or as many of the promising ones as a budget allows."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from prestruct_core.information.measuring import Measured, Meter
from prestruct_core.steps import Steps

_WORK_PER_RESULT = 300  # to list, rank and keep a set, however few the rows


@dataclass(frozen=True)
class Sweep:
    """All sets of one order among some of the inputs, measured against one output."""

    among: np.ndarray  # the most informative first, where they are not all the inputs
    sets: np.ndarray
    measured: Measured


def subsets(items: np.ndarray, order: int) -> np.ndarray:
    """As `itertools.combinations`, in an array.

    >>> subsets(np.array([4, 5, 6]), 2).tolist()
    [[4, 5], [4, 6], [5, 6]]
    """
    sets = np.arange(len(items) - order + 1)[:, None]
    for place in range(1, order):
        choices = len(items) - order + place - sets[:, -1]
        step = np.arange(choices.sum()) - np.repeat(np.cumsum(choices) - choices, choices)
        sets = np.repeat(sets, choices, axis=0)
        sets = np.column_stack([sets, sets[:, -1] + 1 + step])
    return items[sets]


def sweep_orders(
    meter: Meter, inputs: Sequence[int], max_order: int, budget: float, message: str
) -> Steps[list[Sweep]]:
    """Orders 1 to `max_order`. Single inputs are always covered; the other orders share the budget.

    Where an order does not fit, it takes the inputs that did best in the lower orders.
    """
    variables = np.array(inputs)
    promise = np.full(variables.max() + 1, -np.inf)
    sweeps = []
    max_order = min(max_order, len(inputs))
    for order in range(1, max_order + 1):
        ranked = variables[np.argsort(-promise[variables], kind="stable")]
        count = len(inputs)
        if order > 1 and budget < math.inf:
            typical = np.random.default_rng(0).choice(variables, (9, order))
            work = np.mean([meter.work_per_set(inputs) for inputs in typical]) + _WORK_PER_RESULT
            affordable = budget / min(2, max_order - order + 1) / work
            count = max(
                order, bisect_right(range(count + 1), affordable, key=lambda n: math.comb(n, order)) - 1
            )
            budget -= math.comb(count, order) * work
        sets = subsets(np.sort(ranked[:count]), order)
        steps = meter.measure(sets, f"{message}, {order} at a time" if order > 1 else message)
        sweeps.append(Sweep(ranked[:count], sets, measured := (yield from steps)))
        if budget < math.inf:
            excess = (measured.bits - measured.chance_bits) / order
            for place in range(order):
                np.maximum.at(promise, sets[:, place], excess)
    return sweeps
