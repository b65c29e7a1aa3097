"""A search's models, made ready for the lattice, the table and the plot. This runs off the GUI thread."""

from dataclasses import dataclass
from functools import cached_property
from textwrap import shorten

import pandas as pd

from prestruct_core.data.reading.declared import Declared
from prestruct_core.project.project import Project
from prestruct_core.steps import Progress, Steps
from prestruct_core.structure.components import Components, covers, members
from prestruct_core.structure.lattice import arrange
from prestruct_core.structure.notation import Notation
from prestruct_core.structure.search_options import ModelSearch
from prestruct_core.structure.structure import Structure
from prestruct_gui.views.lattice.node import Node

SPARSE = "Too few rows for so many cells: alpha and Inc.Alpha are unreliable."
UNCONVERGED = "The fit did not converge, so it may be slightly better than shown."


@dataclass(frozen=True, eq=False)
class Shown:
    search: ModelSearch
    nodes: tuple[Node, ...]  # one for each row, keyed by the model's name
    meanings: tuple[str, ...]  # each model in column names
    steps: tuple[str, ...]  # what each model gained or lost since its parent
    legend: dict[str, str]

    @property
    def models(self) -> pd.DataFrame:
        return self.search.models

    @cached_property
    def position(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.models.model.tolist())}

    @cached_property
    def parents(self) -> dict[str, str]:
        pairs = zip(self.position, self.models.parent.tolist(), strict=True)
        return {name: parent for name, parent in pairs if parent}

    def best_by(self, criterion: str) -> str:
        return self.models.model[self.models.best.str.contains(criterion)].iloc[0]

    def path_to(self, name: str) -> list[str]:
        path = [name]
        while path[-1] in self.parents:
            path.append(self.parents[path[-1]])
        return path[::-1]


def notation_of(project: Project) -> Notation:
    return Notation(project.inputs, project.outputs, Declared.of(project.table).abbreviations)


def prepare(project: Project, search: ModelSearch) -> Steps[Shown]:
    notation, upwards = notation_of(project), 1 if search.options.direction == "up" else -1
    arrange({}, ())  # so that networkx loads here, and not on the GUI thread
    parsed: dict[str, Components] = {}
    nodes, meanings, steps = [], [], []
    for row in search.models.itertuples():
        yield Progress("")
        model = parsed[row.model] = notation.parse(row.model)
        if notation.neutral:
            structure, share = None, row.Inf
            meanings.append("; ".join(map(" × ".join, notation.blocks(model))) or "all independent")
            gain = f"Keeps {share:.1%} of the information in the data."
        else:
            structure, share = notation.structure(model), row.pct_dH_DV / 100
            meanings.append(_meaning(structure))
            gain = f"Removes {share:.1%} of the uncertainty."
        steps.append(
            _step(notation, parsed[row.parent], model) if row.parent else "typed" if row.level else ""
        )
        lines = [
            shorten(meanings[-1], 400),
            row.model[:120],
            gain,
            f"dDF {row.dDF:,.6g}, dBIC {row.dBIC:,.6g}",
        ]
        lines += [SPARSE] * row.too_sparse + [UNCONVERGED] * (not row.converged)
        level = upwards * row.level
        nodes.append(Node(row.model, level, structure, f"{share:.1%}", steps[-1], share, "\n".join(lines)))
    return Shown(search, tuple(nodes), tuple(meanings), tuple(steps), notation.legend_of(parsed.values()))


def sum_of(blocks: list[tuple[str, ...]]) -> str:
    return " + ".join(map(" × ".join, blocks)) or "no input"


def _meaning(structure: Structure) -> str:
    named = len(structure.outputs) > 1
    return "; ".join(f"{output}: " * named + sum_of(blocks) for output, blocks in structure.blocks.items())


def _step(notation: Notation, parent: Components, model: Components) -> str:
    """Such as "+ age" for a new relation, "× water" for one that grew, or "− slag"."""
    grew = all(covers(model, component) for component in parent)
    larger, smaller = (model, parent) if grew else (parent, model)
    changes = sorted(component for component in larger if not covers(smaller, component))
    sign = "+" if grew else "−"
    if len(changes) != 1:
        return f"{len(changes)} changes"
    variables = changes[0] if notation.neutral else changes[0] & notation.inputs
    pieces = [component for component in smaller if covers(changes, component)]
    if len(pieces) == 1:  # one relation took in more variables, or let some go
        sign, variables = "×" if grew else "−", variables & ~pieces[0]
    names = [notation.names[variable] for variable in members(variables)]
    return f"{sign} {' × '.join(names)}" if len(names) < 5 else f"{sign} a relation of {len(names)}"
