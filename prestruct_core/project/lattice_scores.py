"""A project's lattice as the window shows it, with a score for each structure."""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, islice, pairwise
from typing import Literal

import numpy as np
import pandas as pd

from prestruct_core.discovery.basis import Basis
from prestruct_core.project.project import Project
from prestruct_core.project.quick_fit import explained_share
from prestruct_core.project.stages import analysis_of, training_data
from prestruct_core.steps import Progress, Steps, finish
from prestruct_core.structure import lattice
from prestruct_core.structure.editing import toggle_link
from prestruct_core.structure.structure import Link, Structure

View = Literal["general", "specific", "nearby"]
Blocks = tuple[tuple[str, ...], ...]

SCORED_ROWS, FOLDS = 1500, 4
MAX_PATH = 30  # nodes; a longer path shows its start and its last steps
MAX_SETS = {1: 40, 2: 28, 3: 56, 4: 1}  # of each size, from one block; beyond, only the strongest
DEGREES = {1: 7, 2: 6, 3: 5, 4: 4}  # of the polynomials in a set of each size
MAX_FUNCTIONS = 36  # of one set
TAIL = 5  # standard deviations
MAX_TERMS = 100  # sets, for one output


@dataclass(frozen=True)
class ScoredLattice:
    lattice: lattice.Lattice
    path: tuple[Structure, ...]  # the nodes that the search went through
    scores: dict[Structure, tuple[float, ...]]  # by output; it fills up from one snapshot to the next


