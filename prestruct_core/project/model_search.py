"""Reconstructability Analysis of a project: on its training rows, with its bins."""

import numpy as np
import pandas as pd

from prestruct_core.information.sample import take_sample
from prestruct_core.project.project import Project
from prestruct_core.project.stages import split_project
from prestruct_core.steps import Progress, Steps
from prestruct_core.structure.scores import score_steps
from prestruct_core.structure.search import with_best
from prestruct_core.structure.search_options import ModelSearch
from prestruct_core.structure.system import System


def system_of(project: Project) -> Steps[System]:
    """A neutral system predicts nothing, so it holds out no rows but those that its file marks."""
    yield Progress("Binning")
    split, settings = None, project.settings
    if project.outputs:
        analysis = project.analysis
        split = (analysis.train_rows, analysis.test_rows) if analysis else split_project(project)
    return System(
        (yield from take_sample(project.table, project.columns, settings.bins, settings.binning, split))
    )


def add_model(system: System, search: ModelSearch, text: str) -> Steps[tuple[ModelSearch, str]]:
    """The search with a typed model added at the level nearest in complexity; and the model's name."""
    name, models = system.notation.name(system.notation.parse(text)), search.models
    if len(models) and name in set(models.model):
        return search, name
    added = yield from score_steps(system, [name], search.options.reference)
    nearest = np.nan_to_num(abs(models.complexity - added.complexity[0])).argmin() if len(models) else None
    added.insert(1, "level", 1 if nearest is None else max(models.level.iloc[nearest], 1))
    added = added.assign(inc_alpha=np.nan, parent="")
    models = pd.concat([models, added], ignore_index=True) if len(models) else added
    return ModelSearch(search.options, with_best(models, system.total), search.coverage), name
