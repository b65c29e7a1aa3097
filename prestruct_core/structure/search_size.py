"""Refusing, before it starts, a search that would not finish."""

import math
import statistics
from dataclasses import replace

from prestruct_core.errors import UserError
from prestruct_core.information.fit import MAX_CELLS
from prestruct_core.structure.search_options import SearchOptions
from prestruct_core.structure.system import System

MAX_MODELS = 1_000_000  # tried in one search
MAX_WORK = 1e12  # visits to a row or a cell: about a quarter of an hour of one core
_ALL_MODELS = (2, 3, 6, 20, 168, 7581, 7_828_354)  # Dedekind's numbers, by the number of variables


def check_size(system: System, options: SearchOptions) -> None:
    if _fits(system, options):
        return
    advice = "Search up, choose loopless models, or use fewer inputs"
    if options.direction == "up":
        advice = (
            "Use fewer inputs"
            if options.kind == "loopless"
            else "Choose loopless models, or use fewer inputs"
        )
    for levels in dict.fromkeys(
        [options.levels, min(options.levels, 7), *range(min(options.levels, 6), 1, -1)]
    ):
        width = options.width
        while width and not _fits(system, replace(options, width=width, levels=levels)):
            width //= 2
        if width >= min(options.width, 3):
            lowered = {"width": (width, options.width), "levels": (levels, options.levels)}
            advice = "Lower " + " and ".join(
                f"the {n} to {new}" for n, (new, old) in lowered.items() if new < old
            )
            break
    raise UserError(f"This search is too large to finish. {advice}.")


def _fits(system: System, options: SearchOptions) -> bool:
    neutral, kind, down = system.notation.neutral, options.kind, options.direction == "down"
    n = len(system.notation.names) - len(system.outputs)
    sizes = system.train.states.tolist()
    states, rows = statistics.geometric_mean(sizes[:n]), system.train.codes.shape[1]
    pairs, small = math.comb(n, 2) + 1, min(n, 60)
    height, lattice = {
        "all": (2**small, _ALL_MODELS[n] if n < len(_ALL_MODELS) else math.inf),
        "loopless": (pairs, 2 ** min(pairs, 60)) if neutral else (n, 2**small),
        "disjoint": (2 * n, math.factorial(small + 1)),
        "chain": (n, 2 * math.factorial(small)),
    }[kind]
    whole_chains = down and kind == "chain"
    levels = height if whole_chains else min(options.levels, height)
    if kind == "chain":
        steps = 2 * n
    elif down:
        steps = (
            2 ** (small - 1)
            if kind == "disjoint"
            else pairs
            if neutral and kind == "loopless"
            else n + levels
        )
    else:
        steps = pairs if neutral else n + (kind != "loopless") * min(levels, n) ** 2 // 4
    tried = min(
        lattice, steps * (1 + min(options.width, MAX_MODELS) * (levels - 1)) + (kind == "chain") * pairs
    )
    used = n if down else min(n, 2 + levels // 2)  # variables in a typical model
    work = 30_000.0 + rows * (used if down or neutral else 1)
    if kind == "all" or (kind != "loopless" and not neutral):
        components = n + levels if down and kind != "disjoint" else 1 + levels // 2
        cells = states ** min(used, 60)
        if neutral and down and cells > MAX_CELLS:
            return False
        cells = cells if neutral and down else min(cells, rows) * max(sizes[n:], default=1)
        work += 200_000 + 5 * rows + components * (30 * cells + 100 * components)
    tried *= max(len(system.outputs), 1)
    return tried <= MAX_MODELS and tried * work <= MAX_WORK