class Scorer:
    """Scores structures on a sample of the training rows, and remembers each output's blocks."""

    def __init__(self, project: Project) -> None:
        analysis, rng = analysis_of(project), np.random.default_rng(project.settings.seed)
        sample = replace(analysis, train_rows=np.sort(rng.permutation(analysis.train_rows)[:SCORED_ROWS]))
        self._data = data = finish(training_data(replace(project, analysis=sample)))
        self._basis, self._folds = Basis(data), data.folds(FOLDS, rng)
        self._places = {name: i for i, name in enumerate(data.inputs)}
        self._functions = lru_cache(4 * MAX_TERMS)(self._build)
        self._shares: dict[tuple[str, Blocks], float] = {}
        table = analysis.transmissions
        table = table.assign(excess=table["bits"] - table["chance_bits"], order=table["inputs"].map(len))
        table = table.sort_values("excess", ascending=False)
        alone = table[table["order"] == 1]
        self.strengths: dict[Link, float] = {
            (row.inputs[0], row.output): row.excess for row in alone.itertuples()
        }
        self._strong_sets = _strong_sets(table, len(project.inputs))

    def known(self, structure: Structure) -> tuple[float, ...] | None:
        """The share of each output's variation that the structure explains, if it has been scored."""
        keys = _keys(structure)
        return tuple(self._shares[key] for key in keys) if all(key in self._shares for key in keys) else None

    def score(self, structure: Structure) -> Steps[None]:
        for key in _keys(structure):
            if key not in self._shares:
                self._shares[key] = self._share(*key)
                yield Progress("Scoring structures")

    def _share(self, output: str, blocks: Blocks) -> float:
        terms = dict.fromkeys(
            term for size in MAX_SETS for b in blocks for term in self._sets(output, b, size)
        )
        built = [self._functions(term) for term in islice(terms, MAX_TERMS)]
        if not built:
            return 0.0
        functions, degrees = map(np.concatenate, zip(*built, strict=True))
        functions = functions[np.argsort(degrees, kind="stable")]
        return explained_share(functions, self._data.targets_of([output]), self._data.weights, self._folds)

    def _sets(self, output: str, block: tuple[str, ...], size: int) -> Iterator[tuple[str, ...]]:
        if math.comb(len(block), size) <= MAX_SETS[size]:
            return combinations(block, size)
        members, strong = set(block), self._strong_sets.get(output, ())
        return islice((s for s in strong if len(s) == size and members.issuperset(s)), MAX_SETS[size])

    def _build(self, names: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
        """A set's polynomials, and their degrees. Their tails are cut, or a few rows would decide the fit."""
        inputs = tuple(sorted(self._places[name] for name in names))
        functions, degrees = self._basis.term(inputs, DEGREES[len(inputs)], MAX_FUNCTIONS)
        return np.where((degrees > 1)[:, None], functions.clip(-TAIL, TAIL), functions), degrees


def _keys(structure: Structure) -> list[tuple[str, Blocks]]:
    return [(output, tuple(blocks)) for output, blocks in structure.blocks.items()]


def _strong_sets(table: pd.DataFrame, inputs: int) -> dict[str, list[tuple[str, ...]]]:
    """Not those that are just the luckiest of very many: chosen on all rows, they would fool the folds."""
    rivals = table["order"].map(lambda order: float(math.comb(inputs, order)))
    strong = table[(table["p_value"] * rivals < 0.5) | (rivals <= 2 * MAX_SETS[2])]
    return {str(output): list(rows["inputs"]) for output, rows in strong.groupby("output")}


def scored_lattice(
    scorer: Scorer, view: View, path: Sequence[Structure], chosen: Structure, neighbours: int
) -> Steps[None]:
    """Yields a `ScoredLattice` at once, and again as its scores come in, the chosen structure's first."""
    path = lattice.without_detours(path)
    if view == "nearby":
        path = path if len(path) <= MAX_PATH else [path[0], *path[1 - MAX_PATH :]]
        nodes = _nearby(path, chosen, _toggles(scorer, chosen, neighbours))
    else:
        nodes, path = _whole_lattice(scorer, view, path, chosen)
    scores = {node: known for node in nodes.levels if (known := scorer.known(node))}
    yield ScoredLattice(nodes, tuple(path), dict(scores))
    for node in (chosen, *reversed(path), *nodes.levels):
        if node not in scores:
            yield from scorer.score(node)
            scores[node] = scorer.known(node) or ()
            yield ScoredLattice(nodes, tuple(path), dict(scores))


def _nearby(path: Sequence[Structure], chosen: Structure, toggles: Sequence[Link]) -> lattice.Lattice:
    """The path in one column, a step to a level, with a chosen structure that is not on it after its end.

    In a second column, as level with the chosen one as the path's ends allow, it has one link toggled.
    """
    trail = list(dict.fromkeys([*path, chosen]))
    if len(trail[0].links) > len((path or trail)[-1].links):
        trail.reverse()
    levels = {node: level for level, node in enumerate(trail)}
    neighbours = [node for link in toggles if (node := toggle_link(chosen, link)) not in levels]
    top = min(max(levels[chosen] + len(neighbours) // 2, len(neighbours) - 1), len(trail) - 1)
    return lattice.Lattice(
        levels | {node: top - i for i, node in enumerate(neighbours)},
        (*pairwise(trail[::-1]), *((chosen, node) for node in neighbours)),
        dict.fromkeys(trail, 0) | dict.fromkeys(neighbours, 1),
    )


def _toggles(scorer: Scorer, chosen: Structure, count: int) -> list[Link]:
    """The strongest links that it lacks, and the weakest that it has."""
    links = chosen.links
    lacking = (link for link in scorer.strengths if link not in links)
    weakest = (link for link in reversed(scorer.strengths) if link in links)
    return [*islice(lacking, count), *islice(weakest, count)]


def _whole_lattice(
    scorer: Scorer, view: View, path: list[Structure], chosen: Structure
) -> tuple[lattice.Lattice, list[Structure]]:
    """The chosen structure, or else one of the path, stands for the node with its links or general form."""

    def identity(structure: Structure) -> Hashable:
        return lattice.general_form(structure) if view == "general" else structure.links

    def merit(structure: Structure) -> float:
        return math.fsum(scorer.strengths[link] for link in structure.links)

    names = chosen.inputs, chosen.outputs
    whole = lattice.general_lattice(*names, merit) if view == "general" else lattice.specific_lattice(*names)
    preferred = {identity(structure): structure for structure in (*path, chosen)}
    stand_ins = {node: preferred.get(identity(node), node) for node in whole.levels}
    return lattice.substitute(whole, stand_ins), lattice.without_detours(preferred[identity(s)] for s in path)
