"""Networks decide between the blocks that the search found and coarser structures, up to the dense one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import networkx as nx
import numpy as np

from prestruct_core.network.options import Style
from prestruct_core.network.trials import Trials
from prestruct_core.steps import Steps
from prestruct_core.structure.structure import Relation, Structure

Sizes = tuple[tuple[Relation, int], ...]


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    structure: Structure
    style: Style
    errors: dict[str, np.ndarray]

    @property
    def total(self) -> float:
        return float(sum(rows.sum() for rows in self.errors.values()))


def coarser_structures(found: Structure, everything: Structure) -> dict[str, Structure]:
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
        "dense": everything,
    }


def hold_contest(trials: Trials, structures: dict[str, Structure], sizes: Sizes) -> Steps[list[Entry]]:
    entries = []
    tried: dict[Style, list[str]] = {"smooth": list(structures), "sharp": ["found", "union", "dense"]}
    for style, names in tried.items():
        for name in names:
            errors = yield from trials.errors(structures[name], style, sizes if style == "smooth" else ())
            entries.append(Entry(name, structures[name], style, errors))
    return entries


def winners(entries: Sequence[Entry]) -> dict[str, Entry]:
    """For each output, the entry whose blocks it keeps. They have one style, as they become one network."""
    chosen = [_winners([entry for entry in entries if entry.style == style]) for style in ("smooth", "sharp")]
    return min(chosen, key=lambda won: sum(entry.errors[output].sum() for output, entry in won.items()))


def _winners(entries: Sequence[Entry]) -> dict[str, Entry]:
    won = dict.fromkeys(entries[0].structure.outputs, entries[0])
    for output in won:
        for entry in entries[1:]:
            gains = won[output].errors[output] - entry.errors[output]
            if (
                gains.sum()
                > (0.5 if entries[0].structure.blocks[output] else 3) * gains.std() * len(gains) ** 0.5
            ):
                won[output] = entry
    return won
