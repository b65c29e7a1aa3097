"""The one pipeline of the window, the command line and the estimators: analyse, suggest, compare."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from prestruct_core.data.fit_encoding import check_outputs_vary, fit_encoding
from prestruct_core.data.roles import check_classes
from prestruct_core.data.splitting import split_rows
from prestruct_core.discovery.suggestion import Suggestion
from prestruct_core.errors import UserError
from prestruct_core.network.model import Model
from prestruct_core.network.plan import Plan, plan_network
from prestruct_core.project.project import Project
from prestruct_core.project.results import Analysis
from prestruct_core.steps import Progress, Steps
from prestruct_core.structure.structure import Structure

if TYPE_CHECKING:
    from prestruct_core.data.binning import Binned
    from prestruct_core.network.dataset import Dataset


def analyse(project: Project) -> Steps[Project]:
    """Split the rows; learn the scaling, the bins and the transmissions from the training rows."""
    from prestruct_core.information.transmission import scan

    project = yield from prepare(project)
    binned = yield from training_bins(project)
    table = yield from scan(binned, project.inputs, project.outputs, project.settings.max_order)
    return replace(
        project, analysis=replace(analysis_of(project), transmissions=table, coverage=table.attrs["coverage"])
    )


def prepare(project: Project) -> Steps[Project]:
    """`analyse` without the transmissions, which no network needs."""
    if not project.outputs:
        raise UserError("Mark at least one column as an output.")
    if not project.inputs:
        raise UserError("No column is left as an input. Mark at least one.")
    check_classes(project.table, project.columns)
    yield Progress("Splitting the rows")
    train_rows, test_rows = split_project(project)
    encoding = yield from fit_encoding(project.table, project.columns, train_rows)
    check_outputs_vary(encoding)
    return replace(project, analysis=Analysis(train_rows, test_rows, encoding, pd.DataFrame()))


def split_project(project: Project) -> tuple[np.ndarray, np.ndarray]:
    s = project.settings
    return split_rows(
        project.table,
        project.columns,
        held_out=s.held_out,
        split=s.split,
        split_column=s.split_column,
        test_rows=s.test_rows,
        seed=s.seed,
    )


def suggest(project: Project) -> Steps[Project]:
    """Choose a structure from the training rows. Yields the best `Suggestion` so far."""
    from prestruct_core.discovery.automatic import discover
    from prestruct_core.network.trials import Trials

    data, settings = (yield from training_data(project)), project.settings
    if settings.method == "auto":
        return replace(project, suggestion=(yield from discover(data, project.constraints, settings.seed)))
    suggestion = yield from paper_walk(project)
    style = yield from Trials(data, settings.seed).best_style(suggestion.structure)
    return replace(project, suggestion=replace(suggestion, style=style))


def paper_walk(project: Project) -> Steps[Suggestion]:
    from prestruct_core.discovery.paper_rule import walk_down

    binned, settings = (yield from training_bins(project)), project.settings
    options: dict[str, Any] = {
        "alpha": settings.alpha,
        "seed": settings.seed,
        "constraints": project.constraints,
    }
    return (yield from walk_down(binned, project.inputs, project.outputs, **options))


def compare(project: Project) -> Steps[Project]:
    """Train the dense and the prestructured network, and score them. Yields `Frame`s."""
    from prestruct_core.project.comparing import compare_networks

    return replace(project, comparison=(yield from compare_networks(project)))


def complete(project: Project) -> Steps[Project]:
    """Whichever stages have no current result."""
    if project.analysis is None:
        project = yield from analyse(project)
    if project.suggestion is None:
        project = yield from suggest(project)
    if project.comparison is None:
        project = yield from compare(project)
    return project


def analysis_of(project: Project) -> Analysis:
    if project.analysis is None:
        raise UserError("The table has not been analysed yet. Mark its outputs first.")
    return project.analysis


def training_bins(project: Project) -> "Steps[Binned]":
    from prestruct_core.data.binning import bin_table

    rows, settings = analysis_of(project).train_rows, project.settings
    return (yield from bin_table(project.table, project.columns, rows, settings.bins, settings.binning))


def training_data(project: Project) -> "Steps[Dataset]":
    from prestruct_core.network.dataset import make_dataset

    analysis, settings = analysis_of(project), project.settings
    groups = settings.split_column if settings.split == "column" else None
    return (
        yield from make_dataset(
            project.table, project.columns, analysis.encoding, analysis.train_rows, groups
        )
    )


def plan_of(project: Project, structure: Structure | None = None) -> Plan:
    """How the project's structure, or another, would be built and trained."""
    structure, analysis, found = structure or project.structure, analysis_of(project), project.suggestion
    if structure is None:
        raise UserError("No structure has been chosen yet.")
    if (structure.inputs, structure.outputs) != (project.inputs, project.outputs):
        structure = conformed(structure, project)
    sizes = (
        found.sizes
        if found and project.network.units is None and project.network.activation != "potts"
        else ()
    )
    style = found.style if found else "smooth"
    rows = len(analysis.train_rows)
    return plan_network(structure, analysis.encoding, rows, project.network, style, (*sizes, *project.sizes))


def conformed(structure: Structure, project: Project) -> Structure:
    """The same blocks, over the project's inputs and outputs in their order."""
    blocks = structure.blocks
    if set(blocks) != set(project.outputs):
        raise UserError(
            f"The structure's outputs are {', '.join(blocks)}, "
            f"but the table's are {', '.join(project.outputs)}."
        )
    return Structure.from_blocks(project.inputs, {output: blocks[output] for output in project.outputs})


def blueprint(project: Project, structure: Structure | None = None) -> Model:
    """The network before training, with all weights 0. It is cheap."""
    return plan_of(project, structure).model()
