"""Which input sets a scan covers: all of them, or as many of the promising ones as a budget allows."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from prestruct_core.information.measuring import Measured, Meter
from prestruct_core.parallel import map_threads
from prestruct_core.steps import Progress, Steps, finish

_WORK_PER_RESULT = 300  # to list, rank and keep a set, however few the rows
_BLOCK = 150_000  # sets in memory at once
_SHORT_WORK = 3e8  # of a block that can be measured without a break to cancel
_LEADING_INPUTS = 30  # their pairs are all kept, so that a heatmap of them has no holes


@dataclass(frozen=True)
class Budget:
    work: float = math.inf  # for the sets of two or more inputs
    kept: int | None = None  # sets of each such order
    beyond_singles: bool = False  # keep those that tell most beyond their inputs alone, not most in all


@dataclass(frozen=True)
class Sweep:
    """Sets of one order, in rising order, measured against one output."""

    among: int  # all sets among so many inputs were measured
    sets: np.ndarray
    measured: Measured


def subset_blocks(items: np.ndarray, order: int) -> Iterator[np.ndarray]:
    """As `itertools.combinations`, in a few arrays.

    >>> [block.tolist() for block in subset_blocks(np.array([4, 5, 6]), 2)]
    [[[4, 5], [4, 6], [5, 6]]]
    """
    firsts = np.arange(len(items) - order + 1)
    ends = np.cumsum([math.comb(len(items) - 1 - first, order - 1) for first in firsts.tolist()])
    for group in np.split(firsts, np.flatnonzero(np.diff(ends // _BLOCK)) + 1):
        sets = group[:, None]
        for place in range(1, order):
            choices = len(items) - order + place - sets[:, -1]
            step = np.arange(choices.sum()) - np.repeat(np.cumsum(choices) - choices, choices)
            sets = np.repeat(sets, choices, axis=0)
            sets = np.column_stack([sets, sets[:, -1] + 1 + step])
        yield items.take(sets)


def sweep_orders(
    meter: Meter, inputs: Sequence[int], max_order: int, budget: Budget, message: str
) -> Steps[list[Sweep]]:
    """Orders 1 to `max_order`. Single inputs are always covered; the other orders share the budget.

    Where an order does not fit, it takes the inputs that did best in the lower orders.
    """
    variables, max_order, work_left = np.array(inputs), min(max_order, len(inputs)), budget.work
    singles = yield from meter.measure(variables[:, None], message)
    sweeps, alone = [Sweep(len(inputs), variables[:, None], singles)], np.zeros(variables.max() + 1)
    alone[variables] = singles.excess_bits
    promise, leading = alone.copy(), np.zeros(len(alone), bool)
    leading[variables[np.argsort(-alone[variables], kind="stable")[:_LEADING_INPUTS]]] = True

    def thinned(parts: list[tuple[np.ndarray, Measured]]) -> tuple[np.ndarray, Measured]:
        sets, measured = np.concatenate([sets for sets, _ in parts]), Measured.join([m for _, m in parts])
        if budget.kept is None or len(sets) <= budget.kept:
            return sets, measured
        worth = measured.excess_bits - (
            sum(alone[column] for column in sets.T) if budget.beyond_singles else 0
        )
        kept = leading[sets[:, 0]] & leading[sets[:, 1]] & (sets.shape[1] == 2)
        kept[np.argpartition(-worth, budget.kept)[: budget.kept]] = True
        places = np.flatnonzero(kept)
        return sets.take(places, axis=0), measured.take(places)

    def measure_block(block: np.ndarray) -> tuple[np.ndarray, Measured]:
        return thinned([(block, finish(meter.measure(block)))])

    for order in range(2, max_order + 1):
        count = len(inputs)
        typical = np.sort(variables)[np.linspace(0, count - 1, 5 * order, dtype=int)].reshape(order, 5).T
        work = np.mean([meter.work_per_set(sample) for sample in typical]) + _WORK_PER_RESULT
        if work_left < math.inf:
            affordable = work_left / min(2, max_order - order + 1) / work
            count = max(order, bisect_right(range(count + 1), affordable, key=partial(_comb, order)) - 1)
            work_left -= math.comb(count, order) * work
        chosen = np.sort(variables[np.argsort(-promise[variables], kind="stable")[:count]])
        parts: list[tuple[np.ndarray, Measured]] = []
        blocks, done, total = subset_blocks(chosen, order), 0, math.comb(count, order)
        doing = f"{message}, {order} at a time"
        if total > 3 * _BLOCK and work * _BLOCK < _SHORT_WORK:
            # Listing and ranking so many cheap sets is much of the work, so that is shared out too.
            for number, part in enumerate(map_threads(measure_block, blocks), 1):
                parts = [*parts, part] if budget.kept is None else [thinned([*parts, part])]
                yield Progress(doing, min(number * _BLOCK / total, 1))
        else:
            for block in blocks:
                parts.append(
                    (block, (yield from meter.measure(block, doing, done / total, len(block) / total)))
                )
                parts, done = parts if budget.kept is None else [thinned(parts)], done + len(block)
        sweeps.append(Sweep(count, *thinned(parts)))
        for column in sweeps[-1].sets.T if order < max_order else ():
            np.maximum.at(promise, column, sweeps[-1].measured.excess_bits / order)
    return sweeps


def _comb(order: int, count: int) -> int:
    return math.comb(count, order)
