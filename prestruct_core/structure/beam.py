"""Beam search: from each kept model try every step, and keep the best few.

Each output has a part of its own, and their scores add up. In one level every output takes a step or stays.
"""

import heapq
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from prestruct_core.information.fit import Fit, TooLargeError
from prestruct_core.information.sharing import share_out
from prestruct_core.steps import Progress, Steps
from prestruct_core.structure.components import Components, union
from prestruct_core.structure.moves import Moves
from prestruct_core.structure.scores import as_number
from prestruct_core.structure.screening import screen
from prestruct_core.structure.search_options import SearchOptions
from prestruct_core.structure.system import System

Parts = tuple[Components, ...]


class Beam:
    def __init__(self, system: System, options: SearchOptions) -> None:
        self._system, self._options = system, options
        neutral = system.notation.neutral
        variables = system.notation.everything if neutral else system.inputs
        self._moves = Moves(options.kind, variables, neutral)
        self._outputs: Sequence[int | None] = system.outputs or [None]
        self._penalty = {"bic": math.log(system.total), "aic": 2.0, "information": 0.0}[options.criterion]
        self._costs: list[dict[Components, tuple[float, float]]] = [{} for _ in self._outputs]
        self._jumps: list[list[int]] = [[] for _ in self._outputs]
        self._start = (frozenset({variables} if options.direction == "down" else ()),) * len(self._outputs)
        self.kept: dict[Parts, Parts] = {
            self._start: self._start
        }  # this level's models, each with its parent
        self._seen = {self._start}
        self.notes: set[str] = set()

    def model(self, parts: Parts) -> Components:
        return frozenset().union(*(self._model(i, part) for i, part in enumerate(parts)))

    def prepare(self) -> Steps[None]:
        options = self._options
        if options.screen and options.direction == "up" and options.kind != "chain":
            for i, output in enumerate(self._outputs):
                penalty = max(self._penalty or math.log(self._system.total), 2.0)
                self._jumps[i], note = yield from screen(self._system, output, penalty)
                self.notes.add(note)

    def advance(self, may_stay: bool = True) -> Steps[None]:
        """Replace `kept` by the next level, which is empty at the end of the lattice."""
        options = self._options
        if (options.kind, options.direction) == ("chain", "down") and self._start in self.kept:
            chains = [
                chain for chain in (yield from self._whole_chains()) if chain != self._start and any(chain)
            ]
            if chains:
                self.kept = dict.fromkeys(chains, self._start)
                return
        steps: list[dict[Components, list[Components]]] = [{} for _ in self._outputs]
        for i in range(len(self._outputs)):
            for part in dict.fromkeys(parts[i] for parts in self.kept):
                steps[i][part] = [part] * may_stay + self._steps(i, part)
                yield from self._rate_steps(i, part, steps[i][part])
        found: dict[Parts, tuple[tuple[float, float], Parts]] = {}
        for parent in self.kept:
            for cost, parts in self._best_combinations([steps[i][part] for i, part in enumerate(parent)]):
                if parts not in self._seen and cost[0] < math.inf:
                    found.setdefault(parts, (cost, parent))
            yield Progress("Choosing models")
        best = heapq.nsmallest(options.width, found, key=lambda parts: found[parts][0])
        self.kept = {parts: found[parts][1] for parts in best}
        self._seen.update(best)

    def _model(self, i: int, part: Components) -> Components:
        output = self._outputs[i]
        return part if output is None else frozenset(inputs | 1 << output for inputs in part)

    def _steps(self, i: int, part: Components) -> list[Components]:
        if self._options.direction == "down":
            return list(self._moves.down(part))
        jumps = filter(None, (self._moves.adding(part, mask) for mask in self._jumps[i]))
        return list(dict.fromkeys([*self._moves.up(part), *jumps]))

    def _rate_steps(self, i: int, origin: Components, steps: list[Components]) -> Steps[None]:
        system, output, start = self._system, self._outputs[i], None
        steps = [step for step in steps if step not in self._costs[i]]
        yield Progress("Fitting")
        if output is not None:
            yield from system.count_ahead(output, [union(s) for s in steps if len(s) == 1], union(origin))
            if origin and self._options.direction == "up" and any(len(step) > 1 for step in steps):
                start = yield from system.fit(self._model(i, origin), exact=False)
        fit = partial(system.fit, exact=False, start=start)
        yield from share_out([self._rate(i, step, fit) for step in steps])

    def _rate(self, i: int, part: Components, fit: Callable[[Components], Steps[Fit]]) -> Steps[None]:
        """A part's cost: its criterion, turned so that less is better; and its freedom, to settle ties."""
        model = self._model(i, part)
        degrees = min(as_number(self._system.degrees(model)), 1e300)
        try:
            statistic = (
                yield from self._system.gain(model, fit, exact=False)
            ).bits * self._system.statistic_per_bit
        except TooLargeError:
            statistic = -math.inf
            self.notes.add("Some models were passed over, because their tables would not fit in memory.")
        self._costs[i][part] = (round(self._penalty * degrees - statistic, 6), degrees)

    def _best_combinations(self, choices: list[list[Components]]) -> list[tuple[tuple[float, float], Parts]]:
        best: list[tuple[tuple[float, float], Parts]] = [((0.0, 0.0), ())]
        room = 2 * self._options.width + self._options.levels  # some will have been seen already
        for costs, parts in zip(self._costs, choices, strict=True):
            cheapest = sorted(parts, key=costs.__getitem__)
            sums = (
                ((cost + costs[part][0], degrees + costs[part][1]), (*chosen, part))
                for rank, ((cost, degrees), chosen) in enumerate(best, 1)
                for part in cheapest[: room // rank]
            )
            best = sorted(sums, key=lambda entry: entry[0])[:room]
        return best

    def _whole_chains(self) -> Steps[list[Parts]]:
        """No chain is one step below the top, so the way down starts with the best full chains."""
        upwards = Beam(self._system, replace(self._options, direction="up"))
        for _ in range(union(self._start[0]).bit_count() - 1):
            yield from upwards.advance(may_stay=False)
        return list(upwards.kept)
