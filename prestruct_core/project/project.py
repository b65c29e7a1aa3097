"""Everything about one piece of work, as an immutable value."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import pandas as pd

from prestruct_core.data.columns import Column, names_with_role
from prestruct_core.data.examples import Recipe
from prestruct_core.data.reading.result import ReadOptions
from prestruct_core.discovery.suggestion import Constraints, Suggestion
from prestruct_core.experiments.results import Experiments
from prestruct_core.network.options import NetworkOptions
from prestruct_core.project.guide import Guide
from prestruct_core.project.results import Analysis, Comparison
from prestruct_core.structure.search_options import ModelSearch
from prestruct_core.structure.structure import Relation, Structure


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    held_out: float = 0.25  # share of the rows
    split: Literal["random", "position", "column"] = "random"
    split_column: str | None = None
    test_rows: int = 0  # the table's last rows, when its file marked them as the test rows
    bins: int = 5
    binning: Literal["auto", "uniform", "quantile", "kmeans"] = "auto"
    max_order: int = 3
    alpha: float = 0.05
    method: Literal["auto", "paper"] = "auto"


@dataclass(frozen=True, eq=False)
class Project:
    """What the user chose, and the results that are current for it. Change it with `edit`."""

    name: str
    table: pd.DataFrame
    columns: tuple[Column, ...]
    settings: Settings = field(default_factory=Settings)
    constraints: Constraints = field(default_factory=Constraints)
    chosen: Structure | None = None  # None follows the suggestion
    sizes: tuple[tuple[Relation, int], ...] = ()  # hidden units of the blocks that the user resized
    network: NetworkOptions = field(default_factory=NetworkOptions)
    read_options: ReadOptions | None = None  # its gap codes hold for new rows too
    recipe: Recipe | None = None  # of a generated table
    guide: Guide | None = None
    search: ModelSearch | None = None
    experiments: Experiments = field(default_factory=Experiments)
    analysis: Analysis | None = None
    suggestion: Suggestion | None = None
    comparison: Comparison | None = None

    @property
    def inputs(self) -> tuple[str, ...]:
        return names_with_role(self.columns, "input")

    @property
    def outputs(self) -> tuple[str, ...]:
        return names_with_role(self.columns, "output")

    @property
    def structure(self) -> Structure | None:
        return self.chosen or (self.suggestion.structure if self.suggestion else None)

    def edit(self, **changes: Any) -> "Project":
        """A copy with these fields changed, and without the results that the change makes stale."""
        new = replace(self, **changes)
        if (new.inputs, new.outputs) != (self.inputs, self.outputs):
            inputs, outputs = set(new.inputs), set(new.outputs)
            required, forbidden = (
                frozenset((name, output) for name, output in links if name in inputs and output in outputs)
                for links in (new.constraints.required, new.constraints.forbidden)
            )
            new = replace(new, chosen=changes.get("chosen"), constraints=Constraints(required, forbidden))
        other_method = replace(new.settings, method=self.settings.method, alpha=self.settings.alpha)
        data = new.table is not self.table or new.columns != self.columns or other_method != self.settings
        search = data or new.settings != self.settings or new.constraints != self.constraints
        new = replace(new, analysis=None, search=None) if data else new
        new = replace(new, suggestion=None) if search else new
        structure = new.structure != self.structure
        training = search or (new.sizes, new.network) != (self.sizes, self.network)
        experiments = new.experiments.after(data=data, structure=structure, training=training)
        return replace(
            new, experiments=experiments, comparison=None if structure or training else new.comparison
        )
