"""Pairs and triples of inputs that tell more together than apart, which a step at a time would miss."""

import numpy as np

from prestruct_core.information.input_sets import Budget, Sweep, sweep_orders
from prestruct_core.steps import Steps
from prestruct_core.structure.components import mask_of
from prestruct_core.structure.system import System

_WORK = 2e10  # for all outputs: some 15 seconds of one core
_CANDIDATES, _KEPT = 50_000, 8


def screen(system: System, output: int | None, penalty: float) -> Steps[tuple[list[int], str]]:
    """The best sets for an output, or for a neutral system; and what could not be covered.

    `penalty` is the price of a degree of freedom, in units of dLR.
    """
    count = len(system.notation.names) - len(system.outputs)
    # In a neutral system each variable takes its turn as the output of pairs of earlier ones.
    turns = [(last, last) for last in range(2, count)] if output is None else [(output, count)]
    found, left_out = [], False
    for target, inputs in turns:
        budget = Budget(_WORK / max(len(turns), len(system.outputs)), _CANDIDATES, beyond_singles=True)
        meter = system.meter(target)
        sweeps = yield from sweep_orders(
            meter, range(inputs), 2 if output is None else 3, budget, "Screening"
        )
        left_out |= sweeps[-1].among < inputs
        values = [s.measured.bits * system.statistic_per_bit - penalty * s.measured.df for s in sweeps]
        for order in range(1, len(sweeps)):
            synergy = values[order] - _apart(sweeps, values, order)
            best = np.flatnonzero((synergy > 0) & (values[order] > 0))
            for place in best[np.argsort(-synergy[best], kind="stable")[:_KEPT]]:
                mask = mask_of(sweeps[order].sets[place].tolist())
                found.append((-synergy[place], mask | 1 << target if output is None else mask))
    note = "There were too many pairs or triples to screen them all; the most informative inputs were taken."
    return [mask for _, mask in sorted(found)[:_KEPT]], note if left_out else ""


def _apart(sweeps: list[Sweep], values: list[np.ndarray], order: int) -> np.ndarray:
    """For each set, the most that one of its inputs and the rest of it are worth as separate components."""
    sets, count = sweeps[order].sets, len(values[0])
    alone = np.maximum(values[0], 0)
    if order == 1:
        return alone[sets].sum(axis=1)
    pairs = sweeps[1].sets @ [count, 1]  # rising
    worth = np.maximum(values[1], alone[sweeps[1].sets].sum(axis=1))
    best = np.zeros(len(sets))
    for single in range(3):
        keys = np.delete(sets, single, axis=1) @ [count, 1]
        places = np.minimum(pairs.searchsorted(keys), len(pairs) - 1)
        best = np.maximum(best, alone[sets[:, single]] + np.where(pairs[places] == keys, worth[places], 0))
    return best
