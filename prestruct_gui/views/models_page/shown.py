"""A search's models, made ready for the lattice, the table and the plot. This runs off the GUI thread."""

from dataclasses import dataclass
from functools import cached_property
from textwrap import shorten

import pandas as pd

from prestruct_core.data.reading.declared import Declared
from prestruct_core.project.project import Project
from prestruct_core.steps import Progress, Steps
from prestruct_core.structure.lattice import arrange
from prestruct_core.structure.notation import Notation
from prestruct_core.structure.search_options import ModelSearch
from prestruct_gui.views.lattice.node import Node

SPARSE = "Too few rows for so many cells: alpha and Inc.Alpha are unreliable."
UNCONVERGED = "The fit did not converge, so it may be slightly better than shown."


@dataclass(frozen=True, eq=False)
class Shown:
    search: ModelSearch
    nodes: tuple[Node, ...]  # one for each row, keyed by the model's name
    meanings: tuple[str, ...]  # each model in column names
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
    nodes, meanings = [], []
    for row in search.models.itertuples():
        yield Progress("")
        model = notation.parse(row.model)
        if notation.neutral:
            structure, share = None, row.Inf
            meaning = (
                "; ".join(" × ".join(block) for block in notation.blocks(model)) or "All are independent"
            )
            gain = f"Keeps {share:.1%} of the information in the data."
        else:
            structure, share = notation.structure(model), row.pct_dH_DV / 100
            meaning = "; ".join(
                f"{output} from {' + '.join(' × '.join(block) for block in blocks) or 'nothing'}"
                for output, blocks in structure.blocks.items()
            )
            gain = f"Removes {share:.1%} of the uncertainty."
        lines = [row.model[:120], shorten(meaning, 400), gain, f"dDF {row.dDF:,.6g}, dBIC {row.dBIC:,.6g}"]
        lines += [SPARSE] * row.too_sparse + [UNCONVERGED] * (not row.converged)
        caption = row.model if notation.neutral else f"dBIC {row.dBIC:,.0f}" if abs(row.dBIC) < 1e6 else ""
        nodes.append(
            Node(row.model, upwards * row.level, structure, f"{share:.1%}", caption, share, "\n".join(lines))
        )
        meanings.append(meaning)
    return Shown(search, tuple(nodes), tuple(meanings), notation.legend_of(search.models.model))
