"""A project's lattice as the window shows it, with a score for each structure."""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice, pairwise
from typing import Literal

import numpy as np
import pandas as pd

from prestruct_core.data.binning import Binned
from prestruct_core.data.repeats import repeat_groups
from prestruct_core.project.project import Project
from prestruct_core.steps import Progress, Steps
from prestruct_core.structure import lattice
from prestruct_core.structure.cross_validated import FOLDS, cross_validated_share
from prestruct_core.structure.editing import toggle_link
from prestruct_core.structure.structure import Link, Structure

View = Literal["general", "specific", "nearby"]
Blocks = tuple[tuple[str, ...], ...]

SCORED_ROWS = 4000
MAX_PATH = 30  # nodes; a longer path shows its start and its last steps
WHOLE_BLOCK = 4  # inputs; a block this small is scored by all its subsets, a larger one by its strongest
MAX_TERMS = 24  # single inputs of an output's large blocks, and as many larger sets


@dataclass(frozen=True)
class ScoredLattice:
    lattice: lattice.Lattice
    path: tuple[Structure, ...]  # the nodes that the search went through
    scores: dict[Structure, tuple[float, ...]]  # by output; it fills up from one snapshot to the next


class Scorer:
    """Scores structures on a sample of the training rows, and remembers each output's blocks."""

    def __init__(self, project: Project, binned: Binned) -> None:
        assert project.analysis
        rng = np.random.default_rng(project.settings.seed)
        sample = np.sort(rng.permutation(binned.codes.shape[1])[:SCORED_ROWS])
        weights = None if binned.weights is None else binned.weights[sample]
        self._binned = replace(binned, codes=binned.codes.take(sample, axis=1), weights=weights)
        groups = repeat_groups(project.table.iloc[project.analysis.train_rows[sample]], project.columns)
        self._folds = rng.permutation(groups.max() + 1)[groups] % FOLDS
        self._shares: dict[tuple[str, Blocks], float] = {}
        table = project.analysis.transmissions
        table = table.assign(excess=table["bits"] - table["chance_bits"], order=table["inputs"].map(len))
        table = table.sort_values("excess", ascending=False)
        alone = table[table["order"] == 1]
        self.strengths: dict[Link, float] = {
            (row.inputs[0], row.output): row.excess for row in alone.itertuples()
        }
        self._strong_sets = _strong_sets(table, len(project.inputs))

    def known(self, structure: Structure) -> tuple[float, ...] | None:
        """The share of each output's uncertainty that the structure removes, if it has been scored."""
        keys = _keys(structure)
        return tuple(self._shares[key] for key in keys) if all(key in self._shares for key in keys) else None

    def score(self, structure: Structure) -> Steps[None]:
        for key in _keys(structure):
            if key not in self._shares:
                self._shares[key] = cross_validated_share(
                    self._binned, self._terms(*key), key[0], self._folds
                )
                yield Progress("Scoring structures")

    def _terms(self, output: str, blocks: Blocks) -> list[tuple[str, ...]]:
        terms = [part for block in blocks if len(block) <= WHOLE_BLOCK for part in _subsets(block)]
        if large := [set(block) for block in blocks if len(block) > WHOLE_BLOCK]:
            inside = [s for s in self._strong_sets.get(output, ()) if any(b.issuperset(s) for b in large)]
            for order in (1, 2, 3):
                terms += islice((names for names in inside if len(names) == order), MAX_TERMS)
        return sorted(dict.fromkeys(terms), key=len)


def _keys(structure: Structure) -> list[tuple[str, Blocks]]:
    return [(output, tuple(blocks)) for output, blocks in structure.blocks.items()]


def _subsets(block: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    return (part for size in range(1, len(block) + 1) for part in combinations(block, size))


def _strong_sets(table: pd.DataFrame, inputs: int) -> dict[str, list[tuple[str, ...]]]:
    """Not those that are just the luckiest of very many: chosen on all rows, they would fool the folds."""
    rivals = table["order"].map(lambda order: float(math.comb(inputs, order)))
    strong = table[(table["p_value"] * rivals < 0.5) | (rivals <= MAX_TERMS)]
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
