"""Networks decide between the blocks that the search found and coarser structures, up to the dense one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import networkx as nx
import numpy as np

from prestruct_core.network.options import Style
from prestruct_core.network.plan import Plan
from prestruct_core.network.trials import Errors, Trials, total
from prestruct_core.steps import Steps
from prestruct_core.structure.structure import Relation, Structure

Sizes = tuple[tuple[Relation, int], ...]

# The standard errors by which a coarser structure must win. Below 0, the finer one has to prove itself.
USUAL_BAR = 1.0
EMPTY_BAR = 2.5  # the search found nothing at all
TANGLE_BAR = -2.5  # blocks that overlap so much that they are no simpler than one
DROPPING_BAR = -1.5  # an input was dropped that tells something about the output
SLACK = 0.03  # the share of the error that simplicity is worth
NUMBER_FLOOR, CLASS_FLOOR = 1e-3, 0.02  # added to the error in that share, so that nearly perfect fits tie
SHARED = ("hopeful", "dense")  # all outputs take these together, or none does
ROUT = 0.7  # of the dense network's error: the contest ends early


@dataclass(frozen=True, eq=False)
class Outcome:
    """Each output's blocks and errors, and what was done to the search's blocks to reach them."""

    structure: Structure
    merges: dict[str, str]
    style: Style
    errors: Errors


@dataclass(frozen=True)
class Result:
    found: Outcome
    winner: Outcome
    dense_style: Style | None  # None if the contest ended before both were tried


class Contest:
    def __init__(
        self, trials: Trials, found: Structure, hopeful: Structure, everything: Structure, sizes: Sizes
    ) -> None:
        """`hopeful` is `everything` without the inputs that show no sign of mattering."""
        self._trials, self._sizes = trials, sizes
        self._structures = {**_coarser_structures(found), "hopeful": hopeful, "dense": everything}
        cases = trials.data.weights.sum()
        self._floors = {
            target.column: cases * (CLASS_FLOOR if target.labels else NUMBER_FLOOR)
            for target in trials.data.encoding.targets
        }

    def run(self, drops_information: bool) -> Steps[Result]:
        merges = ("found", "cliques", "components", "union")
        # These are needed whatever happens, so they share the cores.
        sure = [self._plan("dense", "sharp"), self._plan("found", "sharp")]
        yield from self._trials.errors([*(self._plan(name, "smooth") for name in merges), *sure])
        smooth = yield from self._finest(merges, "smooth")
        dense = yield from self._try("dense", "sharp")
        rout = total(smooth.errors) < ROUT * total(dense.errors) and "union" not in smooth.merges.values()
        sharp = yield from self._finest(("found",) if rout else ("found", "union"), "sharp")
        winner = sharp if self._beats(sharp.errors, smooth.errors, USUAL_BAR, slack=0) else smooth
        found = yield from self._try("found", winner.style)
        if rout:
            return Result(found, winner, None)
        dense = yield from self._try("dense", (yield from self._trials.best_style(dense.structure)))
        coarse = dense
        if drops_information:
            hopeful = yield from self._try("hopeful", dense.style)
            coarse = dense if self._beats(dense.errors, hopeful.errors, USUAL_BAR, slack=0) else hopeful
        bar = DROPPING_BAR if drops_information else USUAL_BAR
        bar = bar if winner.structure.relations else EMPTY_BAR
        if winner.structure == coarse.structure or self._beats(coarse.errors, winner.errors, bar):
            winner = dense if coarse.structure == dense.structure else coarse
        return Result(found, winner, dense.style)

    def _plan(self, name: str, style: Style) -> Plan:
        sizes = self._sizes if style == "smooth" and name not in SHARED else ()
        return self._trials.plan(self._structures[name], style, sizes)

    def _try(self, name: str, style: Style) -> Steps[Outcome]:
        (errors,) = yield from self._trials.errors([self._plan(name, style)])
        return Outcome(self._structures[name], dict.fromkeys(errors, name), style, errors)

    def _finest(self, names: Sequence[str], style: Style) -> Steps[Outcome]:
        """For each output, the finest blocks that no coarser ones beat."""
        first = yield from self._try(names[0], style)
        structure, merges, errors = first.structure, dict(first.merges), dict(first.errors)
        for name in names[1:]:
            rival = yield from self._try(name, style)
            for output, blocks in rival.structure.blocks.items():
                held = structure.blocks[output]
                bar, slack = (TANGLE_BAR, 0) if _is_tangle(held) else (USUAL_BAR, SLACK)
                if blocks != held and self._beats({output: rival.errors[output]}, errors, bar, slack):
                    structure = structure.with_blocks(output, blocks)
                    merges[output], errors[output] = name, rival.errors[output]
        return Outcome(structure, merges, style, errors)

    def _beats(self, rival: Errors, holder: Errors, bar: float, slack: float = SLACK) -> bool:
        gains = np.sum([holder[output] - rows for output, rows in rival.items()], axis=0)
        worth = slack * total(rival) + SLACK * sum(self._floors[output] for output in rival)
        return bool(gains.sum() > bar * gains.std() * len(gains) ** 0.5 + worth)


def _is_tangle(blocks: Sequence[Sequence[str]]) -> bool:
    inputs = len(set().union(*blocks))
    return sum(map(len, blocks)) - inputs > max(inputs / 2, 3)


def _coarser_structures(found: Structure) -> dict[str, Structure]:
    """From the finest to the coarsest, by what was done to reach each."""

    def regrouped(groups: Mapping[str, Iterable[Iterable[str]]]) -> Structure:
        return Structure.from_blocks(found.inputs, groups)

    graphs = {output: nx.Graph() for output in found.outputs}
    for output, blocks in found.blocks.items():
        for block in blocks:
            graphs[output].update(nx.complete_graph(block))
    return {
        "found": found,
        "cliques": regrouped({output: nx.find_cliques(graph) for output, graph in graphs.items()}),
        "components": regrouped({output: nx.connected_components(graph) for output, graph in graphs.items()}),
        "union": regrouped({output: [graph.nodes] for output, graph in graphs.items()}),
    }
