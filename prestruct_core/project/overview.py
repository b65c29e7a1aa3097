"""A project's transmissions, indexed for the heatmap and judged for significance."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from prestruct_core.discovery.paper_rule import significance_limit
from prestruct_core.project.project import Project

TABLE_ORDER_UP_TO = 12  # inputs; more are listed from the most informative
MAX_PAIRED = 30


@dataclass(frozen=True, eq=False)
class Overview:
    table: pd.DataFrame  # the transmissions, with `label` (the inputs as text), `limit` and `significant`
    positions: dict[tuple[tuple[str, ...], str], int]  # of each single input and pair, by (inputs, output)
    inputs: tuple[str, ...]
    paired: dict[str, tuple[str, ...]]  # for each output, the inputs whose pairs are worth showing

    def position(self, first: str, second: str, output: str) -> int | None:
        """Of a pair in either order, or of an input alone if both are the same."""
        names = tuple(dict.fromkeys((first, second)))
        return self.positions.get((names, output), self.positions.get((names[::-1], output)))


def judged_transmissions(project: Project) -> pd.DataFrame:
    """With the `limit` on each p-value, which allows for the number of sets, and `significant`."""
    assert project.analysis
    table, inputs, outputs = project.analysis.transmissions, project.inputs, project.outputs
    order = table["inputs"].map(len)
    limits = {
        size: significance_limit(project.settings.alpha, math.comb(len(inputs), size) * len(outputs))
        for size in order.unique()
    }
    limit = order.map(limits)
    return table.assign(limit=limit, significant=table["p_value"] <= limit)


def overview(project: Project) -> Overview:
    table, inputs, outputs = judged_transmissions(project), project.inputs, project.outputs
    table["label"], order = table["inputs"].map(", ".join), table["inputs"].map(len)
    small = table[order <= 2]
    keys = zip(small["inputs"].tolist(), small["output"].tolist(), strict=True)
    positions = dict(zip(keys, np.flatnonzero(order <= 2).tolist(), strict=True))
    if len(inputs) <= TABLE_ORDER_UP_TO:
        return Overview(table, positions, inputs, dict.fromkeys(outputs, inputs))
    # A pair's merit is what it tells beyond its members, or one strong input would lift all its partners.
    excess = (table["bits"] - table["chance_bits"]).tolist()
    parts = [sum(excess[positions[(n,), out]] for n in names if names[1:]) for names, out in positions]
    small = small.assign(merit=small["bits"] - small["chance_bits"] - parts)
    small = small[small["significant"] | (order[small.index] == 1)]
    ranked = small.sort_values("merit", ascending=False)
    paired = {str(output): _names(rows)[:MAX_PAIRED] for output, rows in ranked.groupby("output")}
    return Overview(table, positions, _names(ranked), paired)


def _names(rows: pd.DataFrame) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for names in rows["inputs"].tolist() for name in names))
